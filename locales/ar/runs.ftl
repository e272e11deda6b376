run-list-note = ما فعله كل وكيل، خطوة بخطوة.
run-none = لم يستدعِ أي وكيل أداةً بعد. يبدأ التشغيل مع أول استدعاء يجريه الوكيل.
run-see-agents = عرض الوكلاء
run-no-match = لا توجد عمليات تشغيل لهذا الوكيل.
run-any-agent = أي وكيل
run-title = التشغيل
run-started = بدأ { $when }
run-last-activity = آخر نشاط
run-last-active = آخر نشاط { $when }
run-same-agent = كل عمليات تشغيل هذا الوكيل

## The timeline

run-steps = الخطوات
run-no-steps = فُتح هذا التشغيل، ولم ينضم إليه أي استدعاء بعد.
run-took = استغرق { $ms } ملّي ثانية
run-repeated = كرّر الوكيل استدعاءً معلّقًا، ولم يُرسَل شيء من جديد.
run-open-approval = فتح الاستدعاء المعلّق
run-arguments = المُدخلات
run-result = النتيجة
run-trace = معرّف التتبّع: { $id }
run-truncated = اختُصرت القيم الطويلة فيه عند حفظه في السجل.

step-tool-called = استدعاء
step-tool-result = نتيجة
step-tool-asked = سأل الخادم
run-question-after-approval = لم يُسأل أحد، لأن الإجابة قد تغيّر ما تمّت الموافقة عليه.
run-question-not-taken = لم يُسأل أحد، لأن عميل الوكيل لا يقبل مثل هذه الأسئلة.
run-answer = الإجابة
step-tool-refused = مُنع
step-approval-requested = عُلّق للموافقة
step-approval-decided = قرار
step-note = ملاحظة

run-call = الاستدعاء { $id }
run-rejected-by = رفضه { $people }.
run-approved-by = وافق عليه { $people }.
run-many-calls = 100 استدعاء أو أكثر
call-count = { $count ->
    [zero] لا استدعاءات
    [one] استدعاء واحد
    [two] استدعاءان
    [few] { $count } استدعاءات
    [many] { $count } استدعاءً
   *[other] { $count } استدعاء
}
