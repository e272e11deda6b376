integrations-note = The systems that your agents can reach.
no-connectors = No system is connected yet.
tool-count = { $count ->
    [0] No tools
    [one] 1 tool
   *[other] { $count } tools
}
held-for-review = { $count } held for review
primitive-resource = Resource
primitive-template = Resource template
primitive-prompt = Prompt
primitive-instructions = Instructions for the model
primitive-completions = Suggestions while typing
primitive-links = Linked resources
tool-listed-as = Listed as
read-only = Read-only
write = Write

connector-status-draft = Draft
connector-status-review = In security review
connector-status-active = Active
connector-status-disabled = Disabled

policy-read = Runs freely
policy-approve = Waits for a human
policy-block = Never

## Health

health-disabled = Disabled
health-needs_credentials = Needs credentials
health-needs_reauth = Credentials rejected
health-broken = Broken
health-awaiting_first_event = Awaiting first event
health-connected = Connected
health-never_checked = Not checked yet
health-stale = Last checked { $ago }

fault-credential_rejected = The system refused the credential. Enter a new one, or sign in again if it uses OAuth.
fault-credential_unusable = The stored credential cannot be sent. Enter it again.
fault-egress_refused = Bawwab may not dial this address. Whoever runs it can allow a private one with `--allow-egress`.
fault-unreachable = Nothing answers at this address. Check it, and that the system is running.
fault-tls = The system's certificate is not trusted. A private CA can be added with `--ca-file`.
fault-timeout = The system did not answer in time.
fault-server_error = The system answered with an error of its own.
fault-vault = Its credential could not be read from the vault:
fault-settings = One of this connector's settings does not fit the system:
fault-malformed = The answer is not what this kind of system gives. Check the address and its path.

## Words of the API

source-mcp = MCP server
source-database = Database
source-a2a = Remote agent
source-http = HTTP API
source-builtin = Built-in tool
auth-none = None
auth-api_key = API key
auth-bearer = Bearer token
auth-oauth = OAuth
auth-url = A secret in the address
warning-invisible_characters = It has characters that a model reads and you cannot see.
warning-orders = It gives the model orders that go beyond how to use this tool.
warning-other_tool = It speaks of a tool of another system.
warning-secret_file = It speaks of a file that holds secrets.
flag-plain_http = This address is plain HTTP, so its calls and its credential can be read on the way.
lifecycle-submit = Submit for security review
lifecycle-approve = Approve (activate)
lifecycle-send_back = Send back
lifecycle-disable = Disable
lifecycle-enable = Enable
lifecycle-rework = Return to draft

## One connector

integrations-connectors = Connectors
connect-a-system = Connect a system
connector-tools = Tools
connector-connections = Connections
connector-agents = Agents
connector-settings = Settings
connector-history = History
used-by = { $count ->
    [0] used by no agent
    [one] used by 1 agent
   *[other] used by { $count } agents
}
checked = checked { $when }
check-server = Check server now
confirm-disable = { $connector } will serve no call until it is enabled again.
confirm-rework = { $connector } will serve no call until it has passed review again.
agents-would-lose = These agents use it: { $agents }.
who-uses-it = Who uses it
no-users = No published agent has any of its tools.
give-tools = Give its tools to agents
done-status = Its status has changed.
done-check = The check passed.
done-check-disabled = The check passed. The connector stays disabled until you enable it.
done-but-check-failed = The check failed.
done-but-not-checked = It could not be checked. It needs a connection that is switched on and has a credential.
done-but-failing = It was saved, but the connection does not work.

field-endpoint = Address
    .hint = Such as `https://mcp.example.com/mcp`.
field-auth_kind = Authentication
field-auth_header = Header to send it in
    .hint = Blank for the usual one: Authorization for a token, and X-Api-Key for a key.
field-auth_prefix = Word to put before it
    .hint = Such as “token”. Blank for the usual: Bearer for a token, and none for a key.
auth-sent-as = Credential sent as
catalog-git-token = Token for git
    .hint = Signing in gives no access to repositories. For agents to fetch and push, enter a token that may read and write them.
field-headers = Extra headers
    .hint = One `Name: value` on each line. Members can read them, except those that look like credentials, which are stored as secrets.
field-timeout_seconds = Timeout of a call, in seconds
field-max_concurrent_calls = Calls at once
    .hint = A call beyond this waits for a moment, and is then refused without being sent.
stdio-server = Local server (stdio)
manual-check-only = Manual check only
wiring-stdio = The operator has declared this server. A draft can be given another server or authentication through the API.
wiring-fixed = Where calls go, how they sign in and what they may reach change only while the connector is a draft.
delete-connector = Delete this connector
delete-connector-note = A connector can be deleted once no rule, manifest or project names it.
connector-in-use = This connector cannot be deleted while these name it. Change or delete them first.
confirm-delete-connector = { $connector } will be deleted, with its connections, their credentials and its reviewed tools.

## Connections

connect = Connect
check-now = Check now
tools-discovered = { $count ->
    [0] No tools discovered
    [one] 1 tool discovered
   *[other] { $count } tools discovered
}
no-connections = It has no connection yet, so no call can reach it.
add-connection = Add a connection
edit-connection = Edit, or rotate its credential
unlabelled-connection = Default connection
connection-label = Label
connection-node = Whose it is
    .hint = An agent uses the connection that is nearest to it in the org tree.
connection-enabled = Switched on
confirm-delete-connection = { $connection } and its credential will be deleted. It serves { $reach }, and a grant that pins it will refuse calls.
credential-token = Token
credential-api_key = API key
credential-url = Address, with its secret
credential-advice = Give it the narrowest rights that do the job. It is encrypted, and never shown again.
credential-kept = Leave it empty to keep the stored one.
rotate-credentials = Members could read these credentials before they were sealed: { $places }. Issue new ones at the system, and enter them in the settings.
rotate-badge = Rotate
needs-rotation = { $connector } has a credential that members could read.
