workflows = مسارات العمل
workflows-note = يبدأ مسار العمل بحدث موقَّع، ثم تُنفَّذ عُقده بالترتيب باسم وكيل واحد.
workflow-none = لا توجد مسارات عمل بعد.
workflow-needs-agent = يعمل مسار العمل باسم وكيل، فأنشئ وكيلًا أولًا.
workflow-new = إضافة مسار عمل
workflow-add = إضافة مسار العمل
workflow-agent = يعمل باسم
    .hint = تخضع عُقد الأدوات فيه لتصاريح هذا الوكيل وموافقاته.
workflow-project = المشروع
workflow-no-project = خارج أي مشروع
workflow-runs-as = يعمل باسم { $agent }
workflow-rotate = كان بإمكان الأعضاء قراءة بيانات الاعتماد هذه قبل تشفيرها: { $places }. أصدر بديلًا عنها في النظام وأدخله في عُقد جديدة.
workflow-settings = الإعدادات
workflow-delete = هل تريد حذف مسار العمل { $workflow }؟ تُحذف مرات تنفيذه أيضًا، وتبقى عمليات تشغيلها.

## Nodes

flow-node = العقدة
flow-nodes = العُقد
flow-none = لا عُقد فيه بعد، فلا يقبل أي حدث.
flow-new = إضافة عقدة
flow-edit = تعديل العقدة
flow-edit-note = المدخل الذي لا يستطيع هذا النموذج عرضه، مثل قائمة كائنات، يبقى كما هو.
flow-earlier = نقل إلى أعلى
execution-last = آخر تنفيذ: { $status }
done-but-node-needed = لم يتغيّر شيء، لأن عقدةً كانت ستشير إلى أخرى لا تسبقها.
done-but-unsound = تم الحفظ، لكنه قد لا يعمل كما تقصد. التنبيه أدناه يبيّن السبب.
flow-add = إضافة العقدة
flow-delete = هل تريد حذف العقدة { $node }؟ تبقى في مرات التنفيذ التي بدأت.
flow-calls = تستدعي { $tool }
flow-sends = ترسل { $request } إلى { $api }
flow-taken-from = من { $reference }
flow-uses = الأداة أو بيانات اعتماد HTTP
flow-request-to = طلب HTTP إلى { $api }
flow-nothing-to-use = لا أدوات لهذا الوكيل، ولا توجد بيانات اعتماد HTTP.
flow-name = اسم العقدة
    .hint = تشير العُقد اللاحقة إلى نتيجتها بهذا الاسم، مثل `order`.
flow-references = أعطِ كل مُدخل قيمة أو مرجعًا. يشير المرجع إلى جزء من الحدث أو من نتيجة سابقة، مثل `event.order_id` أو `order.body.total`. ويستطيع كل عضو قراءة القيم.
flow-reference-for = مرجع المُدخل { $argument }
flow-method = الطريقة
flow-path = المسار
flow-path-under = تحت { $base }. يمكن أن يكون جزء كامل منه مرجعًا بين قوسين معقوفين: `/orders/{"{"}event.id{"}"}`.
flow-query = معاملات الاستعلام
flow-body = متن الطلب
flow-arguments = المُدخلات
flow-input-kind = النوع
flow-input-value = القيمة أو المرجع
flow-kind-text = نص
flow-kind-number = رقم
flow-kind-reference = مرجع

## Executions

executions = مرات التنفيذ
execution-none = لم يبدأه أي حدث بعد.
execution-started = البدء
execution-held = فتح الاستدعاء المعلّق
execution-status-queued = في الطابور
execution-status-running = قيد التنفيذ
execution-status-waiting = بانتظار الموافقة
execution-status-succeeded = نجح
execution-status-failed = فشل
execution-status-outcome_unknown = النتيجة مجهولة

## Triggers

triggers = المُشغِّلات
trigger-none = لا توجد مُشغِّلات بعد.
trigger-needs-workflow = المُشغِّل يبدأ مسار عمل، فأضف مسار عمل أولًا.
trigger-new = إضافة مُشغِّل
trigger-add = إضافة المُشغِّل
trigger-workflow = مسار العمل
trigger-scheme = طريقة توقيع المرسِل
trigger-scheme-standard = Standard Webhooks
trigger-scheme-github = GitHub
trigger-added = انسخ سر التوقيع الخاص بالمُشغِّل { $trigger } الآن. لن يُعرض مرة أخرى.
trigger-added-note = أعطه للمرسِل مع هذا العنوان:
trigger-starts = يبدأ { $workflow }
trigger-last-event = آخر حدث { $ago }
trigger-new-secret = سر توقيع جديد
    .hint = إن كان المرسِل يُنشئ سرّه بنفسه، أو لاستبدال السر الحالي.
trigger-enabled = قبول الأحداث
trigger-delete = هل تريد حذف المُشغِّل { $trigger }؟ لن يقبل عنوانه أي حدث بعد الآن.

## HTTP credentials

http-credentials = بيانات اعتماد HTTP
http-credential-none = لا توجد بيانات اعتماد HTTP بعد. يقدّمها مسار العمل حين يستدعي واجهة برمجية.
http-credential-new = إضافة بيانات اعتماد HTTP
http-credential-add = إضافة بيانات الاعتماد
http-credential-base-url = العنوان الأساسي
    .hint = لا تُرسل بيانات الاعتماد إلا إلى المسارات الواقعة تحته.
http-credential-kind = المصادقة
http-credential-username = اسم المستخدم
    .hint = للمصادقة باسم مستخدم وكلمة مرور فقط.
http-credential-value = الرمز أو المفتاح أو كلمة المرور
    .hint = امنحه أضيق صلاحيات تكفي للعمل. لن يُعرض مرة أخرى.
http-credential-new-value = رمز أو مفتاح أو كلمة مرور جديدة
    .hint = اتركه فارغًا للإبقاء على القيمة الحالية. ويلزم إدخاله من جديد عند تغيير المضيف أو المنفذ.
http-credential-delete = هل تريد حذف بيانات اعتماد HTTP المسمّاة { $credential }؟ تُحذف قيمتها أيضًا.
http-auth-bearer = رمز وصول (Bearer)
http-auth-api_key = مفتاح API
http-auth-basic = اسم مستخدم وكلمة مرور
