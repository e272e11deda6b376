//! Listing a server's tools, and calling one.

use std::sync::Arc;

use bawwab_model::{JsonObject, ToolDefinition, ToolResult};
use bawwab_policy::Call;
use http::HeaderMap;
use rmcp::model::Tool;
use serde_json::{Value, json};

use super::{
    client::RpcClient,
    exchange, list,
    message::{RequestError, unreadable},
    routing,
};
use crate::{CallContext, Failure};

const MOST_TOOLS: usize = 10_000;

/// An agent's client would take these for Bawwab's word that there is a task, or more to send.
const PROTOCOL_FIELDS: [&str; 5] =
    ["resultType", "task", "taskId", "inputRequests", "requestState"];
/// In `_meta`, Bawwab's own keys, and those about an exchange that the agent had no part in.
const RESERVED_PREFIXES: [&str; 2] = ["bawwab/", "io.modelcontextprotocol/"];

pub async fn list(client: &RpcClient) -> Result<Vec<ToolDefinition>, Failure> {
    let mut entries = match list::entries(client, "tools/list", "tools", MOST_TOOLS).await {
        Err(RequestError::Refused(_)) if client.has_only_primitives() => Vec::new(),
        listed => listed?,
    };
    entries.iter_mut().filter_map(Value::as_object_mut).for_each(clear_unfit_schemas);
    entries.iter().map(read).collect()
}

/// Clears schemas that are not objects, so that one tool cannot make the whole list unreadable.
/// With an empty input schema, the tool cannot be adopted.
fn clear_unfit_schemas(tool: &mut JsonObject) {
    if !tool.get("inputSchema").is_some_and(Value::is_object) {
        tool.insert("inputSchema".to_owned(), json!({}));
    }
    tool.retain(|field, value| field != "outputSchema" || value.is_object());
}

/// Reads one listed tool. A tool with a mistyped field keeps only its name, and the reason why it
/// cannot be adopted.
pub fn read(entry: &Value) -> Result<ToolDefinition, Failure> {
    let text = entry.to_string();
    let mut source = serde_json::Deserializer::from_str(&text);
    let is_task_only = entry.pointer("/execution/taskSupport").is_some_and(|it| it == "required");
    let read = serde_path_to_error::deserialize(&mut source);
    read.map(|tool| definition(tool, is_task_only)).or_else(|error| {
        let name = entry.get("name").and_then(Value::as_str);
        let name = name.ok_or_else(|| unreadable("it lists a tool with no name"))?;
        let why = format!("its `{}` is not of the type that MCP requires", error.path());
        Ok(ToolDefinition::defective(name.to_owned(), &why))
    })
}

fn definition(tool: Tool, is_task_only: bool) -> ToolDefinition {
    let mut annotations = json!(tool.annotations).as_object().cloned();
    if is_task_only {
        annotations
            .get_or_insert_default()
            .insert(ToolDefinition::TASK_ONLY.to_owned(), true.into());
    }
    ToolDefinition {
        name: tool.name.into_owned(),
        title: tool.title,
        description: tool.description.map(Into::into),
        input_schema: Arc::unwrap_or_clone(tool.input_schema),
        output_schema: tool.output_schema.map(Arc::unwrap_or_clone),
        annotations,
        primitive: None,
    }
}

pub async fn call(
    client: &RpcClient,
    call: &Call,
    context: &CallContext,
) -> Result<ToolResult, RequestError> {
    let definition = &call.permitted.tool().definition;
    let ToolDefinition { name, input_schema, .. } = definition;
    let routing = match client.is_stateless {
        true => routing::of_call(name, input_schema, &call.arguments),
        false => HeaderMap::new(),
    };
    let mut params = JsonObject::from_iter([
        ("name".to_owned(), name.as_str().into()),
        ("arguments".to_owned(), call.arguments.clone().into()),
    ]);
    if definition.hints(ToolDefinition::TASK_ONLY) && !client.is_stateless {
        params.insert("task".to_owned(), json!({}));
    }
    Ok(result(exchange::complete(client, "tools/call", params, routing, context).await?)?)
}

/// Reads a call's result, and drops the fields that only Bawwab may set.
pub fn result(fields: JsonObject) -> Result<ToolResult, Failure> {
    let mut result = ToolResult::default();
    for (name, field) in fields {
        match (name.as_str(), field) {
            ("content" | "isError" | "_meta", Value::Null) => {}
            ("content", Value::Array(blocks)) => result.content = blocks,
            ("isError", Value::Bool(is_error)) => result.is_error = Some(is_error),
            ("_meta", Value::Object(meta)) => result.meta = Some(meta),
            ("content" | "isError" | "_meta", _) => {
                return Err(unreadable(format!("its `{name}` is of the wrong type")));
            }
            ("structuredContent", structured) => result.structured_content = Some(structured),
            (name, _) if PROTOCOL_FIELDS.contains(&name) => {}
            (_, field) => drop(result.others.insert(name, field)),
        }
    }
    let passes = |key: &str| !RESERVED_PREFIXES.iter().any(|prefix| key.starts_with(prefix));
    result.meta.iter_mut().for_each(|meta| meta.retain(|key, _| passes(key)));
    result.meta.take_if(|meta| meta.is_empty());
    Ok(result)
}
