//! A file in a request's body. An agent gives one as its text, or as an object.

use base64::{Engine, prelude::BASE64_STANDARD};
use bawwab_model::is_sensitive_mark;
use serde_json::{Value, json};

use super::{document::text, style::written};
use crate::Failure;

pub struct File<'a> {
    pub bytes: Vec<u8>,
    pub name: Option<&'a str>,
    pub media_type: Option<&'a str>,
}

/// Whether a document's schema stands for a file's bytes.
pub fn is_file(schema: &Value) -> bool {
    text(schema, "format") == Some("binary")
        || text(schema, "type") == Some("file")
        || schema.get("contentMediaType").is_some() && schema.get("contentEncoding").is_none()
}

/// Returns the schema of an argument that is a file, in place of the one that the document has.
pub fn schema(own: &Value) -> Value {
    let is_marked = |(keyword, value): (&String, _)| is_sensitive_mark(keyword, value);
    let string = json!({"type": "string"});
    let media_type = json!({"type": "string", "pattern": r"^[\w.+\-]+/[\w.+\-]+$"});
    json!({
        "type": ["string", "object"],
        "description": "A file: its text, or an object with its `text` or its `base64`.",
        "properties": {"text": string, "base64": string, "filename": string, "media_type": media_type},
        "additionalProperties": false,
        "x-sensitive": own.as_object().is_some_and(|it| it.iter().any(is_marked)),
    })
}

impl<'a> File<'a> {
    pub fn of(value: &'a Value) -> Result<Self, Failure> {
        let bytes = match (text(value, "text"), text(value, "base64")) {
            (None, None) if !value.is_object() => written(value).into(),
            (Some(text), None) => text.into(),
            (None, Some(base64)) => {
                let unwrapped: String = base64.split_ascii_whitespace().collect();
                let decoded = BASE64_STANDARD.decode(unwrapped);
                decoded.map_err(|_| Failure::declined("a file's `base64` is not base64"))?
            }
            _ => return Err(Failure::declined("a file needs either `text` or `base64`")),
        };
        Ok(Self { bytes, name: text(value, "filename"), media_type: text(value, "media_type") })
    }
}
