## One call

call-grant = التصريح الحاسم
call-approval = الموافقة
call-connection = الاتصال
call-duration = المدة
call-milliseconds = { $ms } ملّي ثانية
call-fingerprint = بصمة الأداة
call-config-version = إصدار الإعدادات
call-id = معرّف الاستدعاء

call-outcome-held = قيد الانتظار
call-outcome-running = قيد التنفيذ
call-outcome-succeeded = نجح
call-outcome-failed = فشل
call-outcome-unknown = النتيجة مجهولة
call-outcome-refused = مُنع
call-outcome-rejected = مرفوض
call-outcome-expired = انتهت مهلته
call-outcome-cancelled = ملغى
call-outcome-unpaired = النتيجة غير مربوطة

open-call = فتح الاستدعاء
see-record = عرض سجله
call-started = وقت البدء
call-ended = وقت الانتهاء
call-through = وصل عبر
call-token = رمز وصول
call-unverified-client = عميل يسمّي نفسه { $client }
call-grant-made = أنشأه { $actor } في { $when }
call-grant-changed = آخر من عدّله { $actor }
call-decisions = القرارات
call-detail = التفاصيل
call-trace = معرّف التتبّع
call-receipt = تنزيل الإيصال
call-check-title = هل نُفِّذ؟
call-check-note = لم يتلقَّ بوّاب ردًّا على هذا الاستدعاء. تحقّق في النظام نفسه، ثم سجّل أنك تحقّقت ليُرفع من صفحة النظرة العامة.
call-check-comment = ما وجدته
    .hint = يُحفظ في سجل التدقيق.
call-check = تسجيل التحقّق
call-checked = تحقّق { $actor } من نتيجته في { $when }.
done-call-checked = سُجِّل التحقّق.

## The list

calls = الاستدعاءات
see-calls = عرض الاستدعاءات
calls-note = مَن استدعى ماذا، وما النتيجة. لا يشمل البحث إلا ما يحق لك قراءته.
calls-search = رقم أو بريد إلكتروني أو اسم
calls-find = بحث
calls-connector = الموصّل
calls-more-filters = مزيد من التصفية
calls-of-grant = تظهر فقط الاستدعاءات التي حسمها تصريح واحد.
calls-of-stop = تظهر فقط الاستدعاءات التي منعها إيقاف واحد.
calls-searched-back-to = لم يرجع البحث إلا إلى { $when }. تتابع الصفحة التالية من هناك.
calls-counted-back-to = الاستدعاءات أكثر مما يحصيه الرسم، فهو يبدأ من { $when }.
stop-refused-calls = الاستدعاءات التي منعها
calls-bad-filter = لا يمكن إجراء هذا البحث.
no-use-recorded = لا استخدام في السجل

## The log

call-log = الإثبات
call-log-note = يُضاف كل استدعاء إلى سجل موقَّع، فينكشف أي استدعاء عُدِّل أو أُضيف أو حُذف.
call-log-checkpoint = نقطة التحقّق
call-log-checkpoint-note = احتفظ بنسخة بعيدًا عن هذا الخادم. بها يكتشف الأمر أدناه قاعدة بيانات أُعيدت إلى حالة سابقة. عدد القيود حتى الآن: { $count }
call-log-keys = المفاتيح العامة
call-log-keys-note = بهذه المفاتيح يستطيع أي شخص التحقّق من إيصال استدعاء دون الوصول إلى بوّاب.
call-log-keys-link = مكان نشرها
calls-tool-hint = اسمها الكامل، مثل shop.orders.get
