tool-policy = سياسة الأدوات
no-tools = لم تُكتشف أي أداة بعد. لا بد من اتصال يعمل أولًا.
see-connections = عرض اتصالاته
policy-of = سياسة { $tool }
choose-read = سماح
choose-approve = طلب موافقة
choose-block = حظر
choose-keep = إبقاؤها معلّقة
choose-remove = إزالة
tool-held = معلّقة للمراجعة
recorded-as-you = يُسجَّل في سجل التدقيق باسمك.
save-policy = حفظ السياسة المراجَعة
done-review = حُفظت السياسة المراجَعة.
done-nothing = لم يتغيّر شيء.

## Drift

drift-title = تغيّر هذا الخادم منذ مراجعته
drift-first-title = لم تُراجَع أدوات هذا الخادم بعد
drift-note = لا يحصل الوكلاء على هذه الأدوات حتى يقرّر مشرف.
drift-changed = تغيّرت
drift-new = جديدة
drift-dropped = أُزيلت
drift-was = كانت: { $policy }
drift-suggested = المقترح: { $policy }
drift-given-to = إن سمحت بها حصل عليها هؤلاء الوكلاء فورًا: { $agents }.
drift-given-to-nobody = لا يحصل عليها أي وكيل حتى تمنحها أيضًا.
drift-namesake = يوجد منح بهذا الاسم، ربما من أداة سابقة، وسيعطي هذه الأداة الجديدة أيضًا.
policy-restricted = ما زالت قاعدة تعلّق استدعاءاتها أو تحظرها لدى: { $agents }
drift-had-it = { $count ->
    [zero] لم تكن لدى أي وكيل
    [one] كانت لدى وكيل واحد
    [two] كانت لدى وكيلين
    [few] كانت لدى { $count } وكلاء
    [many] كانت لدى { $count } وكيلًا
   *[other] كانت لدى { $count } وكيل
}
drift-changed-back = هي الآن كما روجعت، لكنها تغيّرت أو غابت في أثناء ذلك.
not-adoptable = تعريفها غير صالح للاستخدام
whole-definition = بقية تعريفها
tool-title = الاسم المعروض
tool-description = الوصف
tool-inputs = المدخلات
tool-outputs = المخرجات
tool-hints = التلميحات

## Limits and redaction

limits-and-redaction = الحدود والحجب
has-limits = مدخلاتها مقيَّدة
has-redaction = يُحجب منها: { $paths }
limits = الحدود
limits-note = يُرفض الاستدعاء الخارج عن هذه الحدود قبل طلب أي موافقة. ولا يُفحص المُدخل الذي يغفله الاستدعاء.
no-limitable = لا تأخذ رقمًا أو نصًا يمكن تقييده من هذا النموذج.
limit-minimum = الحد الأدنى
limit-maximum = الحد الأقصى
limit-enum = هذه القيم فقط
    .hint = قيمة واحدة في كل سطر.
limits-schema = الحدود بصيغة JSON Schema
redaction = الحجب
redaction-note = تُرسل هذه القيم إلى النظام ولا تُحفظ في السجل. ويمكن للموافِق كشفها، ويُسجَّل ذلك في سجل التدقيق.
redact-arguments = المدخلات المحجوبة
redact-paths = مسارات أخرى
    .hint = مسار واحد في كل سطر، مثل `card.number`.
missing-arguments = تُرفض الاستدعاءات لأن هذه المدخلات أُزيلت أو تغيّر نوعها، وهناك قاعدة تسمّيها. افتح الحدود والحجب لتحدد ما يسري الآن.
missing-arguments-dropped = الحفظ يُسقط تلك القواعد. اضبطها أدناه من جديد على مدخلات الأداة الحالية. وإن لزم حدٌّ على جزء من مُدخل فلا تحفظ، واضبطه عبر الواجهة البرمجية.
named-by-limits = له حدود
named-by-redact = محجوب
named-by-scope = مقيّد بالنطاق
keys-in-calls = المفاتيح والمفاتيح الخاصة
field-allow_credentials = السماح بمفتاح في مُدخلاتها
    .hint = وإلا فالاستدعاء الذي يحمل مفتاحًا في حقل غير مخصص له ينتظر موافقة شخص.
field-mask_credentials = حجب المفاتيح في نتائجها
    .hint = يصل إلى الوكيل `[redacted]` مكان كل مفتاح يتعرّف عليه بوّاب.
allows-keys = يجوز أن تحمل مُدخلاتها مفاتيح
masks-keys = تُحجب المفاتيح في نتائجها
