//! Workflows, their triggers, and the HTTP credentials that they present.

mod credentials;
mod detail;
mod executions;
mod inputs;
mod node_form;
mod nodes;
mod refill;
mod triggers;

use super::prelude::*;

pub fn routes() -> Router {
    Router::new()
        .route("/workflows", get(page))
        .route("/workflows/new", post(add))
        .merge(credentials::routes())
        .merge(detail::routes())
        .merge(node_form::routes())
        .merge(nodes::routes())
        .merge(triggers::routes())
}

#[derive(Clone, Copy, Default, PartialEq, strum::Display, strum::EnumIter, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
enum Tab {
    #[default]
    Workflows,
    Triggers,
    Credentials,
}

impl Tab {
    fn address(self) -> String {
        format!("/workflows?tab={self}")
    }

    fn title(self) -> String {
        match self {
            Self::Workflows => t!("workflows"),
            Self::Triggers => t!("triggers"),
            Self::Credentials => t!("http-credentials"),
        }
    }

    fn sheet(self, content: impl IntoView + 'static) -> Sheet {
        let strip = tabs(Self::iter().map(|tab| (tab.address(), tab.title(), tab == self)));
        Sheet::new(t!("workflows")).note(t!("workflows-note")).body((strip, content))
    }
}

async fn page(visit: Visit) -> Answer {
    match visit.query.parsed::<Tab>("tab").unwrap_or_default() {
        Tab::Workflows => overview(&visit).await,
        Tab::Triggers => triggers::page(&visit).await,
        Tab::Credentials => credentials::page(&visit).await,
    }
}

async fn overview(visit: &Visit) -> Answer {
    let workflows: Vec<Workflow> = visit.list_workflows().all().await?;
    let triggers: Vec<Trigger> = visit.list_triggers().all().await?;
    let projects: Vec<Project> = visit.list_projects().all().await?;
    let directory = Directory::load(visit).await?;
    let outcomes = executions::last_outcomes(visit, &workflows).await?;
    show(move || {
        let entries =
            workflows.iter().map(|it| entry(it, outcomes.get(&it.id), &triggers, &directory));
        let entries: Vec<Html> = entries.collect();
        let why_empty = workflows.is_empty().then(|| t!("workflow-none"));
        Tab::Workflows
            .sheet(card(t!("workflows"), (add_form(why_empty, &directory, &projects), entries)))
    })
}

fn entry(
    workflow: &Workflow,
    last: Option<&Execution>,
    triggers: &[Trigger],
    directory: &Directory,
) -> Html {
    let own = triggers.iter().filter(|trigger| trigger.workflow_id == workflow.id);
    // An event that arrives is no success until its execution has ended well.
    let idle = own.map(|trigger| trigger.health).max().filter(|it| *it != Health::Connected);
    let health = (idle.map(state), last.map(executions::last_outcome));
    let agent = say!("workflow-runs-as", agent = directory.agent(workflow.agent_id));
    let nodes = workflow.nodes.iter().map(|node| code(&node.name));
    item((headline(link_to(workflow), health, ()), soft(dotted([agent].into_iter().chain(nodes)))))
}

fn link_to(workflow: &Workflow) -> Html {
    link(format!("/workflows/{}", workflow.id), name(&workflow.name))
}

fn add_form(
    why_empty: Option<String>,
    directory: &Directory,
    projects: &[Project],
) -> Option<Html> {
    if !visit().is_admin() {
        return why_empty.map(|why| empty(why, ()));
    } else if directory.agents.is_empty() {
        return Some(empty(t!("workflow-needs-agent"), button_link("/agents", t!("agents"))));
    }
    let form = Form::new("/workflows/new");
    let controls =
        (controls(&form, None, directory, projects), button(Weight::Primary, t!("workflow-add")));
    Some(adding(&form, t!("workflow-new"), why_empty, controls))
}

fn controls(
    form: &Form,
    workflow: Option<&Workflow>,
    directory: &Directory,
    projects: &[Project],
) -> Html {
    let agent = form.field("agent_id").label("workflow-agent");
    let project = (!projects.is_empty()).then(|| {
        let offered = super::projects::offered(projects);
        let field = form.field("project_id").label("workflow-project");
        field
            .values(workflow.and_then(|it| it.project_id))
            .select(or_none(t!("workflow-no-project"), offered))
    });
    let controls = (
        form.field("name").values(workflow.map(|it| &it.name)).text(),
        agent.values(workflow.map(|it| it.agent_id)).select(directory.agent_choices()),
        project,
    );
    controls.into_html()
}

/// A blank name is sent as it is, since a `PATCH` would read `null` as no change.
fn body(typed: &Params) -> Body<(NewWorkflow, WorkflowPatch)> {
    body!((NewWorkflow, WorkflowPatch) {
        name: typed.get("name"),
        agent_id: typed.given("agent_id"),
        project_id: typed.given("project_id"),
    })
}

async fn add(visit: Visit) -> Answer {
    let workflow: Workflow = visit.create_workflow(body(&visit.typed).for_new()).await?;
    done_at(format!("/workflows/{}", workflow.id), "done-saved")
}
