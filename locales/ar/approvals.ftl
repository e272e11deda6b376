approvals-note = { $count ->
    [zero] لا استدعاءات بانتظارك.
    [one] استدعاء واحد بانتظارك. لن يُنفَّذ شيء قبل قرارك.
    [two] استدعاءان بانتظارك. لن يُنفَّذ شيء قبل قرارك.
    [few] { $count } استدعاءات بانتظارك. لن يُنفَّذ شيء قبل قرارك.
    [many] { $count } استدعاءً بانتظارك. لن يُنفَّذ شيء قبل قرارك.
   *[other] { $count } استدعاء بانتظارك. لن يُنفَّذ شيء قبل قرارك.
}
approvals-queue = قيد الانتظار
no-approvals = لا شيء قيد الانتظار. يظهر الاستدعاء المعلّق هنا فور وصوله.
no-history = لم ينتهِ أي استدعاء معلّق بعد.
see-history = عرض السجل

approval-title = يطلب { $agent } تنفيذ { $tool }
approval-title-past = طلب { $agent } تنفيذ { $tool }
on-connector = على { $connector }
asked = طُلب { $when }
due = تنتهي المهلة { $when }
what-will-be-sent = ما سيُرسَل بالضبط
what-was-asked = ما طُلب بالضبط
arguments-withheld = لا يرى المُدخلات إلا المشرفون والمسؤول عن الوكيل ومن لهم حق الموافقة على هذا الاستدعاء.
agents-reason = سبب الوكيل (غير متحقَّق منه)
why-it-waits = سبب الانتظار
why-it-waited = سبب الحاجة إلى الموافقة
needs-approvers = { $count ->
    [zero] لا تلزم أي موافقة.
    [one] تلزم موافقة شخص واحد من الموافِقين أو المشرفين.
    [two] تلزم موافقة شخصين من الموافِقين أو المشرفين.
    [few] تلزم موافقة { $count } أشخاص من الموافِقين أو المشرفين.
    [many] تلزم موافقة { $count } شخصًا من الموافِقين أو المشرفين.
   *[other] تلزم موافقة { $count } شخص من الموافِقين أو المشرفين.
}
needs-role = { $count ->
    [zero] لا تلزم موافقة من الدور { $role }.
    [one] تلزم موافقة شخص واحد له الدور { $role }.
    [two] تلزم موافقة شخصين لهما الدور { $role }.
    [few] تلزم موافقة { $count } أشخاص لهم الدور { $role }.
    [many] تلزم موافقة { $count } شخصًا لهم الدور { $role }.
   *[other] تلزم موافقة { $count } شخص لهم الدور { $role }.
}
escalated-to = انقضت المهلة، فصار للدور { $role } حق القرار أيضًا.
decisions = القرارات: { $given } من { $needed }
no-decisions = لم يقرر أحد.
earlier-call = قُدِّم الاستدعاء نفسه { $when }
outcome = النتيجة
running-now = تمت الموافقة على الاستدعاء، وبوّاب ينفّذه الآن.
you-have-decided = لقد وافقت. الاستدعاء الآن بانتظار شخص آخر.
field-decision-comment = تعليق للوكيل ولسجل التدقيق
approve = موافقة
approve-and-run = موافقة وتنفيذ
confirm-and-run = تأكيد وتنفيذ
reject = رفض

verdict-approve = وافق
verdict-reject = رفض

approval-status-pending = قيد الانتظار
approval-status-rejected = مرفوض
approval-status-expired = انتهت مهلته
approval-status-cancelled = ملغى
approval-status-approved = تمت الموافقة
approval-status-running = قيد التنفيذ
approval-status-succeeded = نجح
approval-status-failed = فشل
approval-status-outcome_unknown = النتيجة مجهولة

risk-low = خطورة منخفضة
risk-medium = خطورة متوسطة
risk-high = خطورة عالية
risk-critical = خطورة حرجة

reveal = كشف
reveal-note = بعض القيم محجوبة. ويُسجَّل كشفها في سجل التدقيق.
revealed = القيم المحجوبة ظاهرة الآن، وقد سُجِّل اطلاعك عليها في سجل التدقيق.
see-agent = الوكيل
see-run = التشغيل
cancel-call = إلغاء الاستدعاء
confirm-cancel = لن تُنفَّذ { $tool }، وسيُبلَّغ { $agent } بأن الاستدعاء أُلغي.
asked-by = أدخله { $person } في ساحة التجربة
may-have-run = استُعيدت نسخة احتياطية، وربما نُفّذ هذا الاستدعاء بعد أخذها. تحقق من النظام قبل الموافقة.
approval-paused = يمنع إيقافٌ تنفيذ هذا الاستدعاء وانقضاء مهلته.
what-is-hidden = محجوب هنا، ويُرسل كما قدّمه الوكيل:
hidden-as-marked = موسوم بأنه حساس
hidden-as-sensitive_name = كلمة مرور أو سرّ آخر
hidden-as-card_number = رقم بطاقة
hidden-as-key = مفتاح أو رمز
hidden-as-private_key = مفتاح خاص
decided-own-call = وهو من طلبه
your-own-call = أنت من طلب هذا الاستدعاء، فيجب أن يقرر فيه شخص آخر.
not-yours = ينتظر هذا الاستدعاء صاحب دور ليس لك.
for-its-person = ينتظر هذا الاستدعاء أن يؤكده الشخص الذي أُجري نيابة عنه.
needs-requester = يجب أن يؤكده الشخص الذي يُجرى نيابة عنه.
in-project = في { $project }
decided-in-advance = مسبقًا
filter-all = الكل
no-calls-fit = لا يطابق أي استدعاء هذه التصفية.
agent-not-told = لم يُبلَّغ الوكيل بأن هذا الاستدعاء ينتظر. ربما توقف عن الانتظار، وحينها لن يعلم بأنه نُفّذ.
obstacle-agent_paused = الوكيل متوقف مؤقتًا. إن وافقت على هذا الاستدعاء الآن فسيُلغى ولن يُنفَّذ.
obstacle-token_revoked = أُبطل الرمز الذي طُلب به هذا الاستدعاء. إن وافقت عليه فسيُلغى ولن يُنفَّذ.
obstacle-not_allowed = لم يعد هذا الاستدعاء مسموحًا للوكيل. إن وافقت عليه الآن فسيُلغى ولن يُنفَّذ.
obstacle-changed = تغيّرت الأداة أو اتصالها منذ تعليق هذا الاستدعاء. إن وافقت عليه الآن فسيُلغى ولن يُنفَّذ.
done-approved-next = تمت الموافقة. وهذا هو الاستدعاء التالي.
done-rejected-next = تم الرفض. وهذا هو الاستدعاء التالي.

correction = رفض مع اقتراح تصحيح
correction-note = لن يُنفَّذ شيء. تصل هذه المُدخلات إلى الوكيل، وله أن يرسلها في استدعاء جديد. الحقل الذي تفرغه يُحذف.
correction-send = رفض مع هذا التصحيح
correction-given = وصل إلى الوكيل هذا التصحيح:

several = البتّ في عدة استدعاءات معًا
several-note = لا يُبتّ إلا في الاستدعاءات المحدَّدة هنا.
several-like = البتّ في كل أمثاله ({ $count })
several-shared = المشترك بينها
several-calls = الاستدعاءات
several-tick-all = عرض هذه وحدها مع تحديدها كلها
several-not-told = لم يُبلَّغ وكيله
several-approve = الموافقة على المحدَّد
several-reject = رفض المحدَّد
several-none = ليس هنا استدعاء يمكن البتّ فيه مع غيره.
several-left-out = يحتاج كل من هذه إلى قرار مستقل
several-left-out-note = فهو كتابة في قاعدة بيانات أو تكرار، أو فيه قيم محجوبة أو طويلة، أو يتعذر تنفيذه الآن.
done-several = تم البتّ في الاستدعاءات المحدَّدة.
done-but-some-skipped = تغيّر بعض الاستدعاءات المحدَّدة في الأثناء فتُرك، وتم البتّ في الباقي.
