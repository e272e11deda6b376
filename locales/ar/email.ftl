email-waiting-subject = { $count ->
    [zero] لا طلبات بانتظارك في { $tenant }
    [one] طلب بانتظارك في { $tenant }
    [two] طلبان بانتظارك في { $tenant }
    [few] { $count } طلبات بانتظارك في { $tenant }
    [many] { $count } طلبًا بانتظارك في { $tenant }
   *[other] { $count } طلب بانتظارك في { $tenant }
}
email-waiting-call = يطلب { $agent } تنفيذ { $what }.
email-waiting-question = يحتاج { $agent } إلى نطاق في { $what }.
email-waiting-more = تجد الباقي في قائمة الانتظار:
email-waiting-closing = فتح الرابط لا يقرر شيئًا. تتخذ قرارك في الصفحة بعد تسجيل الدخول.

email-invitation-subject = دعوتك إلى بوّاب في { $tenant }
email-invitation-opening = دعاك أحد مشرفي { $tenant } إلى بوّاب. اختر كلمة مرورك هنا:
email-invitation-closing = يصلح الرابط لمرة واحدة خلال 7 أيام.

email-lost-password-subject = اختر كلمة مرور جديدة لبوّاب في { $tenant }
email-lost-password-opening = طُلبت كلمة مرور جديدة لحسابك في { $tenant }. اخترها هنا:
email-lost-password-closing = يصلح الرابط لمرة واحدة خلال ساعة، واستخدامه يُخرج تطبيقاتك ويفصل حساباتك. إن لم تكن أنت من طلبه فلا يلزمك شيء.
