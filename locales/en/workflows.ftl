workflows = Workflows
workflows-note = A signed event starts a workflow, whose nodes run in order as one agent.
workflow-none = There are no workflows yet.
workflow-needs-agent = A workflow runs as an agent, so create one first.
workflow-new = Add a workflow
workflow-add = Add the workflow
workflow-agent = Runs as
    .hint = Its tool nodes pass the door with this agent's grants and approvals.
workflow-project = Project
workflow-no-project = Outside any project
workflow-runs-as = Runs as { $agent }
workflow-rotate = Members could read these credentials before they were sealed: { $places }. Issue new ones at the system, and enter them in new nodes.
workflow-settings = Settings
workflow-delete = Delete the workflow { $workflow }? Its executions are deleted too, and their runs stay.

## Nodes

flow-node = Node
flow-nodes = Nodes
flow-none = It has no nodes yet, so it takes no events.
flow-new = Add a node
flow-edit = Edit the node
flow-edit-note = An input that this form cannot show, such as a list of objects, stays as it is.
flow-earlier = Move up
execution-last = Last execution: { $status }
done-but-node-needed = Nothing was changed, because a node would then refer to one that does not come before it.
done-but-unsound = Saved, but it may not run as you mean it to. The notice below says why.
flow-add = Add the node
flow-delete = Delete the node { $node }? Executions that have begun still run it.
flow-calls = Calls { $tool }
flow-sends = Sends { $request } to { $api }
flow-taken-from = Taken from { $reference }
flow-uses = Tool or HTTP credential
flow-request-to = HTTP request to { $api }
flow-nothing-to-use = This agent has no tools, and there is no HTTP credential.
flow-name = The node's name
    .hint = Later nodes refer to its result by this name, such as `order`.
flow-references = Give each input a value or a reference. A reference leads into the event or an earlier result, such as `event.order_id` or `order.body.total`. Every member can read the values.
flow-reference-for = Reference for { $argument }
flow-method = Method
flow-path = Path
flow-path-under = Under { $base }. A whole part may be a reference in braces: `/orders/{"{"}event.id{"}"}`.
flow-query = Query parameters
flow-body = Body
flow-arguments = Arguments
flow-input-kind = Kind
flow-input-value = Value or reference
flow-kind-text = Text
flow-kind-number = Number
flow-kind-reference = Reference

## Executions

executions = Executions
execution-none = No event has started it yet.
execution-started = Started
execution-held = Open the held call
execution-status-queued = Queued
execution-status-running = Running
execution-status-waiting = Waiting for approval
execution-status-succeeded = Succeeded
execution-status-failed = Failed
execution-status-outcome_unknown = Outcome unknown

## Triggers

triggers = Triggers
trigger-none = There are no triggers yet.
trigger-needs-workflow = A trigger starts a workflow, so add one first.
trigger-new = Add a trigger
trigger-add = Add the trigger
trigger-workflow = Workflow
trigger-scheme = How the sender signs
trigger-scheme-standard = Standard Webhooks
trigger-scheme-github = GitHub
trigger-added = Copy the signing secret of { $trigger } now. It is shown only once.
trigger-added-note = Give it to the sender, with this address:
trigger-starts = Starts { $workflow }
trigger-last-event = Last event { $ago }
trigger-new-secret = New signing secret
    .hint = For a sender that makes its own, or to replace this one.
trigger-enabled = Accept events
trigger-delete = Delete the trigger { $trigger }? Its address stops taking events.

## HTTP credentials

http-credentials = HTTP credentials
http-credential-none = There are no HTTP credentials yet. A workflow presents one to call an API.
http-credential-new = Add an HTTP credential
http-credential-add = Add the credential
http-credential-base-url = Base URL
    .hint = The credential is sent only to paths under it.
http-credential-kind = Authentication
http-credential-username = User name
    .hint = Only for a user name and password.
http-credential-value = Token, key or password
    .hint = Give it the narrowest rights that do the job. It is never shown again.
http-credential-new-value = New token, key or password
    .hint = Leave it blank to keep the one that is set. Another host or port needs it again.
http-credential-delete = Delete the HTTP credential { $credential }? Its value is deleted too.
http-auth-bearer = Bearer token
http-auth-api_key = API key
http-auth-basic = User name and password
