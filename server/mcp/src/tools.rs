//! Tools and their results, as each endpoint names them and each revision can carry them.

use bawwab_model::{
    JsonObject, OfferedTool, Problem, Slug, ToolDefinition, ToolResult, parse_json,
    rpc::{Outcome, Request},
};
use serde_json::{Value, json};

use crate::{Inbound, client::Traits, fields::Fields, revision::Revision, uri};

const APPROVAL_WAIT: &str = "approval_wait";
const SCOPE_REQUEST: &str = "scope_request";

pub async fn list(inbound: &Inbound, revision: Revision, request: &Request) -> Outcome {
    let mut tools = offered(inbound).await?;
    tools.retain(|tool| tool.definition.primitive.is_none());
    // Such a client hears that a call waits in an ordinary result, which fits no tool's schema.
    if Traits::of(inbound, request).raises_errors {
        for tool in tools.iter_mut().filter(|tool| tool.requires_approval) {
            tool.definition.output_schema = None;
        }
    }
    let tools: Vec<Value> = tools.into_iter().map(|tool| described(tool, revision)).collect();
    Ok(json!({}).with("tools", tools))
}

/// Lists the tools, resources and prompts that this endpoint serves to its caller.
pub async fn offered(inbound: &Inbound) -> Result<Vec<OfferedTool>, Problem> {
    let connector = inbound.connector.as_ref();
    Ok(served(inbound.gateway.door.tools(&inbound.caller, connector).await?, connector))
}

/// Picks the tools that this endpoint serves. `/mcp/<slug>` serves that connector's tools under
/// their own names, and the builtins that wait for them or unlock them.
pub fn served(mut tools: Vec<OfferedTool>, connector: Option<&Slug>) -> Vec<OfferedTool> {
    let Some(slug) = connector else {
        tools.retain(|tool| !tool.is_unlisted);
        return tools;
    };
    if let Some(request) = tools.iter().find(|tool| unlocks(tool, slug)) {
        return vec![request.clone()];
    }
    let wait = tools.iter().find(|tool| tool.wire_name == APPROVAL_WAIT).cloned();
    let prefix = format!("{slug}.");
    let under_own_name = |tool: OfferedTool| {
        let own = tool.definition.name.strip_prefix(&prefix)?;
        let is_safe = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
        // Model APIs refuse the dots in names such as `schema.list`.
        let safe = tool.wire_name.strip_prefix(&format!("{slug}__"));
        let wire_name = safe
            .filter(|_| tool.is_named_by_us && !own.chars().all(is_safe))
            .unwrap_or(own)
            .to_owned();
        Some(OfferedTool { wire_name, ..tool })
    };
    let mut own: Vec<OfferedTool> = tools.into_iter().filter_map(under_own_name).collect();
    if own.iter().any(|tool| tool.requires_approval)
        && own.iter().all(|tool| tool.wire_name != APPROVAL_WAIT)
    {
        own.extend(wait);
    }
    own
}

/// Whether it is `scope.request`, with this connector among its choices.
fn unlocks(tool: &OfferedTool, slug: &Slug) -> bool {
    let properties = tool.definition.input_schema.get("properties");
    let locked = properties.and_then(|it| it.pointer("/connector/enum")?.as_array());
    tool.wire_name == SCOPE_REQUEST && locked.is_some_and(|slugs| slugs.contains(&json!(slug)))
}

/// Returns the door's name for the tool that this endpoint serves as `name`.
pub async fn name_at_the_door(inbound: &Inbound, name: &str) -> Result<String, Problem> {
    let Some(slug) = &inbound.connector else { return Ok(name.to_owned()) };
    let may_call = |name| inbound.gateway.door.may_call(&inbound.caller, name);
    let (full_name, wire_name) = (format!("{slug}.{name}"), format!("{slug}__{name}"));
    // Builtins' names have one, and so has each that was made safe.
    if !name.contains('_') || may_call(&full_name).await? {
        Ok(full_name)
    } else if matches!(name, APPROVAL_WAIT | SCOPE_REQUEST) {
        Ok(name.to_owned())
    } else {
        Ok(if may_call(&wire_name).await? { wire_name } else { full_name })
    }
}

fn described(tool: OfferedTool, revision: Revision) -> Value {
    let ToolDefinition { title, description, input_schema, output_schema, annotations, .. } =
        tool.definition;
    // Before 2026-07-28, structured output is always an object.
    let fits = |schema: &JsonObject| {
        revision >= Revision::July2026 || schema.get("type").is_some_and(|kind| kind == "object")
    };
    let can_be_a_task = revision == Revision::November2025 && tool.requires_approval;
    json!({"name": tool.wire_name})
        .with_some("title", title)
        .with_some("description", description)
        .with("inputSchema", input_schema)
        .with_some("outputSchema", output_schema.filter(fits))
        .with_some("annotations", annotations)
        .with_some("execution", can_be_a_task.then(|| json!({"taskSupport": "optional"})))
}

/// Writes a call's outcome as a tool result. What the revision has no type for is given as JSON in
/// text, so that nothing is lost.
pub fn result(
    inbound: &Inbound,
    outcome: Result<ToolResult, Problem>,
    revision: Revision,
) -> Value {
    let mut result = outcome.unwrap_or_else(refusal);
    fit_content(inbound, &mut result, revision);
    let ToolResult { mut content, mut structured_content, is_error, meta, others, .. } = result;
    if let Some(structured) = &structured_content {
        let is_read = match revision {
            Revision::March2025 => false,
            Revision::June2025 | Revision::November2025 => structured.is_object(),
            Revision::July2026 => true,
        };
        if !is_read && !content.iter().any(|block| repeats(block, structured)) {
            content.push(as_text(structured));
        }
    }
    structured_content.take_if(|value| revision < Revision::July2026 && !value.is_object());
    Value::from_iter(others)
        .with("content", content)
        .with_some("structuredContent", structured_content)
        .with_some("isError", is_error)
        .with_some("_meta", meta)
}

/// Spells a result's links for this endpoint, and as text for a revision that has none.
pub fn fit_content(inbound: &Inbound, result: &mut ToolResult, revision: Revision) {
    uri::respell(inbound, result);
    if revision < Revision::June2025 {
        for link in result.content.iter_mut().filter(|block| is_of_type(block, "resource_link")) {
            *link = as_text(link);
        }
    }
}

/// Turns a refusal into a tool result, which the model reads. A JSON-RPC error would stop at its
/// client.
pub fn refusal(problem: Problem) -> ToolResult {
    let approval_id = problem.approval_id.map(|id| id.to_string());
    let outcome = json!({"code": problem.code})
        .with_some("approval_id", approval_id)
        .with_some("url", problem.url.as_deref().cloned())
        .with_some("suggested_arguments", problem.suggested_arguments.as_deref().cloned())
        .with_some("retry_after_seconds", problem.retry_after_seconds);
    let result = ToolResult { is_error: Some(true), ..ToolResult::default() };
    result.with_text(problem.to_string()).with_meta("bawwab/outcome", outcome)
}

fn is_of_type(block: &Value, kind: &str) -> bool {
    block.get("type").and_then(Value::as_str) == Some(kind)
}

fn repeats(block: &Value, structured: &Value) -> bool {
    let text = block.get("text").and_then(Value::as_str);
    text.is_some_and(|text| parse_json(text).is_ok_and(|it| it == *structured))
}

fn as_text(value: &Value) -> Value {
    json!({"type": "text", "text": value.to_string()})
}
