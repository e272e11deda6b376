hitl-rules = Approval rules
hitl-rule = Rule { $number }
hitl-new-rule = New rule
hitl-pattern = Tool pattern
hitl-action = What happens to a call
hitl-role = Role that decides
hitl-sla = Seconds to decide
hitl-on-timeout = When the time is up
hitl-by-role = The role { $role } decides
hitl-expires = Expires after { $span }
hitl-escalates = Admins may also decide after { $span }

hitl-action-auto = This rule lets it run
hitl-action-require_approval = It waits for approval
hitl-action-block = It is blocked

hitl-default-auto = It runs, unless a policy or another rule stops it
hitl-default-review = It waits for approval

on-timeout-reject = The call expires
on-timeout-escalate = Admins may also decide
hitl-note = A pattern is a tool's name, a prefix such as `shop.*`, or `*` for every tool. The most specific rule counts.
hitl-remove = Remove this rule
