approvals-note = { $count ->
    [0] No call is waiting for you.
    [one] One call is waiting for you. Nothing runs until you decide.
   *[other] { $count } calls are waiting for you. Nothing runs until you decide.
}
approvals-queue = Waiting
no-approvals = Nothing is waiting. A held call appears here as it arrives.
no-history = No held call has ended yet.
see-history = See the history

approval-title = { $agent } wants to run { $tool }
approval-title-past = { $agent } asked to run { $tool }
on-connector = On { $connector }
asked = asked { $when }
due = due { $when }
what-will-be-sent = Exactly what will be sent
what-was-asked = Exactly what was asked
arguments-withheld = Only admins, the agent's supervisor and this call's approvers see its arguments.
agents-reason = The agent's reason (not verified)
why-it-waits = Why it waits
why-it-waited = Why it waited
needs-approvers = { $count ->
    [one] It needs one approver or admin.
   *[other] It needs { $count } different approvers or admins.
}
needs-role = { $count ->
    [one] It needs one person with the role { $role }.
   *[other] It needs { $count } people with the role { $role }.
}
escalated-to = Its time has passed, so the role { $role } may decide too.
decisions = Decisions: { $given } of { $needed }
no-decisions = Nobody has decided.
earlier-call = The same call was made { $when }
outcome = Outcome
running-now = The call is approved, and Bawwab is running it.
you-have-decided = You have approved. The call now waits for someone else.
field-decision-comment = Comment for the agent
approve = Approve
approve-and-run = Approve and run
reject = Reject

verdict-approve = Approved
verdict-reject = Rejected

approval-status-pending = Waiting
approval-status-rejected = Rejected
approval-status-expired = Expired
approval-status-cancelled = Cancelled
approval-status-approved = Approved
approval-status-running = Running
approval-status-succeeded = Succeeded
approval-status-failed = Failed
approval-status-outcome_unknown = Outcome unknown

risk-low = Low
risk-medium = Medium
risk-high = High
risk-critical = Critical

reveal = Reveal
reveal-note = Some values are redacted. Revealing them is recorded in the audit log.
revealed = The redacted values are shown, and the audit log says that you saw them.
see-agent = The agent
see-run = Its run
cancel-call = Cancel the call
confirm-cancel = { $tool } will not run, and { $agent } is told that the call was cancelled.
asked-by = typed in the Playground by { $person }
may-have-run = A backup was restored, and this call may have run since it was made. Check the system before you approve it.
approval-paused = A stop keeps this call from running, and its deadline from passing.
what-is-hidden = Hidden here, and sent as the agent gave it:
hidden-as-marked = marked as sensitive
hidden-as-sensitive_name = a password or another secret
hidden-as-card_number = a card number
hidden-as-key = a key or a token
hidden-as-private_key = a private key
decided-own-call = their own call
your-own-call = You asked for this call, so someone else must decide it.
not-yours = This call waits for someone with a role that you do not have.
