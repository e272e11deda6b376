//! How the argument `body` is written in a request, when that is not as `application/json`.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::form_urlencoded::Serializer;

use super::document::text;
use crate::{Failure, HttpBody, http::is_json};

const MOST_MEDIA_TYPES: usize = 100;
const FORM: &str = "application/x-www-form-urlencoded";

/// Says how an operation's body is written: as a form, or as another type of JSON.
#[derive(Serialize, Deserialize)]
pub struct BodyFormat {
    media_type: String,
    /// The fields of a form whose members are written as `field[member]`.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    bracketed: BTreeSet<String>,
}

impl BodyFormat {
    /// The first entry of a request body's `content` that can be sent whole, and its format.
    pub fn choose(body: &Value) -> Result<(&Value, Self), String> {
        let content = body.get("content").and_then(Value::as_object).into_iter().flatten();
        let mut usable = content.take(MOST_MEDIA_TYPES).filter_map(|(declared, entry)| {
            let media_type = declared.split(';').next()?.trim().to_ascii_lowercase();
            let is_plain = media_type.len() <= 100
                && media_type.bytes().all(|it| it.is_ascii_graphic() && it != b'*');
            let bracketed = match media_type.as_str() {
                FORM => bracketed_fields(entry)?,
                other if is_plain && is_json(other) => BTreeSet::new(),
                _ => return None,
            };
            Some((entry, Self { media_type, bracketed }))
        });
        usable
            .next()
            .ok_or_else(|| "its body is neither JSON nor a form that Bawwab can write".to_owned())
    }

    pub fn write(&self, body: &Value) -> Result<HttpBody, Failure> {
        let media_type = self.media_type.clone();
        if media_type != FORM {
            return Ok(HttpBody { media_type, text: body.to_string() });
        }
        let fields =
            body.as_object().ok_or_else(|| Failure::declined("its body must be an object"))?;
        let mut pairs = Vec::new();
        for (name, value) in fields {
            match value {
                _ if self.bracketed.contains(name) => bracket(name.clone(), value, &mut pairs),
                Value::Array(items) => {
                    pairs.extend(items.iter().map(|it| (name.clone(), written(it))))
                }
                _ => pairs.push((name.clone(), written(value))),
            }
        }
        Ok(HttpBody {
            media_type,
            text: Serializer::new(String::new()).extend_pairs(pairs).finish(),
        })
    }
}

/// `None` if a field is to be written in a way that this does not know.
fn bracketed_fields(entry: &Value) -> Option<BTreeSet<String>> {
    let mut bracketed = BTreeSet::new();
    for (name, encoding) in entry.get("encoding").and_then(Value::as_object).into_iter().flatten() {
        match (text(encoding, "style"), encoding.get("explode").and_then(Value::as_bool)) {
            (Some("deepObject"), _) => drop(bracketed.insert(name.clone())),
            (None | Some("form"), None | Some(true)) => {}
            _ => return None,
        }
    }
    Some(bracketed)
}

fn bracket(name: String, value: &Value, pairs: &mut Vec<(String, String)>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, it)| bracket(format!("{name}[{key}]"), it, pairs))
        }
        Value::Array(items) => items
            .iter()
            .enumerate()
            .for_each(|(at, it)| bracket(format!("{name}[{at}]"), it, pairs)),
        _ => pairs.push((name, written(value))),
    }
}

/// A form has no `null`, and OpenAPI writes an object in one as JSON.
fn written(value: &Value) -> String {
    scalar(value).unwrap_or_else(|| if value.is_null() { String::new() } else { value.to_string() })
}

pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}
