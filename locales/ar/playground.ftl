playground-tool = الأداة
playground-withheld = { $tool } (غير متاحة)
playground-version = البيان
playground-published = المنشور
playground-draft = المسودة
playground-choose = اختيار
playground-no-tool = اختر أداة لتستدعيها باسم هذا الوكيل، وترى حكم كل فحص على الاستدعاء.
playground-unknown-tool = لا توجد أداة باسم { $tool }. اختر أداة من القائمة.

## The tool's form

playground-no-arguments = لا تأخذ هذه الأداة أي مُدخلات.
playground-arguments = المُدخلات
    .hint = لا يناسب مخططَ هذه الأداة أي نموذج، فأدخل مُدخلاتها في كائن JSON.
playground-number = أدخل رقمًا.
playground-lines = أدخل قيمة واحدة في كل سطر.
playground-json = لا يناسب هذا المُدخَل أي نموذج، فأدخله بصيغة JSON.
playground-default = قيمته الافتراضية { $value }.
playground-unset = غير محدَّد
playground-yes = نعم
playground-no = لا
playground-reason = السبب الموجَّه إلى الموافِق
    .hint = لا يُعرض إلا إذا عُلّق الاستدعاء.
playground-real = هذا استدعاء حقيقي: يصل إلى النظام ويُدوَّن في السجل.
playground-dry = مع المسودة يُفحص الاستدعاء فقط، ولا يُنفَّذ شيء.
playground-call = استدعاء باسم هذا الوكيل
playground-check = فحص وفق المسودة

## What came of it

playground-verdicts = نتائج الفحوص
playground-passed = ناجح
playground-refused = مُنع
playground-result = النتيجة
playground-tool-error = ردّت الأداة بخطأ
playground-nothing-ran = كان هذا فحصًا فقط. لم يُنفَّذ شيء ولم يُعلَّق ولم يُسجَّل.
playground-outcome = النتيجة النهائية
playground-would-run = كان الاستدعاء سيُنفَّذ.
playground-approving = يفحص هذا الاستدعاء كما سيكون بعد النشر، الذي يعتمد الموصّل أيضًا. لا يُنفَّذ شيء.
result-image = صورة أعادها النظام
playground-see-held = فتح الاستدعاء المعلّق
playground-see-run = عرض التشغيل

check-agent = هل الوكيل نشط؟
check-grant = هل الأداة مذكورة في البيان ومصرَّح بها؟
check-connector = هل الموصّل نشط؟
check-review = هل الأداة كما كانت عند مراجعتها؟
check-block = هل تخلو من أي حظر؟
check-connection = هل يوجد اتصال صالح للاستخدام؟
check-arguments = هل تطابق المُدخلات المخطط؟
check-limits = هل المُدخلات ضمن النطاق والحدود التي وضعها المراجِع؟
check-rate = هل الوكيل ضمن حدّ الاستدعاءات؟
check-approval = هل يجوز تنفيذه دون موافقة شخص؟
check-stop = هل هو غير موقوف؟
