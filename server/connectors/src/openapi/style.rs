//! How a value is written as pairs of a name and a text: in a path, a query or a form.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::document::text;

pub type Pairs = Vec<(String, String)>;

/// All but `Path` differ in how they write a list or an object.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Style {
    Path,
    Repeated,
    Joined(char),
    Bracketed,
    Json,
}

impl Style {
    /// Reads the style of a query's parameter, or of a form's field.
    pub fn of(declared: &Value) -> Self {
        let explodes = declared.get("explode").and_then(Value::as_bool);
        match (text(declared, "style"), explodes) {
            _ if declared.get("content").is_some() => Self::Json,
            (Some("deepObject"), _) => Self::Bracketed,
            (Some("spaceDelimited"), None | Some(false)) => Self::Joined(' '),
            (Some("tabDelimited"), _) => Self::Joined('\t'),
            (Some("pipeDelimited"), None | Some(false)) => Self::Joined('|'),
            (_, Some(false)) => Self::Joined(','),
            _ => Self::Repeated,
        }
    }

    /// Returns `None` if this style cannot write the value. Every pair's name is `name`, or starts
    /// with it and a bracket, so no value can set another parameter.
    pub fn pairs(self, name: &str, value: &Value) -> Option<Pairs> {
        let pair = |text: String| (name.to_owned(), text);
        let joined = |by: char| {
            let texts: Option<Vec<String>> = match value {
                Value::Array(items) => items.iter().map(scalar).collect(),
                Value::Object(fields) => {
                    fields.iter().flat_map(|(key, it)| [Some(key.clone()), scalar(it)]).collect()
                }
                single => scalar(single).map(|it| vec![it]),
            };
            Some(vec![pair(texts?.join(&by.to_string()))])
        };
        match (self, value) {
            (Self::Json, _) => Some(vec![pair(value.to_string())]),
            (Self::Path, _) => joined(','),
            (Self::Joined(by), _) => joined(by),
            (Self::Bracketed, _) => bracketed(name, value, false),
            (Self::Repeated, Value::Array(items)) => {
                items.iter().map(|it| scalar(it).map(pair)).collect()
            }
            (Self::Repeated, _) => Some(vec![pair(scalar(value)?)]),
        }
    }
}

/// Writes `name[key]` for an object's members, and `name[0]` or `name[]` for a list's. A list of
/// objects or of lists always has numbers, which keep each item together. Returns `None` if a key
/// has a bracket, with which it could pass for a deeper member that a limit is on.
pub fn bracketed(name: &str, value: &Value, has_numbers: bool) -> Option<Pairs> {
    let member = |key: &str, it| {
        bracketed(&format!("{name}[{key}]"), it, has_numbers).filter(|_| !key.contains(['[', ']']))
    };
    let members: Option<Vec<Pairs>> = match value {
        Value::Object(fields) => fields.iter().map(|(key, it)| member(key, it)).collect(),
        Value::Array(items)
            if has_numbers || items.iter().any(|it| it.is_object() || it.is_array()) =>
        {
            items.iter().enumerate().map(|(at, it)| member(&at.to_string(), it)).collect()
        }
        Value::Array(items) => {
            let name = format!("{}[]", name.strip_suffix("[]").unwrap_or(name));
            return Some(items.iter().map(|it| (name.clone(), written(it))).collect());
        }
        _ => return Some(vec![(name.to_owned(), written(value))]),
    };
    Some(members?.concat())
}

/// A form has no `null`, and OpenAPI writes an object in one as JSON.
pub fn written(value: &Value) -> String {
    scalar(value).unwrap_or_else(|| if value.is_null() { String::new() } else { value.to_string() })
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_fuzzed_value_sets_no_other_parameter() {
        let samples =
            [json!({"a": [1, {"b": "c"}], "d": ["e"]}), json!({"a": "b"}), json!(["a", 1])];
        bawwab_fuzz::documents(&samples, |value| {
            for style in
                [Style::Path, Style::Repeated, Style::Joined('|'), Style::Bracketed, Style::Json]
            {
                for (name, _) in style.pairs("q", value).unwrap_or_default() {
                    assert!(name == "q" || name.starts_with("q[") && name.ends_with(']'), "{name}");
                }
            }
        });
    }
}
