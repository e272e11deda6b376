hitl-rules = قواعد الموافقة
hitl-rule = القاعدة { $number }
hitl-new-rule = قاعدة جديدة
hitl-pattern = نمط الأدوات
hitl-action = ما يحدث للاستدعاء
hitl-role = الدور صاحب القرار
hitl-sla = مهلة القرار بالثواني
hitl-on-timeout = عند انقضاء المهلة
hitl-by-role = القرار للدور { $role }
hitl-expires = تنتهي مهلته بعد { $span }
hitl-escalates = يحق للمشرفين القرار أيضًا بعد { $span }

hitl-action-auto = تسمح القاعدة بتنفيذه
hitl-action-require_approval = ينتظر الموافقة
hitl-action-block = يُحظر

hitl-default-auto = يُنفَّذ ما لم توقفه سياسة أو قاعدة أخرى
hitl-default-review = ينتظر الموافقة

on-timeout-reject = ينتهي الاستدعاء دون تنفيذ
on-timeout-escalate = يحق للمشرفين القرار أيضًا
hitl-note = النمط اسم أداة، أو بادئة مثل `shop.*`، أو `*` لكل الأدوات، والحكم للقاعدة الأكثر تحديدًا.
hitl-remove = إزالة هذه القاعدة
