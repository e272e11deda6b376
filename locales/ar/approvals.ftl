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
why-it-waited = سبب الانتظار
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
field-decision-comment = تعليق يصل إلى الوكيل
approve = موافقة
approve-and-run = موافقة وتنفيذ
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
