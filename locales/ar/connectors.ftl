integrations-note = الأنظمة التي يستطيع وكلاؤك الوصول إليها.
no-connectors = لم يُربط أي نظام بعد.
tool-count = { $count ->
    [zero] لا أدوات
    [one] أداة واحدة
    [two] أداتان
    [few] { $count } أدوات
    [many] { $count } أداةً
   *[other] { $count } أداة
}
held-for-review = { $count ->
    [zero] لا أدوات معلّقة للمراجعة
    [one] أداة معلّقة للمراجعة
    [two] أداتان معلّقتان للمراجعة
    [few] { $count } أدوات معلّقة للمراجعة
    [many] { $count } أداةً معلّقة للمراجعة
   *[other] { $count } أداة معلّقة للمراجعة
}
primitive-resource = مورد
primitive-template = قالب موارد
primitive-prompt = موجّه
primitive-instructions = تعليمات للنموذج
primitive-completions = اقتراحات أثناء الكتابة
primitive-links = موارد مرتبطة
tool-listed-as = يظهر في القائمة باسم
read-only = قراءة فقط
write = كتابة

connector-status-draft = مسودة
connector-status-review = قيد المراجعة الأمنية
connector-status-active = نشط
connector-status-disabled = معطّل

policy-read = تُنفَّذ مباشرةً
policy-approve = تنتظر موافقة شخص
policy-block = لا تُنفَّذ أبدًا

## Health

health-disabled = معطّل
health-needs_credentials = بحاجة إلى بيانات اعتماد
health-needs_reauth = بيانات الاعتماد مرفوضة
health-broken = متعطّل
health-awaiting_first_event = بانتظار أول حدث
health-connected = متصل
health-never_checked = لم يُفحص بعد
health-stale = آخر فحص { $ago }

fault-credential_rejected = رفض النظام بيانات الاعتماد. أدخل بيانات جديدة، أو سجّل الدخول من جديد إن كان يستخدم OAuth.
fault-credential_unusable = تعذّر إرسال بيانات الاعتماد المحفوظة. أدخلها من جديد.
fault-egress_refused = لا يُسمح لبوّاب بالاتصال بهذا العنوان. يستطيع مشغّله السماح بعنوان خاص عبر `--allow-egress`.
fault-unreachable = لا شيء يردّ على هذا العنوان. تحقق منه ومن أن النظام يعمل.
fault-tls = شهادة النظام غير موثوقة. يمكن إضافة جهة إصدار خاصة عبر `--ca-file`.
fault-timeout = لم يردّ النظام في الوقت المحدد.
fault-server_error = ردّ النظام بخطأ من جانبه.
fault-vault = تعذّرت قراءة بيانات اعتماده من الخزنة:
fault-settings = أحد إعدادات هذا الموصّل لا يناسب النظام:
fault-malformed = الرد لا يطابق هذا النوع من الأنظمة. تحقق من العنوان ومساره.

## Words of the API

source-mcp = خادم MCP
source-database = قاعدة بيانات
source-a2a = وكيل بعيد
source-http = واجهة HTTP
source-builtin = أداة مدمجة
auth-none = بلا مصادقة
auth-api_key = مفتاح API
auth-bearer = رمز وصول (Bearer)
auth-oauth = تسجيل الدخول عبر OAuth
auth-url = سرّ ضمن العنوان
warning-invisible_characters = فيها محارف يقرؤها النموذج ولا تراها أنت.
warning-orders = تعطي النموذج أوامر تتجاوز طريقة استخدام هذه الأداة.
warning-other_tool = تذكر أداة من نظام آخر.
warning-secret_file = تذكر ملفًا يحوي أسرارًا.
flag-plain_http = هذا العنوان يستخدم HTTP غير المشفّر، فيمكن الاطلاع على استدعاءاته وبيانات اعتماده أثناء النقل.
lifecycle-submit = تقديم للمراجعة الأمنية
lifecycle-approve = اعتماد (تفعيل)
lifecycle-send_back = إعادة للتعديل
lifecycle-disable = تعطيل
lifecycle-enable = تفعيل
lifecycle-rework = إعادة إلى المسودة

## One connector

integrations-connectors = الموصّلات
connect-a-system = ربط نظام
connector-tools = الأدوات
connector-connections = الاتصالات
connector-agents = الوكلاء
connector-settings = الإعدادات
connector-history = السجل
used-by = { $count ->
    [zero] لا يستخدمه أي وكيل
    [one] يستخدمه وكيل واحد
    [two] يستخدمه وكيلان
    [few] يستخدمه { $count } وكلاء
    [many] يستخدمه { $count } وكيلًا
   *[other] يستخدمه { $count } وكيل
}
checked = فُحص { $when }
check-server = افحص الخادم الآن
confirm-disable = لن يخدم { $connector } أي استدعاء حتى يُفعَّل من جديد.
confirm-rework = لن يخدم { $connector } أي استدعاء حتى يجتاز المراجعة من جديد.
agents-would-lose = يستخدمه هؤلاء الوكلاء: { $agents }.
who-uses-it = من يستخدمه
no-users = لا يملك أي وكيل منشور شيئًا من أدواته.
give-tools = امنح أدواته للوكلاء
done-status = تغيّرت حالته.
done-check = نجح الفحص.
done-check-disabled = نجح الفحص. يبقى الموصّل معطّلًا حتى تفعّله.
done-but-check-failed = فشل الفحص.
done-but-not-checked = تعذّر فحصه. يحتاج إلى اتصال مفعّل له بيانات اعتماد.
done-but-failing = تم الحفظ، لكن الاتصال لا يعمل.

field-endpoint = العنوان
    .hint = مثل `https://mcp.example.com/mcp`.
field-auth_kind = المصادقة
field-auth_header = الترويسة التي يُرسل فيها
    .hint = اتركها فارغة للمعتادة: Authorization للرمز، وX-Api-Key للمفتاح.
field-auth_prefix = الكلمة التي تسبقه
    .hint = مثل «token». اتركها فارغة للمعتاد: Bearer للرمز، ولا شيء للمفتاح.
auth-sent-as = تُرسل بيانات الاعتماد بصيغة
catalog-git-token = رمز git
    .hint = تسجيل الدخول لا يمنح وصولًا إلى المستودعات. ليجلب الوكلاء ويدفعوا، أدخل رمزًا يسمح بقراءتها والكتابة فيها.
field-headers = ترويسات إضافية
    .hint = ترويسة واحدة في كل سطر بصيغة `Name: value`. يطّلع عليها الأعضاء، إلا ما بدا منها بيانات اعتماد فيُحفظ سرًّا.
field-timeout_seconds = مهلة الاستدعاء بالثواني
wiring-fixed = لا يمكن تغيير وجهة الاستدعاءات ومصادقتها وما تصل إليه إلا إذا كان الموصّل مسودة.
field-max_concurrent_calls = الاستدعاءات المتزامنة
    .hint = ما زاد عليها من استدعاءات ينتظر قليلًا، ثم يُرفض دون إرساله.
stdio-server = خادم محلي (stdio)
manual-check-only = فحص يدوي فقط
wiring-stdio = عرّف المشغّل هذا الخادم. يمكن تغيير الخادم أو المصادقة عبر واجهة API ما دام الموصّل مسودة.
delete-connector = حذف هذا الموصّل
delete-connector-note = يمكن حذف الموصّل متى لم تذكره أي قاعدة أو بيان أو مشروع.
connector-in-use = لا يمكن حذف هذا الموصّل ما دامت العناصر التالية تذكره. عدّلها أو احذفها أولًا.
confirm-delete-connector = سيُحذف { $connector } مع اتصالاته وبيانات اعتمادها وأدواته المراجَعة.

## Connections

connect = اتصال
check-now = افحص الآن
tools-discovered = { $count ->
    [zero] لم تُكتشف أي أداة
    [one] اكتُشفت أداة واحدة
    [two] اكتُشفت أداتان
    [few] اكتُشفت { $count } أدوات
    [many] اكتُشفت { $count } أداةً
   *[other] اكتُشفت { $count } أداة
}
no-connections = ليس له اتصال بعد، فلا يصل إليه أي استدعاء.
add-connection = إضافة اتصال
edit-connection = تعديل الاتصال أو استبدال بيانات اعتماده
unlabelled-connection = الاتصال الافتراضي
connection-label = التسمية
connection-node = الجهة التي يخدمها
    .hint = يستخدم الوكيل أقرب اتصال إليه في الهيكل التنظيمي.
connection-enabled = مفعَّل
confirm-delete-connection = سيُحذف { $connection } مع بيانات اعتماده. وهو يخدم { $reach }، وكل تصريح مثبَّت عليه سيرفض الاستدعاءات.
credential-token = رمز الوصول
credential-api_key = مفتاح API
credential-url = العنوان متضمِّنًا السرّ
credential-advice = امنحه أضيق صلاحيات تفي بالغرض. يُحفظ مشفّرًا ولا يُعرض مرة أخرى.
credential-kept = اتركه فارغًا للإبقاء على المحفوظ.
rotate-credentials = كان بإمكان الأعضاء قراءة بيانات الاعتماد هذه قبل تشفيرها: { $places }. أصدر بديلًا عنها في النظام وأدخله في الإعدادات.
rotate-badge = يلزم الاستبدال
needs-rotation = في { $connector } بيانات اعتماد كان بإمكان الأعضاء قراءتها.
