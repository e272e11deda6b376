agents-note = من يحق لهم استدعاء أنظمتك، وموضع كل منهم في المؤسسة.
agents-none = لا يوجد وكلاء بعد. الوكيل هو أي عميل MCP تمنحه رمز وصول.
agent-new = وكيل جديد
agent-new-note = لن يستدعي شيئًا حتى تمنحه نظامًا وتنشر بيانه.
agent-create = إنشاء الوكيل
agent-unplaced = خارج الوحدات التنظيمية
agent-status-active = نشط
agent-status-paused = موقوف مؤقتًا
agent-published = المنشور: الإصدار { $version }
agent-unpublished = غير منشور
agent-draft = المسودة: الإصدار { $version }
agent-draft-waits = الإصدار { $version } مسودة، ولن يعمل بها الوكيل حتى تُنشر.
agent-review-draft = المراجعة والنشر
agent-see-runs = عرض عمليات تشغيله
agent-tab-systems = الأنظمة المتصلة
agent-tab-manifest = البيان
agent-tab-tokens = رموز الوصول
agent-tab-playground = ساحة التجربة
agent-tab-settings = الإعدادات
done-agent-created = تم إنشاء الوكيل. الخطوة التالية أن تمنحه نظامًا.

## Connected systems

agent-showing-published = هذا ما يتيحه البيان المنشور.
agent-showing-draft = هذا ما ستتيحه المسودة بعد نشرها.
agent-show-draft = عرض المسودة
agent-show-published = عرض المنشور
agent-no-systems = لا يستخدم هذا الوكيل أي نظام بعد.
agent-use = إضافة نظام
    .hint = يُصرَّح للوكيل بكل أدوات النظام، وتُدرج في مسودته. وإن كان البيان المنشور يذكرها أصلًا، حصل عليها الوكيل فورًا.
agent-use-add = إضافة إلى المسودة
agent-inherited-denies = قواعد المنع التي يرثها هذا الوكيل
agent-lift-denies = رفعها عن هذا النظام
    .hint = وإلا بقيت سارية. وهي تسري على الوكلاء الآخرين في الحالتين.
agent-denies-kept = أُضيف النظام إلى المسودة، وتبقى قواعد المنع الموروثة التالية سارية:
agent-denies-lifted = أُضيف النظام إلى المسودة، ولم تعد قواعد المنع الموروثة التالية تمنع أدواته عن هذا الوكيل:
done-agent-uses = أُضيف النظام إلى المسودة.

## What it can call

agent-reach = ما يستطيع استدعاءه
agent-ask-why = لماذا لا يستطيع استدعاء أداة ما؟ أدخل اسمها.
agent-explain = عرض السبب
agent-no-such-tool = لا توجد أداة بهذا الاسم في أي موصّل. تحقق من كتابته ومن أن نظامها مربوط.
agent-why = السبب
agent-tool-runs = تُنفَّذ مباشرةً
agent-tool-waits = تتطلب موافقة
agent-tool-withheld = غير متاحة
agent-only-in-projects = داخل مشروع يمنحه هذا النظام فقط
agent-tool-paused = الوكيل متوقف مؤقتًا، فتُرفض كل استدعاءاته.
agent-tool-stopped = موقوف
agent-tool-free = لا قاعدة تعلّقها أو تحظرها.
agent-try = تجربة

## The manifest

manifest-edit = تعديل البيان
manifest-note = البيان هو ما يطلبه الوكيل. وتحتاج أداة الموصّل إلى تصريح أيضًا، فلا شيء هنا يضيف صلاحية.
manifest-connectors = موصّلات بكاملها
    .hint = يشمل ذلك الأدوات التي تُراجَع لاحقًا.
manifest-single-tools = أدوات منفردة
manifest-ticked = المحدَّد { $ticked } من { $all }
manifest-patterns = أنماط أخرى
    .hint = أدخل نمطًا واحدًا في كل سطر، مثل `shop.orders.*`.
manifest-tools = الأدوات
manifest-builtins = الأدوات المدمجة
manifest-tools-search = تبحث بين أدوات الوكيل
manifest-tools-call = لوكيل أدواته كثيرة: يبحث عنها ويستدعيها بأسمائها، ولا تظهر في قائمته إلا الأدوات المثبّتة
manifest-pinned = الأدوات المثبّتة
    .hint = تبقى في قائمة الوكيل عند استخدام `tools.call`. اكتب واحدة في كل سطر، مثل `shop.orders.get`.
manifest-run-note = تضيف سطرًا إلى سجل تشغيله
manifest-default = إذا لم تشمل الاستدعاءَ أي قاعدة
manifest-save = حفظ في المسودة
manifest-against = الفروق عن الإصدار المنشور { $version } مميَّزة أدناه.
manifest-unchanged = المسودة مطابقة للبيان المنشور.
manifest-first = لم يُنشر شيء بعد، فكل ما هنا جديد.
manifest-nothing = لا شيء
manifest-none = لا يوجد بيان منشور، فلا يستطيع هذا الوكيل استدعاء شيء. يمكن لأحد المشرفين نشر بيان له.
manifest-publish = نشر
manifest-publish-note = يسري بدءًا من الاستدعاء التالي للوكيل.
done-manifest-saved = تم حفظ المسودة. انشرها ليبدأ العمل بها.
done-agent-published = تم نشر البيان.

## Tokens

token-expired = منتهي الصلاحية
token-none = ليس لهذا الوكيل رمز وصول، فلا يستطيع أي عميل الاتصال باسمه بعد.
token-lifetime = مدة صلاحية الرمز الجديد
token-until-revoked = إلى أن يُبطَل
token-days = { $count ->
    [zero] أقل من يوم
    [one] يوم واحد
    [two] يومان
    [few] { $count } أيام
    [many] { $count } يومًا
   *[other] { $count } يوم
}
token-issue = إصدار رمز
token-new = الرمز الجديد
token-once = انسخه الآن، فلن يُعرض مرة أخرى. ولا تحفظه في مستودع الشيفرة.
token-clients = إعداد العميل
token-claude-code = نفّذ هذا الأمر في الطرفية.
token-cursor = أضف ما يلي إلى الملف `~/.cursor/mcp.json`.
token-vs-code = نفّذ الأمر `MCP: Open User Configuration` ثم أضف ما يلي إلى الملف الذي يُفتح.
token-other-client = أي عميل آخر
token-other-client-note = اتصل بهذا العنوان عبر Streamable HTTP، وأرسل الرمز في `Authorization: Bearer`.
token-revoke = إبطال الرمز
token-revoke-question = هل تريد إبطال الرمز الصادر { $when }؟ لن يستطيع العملاء الذين يستخدمونه الاستدعاء باسم { $agent }، وستنتهي معه رموز عمليات التشغيل التابعة له، ولن تُنفَّذ استدعاءاته المعلّقة.
done-token-revoked = أُبطل الرمز.

## Settings

agent-node = الوحدة التنظيمية
    .hint = يرث الوكيل تصاريحها وقواعدها واتصالاتها.
agent-supervisor = المسؤول عن الوكيل
    .hint = يرى هذا الشخص مُدخلات استدعاءاته ونتائجها.
agent-hold = مدة انتظار القرار بالثواني
    .hint = يبقى طلب الوكيل مفتوحًا هذه المدة عند تعليق استدعاء، وأقصاها 600. اترك الحقل فارغًا لاعتماد إعداد الخادم.
agent-rate = الاستدعاءات في الدقيقة
    .hint = اترك الحقل فارغًا إن لم ترد حدًّا.
agent-stopping = الإيقاف أو الحذف
agent-pause = إيقاف مؤقت
agent-pause-note = يحتفظ الوكيل الموقوف برموزه وقواعده، وتُرفض كل استدعاءاته.
agent-resume = استئناف
agent-resume-note = هذا الوكيل موقوف مؤقتًا، ولذلك تُرفض كل استدعاءاته.
agent-delete = حذف الوكيل
agent-delete-note = تبقى عمليات تشغيل الوكيل المحذوف وموافقاته في السجل.
agent-delete-question = هل تريد حذف { $agent } مع بيانه؟ لا يمكن التراجع عن ذلك.
agent-delete-takes = يُحذف معه ما يلي:
agent-grants = التصاريح
agent-policies = سياسات الموافقة
done-agent-paused = تم إيقاف الوكيل مؤقتًا.
done-agent-resumed = عاد الوكيل نشطًا.
token-unnamed = رمز بلا اسم
token-unused = لم يُستخدم قط
last-used = آخر استخدام { $when }
token-expires = تنتهي صلاحيته { $when }
