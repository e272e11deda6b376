//! Resources and their templates: listing, reading and subscribing.

use std::sync::Arc;

use bawwab_gateway::Resource;
use bawwab_model::{
    Code, OfferedTool, Primitive, Problem, ToolDefinition, ToolResult,
    rpc::{ErrorCode, Outcome, Request, RpcError},
};
use serde_json::{Value, json};

use crate::{
    Inbound,
    fields::Fields,
    outlet::Outlet,
    pass::{Pass, Passed},
    revision::Revision,
    tools, uri,
};

/// Serves `resources/list` and `resources/templates/list`, whose entries go under `field`.
pub async fn list(inbound: &Inbound, field: &str) -> Outcome {
    let described = |offered: OfferedTool| {
        let ToolDefinition { name: full_name, title, description, annotations, primitive, .. } =
            offered.definition;
        let (key, uri, name, mime_type) = match (field, primitive?) {
            ("resources", Primitive::Resource { uri, name, mime_type }) => {
                ("uri", uri, name, mime_type)
            }
            ("resourceTemplates", Primitive::Template { uri_template, name, mime_type }) => {
                ("uriTemplate", uri_template, name, mime_type)
            }
            _ => return None,
        };
        let mut annotations = annotations.unwrap_or_default();
        annotations.shift_remove("readOnlyHint");
        let uri = uri::served(inbound.connector.as_ref(), full_name.split('.').next()?, &uri);
        let entry = json!({key: uri, "name": name})
            .with_some("title", title)
            .with_some("description", description)
            .with_some("mimeType", mime_type);
        Some(entry.with_some("annotations", Some(annotations).filter(|it| !it.is_empty())))
    };
    let entries: Vec<Value> =
        tools::offered(inbound).await?.into_iter().filter_map(described).collect();
    Ok(json!({}).with(field, entries))
}

pub async fn read(
    inbound: Arc<Inbound>,
    revision: Revision,
    request: Request,
    outlet: Outlet,
) -> Outcome {
    let resource = named(&inbound, revision, &request)?;
    let call = inbound.gateway.door.reading(&inbound.caller, &resource).await?;
    let pass = Pass { inbound: &inbound, revision, request: &request, outlet, as_task: false };
    let ToolResult { content, meta, others, .. } = match pass.run(call).await? {
        Passed::Interim(result) => return Ok(result),
        Passed::Ended(outcome) => {
            outcome.map_err(|problem| refusal(problem, revision, &request))?
        }
    };
    let contents = content.into_iter().filter_map(|mut block| {
        let mut contents = block.get_mut("resource")?.take();
        if let Some(Value::String(own)) = contents.get_mut("uri") {
            *own = uri::served(inbound.connector.as_ref(), &resource.connector, own);
        }
        Some(contents)
    });
    let result = Value::from_iter(others).with("contents", contents.collect::<Value>());
    Ok(revision.uncached(result.with_some("_meta", meta)))
}

/// Serves `resources/subscribe` and `resources/unsubscribe`.
pub async fn subscribe(inbound: &Inbound, revision: Revision, request: &Request) -> Outcome {
    let Inbound { gateway, caller, run, .. } = inbound;
    let (resource, session) = (named(inbound, revision, request)?, inbound.session());
    let done = match request.method.as_str() {
        "resources/subscribe" => gateway.door.subscribe(caller, *run, &session, &resource).await,
        _ => gateway.door.unsubscribe(caller, &session, &resource).await,
    };
    done.map(|()| json!({})).map_err(|problem| refusal(problem, revision, request))
}

fn named(inbound: &Inbound, revision: Revision, request: &Request) -> Result<Resource, RpcError> {
    let why = "Here a URI starts with `bawwab://`, a connector's slug and `/`, as the lists show.";
    uri::resource(inbound, request.text("uri")?)
        .ok_or_else(|| refusal(Code::NotGranted.because(why), revision, request))
}

/// A resource that the agent is not given is one that does not exist.
fn refusal(problem: Problem, revision: Revision, request: &Request) -> RpcError {
    let is_missing = problem.code == Code::NotGranted && revision.has_handshake();
    let error = RpcError::from(problem);
    let data = error.data.unwrap_or_default().with_some("uri", request.text("uri").ok());
    let code = if is_missing { ErrorCode::ResourceNotFound as i64 } else { error.code };
    RpcError { code, message: error.message, data: Some(data) }
}
