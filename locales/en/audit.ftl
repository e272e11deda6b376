audit-note = Who changed what, and when. The newest change comes first.
audit-no-match = No change fits these filters.
audit-export-csv = Export CSV
audit-export-jsonl = Export JSON Lines
audit-changes = Before and after
audit-by-key = With an API key
audit-open-run = Open the run
audit-history = Related changes
audit-operator = The operator

## Filters

audit-kind = Kind
audit-any-kind = Everything
audit-actor = Done by
audit-any-actor = Anyone
audit-since = From (UTC)
audit-until = To (UTC)
audit-one-target = Only the changes to one item are shown.
audit-on-account = Personal accounts
audit-on-group = Groups
audit-on-oauth_client = Registered clients
audit-on-provider_grant = Grants at providers
audit-on-agent = Agents
audit-on-api_key = API keys
audit-on-approval = Held calls
audit-on-approval_policy = Approval policies
audit-on-standing_approval = Standing approvals
audit-on-connection = Connections
audit-on-connector = Connectors
audit-on-credential = Use of credentials
audit-on-grant = Grants
audit-on-http_credential = HTTP credentials
audit-on-integration = Tools given to agents
audit-on-org_node = Org units
audit-on-run = Runs
audit-on-secret = Secrets
audit-on-secret_key = The secret key
audit-on-session = Signing in and out
audit-on-settings = Settings
audit-on-sign_on = Single sign-on
audit-on-tenant = The organisation
audit-on-token = Agents' tokens
audit-on-tool = Held tools
audit-on-tool_policy = Tool reviews
audit-on-trigger = Triggers
audit-on-user = Users
audit-on-workflow = Workflows
audit-on-webhook = Webhooks

## A sentence for each action. `$case` is a grant's effect, a decision, or whether the target has a name.

audit-other = { $actor } carried out { $action } on { $target }.

audit-agent-create = { $actor } created the agent { $target }.
audit-agent-update = { $actor } changed the agent { $target }.
audit-agent-delete = { $actor } deleted the agent { $target }.
audit-agent-manifest-update = { $actor } changed the draft manifest of { $target }.
audit-agent-publish = { $actor } published the manifest of { $target }.
audit-agent-playground = { $case ->
    [unnamed] { $actor } tried a call in the Playground.
   *[named] { $actor } tried { $target } in the Playground.
}
audit-token-create = { $case ->
    [unnamed] { $actor } issued a token for an agent.
   *[named] { $actor } issued a token for { $target }.
}
audit-token-subscribe = { $actor } subscribed to the changes of a resource.
audit-token-unsubscribe = { $actor } ended a subscription to a resource.
audit-token-delete = { $case ->
    [unnamed] { $actor } revoked an agent's token.
   *[named] { $actor } revoked a token of { $target }.
}
audit-run-purge = { $actor } deleted records that were older than the organisation keeps.
audit-run-create = { $case ->
    [unnamed] { $actor } opened a run.
   *[named] { $actor } opened a run for { $target }.
}
audit-org_node-create = { $actor } created the org unit { $target }.
audit-org_node-update = { $actor } changed the org unit { $target }.
audit-org_node-delete = { $actor } deleted the org unit { $target }.

audit-approval-request = { $actor } asked to run { $target }, and the call was held.
audit-approval-decide = { $case ->
    [reject] { $actor } rejected a call to { $target }.
   *[approve] { $actor } approved a call to { $target }.
}
audit-approval-reveal = { $actor } revealed the hidden arguments of a call to { $target }.
audit-approval-cancel = { $actor } cancelled a call to { $target }.
audit-approval-escalate = A call to { $target } was escalated, since nobody decided it in time.
audit-approval-expire = A call to { $target } expired, since nobody approved it in time.
audit-approval-withdraw = An approval of a call to { $target } no longer counts, since whoever gave it lost the right to.
audit-approval-finish = An approved call to { $target } ended.

audit-grant-create = { $case ->
    [deny] { $actor } added a grant that denies { $target }.
   *[allow] { $actor } added a grant that allows { $target }.
}
audit-grant-update = { $actor } changed the grant for { $target }.
audit-grant-delete = { $case ->
    [deny] { $actor } deleted a grant that denied { $target }.
   *[allow] { $actor } deleted a grant that allowed { $target }.
}
audit-approval_policy-create = { $actor } added an approval policy for { $target }.
audit-approval_policy-update = { $actor } changed the approval policy for { $target }.
audit-approval_policy-delete = { $actor } deleted the approval policy for { $target }.

audit-connector-create = { $actor } created the connector { $target }.
audit-connector-update = { $actor } changed the connector { $target }.
audit-connector-delete = { $actor } deleted the connector { $target }.
audit-connector-test = { $case ->
    [unnamed] { $actor } checked the connector's server.
   *[named] { $actor } checked the server of { $target }.
}
audit-connector-submit = { $actor } submitted { $target } for security review.
audit-connector-approve = { $actor } approved and activated { $target }.
audit-connector-send_back = { $actor } sent { $target } back from review.
audit-connector-disable = { $actor } disabled { $target }.
audit-connector-enable = { $actor } enabled { $target }.
audit-connector-rework = { $actor } took { $target } back to draft.
audit-integration-attach = { $actor } gave agents tools from { $target }.
audit-tool-hold = { $actor } held the tool { $target }, which its server changed or dropped.
audit-tool-limit = { $actor } changed the limits of the tool { $target } along with its connector's push branches.
audit-tool_policy-review = { $case ->
    [unnamed] { $actor } reviewed the connector's tool policy.
   *[named] { $actor } reviewed the tool policy of { $target }.
}

audit-connection-create = { $case ->
    [unnamed] { $actor } added a connection.
   *[named] { $actor } added a connection to { $target }.
}
audit-connection-update = { $case ->
    [unnamed] { $actor } changed a connection.
   *[named] { $actor } changed a connection to { $target }.
}
audit-connection-delete = { $case ->
    [unnamed] { $actor } deleted a connection.
   *[named] { $actor } deleted a connection to { $target }.
}
audit-connection-begin_sign_in = { $case ->
    [unnamed] { $actor } began signing a connection in.
   *[named] { $actor } began signing in to { $target }.
}
audit-connection-sign_in = { $case ->
    [unnamed] { $actor } signed a connection in.
   *[named] { $actor } signed in to { $target }.
}
audit-connection-test = { $case ->
    [unnamed] { $actor } checked a connection.
   *[named] { $actor } checked a connection to { $target }.
}
audit-credential-access = { $case ->
    [unnamed] A connection's credential was used for { $actor }.
   *[named] The credential for { $target } was used for { $actor }.
}
audit-secret-create = { $actor } created the secret { $target }.
audit-secret-set = { $actor } set the value of the secret { $target }.
audit-secret-bind = { $actor } bound the secret { $target } to its system's address.
audit-secret_key-rotate = { $actor } replaced the secret key with the key { $target }.
audit-secret-delete = { $actor } deleted the secret { $target }.

audit-user-create = { $actor } added the user { $target }.
audit-user-update = { $actor } changed the user { $target }.
audit-user-delete = { $actor } deleted the user { $target }.
audit-user-invite = { $case ->
    [unnamed] { $actor } made an invitation for a user.
   *[named] { $actor } made an invitation for { $target }.
}
audit-user-set_password = { $case ->
    [unnamed] { $actor } set a user's password.
   *[named] { $actor } set the password of { $target }.
}
audit-user-link = { $actor } was linked to their account at the provider.
audit-user-follow_groups = The roles of { $target } changed with their groups at the provider.
audit-sign_on-create = { $actor } set up single sign-on.
audit-sign_on-update = { $actor } changed single sign-on.
audit-sign_on-delete = { $actor } turned single sign-on off.
audit-session-create = { $actor } signed in.
audit-session-delete = { $actor } signed out.
audit-api_key-create = { $actor } created the API key { $target }.
audit-api_key-update = { $actor } changed the API key { $target }.
audit-api_key-delete = { $actor } revoked the API key { $target }.
audit-workflow-create = { $actor } added the workflow { $target }.
audit-workflow-update = { $actor } changed the workflow { $target }.
audit-workflow-delete = { $actor } deleted the workflow { $target }.
audit-trigger-create = { $actor } added the trigger { $target }.
audit-trigger-update = { $actor } changed the trigger { $target }.
audit-trigger-rotate = { $actor } set a new signing secret for the trigger { $target }.
audit-trigger-delete = { $actor } deleted the trigger { $target }.
audit-http_credential-create = { $actor } added the HTTP credential { $target }.
audit-http_credential-update = { $actor } changed the HTTP credential { $target }.
audit-http_credential-delete = { $actor } deleted the HTTP credential { $target }.
audit-webhook-create = { $actor } added the webhook { $target }.
audit-webhook-update = { $actor } changed the webhook { $target }.
audit-webhook-test = { $actor } sent a test to the webhook { $target }.
audit-webhook-retry = { $actor } retried a delivery to the webhook { $target }.
audit-webhook-rotate = { $actor } replaced the signing secret of the webhook { $target }.
audit-webhook-delete = { $actor } deleted the webhook { $target }.
audit-tenant-create = { $actor } created the organisation { $target }.
audit-settings-update = { $actor } changed the organisation's settings.

audit-on-project = Projects
audit-project-create = { $actor } created the project { $target }.
audit-project-update = { $actor } changed the project { $target }.
audit-project-delete = { $actor } deleted the project { $target }.
audit-on-engagement = Engagements
audit-engagement-create = { $actor } hired { $target } for a project.
audit-engagement-update = { $actor } changed what { $target } has in a project.
audit-engagement-delete = { $actor } ended an engagement of { $target }.
audit-on-scope_question = Scope questions
audit-scope_question-create = { $actor } asked for a scope on { $target }.
audit-scope_question-answer = { $actor } answered a question about a scope on { $target }.
audit-scope_question-delete = { $actor } withdrew a question about a scope on { $target }.
audit-approval-ask = The server of an approved call to { $target } asked a question.
audit-approval-reopen = A call to { $target } was held again, and needs further decisions.
audit-approval-release = { $actor } let an approved call to { $target } run after a stop.
audit-stop-create = { $actor } stopped calls.
audit-stop-delete = { $actor } lifted a stop.
audit-tenant-restore = The operator restored the data from a backup.
audit-tenant-resume = The restore was reviewed, and the tenant resumed.
audit-session-fail = Someone gave a wrong password for { $target }.
audit-session-lock = Signing in as { $target } was limited, after too many attempts.
audit-user-revoke_invitation = The invitation of { $target } ended, since its maker is no longer an admin.
audit-connector-seal_credentials = { $actor } stored the credentials in the headers or address of { $target }.
audit-workflow-seal_credentials = { $actor } stored the credentials in the nodes of { $target }.
audit-agent-consent = { $actor } let a client act for them through { $target }.
audit-account-create = { $actor } connected an account of their own.
audit-account-delete = { $actor } removed a personal account.
audit-account-read_results = { $actor } read what someone's own account returned.
audit-provider_grant-revoke = The grant of a removed account or connection was revoked at its provider.
audit-provider_grant-abandon = The grant of a removed account or connection could not be revoked at its provider.
audit-oauth_client-create = { $actor } registered the client { $target }.
audit-oauth_client-update = { $actor } changed the client { $target }.
audit-oauth_client-delete = { $actor } deleted the client { $target }.
audit-user-provision = The provider changed { $target } through SCIM.
audit-user-require_sign_on = { $target } must sign on again, since the provider no longer vouches for them.
audit-user-confirm = The provider vouched for { $target } again.
audit-group-create = The provider made the group { $target }.
audit-group-update = The provider changed the group { $target }.
audit-group-set_members = The provider changed who is in the group { $target }.
audit-group-delete = The provider deleted the group { $target }.
audit-open-call = Open the call
audit-approval-cover = { $actor } called { $target }, and a standing approval let the call through.
audit-standing_approval-create = { $actor } gave a standing approval for { $target }.
audit-standing_approval-join = { $actor } joined a standing approval for { $target }.
audit-standing_approval-revoke = { $actor } revoked a standing approval for { $target }.
audit-standing_approval-end = A standing approval for { $target } ended.
audit-user-send_password_link = A link for a lost password was emailed to { $target }.
audit-user-suspended = { $actor } suspended { $target }.
audit-user-active = { $actor } restored the access of { $target }.
audit-user-lapsed = The access of { $target } lapsed, through { $actor }.
audit-roles-given = { $actor } gave { $target } these roles: { $roles }.
audit-roles-taken = { $actor } took these roles from { $target }: { $roles }.
audit-on-call = Calls
audit-on-call_log = The log of calls
audit-on-stream = Streams
audit-call-check = { $actor } checked what came of a call to { $target }.
audit-call-export = { $actor } exported calls.
audit-call_log-start = A new log of calls was started.
audit-stream-create = { $actor } added the stream { $target }.
audit-stream-update = { $actor } changed the stream { $target }.
audit-stream-delete = { $actor } deleted the stream { $target }.
