//! Triggers: where events arrive, and whether any has.

use super::{Tab, executions, link_to};
use crate::pages::prelude::*;

pub fn routes() -> Router {
    Router::new()
        .route("/workflows/triggers", post(add))
        .route("/workflows/triggers/{id}", post(update))
        .route("/workflows/triggers/{id}/delete", post(delete))
}

pub async fn page(visit: &Visit) -> Answer {
    let triggers: Vec<Trigger> = visit.list_triggers().all().await?;
    let workflows: Vec<Workflow> = visit.list_workflows().all().await?;
    let outcomes = executions::last_outcomes(visit, &workflows).await?;
    show(move || {
        let entries =
            triggers.iter().map(|it| entry(it, outcomes.get(&it.workflow_id), &workflows));
        let entries: Vec<Html> = entries.collect();
        let all = card(t!("triggers"), (add_form(triggers.is_empty(), &workflows), entries));
        Tab::Triggers.sheet((signing_secret(), all))
    })
}

fn signing_secret() -> Option<Html> {
    let IssuedTrigger { trigger, signing_secret } = visit().issued::<IssuedTrigger>()?;
    let content =
        (copyable(&signing_secret), paragraph(t!("trigger-added-note")), copyable(&trigger.url));
    Some(shown_once(say!("trigger-added", trigger = name(&trigger.name)), content))
}

fn entry(trigger: &Trigger, last: Option<&Execution>, workflows: &[Workflow]) -> Html {
    let is_admin = visit().is_admin();
    let delete = is_admin.then(|| {
        let question = paragraph(say!("trigger-delete", trigger = name(&trigger.name)));
        let action = format!("/workflows/triggers/{}/delete", trigger.id);
        Form::new(action).confirmed(t!("delete"), question)
    });
    let workflow = workflows.iter().find(|it| it.id == trigger.workflow_id);
    let about = [
        workflow.map(|it| say!("trigger-starts", workflow = link_to(it))),
        Some(word(trigger.scheme).into_html()),
        trigger.last_event_at.map(|at| say!("trigger-last-event", ago = ago(at))),
    ];
    item((
        headline(
            name(&trigger.name),
            (state(trigger.health), last.map(executions::last_outcome)),
            delete,
        ),
        soft(dotted(about.into_iter().flatten())),
        copyable(&trigger.url),
        is_admin.then(|| edit_form(trigger)),
    ))
}

/// It is open for someone who came to add one.
fn add_form(is_first: bool, workflows: &[Workflow]) -> Option<Html> {
    let visit = visit();
    if !visit.is_admin() {
        return is_first.then(|| empty(t!("trigger-none"), ()));
    } else if workflows.is_empty() {
        let next = primary_link(Tab::Workflows.address(), t!("workflow-new"));
        return Some(empty(t!("trigger-needs-workflow"), next));
    }
    let agent = visit.query.parsed::<AgentId>("agent_id");
    let of_agent = workflows.iter().find(|it| Some(it.agent_id) == agent).map(|it| it.id);
    let meant = visit.query.parsed::<WorkflowId>("workflow_id").or(of_agent);
    let offered = workflows.iter().map(|it| (it.id.to_string(), plain(&it.name))).collect();
    let form = Form::new("/workflows/triggers");
    let scheme = form.field("scheme").label("trigger-scheme").value(SignatureScheme::default());
    let controls = (
        form.field("name").text(),
        form.field("workflow_id").label("trigger-workflow").values(meant).select(offered),
        scheme.radios(choices(SignatureScheme::iter())),
        button(Weight::Primary, t!("trigger-add")),
    );
    Some(match meant.is_some() || agent.is_some() {
        true => pad(form.wrap(controls)),
        false => adding(&form, t!("trigger-new"), is_first.then(|| t!("trigger-none")), controls),
    })
}

fn edit_form(trigger: &Trigger) -> Html {
    let form = Form::editing(format!("/workflows/triggers/{}", trigger.id), trigger.version);
    let controls = (
        form.field("name").value(&trigger.name).text(),
        form.field("signing_secret").label("trigger-new-secret").optional().secret("new-password"),
        form.field("enabled").label("trigger-enabled").value(trigger.enabled).check(),
        button(Weight::Primary, t!("save")),
    );
    form.folded(t!("edit"), controls)
}

async fn add(visit: Visit) -> Answer {
    let typed = &visit.typed;
    let body = body!(NewTrigger {
        name: typed.get("name"),
        workflow_id: typed.given("workflow_id"),
        scheme: typed.given("scheme"),
    });
    show_once(visit.create_trigger(body).await?)
}

async fn update(visit: Visit, Path(id): Path<TriggerId>) -> Answer {
    let body = body!(TriggerPatch {
        name: visit.typed.get("name"),
        signing_secret: visit.typed.given("signing_secret"),
        enabled: visit.typed.has("enabled"),
    });
    visit.update_trigger(id, body).if_match(visit.seen()).await?;
    done("done-saved")
}

async fn delete(visit: Visit, Path(id): Path<TriggerId>) -> Answer {
    visit.delete_trigger(id).await?;
    done("done-deleted")
}
