run-list-note = What each agent did, step by step.
run-none = No agent has called a tool yet. A run begins with an agent's first call.
run-see-agents = See the agents
run-no-match = This agent has no runs.
run-any-agent = Any agent
run-title = Run
run-started = Started { $when }
run-last-activity = Last activity
run-last-active = Last active { $when }
run-same-agent = All runs of this agent

## The timeline

run-steps = Steps
run-no-steps = This run was opened, and no call has joined it yet.
run-took = Took { $ms } ms
run-repeated = The agent repeated a held call, and nothing was sent again.
run-open-approval = Open the held call
run-arguments = Arguments
run-result = Result
run-trace = Trace ID: { $id }
run-truncated = Its long values were cut short for the record.

step-tool-called = Called
step-tool-result = Answered
step-tool-refused = Refused
step-approval-requested = Held for approval
step-approval-decided = Decided
step-note = Note

## One call

call-grant = Deciding grant
call-approval = Approval
call-connection = Connection
call-duration = Duration
call-milliseconds = { $ms } ms
call-fingerprint = Tool's fingerprint
call-config-version = Version of the configuration
call-id = Call ID

call-outcome-held = Waiting
call-outcome-running = Running
call-outcome-succeeded = Succeeded
call-outcome-failed = Failed
call-outcome-unknown = Outcome unknown
call-outcome-refused = Refused
call-outcome-rejected = Rejected
call-outcome-expired = Expired
call-outcome-cancelled = Cancelled
call-outcome-unpaired = Result not linked
