//! Adding a node: first a tool or an HTTP credential, then its inputs.

use super::inputs::{self, BODY, QUERY};
use crate::pages::{
    agents::playground::{definition, schema::Argument},
    prelude::*,
};

/// The field that holds a tool's full name or a credential's id. Only the first has a dot.
const USES: &str = "uses";

pub fn routes() -> Router {
    Router::new()
        .route("/workflows/{id}/nodes", get(page))
        .route("/workflows/{id}/nodes/add", post(add))
}

async fn page(visit: Visit, Path(id): Path<WorkflowId>) -> Answer {
    visit.needs_admin()?;
    let workflow: Workflow = visit.read_workflow(id).await?;
    let credentials: Vec<HttpCredential> = visit.list_http_credentials().all().await?;
    let project =
        workflow.project_id.iter().fold(Params::default(), |query, it| query.and("project_id", it));
    let config: EffectiveConfig = visit.effective_config(workflow.agent_id).params(project).await?;
    let uses = visit.query.get(USES).to_owned();
    let tool = match config.tools.iter().any(|tool| tool.name == uses) {
        true => Some(arguments_of(&visit, &uses).await?),
        false => None,
    };
    show(move || {
        let form = Form::new(format!("/workflows/{id}/nodes/add"));
        let credential = credentials.iter().find(|it| it.id.to_string() == uses);
        let chosen = match (&tool, credential) {
            (Some(whole), _) => Some((code(&uses), inputs::tool_controls(&form, whole))),
            (None, Some(it)) => Some((name(&it.name), request_controls(&form, it))),
            (None, None) => None,
        };
        let choosing = match &chosen {
            Some(_) => {
                crate::ui::chosen(credential.map_or_else(|| code(&uses), |it| name(&it.name)), USES)
            }
            None => picker(&config, &credentials),
        };
        let details = chosen.map(|(title, inputs)| {
            let controls = (
                hidden(USES, &uses),
                form.field("name").label("flow-name").code(),
                soft(say!("flow-references")),
                inputs,
                inputs::references(&workflow.nodes),
                button(Weight::Primary, t!("flow-add")),
            );
            card(title, pad(form.wrap(controls)))
        });
        Sheet::new(t!("flow-new"))
            .back(format!("/workflows/{id}"), plain(&workflow.name))
            .body((choosing, details))
    })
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

async fn add(visit: Visit, Path(id): Path<WorkflowId>) -> Answer {
    let typed = &visit.typed;
    let uses = typed.get(USES);
    let action = if uses.contains('.') {
        let arguments = inputs::tool_arguments(&arguments_of(&visit, uses).await?, typed)?;
        json!({"tool": body!(ToolNode { name: uses, arguments })})
    } else {
        let (query, body) = (inputs::read_rows(QUERY, typed)?, inputs::read_rows(BODY, typed)?);
        let body = (!body.is_empty()).then(|| json!({"object": body}));
        let request = body!(HttpNode {
            http_credential_id: uses,
            method: typed.get("method"),
            path: typed.get("path"),
            query,
            body,
        });
        json!({"http_request": request})
    };
    let workflow = visit.read_workflow(id).await?;
    let mut nodes: Vec<Body<WorkflowNode>> = workflow.nodes.iter().map(Body::from).collect();
    nodes.push(body!(WorkflowNode { name: typed.get("name"), action }));
    visit.update_workflow(id, body!(WorkflowPatch { nodes })).if_match(workflow.version).await?;
    done_at(format!("/workflows/{id}"), "done-saved")
}
