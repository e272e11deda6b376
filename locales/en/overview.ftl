needs-attention = Needs attention
nothing-needed = Nothing needs anyone right now.
approvals-waiting = { $count ->
    [one] One call is waiting for your decision.
   *[other] { $count } calls are waiting for your decision.
}
needs-review = { $connector } has changed its tools since they were reviewed.
needs-repair = { $connector } has a connection that does not work.
needs-activation = { $connector } waits for an admin to approve it.
needs-checking = A call of { $tool } { $when } may or may not have run.

last-day = Calls in the last 24 hours
last-day-note = A call that waited counts as held, and again once it has run.
no-calls-today = No agent has made a call in this time.
calls-succeeded = Succeeded
calls-held = Held
calls-failed = Failed
calls-refused = Refused

first-steps = Three steps to a first call
first-connect = Connect a system
    .hint = Bawwab keeps its credential, so no agent ever holds it.
    .action = Connect a system
first-give = Give some of its tools to an agent
    .hint = You choose which, and which of them wait for a person.
    .action = Choose tools
first-call = Make a call as that agent
    .hint = The Playground shows what each check makes of it.
    .action = Open the Playground
calls-period = From (UTC)
chart-scale = Each bar is { $span }, and times are UTC. Calls in the tallest: { $count }
chart-table = The numbers
