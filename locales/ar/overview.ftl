needs-attention = ما يحتاج إلى انتباه
nothing-needed = لا شيء يحتاج إلى تدخّل الآن.
approvals-waiting = { $count ->
    [zero] لا استدعاءات تنتظر قرارك.
    [one] استدعاء واحد ينتظر قرارك.
    [two] استدعاءان ينتظران قرارك.
    [few] { $count } استدعاءات تنتظر قرارك.
    [many] { $count } استدعاءً ينتظر قرارك.
   *[other] { $count } استدعاء ينتظر قرارك.
}
needs-review = تغيّرت أدوات { $connector } منذ مراجعتها.
needs-repair = أحد اتصالات { $connector } لا يعمل.
needs-activation = ينتظر { $connector } أن يعتمده مشرف.
needs-checking = لا يُعرف هل نُفِّذ استدعاء { $tool } الذي أُرسل { $when }.

last-day = الاستدعاءات في آخر 24 ساعة
last-day-note = الاستدعاء الذي انتظر يُحسب معلّقًا، ثم يُحسب مرة أخرى بعد تنفيذه.
no-calls-today = لم يُجرِ أي وكيل استدعاءً في هذه المدة.
calls-succeeded = نجحت
calls-held = عُلّقت
calls-failed = فشلت
calls-refused = رُفضت

first-steps = ثلاث خطوات إلى أول استدعاء
first-connect = اربط نظامًا
    .hint = يحتفظ بوّاب ببيانات اعتماده، فلا يحملها أي وكيل.
    .action = ربط نظام
first-give = امنح وكيلًا بعض أدواته
    .hint = أنت تختار الأدوات، وتختار ما ينتظر منها موافقة شخص.
    .action = اختيار الأدوات
first-call = أجرِ استدعاءً باسم ذلك الوكيل
    .hint = تعرض ساحة التجربة نتيجة كل فحص يمرّ به.
    .action = فتح ساحة التجربة
calls-period = من (UTC)
chart-scale = مدة كل عمود: { $span }، والأوقات بالتوقيت العالمي. الاستدعاءات في أطولها: { $count }
chart-table = الأرقام
