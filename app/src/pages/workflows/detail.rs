//! One workflow: its nodes, its executions and its settings.

use super::{Tab, body, controls, executions, nodes};
use crate::pages::prelude::*;

pub fn routes() -> Router {
    Router::new()
        .route("/workflows/{id}", get(page))
        .route("/workflows/{id}/settings", post(update))
        .route("/workflows/{id}/delete", post(delete))
}

async fn page(visit: Visit, Path(id): Path<WorkflowId>) -> Answer {
    let workflow: Workflow = visit.read_workflow(id).await?;
    let history: Page<Execution> =
        visit.list_executions(id).after(visit.query.get("cursor")).await?;
    let credentials: Vec<HttpCredential> = visit.list_http_credentials().all().await?;
    let projects: Vec<Project> = visit.list_projects().all().await?;
    let directory = Directory::load(&visit).await?;
    let (warnings, is_admin) = (visit.warnings(id).await?, visit.is_admin());
    show(move || {
        let triggers = Params::default().and("tab", Tab::Triggers).and("workflow_id", id);
        Sheet::new(&workflow.name)
            .back(Tab::Workflows.address(), t!("workflows"))
            .note(say!("workflow-runs-as", agent = directory.agent(workflow.agent_id)))
            .actions(is_admin.then(|| button_link(triggers.at("/workflows"), t!("trigger-new"))))
            .body((
                to_rotate(&workflow),
                likely_mistakes(&warnings),
                nodes::in_order(&workflow, &credentials),
                executions::latest(&history),
                is_admin.then(|| settings(&workflow, &directory, &projects)),
            ))
    })
}

fn to_rotate(workflow: &Workflow) -> Option<Html> {
    let places = &workflow.credentials_to_rotate;
    (!places.is_empty()).then(|| {
        let words = say!("workflow-rotate", places = listed(places.iter().map(code)));
        notice(Tone::Bad, paragraph(words))
    })
}
fn settings(workflow: &Workflow, directory: &Directory, projects: &[Project]) -> Html {
    let path = format!("/workflows/{}", workflow.id);
    let form = Form::editing(format!("{path}/settings"), workflow.version);
    let controls =
        (controls(&form, Some(workflow), directory, projects), button(Weight::Primary, t!("save")));
    let question = paragraph(say!("workflow-delete", workflow = name(&workflow.name)));
    let delete = Form::new(format!("{path}/delete")).confirmed(t!("delete"), question);
    card(t!("workflow-settings"), (pad(form.wrap(controls)), pad(row(delete))))
}

async fn update(visit: Visit, Path(id): Path<WorkflowId>) -> Answer {
    visit.update_workflow(id, body(&visit.typed).for_patch()).if_match(visit.seen()).await?;
    nodes::saved(&visit, id).await
}

async fn delete(visit: Visit, Path(id): Path<WorkflowId>) -> Answer {
    visit.delete_workflow(id).await?;
    done_at("/workflows", "done-deleted")
}
