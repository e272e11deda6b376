admin-credentials = بيانات الاعتماد
    .note = يُحفظ السر مشفّرًا، ولا يستطيع أحد قراءته بعد حفظه.
admin-users = المستخدمون والأدوار
    .note = مَن يستطيع تسجيل الدخول، وما يحق لكل شخص فعله.
admin-keys = مفاتيح API
    .note = يتيح المفتاح لبرنامجٍ استخدام واجهة REST باسم مَن أنشأه.
admin-webhooks = خطافات الويب
    .note = أبلغ Slack أو أي نظام آخر عندما يحتاج أمر إلى تدخّل شخص.
admin-settings = الإعدادات
    .note = ما يسري على المؤسسة كلها.

## Credentials

secret-connected = الأنظمة المتصلة
secret-none = ليس لأي نظام متصل بيانات اعتماد بعد.
secret-others = أسرار أخرى
secret-add = إضافة سر
secret-name = الاسم
    .hint = حروف وأرقام ونقاط وشرطات وشرطات سفلية، مثل `shop-token`.
secret-value = القيمة
    .hint = امنحها أضيق صلاحيات تفي بالغرض. يتحقق بوّاب مما يُطلب، وتحدّ بيانات الاعتماد مما يمكن أن يحدث.
secret-or-vault = أو اترك القيمة في الخزنة
secret-vault-path = المسار في الخزنة
secret-vault-paths = يجب أن يكون تحت { $paths }.
secret-vault-field = الحقل الذي فيه الرمز أو كلمة المرور
secret-vault-username_field = الحقل الذي فيه اسم المستخدم، لتسجيل الدخول
secret-in-vault = يبقى في الخزنة، في الحقل { $field } من { $path }
secret-save = حفظ السر
secret-set = تعيين القيمة
secret-rotate = استبدال القيمة
secret-set-by = عيّنه { $user } { $when }
secret-set-at = عُيّن { $when }
secret-not-set = لا قيمة له بعد
secret-origins = لا يُرسَل إلا إلى { $origins }
secret-delete = هل تريد حذف السر { $secret }؟ لا يستخدمه أي اتصال، ولا يمكن استعادة قيمته.
done-secret-set = حُفظ السر، ويسري من الاستدعاء التالي.

## Users

user-invite = دعوة مستخدم
user-create = إنشاء الدعوة
user-invite-again = دعوة جديدة
user-invited = أرسل هذا الرابط إلى { $user }. لن يُعرض مرة أخرى.
user-invited-note = مَن يفتحه يختار كلمة مرور الحساب. يصلح لمرة واحدة خلال 7 أيام، ويُبطل أي دعوة سابقة.
user-you = أنت
user-supervises = مسؤول عن { $agents }. يمكن إيقاف المسؤول عن وكيل، ولا يمكن حذفه.
user-roles = الأدوار
    .hint = كل مستخدم عضو، وله حق الاطلاع.
user-role-member = عضو
user-role-approver = موافِق
    .choice = موافِق: يبتّ في الاستدعاءات المعلّقة
user-role-admin = مشرف
    .choice = مشرف: يستطيع تغيير كل شيء
user-own-roles = أدوار أخرى
    .hint = أدوار تشترطها سياسات الموافقة لديك، مثل `finance`. افصل بينها بفواصل.
user-status-active = نشط
user-status-suspended = موقوف
user-status-lapsed = خارج المجموعات المعتمدة
user-suspend = إيقاف
user-suspend-question = هل تريد إيقاف { $user }؟ تنتهي جلساته فورًا، ويفقد أدواره وكلمة مروره ومفاتيح API الخاصة به، وتسقط موافقاته على الاستدعاءات التي لم تبدأ.
user-not-in-yet = مدعو، لم يسجّل دخوله بعد
done-user-suspended = أُوقف المستخدم.
user-restore = إعادة التفعيل
done-user-restored = عاد المستخدم عضوًا، ويحتاج إلى دعوة جديدة أو إلى الدخول الموحّد ليدخل.
user-delete = هل تريد حذف { $user }؟ تنتهي جلساته فورًا، ولا يعود إلا بالدخول الموحّد بوصفه مستخدمًا جديدًا.
user-delete-keys = وتتوقف أيضًا مفاتيح API التالية الخاصة به:
done-user-deleted = حُذف المستخدم، ومعه جلساته ومفاتيح API الخاصة به.

## API keys

key-none = لا مفاتيح API بعد. أنشئ مفتاحًا لبرنامج أو تكامل.
key-new = مفتاح API جديد
key-create = إنشاء المفتاح
key-created = انسخ المفتاح { $key } الآن. لن يُعرض مرة أخرى.
key-try = جرّبه
key-owner = يعمل باسم { $user }
key-made = أُنشئ { $when }
key-roles = الأدوار
    .hint = المفتاح الذي لا دور له يقتصر على الاطلاع، ولا ينال أبدًا صلاحية ليست لمالكه.
key-may-act = يجوز له التصرف نيابةً عن المستخدمين
    .hint = يستطيع البتّ في استدعاء معلّق باسم أي مستخدم. لا تفعّل هذا إلا لشاشة موافقات خاصة بك.
key-acts = ينوب عن المستخدمين
key-revoke = إبطال
key-revoke-question = هل تريد إبطال المفتاح { $key }؟ سيُرفض كل ما يستخدمه بدءًا من طلبه التالي.
done-key-revoked = أُبطل المفتاح.

## Webhooks

webhook-none = لا خطافات ويب بعد، فلا يعلم أحد بالاستدعاء المعلّق إلا من لوحة التحكم.
webhook-new = خطاف ويب جديد
webhook-add = إضافة خطاف الويب
webhook-added = انسخ سر التوقيع الخاص بخطاف الويب { $webhook } الآن. لن يُعرض مرة أخرى.
webhook-added-note = يتحقق به المستقبِل من توقيع كل إرسالية وفق معيار Standard Webhooks. ولا يحتاج إليه Slack.
webhook-url = العنوان
    .hint = كثيرًا ما يكون هذا العنوان بيانات اعتماد، لذا لن يُعرض منه لاحقًا إلا اسم المضيف.
webhook-new-url = العنوان الجديد
    .hint = اتركه فارغًا للإبقاء على العنوان الحالي.
webhook-format = الصيغة
webhook-format-standard = JSON موقَّع
webhook-format-slack = رسالة Slack
webhook-events = الأحداث
webhook-enabled = إرسال الأحداث إليه
webhook-failing = يفشل
webhook-delivered = سُلّم { $when }
webhook-untried = لم يُرسل شيء بعد
webhook-test = إرسال اختبار
webhook-retry = إعادة المحاولة الآن
webhook-renew = سر توقيع جديد
webhook-renew-question = هل تريد سر توقيع جديدًا لـ { $webhook }؟ سيرفض المستقبِل ما يُرسل إليه حتى تُدخل السر الجديد عنده.
done-delivered = تم التسليم.
done-but-undelivered = لم يتم التسليم. السبب أدناه.
event-webhook-test = اختبار
webhook-off = معطّل
webhook-delete = هل تريد حذف خطاف الويب { $webhook }؟ لن يُبلَّغ بأي حدث بعد الآن، وتُحذف إرسالياته أيضًا.
webhook-deliveries = الإرساليات
webhook-deliveries-note = تُعاد محاولة الإرسالية الفاشلة مدة يوم تقريبًا. وتُحفظ كل إرسالية 30 يومًا.
webhook-no-deliveries = لم يُرسَل شيء بعد. تظهر الإرسالية هنا عند وقوع أحد أحداثه.
webhook-event = الحدث
webhook-attempts = المحاولات
webhook-next-attempt = المحاولة التالية { $when }

event-approval-requested = تعليق استدعاء
event-approval-escalated = تصعيد استدعاء
event-approval-decided = البتّ في استدعاء
event-drift-detected = تغيّر الأدوات
event-health-changed = تغيّر حالة اتصال

delivery-pending = قيد الانتظار
delivery-delivered = سُلّمت
delivery-failed = فشلت

## Settings

settings-name = اسم المؤسسة
settings-two-person-review = اشتراط شخصين لتفعيل الموصّل
    .hint = مَن يقدّم موصّلًا للمراجعة الأمنية لا يستطيع اعتماده، لذا يلزم وجود مشرف ثانٍ. ولا يوافق مشرف على استدعاء كتبه بنفسه.
settings-retention = مدة الاحتفاظ بعمليات التشغيل والموافقات المنتهية بالأيام
    .hint = يُحذف نهائيًا كل ما هو أقدم من ذلك، ويبدأ الحذف فور الحفظ. أما سجل التدقيق فيبقى دائمًا. اترك الحقل فارغًا للاحتفاظ بكل شيء.
settings-rules = قواعد لكل الوكلاء
settings-rules-note = تسري مع قواعد كل وكيل ووحداته التنظيمية، ويُعمل بالأشد منها.
settings-tenant-id = معرّف المؤسسة
settings-tenant-id-note = يُرسَل في الترويسة `X-Tenant-Id` مع كل طلب يستخدم مفتاح API.
user-emailed = يجري إرسال هذا الرابط بالبريد إلى { $user }. لن يُعرض هنا مرة أخرى.
webhook-format-teams = رسالة Microsoft Teams
webhook-roles = الاستدعاءات المعلّقة لهذه الأدوار فقط
    .hint = مثل `finance, legal`. الاستدعاء الذي لا يسمّي دورًا هو للدور `approver`. إن تُرك فارغًا شمل كل استدعاء معلّق.
webhook-only-roles = الاستدعاءات المعلّقة للأدوار { $roles } فقط
webhook-has-arguments = مع المُدخلات
field-include_arguments = إرسال مُدخلات الاستدعاء المعلّق أيضًا
    .hint = تُحجب منها القيم الحساسة كما في السجل، ويراها كل من يقرأ القناة.
field-arguments_in_email = عرض مُدخلات الاستدعاء المعلّق في البريد
    .hint = تُحجب منها القيم الحساسة كما في السجل. لا يُرسل البريد إلا إن حدّد المشغّل خادم بريد.
field-auditor_role = دور المدقّقين
    .hint = من يحمل هذا الدور يقرأ السجل كله كما يقرؤه المشرف، ولا يتيح له الدور تغيير شيء.
