wizard-steps = الخطوات
wizard-choose = الاختيار
wizard-verify = الاتصال والتحقق
wizard-tools = اختيار الأدوات
wizard-grant = التصريح والموافقة
wizard-done = تم
back = رجوع
continue = متابعة

choose-custom = نظام جديد
choose-stdio = خوادم أعلنها المشغّل
stdio-chosen = يشغّل بوّاب { $server } على جهازه، كما أعلنه المشغّل.
import-title = استيراد ملف mcp.json
import-about = الخوادم التي تستخدمها الآن في Claude أو Cursor أو VS Code.
import-file = نص الملف
    .hint = الصقه كاملًا مع تعليقاته. تُنقل رموزه إلى أسرار، ولا يُعطى أي وكيل شيئًا بعد.
import-submit = استيراد
import-done = ما جرى لكل خادم
import-token-moved = رمزه في السر { $secret }.
import-needs-token = ليس في الملف رمزه. تابِع لإدخاله.
import-local = الخوادم المحلية
import-local-note = المشغّل وحده يسمح لبوّاب بتشغيل برنامج. أعطِه هذا الملف للخيار `--stdio-servers`، ثم استورد مرة أخرى. لا يُعرض إلا الآن.
import-outcome-drafted = حُفظ مسودةً
import-outcome-exists = موجود في بوّاب
import-outcome-for_operator = يحتاج إلى المشغّل
import-outcome-skipped = تُخطّي
choose-existing = أنظمة مضافة إلى بوّاب
custom-mcp = أي خادم يدعم MCP عبر HTTP. تحتاج إلى عنوانه، وربما إلى رمز وصول.

connector-name = الاسم
    .hint = إن تُرك فارغًا استُخدم الاسم المختصر أو اسم المضيف.
field-slug = الاسم المختصر
    .hint = يبدأ به اسم كل أداة، كما في `shop.refund`، ولا يتغيّر أبدًا.
change-details = تغيير البيانات
connections-per-node = اتصالاته تابعة لوحدات تنظيمية، ولكل منها بيانات اعتماده.
wizard-connections = إدارة اتصالاته

wizard-tools-note = لا يحصل الوكلاء إلا على ما تحدّده.
filter-tools = تصفية الأدوات
preset-read-only = قراءة فقط
preset-all = الكل
preset-none = لا شيء
many-tools = حدّدت أكثر من { $count } أداةً. يسوء اختيار النماذج كلما كثرت الأدوات، فامنح الوكيل ما تحتاجه مهمته فقط.
suggested-blocked = مُتلِفة: يُقترح حظرها
obstacle-blocked = محظورة بموجب مراجعتها
obstacle-held = يجب أن تُراجَع أولًا

who-gets-them = من يحصل عليها
wizard-agent_ids = الوكلاء
wizard-node_id = كل وكلاء وحدة تنظيمية
no-node = بلا وحدة تنظيمية
wizard-new_agent = وكيل جديد
    .hint = اسمه، مثل «مساعد الدعم».
which-wait = أي الاستدعاءات تنتظر موافقة شخص
which-wait-note = الموافقة مفعَّلة مبدئيًا لأدوات الكتابة.
requires-approval = تتطلب موافقة
must-wait = تشترط سياستها المراجَعة الموافقة، فلا يمكن إلغاء هذا الشرط هنا.
choice-outdated = تغيّرت على الخادم أداة اخترتها. ارجع واختر من جديد.

what-will-change = ما الذي سيتغيّر
update-summary = تحديث الملخص
summary-needs-recipients = حدّد من يحصل على الأدوات لتظهر التغييرات هنا.
summary-refused = لا يمكن حفظ هذه الإجابات.
summary-reviewed = { $count ->
    [zero] لا تُكتب سياسة مراجَعة لأي أداة.
    [one] تُكتب السياسة المراجَعة لأداة واحدة.
    [two] تُكتب السياسة المراجَعة لأداتين.
    [few] تُكتب السياسة المراجَعة لـ{ $count } أدوات.
    [many] تُكتب السياسة المراجَعة لـ{ $count } أداةً.
   *[other] تُكتب السياسة المراجَعة لـ{ $count } أداة.
}
summary-submitted = يُقدَّم الموصّل للمراجعة الأمنية.
summary-grants = { $count ->
    [zero] لا يُنشأ أي تصريح.
    [one] يُنشأ تصريح واحد.
    [two] يُنشأ تصريحان.
    [few] تُنشأ { $count } تصاريح.
    [many] يُنشأ { $count } تصريحًا.
   *[other] يُنشأ { $count } تصريح.
}
summary-policies = { $count ->
    [zero] لا تُنشأ أي سياسة موافقة.
    [one] تُنشأ سياسة موافقة واحدة.
    [two] تُنشأ سياستا موافقة.
    [few] تُنشأ { $count } سياسات موافقة.
    [many] تُنشأ { $count } سياسةَ موافقة.
   *[other] تُنشأ { $count } سياسة موافقة.
}
summary-no-agents = لا يوجد وكيل في هذه الوحدة التنظيمية بعد.
summary-draft = يحصل { $agent } على الأدوات في مسودة الإصدار { $version }.
summary-draft-lists = تُدرَج الأدوات في مسودة الإصدار { $version } للوكيل { $agent }.
summary-unchanged = هذه الأدوات مدرجة أصلًا في البيان المنشور للوكيل { $agent }.
none-will-wait = لا تتطلب أي منها موافقة.
these-will-wait = أدوات تتطلب موافقة: { $tools }.
these-are-withheld = تبقى هذه الأدوات محجوبة عن الوكيل:
summary-at-once = يحصل هؤلاء الوكلاء على أدوات دون أي نشر، متى كان الموصّل نشطًا: { $agents }.
wizard-allow_immediate = منحها فورًا دون انتظار النشر
summary-denies = يبقى هذا المنع ساريًا ما لم تتجاوزه:
wizard-override_denies = تجاوَزه
save-to-draft = حفظ في المسودة
save-and-publish = حفظ ونشر الآن

wizard-saved = حُفظت الأدوات
stands-draft = مسودة الإصدار { $version }
stands-published = الإصدار { $version } منشور
stands-paused = الوكيل موقوف مؤقتًا، فلا يستطيع استدعاء شيء.
stands-submitted-by-another = قدّم شخص آخر الموصّل للمراجعة. اطّلع عليه ووافق عليه من صفحته.
stands-other-changes = في مسودته تغييرات أخرى غير هذه الأدوات.
wizard-publish = نشر
wizard-disabled = هذا الموصّل معطّل. فعّله لتتابع، فتعود أدواته إلى الوكلاء الذين كانت لديهم.
done-published = تم النشر.
test-in-playground = جرّب في ساحة التجربة
view-systems = عرض الأنظمة المتصلة
view-connector = عرض الموصّل
