bawwab = بوّاب
navigation = القائمة الرئيسية
tabs = طرق العرض
skip-to-content = انتقل إلى المحتوى
overview = نظرة عامة
approvals = الموافقات
integrations = التكاملات
history = السجل
sign-out = تسجيل الخروج
language-en = English
language-ar = العربية
optional = (اختياري)
first-page = الصفحة الأولى
next-page = الصفحة التالية
refresh = تحديث
technical-details = تفاصيل تقنية
see-as-it-is = البدء من جديد بما هو محفوظ الآن
no-arguments = لا مُدخلات له.
text-more = { $count ->
    [zero] لا أحرف أخرى
    [one] عرض حرف واحد آخر
    [two] عرض حرفين آخرين
    [few] عرض { $count } أحرف أخرى
    [many] عرض { $count } حرفًا آخر
   *[other] عرض { $count } حرف آخر
}
text-cut = عدد الأحرف غير المعروضة هنا: { $count }. تجد النص كاملًا في واجهة REST.
hidden-characters = { $count ->
    [zero] لا قيم تحتوي على محارف خفية.
    [one] تحتوي قيمة واحدة على محرف خفي.
    [two] تحتوي قيمتان على محارف خفية.
    [few] تحتوي { $count } قيم على محارف خفية.
    [many] تحتوي { $count } قيمةً على محارف خفية.
   *[other] تحتوي { $count } قيمة على محارف خفية.
}

docs = مرجع الواجهة البرمجية
docs-note = كل مسارات واجهة REST. تبيّن صفحة كل مسار بيانات الاعتماد التي يقبلها.
docs-search = ابحث في المسارات والمخططات والحقول
docs-find = بحث
docs-contents = المحتويات
docs-download = مستند OpenAPI

## Times

just-now = قبل لحظات
in-a-moment = خلال أقل من دقيقة
ago = قبل { $span }
ahead = خلال { $span }
span-seconds = { $count ->
    [zero] أقل من ثانية
    [one] ثانية
    [two] ثانيتين
    [few] { $count } ثوانٍ
    [many] { $count } ثانيةً
   *[other] { $count } ثانية
}
span-minutes = { $count ->
    [zero] أقل من دقيقة
    [one] دقيقة
    [two] دقيقتين
    [few] { $count } دقائق
    [many] { $count } دقيقةً
   *[other] { $count } دقيقة
}
span-hours = { $count ->
    [zero] أقل من ساعة
    [one] ساعة
    [two] ساعتين
    [few] { $count } ساعات
    [many] { $count } ساعةً
   *[other] { $count } ساعة
}
span-days = { $count ->
    [zero] أقل من يوم
    [one] يوم
    [two] يومين
    [few] { $count } أيام
    [many] { $count } يومًا
   *[other] { $count } يوم
}

## Words that many pages use

agents = الوكلاء
runs = عمليات التشغيل
audit-log = سجل التدقيق
administration = الإدارة
actions = الإجراءات
agent = الوكيل
tool = الأداة
status = الحالة
created = تاريخ الإنشاء
save = حفظ
edit = تعديل
delete = حذف
filter = تصفية
clear-filters = مسح التصفية
keep-it = تراجُع
copy = نسخ
copied = نُسخ
checking = جارٍ الفحص…
comma = ،
diff-added = أُضيف:
diff-removed = أُزيل:
deleted-one = محذوف
whole-tenant = المؤسسة كلها
field-name = الاسم
done-but-shown-before = تمّ ذلك. لا تُعرض نتيجته إلا مرة واحدة، ولذلك لم تعد في هذه الصفحة.
done-but-sent-before = سبق إرسال هذا النموذج، فلم يُنفَّذ شيء هذه المرة. تعرض الصفحة الحال كما هو الآن.
done-saved = تم الحفظ.
done-deleted = تم الحذف.
choose-another = اختيار غيره
offline = انقطع اتصال هذه الصفحة، وقد لا تكون محدَّثة. تستمر المحاولة.
