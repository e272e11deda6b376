## Projects

projects = Projects
projects-note = A project hires agents, and says which part of each system they may touch.
projects-none = There is no project yet. An admin makes one to hold an agent to part of a system, such as one repository.
project-new = New project
project-create = Create the project
project-none = No project
project-any = Any project
project-led-by = Led by { $lead }
project-agents = Hired agents
project-no-agents = This project has hired no agent yet.
project-settings = Settings
project-delete = Delete the project
project-delete-question = Delete { $project }? Its tokens are revoked, and its agents lose their access there at once.
field-project_id = Project
field-lead_id = Lead
    .hint = The lead may hire agents and set their scopes.

## Hiring

hire = Hire an agent
hire-note = Tick what it needs here. A scoped connector with no scope stays locked until the agent asks and someone answers.
hire-choose = Show its connectors
hire-terms = What { $agent } gets in this project
hire-confirm = Hire
hire-no-agents = There is no agent to hire yet.
hire-no-connectors = This agent uses no connector yet. An admin must give it one and publish its manifest.
engagement-change = Change
engagement-empty = It was given no connector.
engagement-end = End the engagement
engagement-end-question = End the engagement of { $agent }? It loses its access in this project at once, and its waiting calls are cancelled.
done-hired = Hired. To work here, the agent needs a token for this project.
done-engagement-ended = The engagement has ended.
wizard-where = In which project
wizard-hire-later = None yet: hire them later
wizard-no-projects = This connector serves only inside a project, and there is none yet. Save now, and hire the agents once there is one.

## Scopes

field-scope = Scope
scope-lines = One on each line. You may paste an address.
scope-example = Write it as { $hint }.
scope-whole = Not scoped
scope-locked = Locked
connector-scope = Scope
scope-note = A scoped connector serves only inside a project, and each call must name something in that engagement's scope.
scope-off = This connector is not scoped.
scope-fixed = Scope settings change only while the connector is a draft.
scope-arguments = Scope arguments
    .hint = One on each line, such as `project_id`. Write `owner/repo` to join two. Leave the form empty for no scope.
scope-hint = Hint
    .hint = Shown to whoever types a scope, such as `group/project`.
scope-ignore-case = Upper and lower case are the same
scope-discovery-tool = Discovery tool
    .hint = A tool that runs freely and lists real values.
scope-discovery-path = Where its result has the values
    .hint = Such as `items.full_name`.
scope-loose-tools = Tools that could reach anywhere
scope-unscoped = Allow these with no scope argument
    .hint = No scope holds them, so tick only what is harmless everywhere.
tool-unscoped = Allowed with no scope argument
tool-no-scope-argument = No scope argument: not offered
flag-no_scope_argument = Some tools have no scope argument and could reach anywhere. Agents are not offered them unless a reviewer allows them under Scope.

## Scope questions

question = Scope question
question-title = What may { $agent } work on in { $connector }?
question-note = The connector is locked for this agent until you answer. Your answer holds in this project only.
question-waits = An agent is waiting for you to set its scope.
question-pending = Needs a scope
question-answered = Answered
question-answer = The scope was set to { $scope }.
question-for-others = The agent's supervisor, the project's lead or an admin can answer this.
question-no-options = The system did not list its values, so type the scope.
question-send = Set the scope
done-scope-set = The scope is set, and the agent has its tools.

## The API's words

SCOPE_LOCKED = The connector is locked until someone sets a scope.
OUT_OF_SCOPE = The call does not stay in the engagement's scope.
check-scope = Has a scope been set, if one is needed?
event-scope-requested = Scope requested
step-scope-requested = Scope requested
step-scope-answered = Scope set
flaw-not_a_scope = Name each thing whole and by itself, such as acme/web, with no asterisk.
flaw-not_a_scope_argument = Write one argument's name on each line, or two names joined by a slash.
rule-project-needed = Its connector is scoped, so it serves only inside a project.
rule-engagement = The project has not given its connector to this agent.
rule-no-scope-argument = It has no scope argument, and no reviewer has allowed that.
rule-scope-locked = The engagement has no scope for its connector.
rule-scope = Each scope argument must name something in the engagement's scope.
question-search = Search the values
question-more-options = Only the first 200 values are shown. Search for the others.
question-none-found = No value fits the search.
question-other = Other values
questions-answered = All answered scope questions
questions-none = No scope question has been answered yet.
