agents-note = Who may call your systems, and where each one sits in the organisation.
agents-none = There are no agents yet. An agent is any MCP client that you give a token.
agent-new = New agent
agent-new-note = It can call nothing until you give it a system and publish its manifest.
agent-create = Create the agent
agent-unplaced = In no org unit
agent-status-active = Active
agent-status-paused = Paused
agent-published = Published: version { $version }
agent-unpublished = Not published
agent-draft = Draft: version { $version }
agent-draft-waits = Version { $version } is a draft. The agent does not use it until it is published.
agent-review-draft = Review and publish
agent-see-runs = See its runs
agent-tab-systems = Connected systems
agent-tab-manifest = Manifest
agent-tab-tokens = Tokens
agent-tab-playground = Playground
agent-tab-settings = Settings
done-agent-created = The agent is created. Give it a system next.

## Connected systems

agent-showing-published = This is what the published manifest gives.
agent-showing-draft = This is what the draft would give once published.
agent-show-draft = See the draft
agent-show-published = See what is published
agent-no-systems = This agent uses no system yet.
agent-use = Add a system
    .hint = All its tools are granted to the agent and listed in its draft. If the published manifest already lists them, the agent gains them at once.
agent-use-add = Add to the draft
agent-inherited-denies = Denies that this agent inherits
agent-lift-denies = Lift them for this system
    .hint = Otherwise they stay in force. Other agents keep them either way.
agent-denies-kept = The system is added to the draft. These inherited denies stay in force:
agent-denies-lifted = The system is added to the draft. These inherited denies no longer keep its tools from this agent:
done-agent-uses = The system is added to the draft.

## What it can call

agent-reach = What it can call
agent-ask-why = Why can't it call this? Enter a tool's name.
agent-explain = Explain
agent-no-such-tool = No connector has a tool of that name. Check the spelling, and that its system is connected.
agent-why = Why
agent-tool-runs = Runs freely
agent-tool-waits = Waits for approval
agent-tool-withheld = Withheld
agent-only-in-projects = Only inside a project that gives it this system
agent-tool-paused = The agent is paused, so all its calls are refused.
agent-tool-stopped = Stopped
agent-tool-free = No rule holds or blocks it.
agent-try = Try it

## The manifest

manifest-edit = Edit the manifest
manifest-note = The manifest is what the agent asks for. A connector's tool also needs a grant, so nothing here adds a right.
manifest-connectors = Whole connectors
    .hint = This includes the tools that are reviewed later.
manifest-single-tools = Single tools
manifest-ticked = { $ticked } of { $all } ticked
manifest-patterns = Other patterns
    .hint = Enter one on each line, such as `shop.orders.*`.
manifest-tools = Tools
manifest-builtins = Built-in tools
manifest-tools-search = Finds among the agent's own tools
manifest-tools-call = For an agent with many tools. It searches for them and calls them by name, and only pinned tools are listed
manifest-pinned = Pinned tools
    .hint = With `tools.call`, these stay in the agent's list. Enter one on each line, such as `shop.orders.get`.
manifest-run-note = Adds a line to the record of its run
manifest-default = When no rule covers a call
manifest-save = Save to draft
manifest-against = What differs from the published version { $version } is marked.
manifest-unchanged = The draft is the same as the published manifest.
manifest-first = Nothing has been published yet, so all of this is new.
manifest-nothing = None
manifest-none = No manifest is published, so this agent can call nothing. An admin can publish one.
manifest-publish = Publish
manifest-publish-note = It applies from the agent's next call.
done-manifest-saved = The draft is saved. Publish it to put it to use.
done-agent-published = The manifest is published.

## Tokens

token-expired = Expired
token-none = This agent has no token, so no client can connect as it yet.
token-lifetime = How long a new token lasts
token-until-revoked = Until it is revoked
token-days = { $count ->
    [one] 1 day
   *[other] { $count } days
}
token-issue = Issue a token
token-new = The new token
token-once = Copy it now: it is shown only this once. Keep it out of version control.
token-clients = Set up a client
token-claude-code = Run this in a terminal.
token-cursor = Add this to `~/.cursor/mcp.json`.
token-vs-code = Run the command `MCP: Open User Configuration`, and add this to the file that opens.
token-other-client = Any other client
token-other-client-note = Connect to this address over Streamable HTTP, and send the token as `Authorization: Bearer`.
token-revoke = Revoke
token-revoke-question = Revoke the token issued { $when }? Clients that use it can no longer call as { $agent }, the tokens of its runs end with it, and its held calls will not run.
done-token-revoked = The token is revoked.

## Settings

agent-node = Org unit
    .hint = The agent inherits its grants, rules and connections.
agent-supervisor = Supervisor
    .hint = This person sees the arguments and results of its calls.
agent-hold = Seconds to wait for a decision
    .hint = A held call keeps the agent's request open this long, up to 600. Leave it empty to use the server's setting.
agent-rate = Calls per minute
    .hint = Leave it empty for no limit.
agent-stopping = Pause or delete
agent-pause = Pause
agent-pause-note = A paused agent keeps its tokens and rules, and every call that it makes is refused.
agent-resume = Resume
agent-resume-note = This agent is paused, so every call that it makes is refused.
agent-delete = Delete the agent
agent-delete-note = A deleted agent's runs and approvals stay on the record.
agent-delete-question = Delete { $agent } and its manifest? This cannot be undone.
agent-delete-takes = These are deleted with it:
agent-grants = Grants
agent-policies = Approval policies
done-agent-paused = The agent is paused.
done-agent-resumed = The agent is active again.
token-unnamed = Unnamed token
token-unused = never used
last-used = last used { $when }
token-expires = expires { $when }
