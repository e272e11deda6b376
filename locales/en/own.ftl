own-page = My access
    .note = Connect your own MCP client, and see what acts for you.
own-connect = Connect your client
own-connect-note = Give your MCP client this address. It opens a browser, where you sign in and consent.
own-claude-code = Run this in a terminal. Then type `/mcp` in Claude Code, and sign in.
own-claude = Under Connectors, add a custom connector with this address. It must be reachable from the internet.
own-agents = What you can use
own-no-agents = No agent is set up for you to use here. An admin can make one for people with your role.
own-agent-in = { $agent }, in { $project }
own-no-tools = It has no tools for you yet.
own-tool-count = { $count ->
    [one] 1 tool
   *[other] { $count } tools
}
own-as-you = with your own account
own-shared = with your organisation's account
own-tools-run = These run at once: { $tools }
own-tools-wait = These wait for a person: { $tools }
own-held = Your calls that wait for approval
own-calls = Your recent calls
own-accounts = Your accounts
own-clients = Clients that you have signed in
own-tokens = Your tokens
own-token-new = New token
own-tokens-note = For git, and for a client that cannot sign you in. Whoever has the token can call as you.
own-revoke-question = Revoke { $name }? It can no longer call as you, and its held calls will not run.
done-client-revoked = The client is signed out.
own-link = Link my identity
own-link-note = Sign in at your organisation's provider once, and you can use single sign-on from then on.

## Accounts

account-note = Your agents reach this system with your own account. Nobody else can read it or use it.
account-status-missing = Not connected
account-status-untried = Saved, not used yet
account-status-connected = Connected
account-status-lapsed = Connect it again
account-connect = Connect
account-manage = Manage
account-sign-in = Sign in to connect
account-paste = Paste a token instead
account-goes-to = Your credential is sent only to { $origins }.
account-lacks = A call needed more than was allowed: { $scopes }. Sign in again to allow it.
account-remove = Remove
account-remove-question = Remove your account at { $name }? Your calls there stop until you connect it again.
done-account = Your account is saved. You can go back to your client and try again.
done-account-removed = Your account is removed.
connector-account = Whose account calls use
    .hint = With personal accounts, the credential here serves only to review the tools and watch them for changes.
account-kind-shared = A shared account
account-kind-personal = Each person's own
call-own-account = The person's own. Only they and admins see what it returned, and an admin's reading is audited.

## Consent

consent = Let a client act for you?
consent-asks = { $client } asks to call tools as { $person }.
consent-unverified = The client chose this name itself. Allow it only if you have just asked it to sign in.
consent-returns-to = You will return to
consent-local = That is a program on this computer.
consent-described-at = It describes itself at
consent-can = What it can do, as { $agent }
consent-choose = Which agent should it use?
consent-allow = Allow
consent-deny = Deny
client-verified = Registered by your organisation
client-unverified = Unverified
