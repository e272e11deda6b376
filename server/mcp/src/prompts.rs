//! Prompts, and the completions of their arguments and of templates' variables.

use std::sync::Arc;

use bawwab_model::{
    Code, JsonObject, OfferedTool, Primitive, ToolCall, ToolDefinition,
    rpc::{ErrorCode, Outcome, Request, RpcError},
};
use serde_json::{Value, json};

use crate::{
    Inbound, call,
    fields::Fields,
    outlet::Outlet,
    pass::{Pass, Passed},
    revision::Revision,
    tools, uri,
};

pub async fn list(inbound: &Inbound) -> Outcome {
    let described = |offered: OfferedTool| {
        let ToolDefinition { name: full_name, title, description, input_schema, primitive, .. } =
            offered.definition;
        let Some(Primitive::Prompt { name }) = primitive else { return None };
        let name = match inbound.connector {
            Some(_) => name,
            None => format!("{}__{name}", full_name.split('.').next()?),
        };
        let prompt =
            json!({"name": name}).with_some("title", title).with_some("description", description);
        Some(prompt.with_some("arguments", arguments_of(&input_schema)))
    };
    let prompts: Vec<Value> =
        tools::offered(inbound).await?.into_iter().filter_map(described).collect();
    Ok(json!({}).with("prompts", prompts))
}

fn arguments_of(schema: &JsonObject) -> Option<Value> {
    let required = schema.get("required")?.as_array()?;
    let arguments = schema.get("properties")?.as_object().filter(|it| !it.is_empty())?;
    let argument = |(name, about): (&String, &Value)| {
        json!({"name": name})
            .with_some("title", about.get("title").cloned())
            .with_some("description", about.get("description").cloned())
            .with("required", required.iter().any(|it| it == name))
    };
    Some(arguments.iter().map(argument).collect())
}

pub async fn get(
    inbound: Arc<Inbound>,
    revision: Revision,
    mut request: Request,
    outlet: Outlet,
) -> Outcome {
    let arguments = call::arguments(&inbound, revision, &mut request)?;
    let (connector, name) = prompt(&inbound, request.text("name")?)?;
    let call = ToolCall::new(format!("{connector}.{name}"), arguments);
    let call = ToolCall { repeats_a_key: inbound.repeats_a_key, ..call };
    let pass = Pass { inbound: &inbound, revision, request: &request, outlet, as_task: false };
    let mut result = match pass.run(call).await? {
        Passed::Interim(result) => return Ok(result),
        Passed::Ended(outcome) => outcome?,
    };
    tools::fit_content(&inbound, &mut result, revision);
    let roles = result.others.remove("roles").unwrap_or_default();
    let messages = roles.as_array().into_iter().flatten().zip(result.content);
    let messages = messages.map(|(role, content)| json!({"role": role}).with("content", content));
    let prompt = Value::from_iter(result.others).with("messages", messages.collect::<Value>());
    Ok(prompt.with_some("_meta", result.meta))
}

/// Serves `completion/complete`. An agent that is given no completions gets an empty list, since
/// its client asks at every keystroke.
pub async fn complete(
    inbound: Arc<Inbound>,
    revision: Revision,
    request: Request,
    outlet: Outlet,
) -> Outcome {
    let param = |name: &str, key: &str| request.params.get(name).and_then(|it| it.get(key));
    let text = |name: &str, key: &str| {
        let missing =
            || ErrorCode::InvalidParams.because(format!("`{name}.{key}` must be a string."));
        param(name, key).and_then(Value::as_str).ok_or_else(missing)
    };
    let (connector, of) = match text("ref", "type")? {
        "ref/prompt" => prompt(&inbound, text("ref", "name")?)?,
        _ => {
            let template = uri::resource(&inbound, text("ref", "uri")?).ok_or_else(unknown)?;
            (template.connector.to_string(), Primitive::template_name(&template.uri))
        }
    };
    let tool = format!("{connector}.{}", Primitive::Completions.tool_name());
    let nothing = json!({"completion": {"values": []}});
    if !inbound.gateway.door.completes(&inbound.caller, &tool, &of).await? {
        return Ok(nothing);
    }
    let given = [
        ("of", of.as_str()),
        ("argument", text("argument", "name")?),
        ("value", text("argument", "value")?),
    ];
    let mut arguments: JsonObject =
        given.into_iter().map(|(key, it)| (key.to_owned(), it.into())).collect();
    arguments.extend(param("context", "arguments").map(|it| ("context".to_owned(), it.clone())));
    let pass = Pass { inbound: &inbound, revision, request: &request, outlet, as_task: false };
    match pass.run(ToolCall::new(tool, arguments)).await? {
        Passed::Ended(outcome) => {
            Ok(json!({}).with_some("completion", outcome?.structured_content))
        }
        Passed::Interim(_) => Ok(nothing),
    }
}

/// Returns the connector and the tool name of the prompt that this endpoint serves as `name`.
fn prompt(inbound: &Inbound, name: &str) -> Result<(String, String), RpcError> {
    let (connector, name) = match &inbound.connector {
        Some(slug) => (&**slug, name),
        None => name.split_once("__").ok_or_else(unknown)?,
    };
    Ok((connector.to_owned(), Primitive::prompt_name(name)))
}

fn unknown() -> RpcError {
    Code::NotGranted
        .because("There is no such prompt or template. Use a name from the lists.")
        .into()
}
