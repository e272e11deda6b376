run-list-note = ما فعله كل وكيل، خطوة بخطوة.
run-none = لم يستدعِ أي وكيل أداةً بعد. يبدأ التشغيل مع أول استدعاء يجريه الوكيل.
run-see-agents = عرض الوكلاء
run-no-match = لا توجد عمليات تشغيل لهذا الوكيل.
run-any-agent = أي وكيل
run-title = التشغيل
run-started = بدأ { $when }
run-last-activity = آخر نشاط
run-last-active = آخر نشاط { $when }
run-same-agent = كل عمليات تشغيل هذا الوكيل

## The timeline

run-steps = الخطوات
run-no-steps = فُتح هذا التشغيل، ولم ينضم إليه أي استدعاء بعد.
run-took = استغرق { $ms } ملّي ثانية
run-repeated = كرّر الوكيل استدعاءً معلّقًا، ولم يُرسَل شيء من جديد.
run-open-approval = فتح الاستدعاء المعلّق
run-arguments = المُدخلات
run-result = النتيجة
run-trace = معرّف التتبّع: { $id }
run-truncated = اختُصرت القيم الطويلة فيه عند حفظه في السجل.

step-tool-called = استدعاء
step-tool-result = نتيجة
step-tool-refused = مُنع
step-approval-requested = عُلّق للموافقة
step-approval-decided = قرار
step-note = ملاحظة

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
