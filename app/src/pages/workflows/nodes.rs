//! A workflow's nodes, in the order in which they run.

use std::collections::BTreeMap;

use crate::pages::prelude::*;

pub fn routes() -> Router {
    Router::new().route("/workflows/{id}/nodes/{name}/delete", post(delete))
}

pub fn in_order(workflow: &Workflow, credentials: &[HttpCredential]) -> Html {
    let entries: Vec<Html> =
        workflow.nodes.iter().map(|node| entry(workflow.id, node, credentials)).collect();
    let adding = format!("/workflows/{}/nodes", workflow.id);
    let add = visit().is_admin().then(|| primary_link(adding, t!("flow-new")));
    let footer = match entries.is_empty() {
        true => Some(empty(t!("flow-none"), add)),
        false => add.map(|add| pad(row(add))),
    };
    card(t!("flow-nodes"), (entries, footer))
}

fn entry(workflow: WorkflowId, node: &WorkflowNode, credentials: &[HttpCredential]) -> Html {
    let delete = visit().is_admin().then(|| {
        let question = paragraph(say!("flow-delete", node = code(&node.name)));
        let action = format!("/workflows/{workflow}/nodes/{}/delete", node.name);
        Form::new(action).confirmed(t!("delete"), question)
    });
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
    item((headline(code(&node.name), (), delete), soft(does), inputs))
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
    let patch = body!(WorkflowPatch { nodes: workflow.nodes });
    visit.update_workflow(id, patch).if_match(workflow.version).await?;
    done("done-deleted")
}
