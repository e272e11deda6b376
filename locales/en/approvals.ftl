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
why-it-waited = Why it needed approval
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
field-decision-comment = Comment for the agent and the audit log
approve = Approve
approve-and-run = Approve and run
confirm-and-run = Confirm and run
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
for-its-person = This call waits for the person it was made for to confirm it.
needs-requester = The person it is made for must confirm it.
in-project = in { $project }
decided-in-advance = in advance
filter-all = All
no-calls-fit = No call fits these filters.
agent-not-told = The agent has not been told that this call waits. It may have given up, and would then not know that the call ran.
obstacle-agent_paused = The agent is paused. If you approve this call now, it is cancelled and does not run.
obstacle-token_revoked = The token that asked for this call has been revoked. If you approve the call, it is cancelled and does not run.
obstacle-not_allowed = The agent may not make this call any more. If you approve it now, it is cancelled and does not run.
obstacle-changed = The tool or its connection has changed since this call was held. If you approve it now, it is cancelled and does not run.
done-approved-next = Approved. Here is the next call.
done-rejected-next = Rejected. Here is the next call.

correction = Reject, and suggest a correction
correction-note = Nothing runs. The agent is given these arguments, and may send them as a new call. A field that you empty is left out.
correction-send = Reject with this correction
correction-given = The agent was given this correction:

several = Decide several at once
several-note = Only the calls that are ticked here are decided.
several-like = Decide all { $count } like this
several-shared = The same in each
several-calls = Calls
several-tick-all = Show only these, all ticked
several-not-told = Its agent was not told
several-approve = Approve the ticked calls
several-reject = Reject the ticked calls
several-none = No call here can be decided together with others.
several-left-out = Each of these needs a decision of its own
several-left-out-note = It is a database write or a repeat, has hidden or long values, or could not run now.
done-several = The ticked calls were decided.
done-but-some-skipped = Some of the ticked calls had changed meanwhile, and were skipped. The others were decided.
