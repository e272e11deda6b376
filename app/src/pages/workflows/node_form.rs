//! Adding a node, by choosing a tool or an HTTP credential and then its inputs, or editing one.

use super::{
    inputs::{self, BODY, QUERY},
    nodes, refill,
};
use crate::pages::{
    agents::playground::{definition, schema::Argument},
    prelude::*,
};

/// The field that holds a tool's full name or a credential's id. Only the first has a dot.
const USES: &str = "uses";
/// The field that names the node which is being edited.
const NODE: &str = "node";

pub fn routes() -> Router {
    Router::new()
        .route("/workflows/{id}/nodes", get(page))
        .route("/workflows/{id}/nodes/add", post(save))
}

async fn page(visit: Visit, Path(id): Path<WorkflowId>) -> Answer {
    visit.needs_admin()?;
    let workflow: Workflow = visit.read_workflow(id).await?;
    let credentials: Vec<HttpCredential> = visit.list_http_credentials().all().await?;
    let project =
        workflow.project_id.iter().fold(Params::default(), |query, it| query.and("project_id", it));
    let config = || visit.effective_config(workflow.agent_id).params(project.clone());
    let edited = named(&workflow, &visit.query)?.map(|(_, node)| node.clone());
    let uses = edited.as_ref().map_or_else(|| visit.query.get(USES).to_owned(), used_by);
    let is_given = uses.contains('.') && !config().param("tool", &uses).await?.tools.is_empty();
    let credential = credentials.iter().find(|it| it.id.to_string() == uses).cloned();
    let is_choosing = !is_given && credential.is_none() && edited.is_none();
    let offered = if is_choosing { Some(config().await?) } else { None };
    let tool = match is_given || edited.is_some() && uses.contains('.') {
        true => Some(arguments_of(&visit, &uses).await?),
        false => None,
    };
    show(move || {
        let action = format!("/workflows/{id}/nodes/add");
        let form = match &edited {
            Some(node) => {
                Form::editing(action, workflow.version).filled(refill::fields(node, tool.as_ref()))
            }
            None => Form::new(action),
        };
        let credential = credential.as_ref();
        let chosen = match (&tool, credential) {
            (Some(whole), _) => Some((code(&uses), inputs::tool_controls(&form, whole))),
            (None, Some(it)) => Some((name(&it.name), request_controls(&form, it))),
            (None, None) => None,
        };
        let choosing = match &offered {
            Some(config) => picker(config, &credentials),
            None if edited.is_some() => soft(t!("flow-edit-note")),
            None => {
                crate::ui::chosen(credential.map_or_else(|| code(&uses), |it| name(&it.name)), USES)
            }
        };
        let details = chosen.map(|(title, inputs)| {
            let controls = (
                (hidden(USES, &uses), edited.as_ref().map(|node| hidden(NODE, &node.name))),
                form.field("name").label("flow-name").code(),
                soft(say!("flow-references")),
                inputs,
                inputs::references(&workflow.nodes),
                button(Weight::Primary, if edited.is_some() { t!("save") } else { t!("flow-add") }),
            );
            card(title, pad(form.wrap(controls)))
        });
        Sheet::new(if edited.is_some() { t!("flow-edit") } else { t!("flow-new") })
            .back(format!("/workflows/{id}"), plain(&workflow.name))
            .body((choosing, details))
    })
}

/// Finds the node that is being edited, with its place.
fn named<'a>(
    workflow: &'a Workflow,
    params: &Params,
) -> Result<Option<(usize, &'a WorkflowNode)>, Problem> {
    let Some(name) = params.given(NODE) else { return Ok(None) };
    let found = workflow.nodes.iter().enumerate().find(|(_, node)| *node.name == *name);
    found.map(Some).ok_or_else(outdated)
}

fn used_by(node: &WorkflowNode) -> String {
    match &node.action {
        NodeAction::Tool(tool) => tool.name.to_string(),
        NodeAction::HttpRequest(http) => http.http_credential_id.to_string(),
    }
}

async fn arguments_of(visit: &Visit, tool: &str) -> Result<Argument, Problem> {
    let (tool, redact) = definition(visit, tool).await?;
    Ok(Argument::whole(&tool.input_schema).redacting(&redact))
}

fn picker(config: &EffectiveConfig, credentials: &[HttpCredential]) -> Html {
    let requests = credentials
        .iter()
        .map(|it| (it.id.to_string(), t!("flow-request-to", api = plain(&it.name))));
    let tools = config.tools.iter().map(|it| (it.name.clone(), plain(&it.name)));
    let offered: Vec<Choice> = requests.chain(tools).collect();
    if offered.is_empty() {
        let next = button_link(super::Tab::Credentials.address(), t!("http-credential-new"));
        return empty(t!("flow-nothing-to-use"), next);
    }
    let form = Form::filter();
    let choose = button(Weight::Plain, t!("playground-choose"));
    bare_card(pad(form.wrap(inline((form.field(USES).label("flow-uses").select(offered), choose)))))
}

fn request_controls(form: &Form, credential: &HttpCredential) -> Html {
    let methods = HttpMethod::iter().map(|it| (it.to_string(), it.to_string())).collect();
    let under = say!("flow-path-under", base = code(&credential.base_url));
    let controls = (
        form.field("method").label("flow-method").select(methods),
        form.field("path").label("flow-path").hint(under).value("/").code(),
        inputs::rows(form, QUERY, t!("flow-query")),
        inputs::rows(form, BODY, t!("flow-body")),
    );
    controls.into_html()
}

async fn save(visit: Visit, Path(id): Path<WorkflowId>) -> Answer {
    let (typed, workflow) = (&visit.typed, visit.read_workflow(id).await?);
    let uses = typed.get(USES);
    let tool = if uses.contains('.') { Some(arguments_of(&visit, uses).await?) } else { None };
    let edited = named(&workflow, typed)?;
    let read = |fields: &Params| action(uses, tool.as_ref(), fields, edited.is_none());
    let mut action = read(typed)?;
    let mut nodes: Vec<Body<WorkflowNode>> = workflow.nodes.iter().map(Body::from).collect();
    let at = edited.map_or(nodes.len(), |(at, _)| at);
    if let Some((_, node)) = edited {
        let shown = read(&refill::fields(node, tool.as_ref()))?;
        action = refill::merged(&node.action, &shown, action);
        nodes.remove(at);
    }
    nodes.insert(at, body!(WorkflowNode { name: typed.get("name"), action }));
    let request = visit.update_workflow(id, body!(WorkflowPatch { nodes }));
    let saved = request.if_match(visit.seen().unwrap_or(workflow.version)).await;
    saved.map_err(|error| locate(error.into(), at, typed))?;
    nodes::saved(&visit, id).await
}

/// Reads the form as a node's `action`. Only a new node must have every required input in the form.
fn action(
    uses: &str,
    tool: Option<&Argument>,
    typed: &Params,
    is_new: bool,
) -> Result<Value, Problem> {
    if let Some(whole) = tool {
        let arguments = inputs::tool_arguments(whole, typed, is_new)?;
        return Ok(json!({"tool": body!(ToolNode { name: uses, arguments })}));
    }
    let (query, body) = (inputs::read_rows(QUERY, typed)?, inputs::read_rows(BODY, typed)?);
    let body = (!body.is_empty()).then(|| json!({"object": body}));
    let (method, path) = (typed.get("method"), typed.get("path"));
    Ok(
        json!({"http_request": body!(HttpNode { http_credential_id: uses, method, path, query, body })}),
    )
}

/// Points the API's errors about the node at place `at` to the form's fields.
fn locate(mut problem: Problem, at: usize, typed: &Params) -> Problem {
    for error in &mut problem.errors {
        let Some(path) = error.field.strip_prefix(&format!("nodes[{at}]")) else {
            // Only renaming this node can break another.
            *error =
                FieldError::invalid("name", "is needed as it was, since a later node refers to it");
            continue;
        };
        let keys: Vec<&str> =
            path.split('.').filter(|it| !["object", "ref"].contains(it)).collect();
        error.field = match keys.as_slice() {
            [_, "action", "tool", "arguments", keys @ ..] => inputs::argument_field(keys, typed),
            [_, "action", _, rows @ ("query" | "body"), key, ..] => {
                inputs::row_field(rows, key, typed)
            }
            [_, "action", _, "body"] => "method".to_owned(),
            [_, "action", "http_request", field] => (*field).to_owned(),
            _ => "name".to_owned(),
        };
    }
    problem
}
