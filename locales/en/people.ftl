person = Person
person-any = Nobody in particular
person-you = You
the-person = Person: { $name }
asked-for = made for { $person }
agent-people = Roles of the people who may use it
    .hint = They sign in from their own MCP client, and it acts as them. `member` is everyone. Leave it blank for a service agent, which calls with a token.
agent-for-people = For people
token-for-people = People sign in to this agent themselves. Publish this address to them.
playground-for-another = For another person, the call is only checked. Nothing runs.
rule-role = Only for callers with the role
only-role = only for callers with the role { $role }
rule-people = The agent acts only for people with one of its roles.
rule-personal-account = The system takes each person's own account, and the caller has none that works.

## Clients

admin-clients = Clients
    .note = Which MCP clients people may sign in.
clients-allowed = Allowed clients
clients-limited = Allow only the clients listed here
    .hint = Any other that is signed in stops within an hour.
clients-list = Client IDs and URLs
    .hint = One on each line: a registered client's ID, or the URL of a client's metadata document. Names do not count, since any client can take any name.
clients-registered = Registered clients
clients-registered-note = Most clients need no registering. Register one to show it as yours, or to let it present identity assertions.
client-new = Register a client
client-register = Register
client-created = { $name } is registered.
client-redirects = Redirect URIs
    .hint = One on each line. One on loopback matches any port.
client-confidential = Give it a secret
    .hint = Only a client that runs on a server can keep one.
client-has-secret = Has a secret
client-delete-question = Delete { $name }? Everyone who has signed it in is signed out of it.
scim = Provisioning with SCIM
scim-note = Give your provider this address, and as its token an API key with the role `scim`. Its groups give the roles that are mapped above.
