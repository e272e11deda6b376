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
step-tool-asked = The server asked
run-question-after-approval = Nobody was asked, since an answer could have changed what was approved.
run-question-not-taken = Nobody was asked, since the agent's client does not take such questions.
run-answer = The answer
step-tool-refused = Refused
step-approval-requested = Held for approval
step-approval-decided = Decided
step-note = Note

run-call = Call { $id }
run-rejected-by = Rejected by { $people }.
run-approved-by = Approved by { $people }.
run-many-calls = 100 calls or more
call-count = { $count ->
    [one] One call
   *[other] { $count } calls
}
