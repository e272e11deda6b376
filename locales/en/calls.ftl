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

open-call = Open the call
see-record = See its record
call-started = Started
call-ended = Ended
call-through = Came through
call-token = A token
call-unverified-client = A client that calls itself { $client }
call-grant-made = Made by { $actor } on { $when }
call-grant-changed = Last changed by { $actor }
call-decisions = Decisions
call-detail = Detail
call-trace = Trace ID
call-receipt = Download the receipt
call-check-title = Did it run?
call-check-note = Bawwab has no answer to this call. Look in the system itself, then mark it as checked to take it off the overview.
call-check-comment = What you found
    .hint = It goes in the audit log.
call-check = Mark as checked
call-checked = { $actor } checked what came of it on { $when }.
done-call-checked = Marked as checked.

## The list

calls = Calls
see-calls = See calls
calls-note = Who called what, and what came of it. A search looks only in what you may read.
calls-search = A number, an email or a name
calls-find = Search
calls-connector = Connector
calls-more-filters = More filters
calls-of-grant = Only the calls that one grant decided are shown.
calls-of-stop = Only the calls that one stop refused are shown.
calls-searched-back-to = The search has gone back only as far as { $when }. The next page goes on from there.
calls-counted-back-to = There are more calls than the chart counts. It starts at { $when }.
stop-refused-calls = Calls that it refused
no-use-recorded = no use on record
calls-bad-filter = This search cannot be made.

## The log

call-log = Proof
call-log-note = Every call joins a signed log, so an edited, added or removed call shows.
call-log-checkpoint = Checkpoint
call-log-checkpoint-note = Keep a copy away from this server. With it, the command below finds a database that was put back to an earlier state. Entries so far: { $count }
call-log-keys = Public keys
call-log-keys-note = With these, anyone can check a call's receipt, without access to Bawwab.
call-log-keys-link = Where they are published
calls-tool-hint = Its full name, such as shop.orders.get
