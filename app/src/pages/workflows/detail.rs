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
    let workflow: Workflow = visit.get(&format!("/v1/workflows/{id}")).await?;
    let asked = visit.query.only(&["cursor"]).at(&format!("/v1/workflows/{id}/executions"));
    let history: Page<Execution> = visit.get(&asked).await?;
    let credentials: Vec<HttpCredential> = visit.all("/v1/http-credentials").await?;
    let projects: Vec<Project> = visit.all("/v1/projects").await?;
    let directory = Directory::load(&visit).await?;
    let is_admin = visit.is_admin();
    show(move || {
        let triggers = Params::default().and("tab", Tab::Triggers).and("workflow_id", id);
        Sheet::new(&workflow.name)
            .back(Tab::Workflows.address(), t!("workflows"))
            .note(say!("workflow-runs-as", agent = directory.agent(workflow.agent_id)))
            .actions(is_admin.then(|| button_link(triggers.at("/workflows"), t!("trigger-new"))))
            .body((
                to_rotate(&workflow),
                nodes::in_order(&workflow, &credentials),
                executions::latest(&history),
                is_admin.then(|| settings(&workflow, &directory, &projects)),
            ))
    })
}

fn to_rotate(workflow: &Workflow) -> Option<AnyView> {
    let places = &workflow.credentials_to_rotate;
    (!places.is_empty()).then(|| {
        let words = say!("workflow-rotate", places = listed(places.iter().map(code)));
        notice(Tone::Bad, paragraph(words))
    })
}
fn settings(workflow: &Workflow, directory: &Directory, projects: &[Project]) -> AnyView {
    let path = format!("/workflows/{}", workflow.id);
    let form = Form::editing(format!("{path}/settings"));
    let controls =
        (controls(&form, Some(workflow), directory, projects), button(Weight::Primary, t!("save")));
    let question = paragraph(say!("workflow-delete", workflow = name(&workflow.name)));
    let delete = Form::new(format!("{path}/delete")).confirmed(t!("delete"), question);
    card(t!("workflow-settings"), (pad(form.wrap(controls)), pad(row(delete))))
}

async fn update(visit: Visit, Path(id): Path<WorkflowId>) -> Answer {
    visit.patch(&format!("/v1/workflows/{id}"), body(&visit.typed)).await?;
    done("done-saved")
}

async fn delete(visit: Visit, Path(id): Path<WorkflowId>) -> Answer {
    visit.delete(&format!("/v1/workflows/{id}")).await?;
    done_at("/workflows", "done-deleted")
}
