//! A workflow's nodes, in the order in which they run.

use std::collections::BTreeMap;

use crate::pages::prelude::*;

pub fn routes() -> Router {
    Router::new()
        .route("/workflows/{id}/nodes/{name}/delete", post(delete))
        .route("/workflows/{id}/nodes/{name}/earlier", post(move_earlier))
}

pub fn in_order(workflow: &Workflow, credentials: &[HttpCredential]) -> Html {
    let entries = workflow.nodes.iter().map(|node| entry(workflow, node, credentials));
    let entries: Vec<Html> = entries.collect();
    let adding = format!("/workflows/{}/nodes", workflow.id);
    let add = visit().is_admin().then(|| primary_link(adding, t!("flow-new")));
    let footer = match entries.is_empty() {
        true => Some(empty(t!("flow-none"), add)),
        false => add.map(|add| pad(row(add))),
    };
    card(t!("flow-nodes"), (entries, footer))
}

fn buttons(workflow: &Workflow, node: &WorkflowNode) -> Html {
    let nodes = format!("/workflows/{}/nodes", workflow.id);
    let earlier = (workflow.nodes.first() != Some(node)).then(|| {
        let form = Form::editing(format!("{nodes}/{}/earlier", node.name), workflow.version);
        form.wrap(button(Weight::Plain, t!("flow-earlier")))
    });
    let question = paragraph(say!("flow-delete", node = code(&node.name)));
    let delete =
        Form::new(format!("{nodes}/{}/delete", node.name)).confirmed(t!("delete"), question);
    (earlier, button_link(format!("{nodes}?node={}", node.name), t!("edit")), delete).into_html()
}

fn entry(workflow: &Workflow, node: &WorkflowNode, credentials: &[HttpCredential]) -> Html {
    let buttons = visit().is_admin().then(|| buttons(workflow, node));
    let (does, inputs) = match &node.action {
        NodeAction::Tool(tool) => {
            (say!("flow-calls", tool = code(&tool.name)), each(&tool.arguments))
        }
        NodeAction::HttpRequest(http) => {
            let credential = credentials.iter().find(|it| it.id == http.http_credential_id);
            let api = credential.map_or_else(|| say!("deleted-one"), |it| name(&it.name));
            let request = code(format!("{} {}", http.method, http.path));
            let query = (!http.query.is_empty()).then(|| (t!("flow-query"), each(&http.query)));
            let body = http.body.as_ref().map(|body| (t!("flow-body"), shown(body)));
            let parts: Vec<(String, Html)> = query.into_iter().chain(body).collect();
            let inputs = (!parts.is_empty()).then(|| facts(parts)).into_html();
            (say!("flow-sends", request = request, api = api), inputs)
        }
    };
    item((headline(code(&node.name), (), buttons), soft(does), inputs))
}

fn each(inputs: &BTreeMap<String, NodeInput>) -> Html {
    let rows = inputs.iter().map(|(key, input)| (plain(key), shown(input)));
    (!inputs.is_empty()).then(|| facts(rows)).into_html()
}

fn shown(input: &NodeInput) -> Html {
    match input {
        NodeInput::Value(Value::String(text)) => passage(text),
        NodeInput::Value(other) => listing(&other.to_string()),
        NodeInput::Ref(reference) => say!("flow-taken-from", reference = code(reference)),
        NodeInput::Object(members) => each(members),
        NodeInput::List(items) => bullets(items.iter().map(shown)),
    }
}

async fn delete(visit: Visit, Path((id, gone)): Path<(WorkflowId, String)>) -> Answer {
    let mut workflow: Workflow = visit.read_workflow(id).await?;
    workflow.nodes.retain(|node| *node.name != *gone);
    rearrange(&visit, &workflow, workflow.version).await.and(done("done-deleted"))
}

async fn move_earlier(visit: Visit, Path((id, name)): Path<(WorkflowId, String)>) -> Answer {
    let mut workflow: Workflow = visit.read_workflow(id).await?;
    let at = workflow.nodes.iter().position(|node| *node.name == *name).ok_or_else(outdated)?;
    workflow.nodes.swap(at.saturating_sub(1), at);
    rearrange(&visit, &workflow, visit.seen().unwrap_or(workflow.version)).await?;
    done("done-saved")
}

async fn rearrange(visit: &Visit, workflow: &Workflow, version: u32) -> Result<(), Reply> {
    let patch = body!(WorkflowPatch { nodes: workflow.nodes });
    match visit.update_workflow(workflow.id, patch).if_match(version).await.map_err(Problem::from) {
        Err(problem) if problem.errors.iter().any(|it| it.code == Flaw::NotAReference) => {
            Err(done("done-but-node-needed")?)
        }
        other => Ok(other.map(drop)?),
    }
}

/// Goes to a workflow's page, which says if something in it looks wrong.
pub async fn saved(visit: &Visit, id: WorkflowId) -> Answer {
    let is_sound = visit.warnings(id).await?.is_empty();
    done_at(format!("/workflows/{id}"), if is_sound { "done-saved" } else { "done-but-unsound" })
}
