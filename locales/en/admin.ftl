admin-credentials = Credentials
    .note = A secret is stored encrypted, and nobody can read it back.
admin-users = Users and roles
    .note = Who can sign in, and what each person may do.
admin-keys = API keys
    .note = A key lets a script use the REST API as the person who made it.
admin-webhooks = Webhooks
    .note = Tell Slack or another system when something needs a person.
admin-settings = Settings
    .note = What holds for the whole organisation.

## Credentials

secret-connected = Connected systems
secret-none = No connected system has a credential yet.
secret-others = Other secrets
secret-add = Add a secret
secret-name = Name
    .hint = Letters, digits, dots, hyphens and underscores, such as `shop-token`.
secret-value = Value
    .hint = Give it the narrowest rights that do the job. Bawwab checks what is asked, and the credential bounds what can happen.
secret-or-vault = Or leave the value in the vault
secret-vault-path = Path in the vault
secret-vault-paths = It must be under { $paths }.
secret-vault-field = Field with the token or password
secret-vault-username_field = Field with the user name, for a login
secret-in-vault = Stays in the vault, as { $field } of { $path }
secret-save = Save the secret
secret-set = Set its value
secret-rotate = Replace its value
secret-set-by = Set { $when } by { $user }
secret-set-at = Set { $when }
secret-not-set = No value yet
secret-origins = Sent only to { $origins }
secret-delete = Delete the secret { $secret }? No connection uses it, and its value cannot be brought back.
done-secret-set = The secret is saved, and applies from the next call.

## Users

user-invite = Invite a user
user-create = Create the invitation
user-invite-again = New invitation
user-invited = Send this link to { $user }. It is shown only once.
user-invited-note = Whoever opens it chooses the account's password. It works once, within 7 days, and replaces any earlier invitation.
user-you = You
user-supervises = Supervises { $agents }. A supervisor can be suspended, but not deleted.
user-roles = Roles
    .hint = Everyone is a member, and can read.
user-role-member = Member
user-role-approver = Approver
    .choice = Approver: decides held calls
user-role-admin = Admin
    .choice = Admin: can change everything
user-own-roles = Other roles
    .hint = Roles that your approval policies ask for, such as `finance`. Put commas between them.
user-status-active = Active
user-status-suspended = Suspended
user-status-lapsed = In no mapped group
user-suspend = Suspend
user-suspend-question = Suspend { $user }? They are signed out at once, and lose their roles, password and API keys. Their approvals of calls that have not started no longer count.
user-not-in-yet = Invited, not signed in yet
done-user-suspended = The user is suspended.
user-restore = Restore
done-user-restored = The user is a member again. They need a new invitation or single sign-on to get in.
user-delete = Delete { $user }? They are signed out at once. Only single sign-on can bring them back, as a new user.
user-delete-keys = These API keys of theirs stop working too:
done-user-deleted = The user is deleted, with their sessions and API keys.

## API keys

key-none = There is no API key yet. Create one for a script or an integration.
key-new = New API key
key-create = Create the key
key-created = Copy the key { $key } now. It is shown only once.
key-try = Try it
key-owner = Acts as { $user }
key-made = Created { $when }
key-roles = Roles
    .hint = With no role, the key only reads. It never has a right that its owner lacks.
key-may-act = May act for users
    .hint = It can decide a held call in any user's name. Tick this only for an approval screen of your own.
key-acts = Acts for users
key-revoke = Revoke
key-revoke-question = Revoke the key { $key }? Whatever uses it is refused from its next request.
done-key-revoked = The key is revoked.

## Webhooks

webhook-none = There is no webhook yet, so people learn of a held call only in the console.
webhook-new = New webhook
webhook-add = Add the webhook
webhook-added = Copy the signing secret of { $webhook } now. It is shown only once.
webhook-added-note = The receiver checks each delivery's signature with it, as Standard Webhooks describes. Slack does not need it.
webhook-url = Address
    .hint = Such an address is often a credential, so only its host is shown again.
webhook-new-url = New address
    .hint = Leave it empty to keep the present one.
webhook-format = Format
webhook-format-standard = Signed JSON
webhook-format-slack = Slack message
webhook-events = Events
webhook-enabled = Send events to it
webhook-failing = Failing
webhook-delivered = Delivered { $when }
webhook-untried = Nothing sent yet
webhook-test = Send a test
webhook-retry = Retry now
webhook-renew = New signing secret
webhook-renew-question = Give { $webhook } a new signing secret? Its receiver will refuse deliveries until you enter the new one there.
done-delivered = It was delivered.
done-but-undelivered = It was not delivered. The reason is below.
event-webhook-test = Test
webhook-off = Off
webhook-delete = Delete the webhook { $webhook }? It is told of nothing more, and its deliveries are deleted too.
webhook-deliveries = Deliveries
webhook-deliveries-note = A delivery that fails is tried again for about a day. Each is kept for 30 days.
webhook-no-deliveries = Nothing has been sent yet. A delivery appears here when one of its events happens.
webhook-event = Event
webhook-attempts = Attempts
webhook-next-attempt = Next attempt { $when }

event-approval-requested = Call held
event-approval-escalated = Call escalated
event-approval-decided = Call decided
event-drift-detected = Tools changed
event-health-changed = Health changed

delivery-pending = Waiting
delivery-delivered = Delivered
delivery-failed = Failed

## Settings

settings-name = Organisation's name
settings-two-person-review = Require two people to activate a connector
    .hint = Whoever submits a connector for security review cannot approve it, so you need a second admin. Nor can an admin approve a call that they typed in the Playground.
settings-retention = Days to keep runs and ended approvals
    .hint = Anything older is deleted for good, starting when you save. The audit log is always kept. Leave it empty to keep everything.
settings-rules = Rules for every agent
settings-rules-note = They apply along with the rules of each agent and its org units. The strictest wins.
settings-tenant-id = Tenant id
settings-tenant-id-note = A request with an API key sends it as `X-Tenant-Id`.
user-emailed = This link is being emailed to { $user }. It is shown here only once.
webhook-format-teams = Microsoft Teams message
webhook-roles = Only held calls for these roles
    .hint = Such as `finance, legal`. A call that names no role is for `approver`. Every held call if left empty.
webhook-only-roles = Only held calls for { $roles }
webhook-has-arguments = With arguments
field-include_arguments = Send a held call's arguments too
    .hint = They are redacted as in the record, and everyone who reads the channel sees them.
field-arguments_in_email = Show a held call's arguments in email
    .hint = They are redacted as in the record. Email is sent only if the operator has set a mail server.
field-auditor_role = Auditors' role
    .hint = Whoever has this role reads all of the record, as an admin does. It lets them change nothing.
