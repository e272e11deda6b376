own-page = وصولي
    .note = صِل عميل MCP الخاص بك، واطّلع على ما يعمل باسمك.
own-connect = صِل عميلك
own-connect-note = أعطِ عميل MCP هذا العنوان. سيفتح متصفحًا تسجّل فيه الدخول وتوافق.
own-claude-code = شغّل هذا في الطرفية، ثم اكتب `/mcp` في Claude Code وسجّل الدخول.
own-claude = في قسم الموصّلات، أضف موصّلًا مخصّصًا بهذا العنوان. يجب أن يكون متاحًا من الإنترنت.
own-agents = ما يمكنك استخدامه
own-no-agents = لا يوجد هنا وكيل مُعدّ لاستخدامك. يستطيع المشرف إنشاء وكيل لمن لهم دورك.
own-agent-in = { $agent }، في { $project }
own-no-tools = ليست لديه أدوات لك بعد.
own-tool-count = { $count ->
    [zero] لا أدوات
    [one] أداة واحدة
    [two] أداتان
    [few] { $count } أدوات
    [many] { $count } أداة
   *[other] { $count } أداة
}
own-as-you = بحسابك الشخصي
own-shared = بحساب مؤسستك
own-tools-run = تعمل هذه فورًا: { $tools }
own-tools-wait = تنتظر هذه قرار شخص: { $tools }
own-held = استدعاءاتك التي تنتظر الموافقة
own-calls = استدعاءاتك الأخيرة
own-accounts = حساباتك
own-clients = العملاء الذين سجّلت دخولهم
own-tokens = رموز وصولك
own-token-new = رمز وصول جديد
own-tokens-note = لاستخدام git، ولأي عميل لا يستطيع تسجيل دخولك. مَن يملك الرمز يستطيع الاستدعاء باسمك.
own-revoke-question = هل تريد إبطال { $name }؟ لن يستطيع الاستدعاء باسمك بعد الآن، ولن تُنفَّذ استدعاءاته المعلّقة.
done-client-revoked = سُجّل خروج العميل.
own-link = اربط هويتي
own-link-note = سجّل الدخول لدى مزوّد مؤسستك مرة واحدة، ثم يمكنك استخدام الدخول الموحّد بعدها.

## Accounts

account-note = يصل وكلاؤك إلى هذا النظام بحسابك الشخصي. لا يستطيع غيرك قراءته أو استخدامه.
account-status-missing = غير متصل
account-status-untried = محفوظ، لم يُستخدم بعد
account-status-connected = متصل
account-status-lapsed = أعد توصيله
account-connect = توصيل
account-manage = إدارة
account-sign-in = سجّل الدخول للتوصيل
account-paste = الصق رمزًا بدلًا من ذلك
account-goes-to = لا تُرسل بيانات اعتمادك إلا إلى { $origins }.
account-lacks = احتاج استدعاء إلى أكثر مما سُمح به: { $scopes }. سجّل الدخول من جديد للسماح به.
account-remove = إزالة
account-remove-question = هل تريد إزالة حسابك في { $name }؟ تتوقف استدعاءاتك إليه حتى تعيد توصيله.
done-account = حُفظ حسابك. يمكنك العودة إلى عميلك والمحاولة من جديد.
done-account-removed = أُزيل حسابك.
connector-account = الحساب الذي تستخدمه الاستدعاءات
    .hint = مع الحسابات الشخصية، لا تُستخدم بيانات الاعتماد هنا إلا لمراجعة الأدوات ومراقبة تغيّرها.
account-kind-shared = حساب مشترك
account-kind-personal = حساب كل شخص
call-own-account = حساب الشخص نفسه. لا يرى ما أعاده إلا هو والمشرفون، وتُسجَّل قراءة المشرف في سجل التدقيق.

## Consent

consent = هل تسمح لعميل بالعمل باسمك؟
consent-asks = يطلب { $client } استدعاء الأدوات باسم { $person }.
consent-unverified = اختار العميل هذا الاسم بنفسه. لا تسمح له إلا إذا كنت قد طلبت منه تسجيل الدخول للتو.
consent-returns-to = ستعود إلى
consent-local = هذا برنامج على هذا الحاسوب.
consent-described-at = يصف نفسه في
consent-can = ما يستطيع فعله بصفته { $agent }
consent-choose = أي وكيل يستخدم؟
consent-allow = سماح
consent-deny = رفض
client-verified = سجّلته مؤسستك
client-unverified = غير موثَّق
