audit-note = مَن غيّر ماذا ومتى، من الأحدث إلى الأقدم.
audit-no-match = لا تغييرات تطابق هذه التصفية.
audit-export-csv = تصدير CSV
audit-export-jsonl = تصدير JSON Lines
audit-changes = قبل التغيير وبعده
audit-by-key = بمفتاح API
audit-open-run = فتح التشغيل
audit-history = تغييرات ذات صلة
audit-operator = مشغّل الخادم

## Filters

audit-kind = النوع
audit-any-kind = الكل
audit-actor = المنفِّذ
audit-any-actor = الجميع
audit-since = من (بالتوقيت العالمي)
audit-until = إلى (بالتوقيت العالمي)
audit-one-target = لا تُعرض إلا التغييرات على عنصر واحد.
audit-on-account = الحسابات الشخصية
audit-on-group = المجموعات
audit-on-oauth_client = العملاء المسجّلون
audit-on-provider_grant = التفويضات لدى المزوّدين
audit-on-agent = الوكلاء
audit-on-api_key = مفاتيح API
audit-on-approval = الاستدعاءات المعلّقة
audit-on-approval_policy = سياسات الموافقة
audit-on-standing_approval = الموافقات المسبقة
audit-on-connection = الاتصالات
audit-on-connector = الموصّلات
audit-on-credential = استخدام بيانات الاعتماد
audit-on-grant = التصاريح
audit-on-http_credential = بيانات اعتماد HTTP
audit-on-integration = منح الأدوات للوكلاء
audit-on-org_node = الوحدات التنظيمية
audit-on-run = عمليات التشغيل
audit-on-secret = الأسرار
audit-on-secret_key = المفتاح السري
audit-on-session = تسجيل الدخول والخروج
audit-on-settings = الإعدادات
audit-on-sign_on = الدخول الموحّد
audit-on-tenant = المؤسسة
audit-on-token = رموز الوكلاء
audit-on-tool = الأدوات المعلّقة
audit-on-tool_policy = مراجعات الأدوات
audit-on-trigger = المُشغِّلات
audit-on-user = المستخدمون
audit-on-workflow = مسارات العمل
audit-on-webhook = خطافات الويب

## A sentence for each action. `$case` is a grant's effect, a decision, or whether the target has a name.

audit-other = نفّذ { $actor } الإجراء { $action } على { $target }.

audit-agent-create = أنشأ { $actor } الوكيل { $target }.
audit-agent-update = عدّل { $actor } الوكيل { $target }.
audit-agent-delete = حذف { $actor } الوكيل { $target }.
audit-agent-manifest-update = عدّل { $actor } مسودة بيان الوكيل { $target }.
audit-agent-publish = نشر { $actor } بيان الوكيل { $target }.
audit-agent-playground = { $case ->
    [unnamed] أجرى { $actor } اختبارًا في ساحة التجربة.
   *[named] أجرى { $actor } اختبارًا على { $target } في ساحة التجربة.
}
audit-token-create = { $case ->
    [unnamed] أصدر { $actor } رمزًا لأحد الوكلاء.
   *[named] أصدر { $actor } رمزًا للوكيل { $target }.
}
audit-token-subscribe = اشترك { $actor } في تغييرات أحد الموارد.
audit-token-unsubscribe = أنهى { $actor } اشتراكًا في أحد الموارد.
audit-token-delete = { $case ->
    [unnamed] أبطل { $actor } رمزًا لأحد الوكلاء.
   *[named] أبطل { $actor } رمزًا للوكيل { $target }.
}
audit-run-purge = حذف { $actor } السجلات التي تجاوزت مدة الاحتفاظ في المؤسسة.
audit-run-create = { $case ->
    [unnamed] فتح { $actor } تشغيلًا.
   *[named] فتح { $actor } تشغيلًا للوكيل { $target }.
}
audit-org_node-create = أنشأ { $actor } الوحدة التنظيمية { $target }.
audit-org_node-update = عدّل { $actor } الوحدة التنظيمية { $target }.
audit-org_node-delete = حذف { $actor } الوحدة التنظيمية { $target }.

audit-approval-request = طلب { $actor } تنفيذ { $target }، فعُلّق الاستدعاء.
audit-approval-decide = { $case ->
    [reject] رفض { $actor } استدعاء { $target }.
   *[approve] وافق { $actor } على استدعاء { $target }.
}
audit-approval-reveal = كشف { $actor } المُدخلات المحجوبة في استدعاء { $target }.
audit-approval-cancel = ألغى { $actor } استدعاء { $target }.
audit-approval-escalate = صُعّد استدعاء { $target } لأن أحدًا لم يبتّ فيه خلال المهلة.
audit-approval-expire = انتهت مهلة استدعاء { $target } دون أن تكتمل الموافقة عليه.
audit-approval-withdraw = سقطت موافقة على استدعاء { $target } لأن صاحبها فقد حق الموافقة.
audit-approval-finish = انتهى استدعاء { $target } بعد الموافقة عليه.

audit-grant-create = { $case ->
    [deny] أضاف { $actor } قاعدة منع تشمل { $target }.
   *[allow] أضاف { $actor } تصريحًا يتيح { $target }.
}
audit-grant-update = عدّل { $actor } التصريح الخاص بالنمط { $target }.
audit-grant-delete = { $case ->
    [deny] حذف { $actor } قاعدة منع كانت تشمل { $target }.
   *[allow] حذف { $actor } تصريحًا كان يتيح { $target }.
}
audit-approval_policy-create = أضاف { $actor } سياسة موافقة على { $target }.
audit-approval_policy-update = عدّل { $actor } سياسة الموافقة على { $target }.
audit-approval_policy-delete = حذف { $actor } سياسة الموافقة على { $target }.

audit-connector-create = أنشأ { $actor } الموصّل { $target }.
audit-connector-update = عدّل { $actor } الموصّل { $target }.
audit-connector-delete = حذف { $actor } الموصّل { $target }.
audit-connector-test = { $case ->
    [unnamed] فحص { $actor } خادم الموصّل.
   *[named] فحص { $actor } خادم الموصّل { $target }.
}
audit-connector-submit = قدّم { $actor } الموصّل { $target } للمراجعة الأمنية.
audit-connector-approve = اعتمد { $actor } الموصّل { $target } وفعّله.
audit-connector-send_back = أعاد { $actor } الموصّل { $target } من المراجعة إلى المسودة.
audit-connector-disable = عطّل { $actor } الموصّل { $target }.
audit-connector-enable = فعّل { $actor } الموصّل { $target }.
audit-connector-rework = أعاد { $actor } الموصّل { $target } إلى المسودة لتعديله.
audit-integration-attach = منح { $actor } الوكلاء أدوات من الموصّل { $target }.
audit-tool-hold = علّق { $actor } الأداة { $target } لأن خادمها غيّرها أو أزالها.
audit-tool-limit = غيّر { $actor } حدود الأداة { $target } تبعًا لفروع الدفع في موصّلها.
audit-tool_policy-review = { $case ->
    [unnamed] راجع { $actor } سياسة أدوات الموصّل.
   *[named] راجع { $actor } سياسة أدوات الموصّل { $target }.
}

audit-connection-create = { $case ->
    [unnamed] أضاف { $actor } اتصالًا.
   *[named] أضاف { $actor } اتصالًا بالموصّل { $target }.
}
audit-connection-update = { $case ->
    [unnamed] عدّل { $actor } اتصالًا.
   *[named] عدّل { $actor } اتصالًا بالموصّل { $target }.
}
audit-connection-delete = { $case ->
    [unnamed] حذف { $actor } اتصالًا.
   *[named] حذف { $actor } اتصالًا بالموصّل { $target }.
}
audit-connection-begin_sign_in = { $case ->
    [unnamed] بدأ { $actor } تسجيل دخول اتصال.
   *[named] بدأ { $actor } تسجيل الدخول إلى { $target }.
}
audit-connection-sign_in = { $case ->
    [unnamed] سجّل { $actor } دخول اتصال.
   *[named] سجّل { $actor } الدخول إلى { $target }.
}
audit-connection-test = { $case ->
    [unnamed] فحص { $actor } اتصالًا.
   *[named] فحص { $actor } اتصالًا بالموصّل { $target }.
}
audit-credential-access = { $case ->
    [unnamed] استُخدمت بيانات اعتماد أحد الاتصالات نيابةً عن { $actor }.
   *[named] استُخدمت بيانات اعتماد { $target } نيابةً عن { $actor }.
}
audit-secret-create = أنشأ { $actor } السر { $target }.
audit-secret-set = عيّن { $actor } قيمة السر { $target }.
audit-secret-bind = ربط { $actor } السر { $target } بعنوان نظامه.
audit-secret_key-rotate = غيّر { $actor } المفتاح السري إلى المفتاح { $target }.
audit-secret-delete = حذف { $actor } السر { $target }.

audit-user-create = أضاف { $actor } المستخدم { $target }.
audit-user-update = عدّل { $actor } بيانات المستخدم { $target }.
audit-user-delete = حذف { $actor } المستخدم { $target }.
audit-user-invite = { $case ->
    [unnamed] أنشأ { $actor } دعوة لأحد المستخدمين.
   *[named] أنشأ { $actor } دعوة للمستخدم { $target }.
}
audit-user-set_password = { $case ->
    [unnamed] عيّن { $actor } كلمة مرور أحد المستخدمين.
   *[named] عيّن { $actor } كلمة مرور المستخدم { $target }.
}
audit-user-link = رُبط { $actor } بحسابه لدى المزوّد.
audit-user-follow_groups = تغيّرت أدوار { $target } تبعًا لمجموعاته لدى المزوّد.
audit-sign_on-create = أعدّ { $actor } الدخول الموحّد.
audit-sign_on-update = عدّل { $actor } إعدادات الدخول الموحّد.
audit-sign_on-delete = أوقف { $actor } الدخول الموحّد.
audit-session-create = سجّل { $actor } الدخول.
audit-session-delete = سجّل { $actor } الخروج.
audit-api_key-create = أنشأ { $actor } مفتاح API باسم { $target }.
audit-api_key-update = عدّل { $actor } مفتاح API المسمّى { $target }.
audit-api_key-delete = أبطل { $actor } مفتاح API المسمّى { $target }.
audit-workflow-create = أضاف { $actor } مسار العمل { $target }.
audit-workflow-update = عدّل { $actor } مسار العمل { $target }.
audit-workflow-delete = حذف { $actor } مسار العمل { $target }.
audit-trigger-create = أضاف { $actor } المُشغِّل { $target }.
audit-trigger-update = عدّل { $actor } المُشغِّل { $target }.
audit-trigger-rotate = عيّن { $actor } سر توقيع جديدًا للمُشغِّل { $target }.
audit-trigger-delete = حذف { $actor } المُشغِّل { $target }.
audit-http_credential-create = أضاف { $actor } بيانات اعتماد HTTP باسم { $target }.
audit-http_credential-update = عدّل { $actor } بيانات اعتماد HTTP المسمّاة { $target }.
audit-http_credential-delete = حذف { $actor } بيانات اعتماد HTTP المسمّاة { $target }.
audit-webhook-create = أضاف { $actor } خطاف الويب { $target }.
audit-webhook-update = عدّل { $actor } خطاف الويب { $target }.
audit-webhook-test = أرسل { $actor } اختبارًا إلى خطاف الويب { $target }.
audit-webhook-retry = أعاد { $actor } محاولة تسليم إلى خطاف الويب { $target }.
audit-webhook-rotate = استبدل { $actor } سر التوقيع لخطاف الويب { $target }.
audit-webhook-delete = حذف { $actor } خطاف الويب { $target }.
audit-tenant-create = أنشأ { $actor } المؤسسة { $target }.
audit-settings-update = عدّل { $actor } إعدادات المؤسسة.

audit-on-project = المشاريع
audit-project-create = أنشأ { $actor } المشروع { $target }.
audit-project-update = عدّل { $actor } المشروع { $target }.
audit-project-delete = حذف { $actor } المشروع { $target }.
audit-on-engagement = التكليفات
audit-engagement-create = وظّف { $actor } الوكيل { $target } في مشروع.
audit-engagement-update = عدّل { $actor } ما مُنح للوكيل { $target } في مشروع.
audit-engagement-delete = أنهى { $actor } تكليفًا للوكيل { $target }.
audit-on-scope_question = أسئلة النطاق
audit-scope_question-create = طلب { $actor } نطاقًا في { $target }.
audit-scope_question-answer = أجاب { $actor } عن سؤال عن النطاق في { $target }.
audit-scope_question-delete = سحب { $actor } سؤالًا عن النطاق في { $target }.
audit-approval-ask = طرح الخادم سؤالًا أثناء استدعاء { $target } الموافَق عليه.
audit-approval-reopen = عُلّق استدعاء { $target } من جديد، ويحتاج إلى قرارات أخرى.
audit-approval-release = سمح { $actor } بتنفيذ استدعاء { $target } الموافَق عليه بعد إيقاف.
audit-stop-create = أوقف { $actor } الاستدعاءات.
audit-stop-delete = رفع { $actor } إيقافًا.
audit-tenant-restore = استعاد المشغّل البيانات من نسخة احتياطية.
audit-tenant-resume = رُوجعت الاستعادة واستأنفت المؤسسة عملها.
audit-session-fail = أدخل أحدهم كلمة مرور خاطئة لحساب { $target }.
audit-session-lock = قُيّد الدخول إلى حساب { $target } بعد محاولات كثيرة.
audit-user-revoke_invitation = انتهت دعوة { $target } لأن منشئها لم يعد مشرفًا.
audit-connector-seal_credentials = حفظ { $actor } بيانات الاعتماد الواردة في ترويسات { $target } أو عنوانه.
audit-workflow-seal_credentials = حفظ { $actor } بيانات الاعتماد الواردة في عُقد { $target }.
audit-agent-consent = سمح { $actor } لعميل بالعمل باسمه عبر { $target }.
audit-account-create = وصل { $actor } حسابًا شخصيًا له.
audit-account-delete = أزال { $actor } حسابًا شخصيًا.
audit-account-read_results = قرأ { $actor } ما أعاده الحساب الشخصي لأحد الأشخاص.
audit-provider_grant-revoke = أُبطل تفويض حساب أو اتصال مُزال لدى مزوّده.
audit-provider_grant-abandon = تعذّر إبطال تفويض حساب أو اتصال مُزال لدى مزوّده.
audit-oauth_client-create = سجّل { $actor } العميل { $target }.
audit-oauth_client-update = غيّر { $actor } العميل { $target }.
audit-oauth_client-delete = حذف { $actor } العميل { $target }.
audit-user-provision = غيّر المزوّد { $target } عبر SCIM.
audit-user-require_sign_on = يجب على { $target } الدخول من جديد، إذ لم يعد المزوّد يؤكد هويته.
audit-user-confirm = أكّد المزوّد هوية { $target } من جديد.
audit-group-create = أنشأ المزوّد المجموعة { $target }.
audit-group-update = غيّر المزوّد المجموعة { $target }.
audit-group-set_members = غيّر المزوّد أعضاء المجموعة { $target }.
audit-group-delete = حذف المزوّد المجموعة { $target }.
audit-open-call = فتح الاستدعاء
audit-approval-cover = استدعى { $actor } { $target }، فأجازته موافقة مسبقة.
audit-standing_approval-create = منح { $actor } موافقة مسبقة على { $target }.
audit-standing_approval-join = انضم { $actor } إلى موافقة مسبقة على { $target }.
audit-standing_approval-revoke = أبطل { $actor } موافقة مسبقة على { $target }.
audit-standing_approval-end = انتهت موافقة مسبقة على { $target }.
audit-user-send_password_link = أُرسل رابط لاستعادة كلمة المرور إلى { $target }.
audit-user-suspended = علّق { $actor } وصول { $target }.
audit-user-active = أعاد { $actor } وصول { $target }.
audit-user-lapsed = انقضى وصول { $target } عن طريق { $actor }.
audit-roles-given = منح { $actor } المستخدم { $target } هذه الأدوار: { $roles }.
audit-roles-taken = سحب { $actor } من المستخدم { $target } هذه الأدوار: { $roles }.
audit-on-call = الاستدعاءات
audit-on-call_log = سجل إثبات الاستدعاءات
audit-on-stream = التدفقات
audit-call-check = تحقّق { $actor } من نتيجة استدعاء { $target }.
audit-call-export = صدّر { $actor } استدعاءات.
audit-call_log-start = بدأ سجل جديد لإثبات الاستدعاءات.
audit-stream-create = أضاف { $actor } التدفق { $target }.
audit-stream-update = عدّل { $actor } التدفق { $target }.
audit-stream-delete = حذف { $actor } التدفق { $target }.
