//! Listing a server's tools, and calling one.

use std::sync::Arc;

use bawwab_model::{Fault, JsonObject, MOST_JSON_VALUES, ToolDefinition, ToolResult, count_values};
use bawwab_store::Recorded;
use http::HeaderMap;
use rmcp::model::Tool;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    client::RpcClient,
    message::{MOST_BYTES, MOST_MIB, RequestError, unreadable},
    routing,
};
use crate::{CallContext, Failure};

const MOST_TOOLS: usize = 10_000;
const MOST_PAGES: usize = 1_000;

/// An agent's client would take these for Bawwab's word that there is a task, or more to send.
const PROTOCOL_FIELDS: [&str; 4] = ["task", "taskId", "inputRequests", "requestState"];
/// In `_meta`, Bawwab's own keys, and those about an exchange that the agent had no part in.
const RESERVED_PREFIXES: [&str; 2] = ["bawwab/", "io.modelcontextprotocol/"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    tools: Vec<Value>,
    next_cursor: Option<String>,
}

pub async fn list(client: &RpcClient) -> Result<Vec<ToolDefinition>, Failure> {
    let (mut tools, mut bytes, mut values) = (Vec::new(), 0, 0);
    let mut cursors: Vec<String> = Vec::new();
    loop {
        let asked = cursors.last().map_or(json!({}), |cursor| json!({"cursor": cursor}));
        let mut listed = client.ask("tools/list", asked).await.map_err(|failed| match failed {
            // A list that is too large makes the server unusable, as one large result does not.
            RequestError::Failed(failure) if failure.may_have_run => {
                Failure { fault: failure.fault.or(Some(Fault::Malformed)), ..failure }
            }
            other => other.into(),
        })?;
        let entries = listed.get_mut("tools").and_then(Value::as_array_mut).into_iter().flatten();
        entries.filter_map(Value::as_object_mut).for_each(clear_unfit_schemas);
        let text = Value::Object(listed).to_string();
        let page: Page = serde_json::from_str(&text).map_err(unreadable)?;
        bytes += text.len();
        values += count_values(text.as_bytes());
        for entry in &page.tools {
            tools.push(read(entry)?);
        }
        let broken = |why: String| Err(Failure::new(Fault::Malformed, why));
        match page.next_cursor.filter(|cursor| !cursor.is_empty()) {
            _ if tools.len() > MOST_TOOLS || cursors.len() >= MOST_PAGES || bytes > MOST_BYTES => {
                return broken(format!(
                    "it lists over {MOST_TOOLS} tools, {MOST_PAGES} pages or {MOST_MIB} MiB"
                ));
            }
            _ if values > MOST_JSON_VALUES => {
                return broken(format!("it lists over {MOST_JSON_VALUES} JSON values"));
            }
            Some(cursor) if cursors.contains(&cursor) => {
                return broken("its list of tools never ends: a cursor came twice".to_owned());
            }
            Some(cursor) => cursors.push(cursor),
            None => return Ok(tools),
        }
    }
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
    serde_path_to_error::deserialize(&mut source).map(definition).or_else(|error| {
        let name = entry.get("name").and_then(Value::as_str);
        let name = name.ok_or_else(|| unreadable("it lists a tool with no name"))?;
        let why = format!("its `{}` is not of the type that MCP requires", error.path());
        let annotations = json!({ToolDefinition::DEFECT: why}).as_object().cloned();
        Ok(ToolDefinition { name: name.to_owned(), annotations, ..ToolDefinition::default() })
    })
}

fn definition(tool: Tool) -> ToolDefinition {
    ToolDefinition {
        name: tool.name.into_owned(),
        title: tool.title,
        description: tool.description.map(Into::into),
        input_schema: Arc::unwrap_or_clone(tool.input_schema),
        output_schema: tool.output_schema.map(Arc::unwrap_or_clone),
        annotations: json!(tool.annotations).as_object().cloned(),
    }
}

pub async fn call(
    client: &RpcClient,
    recorded: &Recorded,
    context: &CallContext,
) -> Result<ToolResult, RequestError> {
    let call = recorded.call();
    let ToolDefinition { name, input_schema, .. } = &call.permitted.tool().definition;
    let routing = match client.is_stateless {
        true => routing::of_call(name, input_schema, &call.arguments),
        false => HeaderMap::new(),
    };
    let params = json!({"name": name, "arguments": call.arguments});
    Ok(result(client.call(params, routing, context).await?)?)
}

/// Reads a call's result, and drops the fields that only Bawwab may set.
pub fn result(mut fields: JsonObject) -> Result<ToolResult, Failure> {
    let kind = fields.shift_remove("resultType");
    // 2025-11-25 marks a task only by its shape.
    let is_task = fields.contains_key("task") && !fields.contains_key("content");
    match kind.as_ref().and_then(Value::as_str).or(is_task.then_some("task")) {
        None | Some("complete") => {}
        Some("input_required") => {
            return Err(Failure::declined("it asked for more input, which Bawwab does not relay"));
        }
        Some("task") => {
            let why = "it started a task, which Bawwab does not follow";
            return Err(Failure::declined(why).maybe_ran());
        }
        Some(other) => return Err(unreadable(format!("its result is of type `{other}`"))),
    }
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
    Ok(result)
}
