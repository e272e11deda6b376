## Projects

projects = المشاريع
projects-note = يوظّف المشروع وكلاء، ويحدّد الجزء المسموح لهم بالعمل عليه من كل نظام.
projects-none = لا مشاريع بعد. ينشئ المشرف مشروعًا ليقصر الوكيل على جزء من نظام، كمستودع واحد.
project-new = مشروع جديد
project-create = إنشاء المشروع
project-none = بلا مشروع
project-any = أي مشروع
project-led-by = بقيادة { $lead }
project-agents = الوكلاء الموظَّفون
project-no-agents = لم يوظّف هذا المشروع أي وكيل بعد.
project-settings = الإعدادات
project-delete = حذف المشروع
project-delete-question = هل تريد حذف { $project }؟ ستُلغى رموزه، ويفقد وكلاؤه وصولهم فيه فورًا.
field-project_id = المشروع
field-lead_id = قائد المشروع
    .hint = لقائد المشروع أن يوظّف الوكلاء ويحدّد نطاقاتهم.

## Hiring

hire = توظيف وكيل
hire-note = حدّد ما يحتاج إليه هنا. الموصّل المقيَّد بنطاق يبقى مقفلًا ما لم يُحدَّد نطاقه، إلى أن يطلبه الوكيل ويُجاب طلبه.
hire-choose = عرض موصّلاته
hire-terms = ما يحصل عليه { $agent } في هذا المشروع
hire-confirm = توظيف
hire-no-agents = لا يوجد وكيل لتوظيفه بعد.
hire-no-connectors = لا يستخدم هذا الوكيل أي موصّل بعد. على مشرف أن يمنحه موصّلًا وينشر بيانه.
engagement-change = تعديل
engagement-empty = لم يُمنح أي موصّل.
engagement-end = إنهاء التكليف
engagement-end-question = هل تريد إنهاء تكليف { $agent }؟ سيفقد وصوله في هذا المشروع فورًا، وتُلغى استدعاءاته المعلّقة.
done-hired = تم التوظيف. يحتاج الوكيل إلى رمز خاص بهذا المشروع ليعمل فيه.
done-engagement-ended = انتهى التكليف.
wizard-where = في أي مشروع
wizard-hire-later = لا مشروع الآن: يُوظَّفون لاحقًا
wizard-no-projects = لا يعمل هذا الموصّل إلا داخل مشروع، ولا مشاريع بعد. احفظ الآن، ثم وظّف الوكلاء بعد إنشاء مشروع.

## Scopes

field-scope = النطاق
scope-lines = قيمة واحدة في كل سطر، ويمكنك لصق عنوان.
scope-example = اكتبها بالصيغة { $hint }.
scope-whole = غير مقيَّد بنطاق
scope-locked = مقفل
connector-scope = النطاق
scope-note = لا يعمل الموصّل المقيَّد بنطاق إلا داخل مشروع، ويجب أن يسمّي كل استدعاء شيئًا يقع ضمن نطاق التكليف.
scope-off = هذا الموصّل غير مقيَّد بنطاق.
scope-fixed = لا يمكن تغيير إعدادات النطاق إلا إذا كان الموصّل مسودة.
scope-arguments = مُدخلات النطاق
    .hint = مُدخل واحد في كل سطر، مثل `project_id`. اكتب `owner/repo` لضمّ مُدخلين. اترك النموذج فارغًا لإلغاء التقييد.
scope-hint = التلميح
    .hint = يظهر لمن يكتب النطاق، مثل `group/project`.
scope-ignore-case = لا فرق بين الأحرف الكبيرة والصغيرة
scope-discovery-tool = أداة الاستكشاف
    .hint = أداة تُنفَّذ بلا موافقة وتسرد القيم الفعلية.
scope-discovery-path = موضع القيم في نتيجتها
    .hint = مثل `items.full_name`.
scope-loose-tools = أدوات قد تصل إلى أي مكان
scope-unscoped = السماح بهذه الأدوات دون مُدخل نطاق
    .hint = لا يقيّدها أي نطاق، فلا تحدّد إلا ما لا ضرر منه في أي مكان.
tool-unscoped = مسموح بها دون مُدخل نطاق
tool-no-scope-argument = بلا مُدخل نطاق: غير متاحة
flag-no_scope_argument = بعض الأدوات بلا مُدخل نطاق وقد تصل إلى أي مكان. لا تُتاح للوكلاء ما لم يسمح بها مراجع في تبويب النطاق.

## Scope questions

question = سؤال عن النطاق
question-title = ما الذي يجوز أن يعمل عليه { $agent } في { $connector }؟
question-note = الموصّل مقفل أمام هذا الوكيل إلى أن تجيب. تسري إجابتك في هذا المشروع وحده.
question-waits = هناك وكيل ينتظر أن تحدّد نطاقه.
question-pending = بحاجة إلى نطاق
question-answered = تمت الإجابة
question-answer = حُدّد النطاق: { $scope }.
question-for-others = يجيب عن هذا السؤال المسؤول عن الوكيل أو قائد المشروع أو أحد المشرفين.
question-no-options = لم يسرد النظام قيمه، فاكتب النطاق بنفسك.
question-send = تحديد النطاق
done-scope-set = حُدّد النطاق، وأصبحت الأدوات متاحة للوكيل.

## The API's words

SCOPE_LOCKED = الموصّل مقفل إلى أن يُحدَّد له نطاق.
OUT_OF_SCOPE = يتجاوز الاستدعاء نطاق التكليف.
check-scope = هل حُدّد النطاق إن كان لازمًا؟
event-scope-requested = طلب نطاق
step-scope-requested = طُلب نطاق
step-scope-answered = حُدّد النطاق
flaw-not_a_scope = اذكر كل قيمة كاملةً وبمفردها، مثل acme/web، دون نجمة.
flaw-not_a_scope_argument = اكتب اسم مُدخل واحد في كل سطر، أو اسمين بينهما شرطة مائلة.
rule-project-needed = موصّلها مقيَّد بنطاق، فلا يعمل إلا داخل مشروع.
rule-engagement = لم يمنح المشروع موصّلها لهذا الوكيل.
rule-no-scope-argument = ليس لها مُدخل نطاق، ولم يسمح بذلك أي مراجع.
rule-scope-locked = ليس في التكليف نطاق لموصّلها.
rule-scope = يجب أن يسمّي كل مُدخل نطاق شيئًا يقع ضمن نطاق التكليف.
question-search = البحث في القيم
question-more-options = لا تُعرض إلا أول 200 قيمة. ابحث عن غيرها.
question-none-found = لا تطابق البحثَ أي قيمة.
question-other = قيم أخرى
questions-answered = كل أسئلة النطاق المُجاب عنها
questions-none = لم يُجَب عن أي سؤال نطاق بعد.
