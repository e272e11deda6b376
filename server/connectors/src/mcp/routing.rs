//! The headers with which 2026-07-28 repeats parts of a request, for whatever routes it.

use base64::{Engine, prelude::BASE64_STANDARD};
use bawwab_model::JsonObject;
use http::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;

pub const REVISION: &str = "mcp-protocol-version";

/// No server takes more, and a `HeaderMap` panics past some thousands.
const MOST_HEADERS: usize = 256;
const OPENING: &str = "=?base64?";
const CLOSING: &str = "?=";

/// `Mcp-Name`, and an `Mcp-Param-*` for each argument that the schema marks with `x-mcp-header`.
pub fn of_call(name: &str, schema: &JsonObject, arguments: &JsonObject) -> HeaderMap {
    let mut headers = named(name);
    add_marked(&mut headers, schema, arguments);
    headers
}

/// `Mcp-Name` alone, which has the tool, prompt, URI or task that a request is about.
pub fn named(name: &str) -> HeaderMap {
    let mut headers = HeaderMap::new();
    add(&mut headers, "mcp-name", name);
    headers
}

fn add_marked(headers: &mut HeaderMap, schema: &JsonObject, arguments: &JsonObject) {
    let properties = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
    let given = properties.filter_map(|(name, it)| it.as_object().zip(arguments.get(name)));
    for (property, argument) in given {
        let mark = property.get("x-mcp-header").and_then(Value::as_str);
        let header = mark.filter(|mark| !mark.is_empty()).map(|mark| format!("mcp-param-{mark}"));
        match (header, argument) {
            (_, Value::Object(inner)) => add_marked(headers, property, inner),
            (Some(header), Value::String(text)) => add(headers, &header, text),
            (Some(header), Value::Number(_) | Value::Bool(_)) => {
                add(headers, &header, &argument.to_string());
            }
            _ => {}
        }
    }
}

/// A name that no header can have is left out, for the server to refuse if it cares.
fn add(headers: &mut HeaderMap, name: &str, text: &str) {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && text.trim() == text
        && !(text.starts_with(OPENING) && text.ends_with(CLOSING));
    let text = match is_plain {
        true => text.to_owned(),
        false => format!("{OPENING}{}{CLOSING}", BASE64_STANDARD.encode(text)),
    };
    if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(text))
        && headers.len() < MOST_HEADERS
    {
        headers.insert(name, value);
    }
}
