//! Validates the headers in which 2026-07-28 repeats parts of the body. A proxy may act on them, so
//! a request whose headers and body differ is refused. No error quotes a value, which may be a
//! secret.

use axum::http::HeaderMap;
use base64::{Engine, prelude::BASE64_STANDARD};
use bawwab_model::{
    JsonObject,
    rpc::{ErrorCode, Request, RpcError},
};
use serde_json::Value;

pub fn check_request(headers: &HeaderMap, request: &Request) -> Result<(), RpcError> {
    check_verbatim(headers, "Mcp-Method", Some(request.method.as_str()))?;
    let named_by = match request.method.as_str() {
        "tools/call" | "prompts/get" => "name",
        "resources/read" => "uri",
        "tasks/get" | "tasks/update" | "tasks/cancel" => "taskId",
        _ => return Ok(()),
    };
    check_value(headers, "Mcp-Name", request.params.get(named_by))
}

/// Checks the `Mcp-Param-*` header of each property that `schema` marks, at any depth.
pub fn check_arguments(
    headers: &HeaderMap,
    schema: &JsonObject,
    arguments: Option<&JsonObject>,
) -> Result<(), RpcError> {
    for (name, property) in
        schema.get("properties").and_then(Value::as_object).into_iter().flatten()
    {
        let Some(property) = property.as_object() else { continue };
        let argument = arguments.and_then(|arguments| arguments.get(name));
        if let Some(Value::String(header)) = property.get("x-mcp-header") {
            check_value(headers, &format!("Mcp-Param-{header}"), argument)?;
        }
        check_arguments(headers, property, argument.and_then(Value::as_object))?;
    }
    Ok(())
}

pub fn check_verbatim(
    headers: &HeaderMap,
    name: &str,
    in_body: Option<&str>,
) -> Result<(), RpcError> {
    compare(name, sole(headers, name)?, in_body)
}

/// Returns a header's only value. Two are refused, since a proxy might have read the other.
pub fn sole<'a>(headers: &'a HeaderMap, name: &str) -> Result<Option<&'a str>, RpcError> {
    let mut values = headers.get_all(name).iter();
    match (values.next(), values.next()) {
        (None, _) => Ok(None),
        (Some(value), None) => value.to_str().map(Some).map_err(|_| mismatch(name, "is not ASCII")),
        (Some(_), Some(_)) => Err(mismatch(name, "is given twice")),
    }
}

fn check_value(headers: &HeaderMap, name: &str, in_body: Option<&Value>) -> Result<(), RpcError> {
    let decode = |sent: &str| decoded(sent).ok_or_else(|| mismatch(name, "is not valid Base64"));
    let sent = sole(headers, name)?.map(decode).transpose()?;
    let sent = sent.as_deref();
    match in_body {
        Some(Value::String(text)) => compare(name, sent, Some(text.as_str())),
        Some(Value::Bool(flag)) => compare(name, sent, Some(flag.to_string().as_str())),
        Some(Value::Number(number)) => {
            compare(name, sent.map(whole), Some(whole(&number.to_string())))
        }
        _ => compare(name, sent, None),
    }
}

fn compare(name: &str, sent: Option<&str>, in_body: Option<&str>) -> Result<(), RpcError> {
    match sent {
        _ if sent == in_body => Ok(()),
        Some(_) => Err(mismatch(name, "does not agree with the body")),
        None => Err(mismatch(name, "is missing")),
    }
}

fn decoded(sent: &str) -> Option<String> {
    match sent.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
        Some(encoded) => String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok(),
        None => Some(sent.to_owned()),
    }
}

/// Turns `42.0` into `42`. It works on text, since a float would make neighbouring large numbers
/// equal.
fn whole(number: &str) -> &str {
    number.trim_end_matches('0').strip_suffix('.').unwrap_or(number)
}

fn mismatch(name: &str, flaw: &str) -> RpcError {
    ErrorCode::HeaderMismatch.because(format!("The header `{name}` {flaw}."))
}
