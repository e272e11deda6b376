wizard-steps = Steps
wizard-choose = Choose
wizard-verify = Connect & verify
wizard-tools = Choose tools
wizard-grant = Grant & approve
wizard-done = Done
back = Back
continue = Continue

choose-custom = A new system
choose-stdio = Declared by the operator
stdio-chosen = Bawwab starts { $server } on its own machine, as the operator has declared it.
import-title = Import an mcp.json
import-about = The servers that you already use in Claude, Cursor or VS Code.
import-file = The file's text
    .hint = Paste all of it, comments included. Its tokens are moved into secrets, and nothing is given to an agent yet.
import-submit = Import
import-done = What became of each server
import-token-moved = Its token is in the secret { $secret }.
import-needs-token = The file does not have its token. Continue to enter it.
import-local = Local servers
import-local-note = Only the operator can let Bawwab start a program. Give them this file for `--stdio-servers`, and then import again. It is shown only now.
import-outcome-drafted = Saved as a draft
import-outcome-exists = Already in Bawwab
import-outcome-for_operator = Needs the operator
import-outcome-skipped = Skipped
choose-existing = Already in Bawwab
custom-mcp = Any server that speaks MCP over HTTP. You need its address, and perhaps a token.

connector-name = Name
    .hint = Its short name or its host if left empty.
field-slug = Short name
    .hint = It starts each tool's name, as in `shop.refund`, and never changes.
change-details = Change the details
connections-per-node = Its connections belong to org units, and each has its own credentials.
wizard-connections = Manage its connections

wizard-tools-note = Agents get only what you tick.
filter-tools = Filter the tools
preset-read-only = Read-only
preset-all = All
preset-none = None
many-tools = You have ticked more than { $count } tools. Models choose worse among many, so give an agent only what its job needs.
suggested-blocked = Destructive: blocking is suggested
obstacle-blocked = Blocked by its review
obstacle-held = Must be reviewed first

who-gets-them = Who gets them
wizard-agent_ids = Agents
wizard-node_id = Every agent in an org unit
no-node = No org unit
wizard-new_agent = A new agent
    .hint = Its name, such as “Support assistant”.
which-wait = Which calls wait for a person
which-wait-note = Tools that write start with approval on.
requires-approval = Requires approval
must-wait = Its reviewed policy makes it wait, so this cannot be turned off here.
choice-outdated = A tool that you chose has changed on the server. Go back and choose again.

what-will-change = What will change
update-summary = Update the summary
summary-needs-recipients = Say who gets the tools, and the changes appear here.
summary-refused = These answers cannot be saved.
summary-reviewed = { $count ->
    [one] The reviewed policy is written for 1 tool.
   *[other] The reviewed policy is written for { $count } tools.
}
summary-submitted = The connector is submitted for security review.
summary-grants = { $count ->
    [one] 1 grant is made.
   *[other] { $count } grants are made.
}
summary-policies = { $count ->
    [one] 1 approval policy is made.
   *[other] { $count } approval policies are made.
}
summary-no-agents = No agent is in this org unit yet.
summary-draft = { $agent } gets the tools in draft version { $version }.
summary-draft-lists = Draft version { $version } of { $agent } lists the tools.
summary-unchanged = The published manifest of { $agent } already lists them.
none-will-wait = None of them will wait.
these-will-wait = These will wait for a person: { $tools }.
these-are-withheld = The agent still cannot call these:
summary-at-once = With nobody publishing, these agents gain tools as soon as the connector is active: { $agents }.
wizard-allow_immediate = Give them at once, with nobody publishing
summary-denies = These denies stay in force unless you override them:
wizard-override_denies = Override them
save-to-draft = Save to draft
save-and-publish = Save and publish now

wizard-saved = The tools are saved
stands-draft = Draft version { $version }
stands-published = Version { $version } is published
stands-paused = The agent is paused, so it can call nothing.
stands-submitted-by-another = Someone else submitted the connector for review. Read and approve it on its own page.
stands-other-changes = Its draft has other changes besides these tools.
wizard-publish = Publish
wizard-disabled = This connector is disabled. Enable it to go on. The agents that had its tools then get them back.
done-published = Published.
test-in-playground = Test in Playground
view-systems = View connected systems
view-connector = View the connector
