//! The JSON forms that every driver gives its values.

use std::fmt::Display;

use base64::{Engine, prelude::BASE64_STANDARD};
use bawwab_model::parse_json;
use serde_json::Value;

/// Most clients read a JSON number as a double, which would round a larger integer.
const LARGEST_SAFE: u64 = (1 << 53) - 1;

/// A number if every client reads it exactly, and otherwise its digits.
pub fn exact(number: impl Display) -> Value {
    let digits = number.to_string();
    match digits.parse::<i64>() {
        Ok(whole) if whole.unsigned_abs() <= LARGEST_SAFE => whole.into(),
        _ => digits.into(),
    }
}

/// Writes a float as a number. JSON has none for NaN or infinity, so those are text.
pub fn float(number: impl Display) -> Value {
    let digits = number.to_string();
    digits.parse().map_or(Value::String(digits), Value::Number)
}

pub fn bytes(bytes: &[u8]) -> Value {
    BASE64_STANDARD.encode(bytes).into()
}

pub fn json(text: &str) -> Value {
    parse_json(text).unwrap_or_else(|_| text.into())
}

/// A parameter as text, which the database converts to its placeholder's type.
pub fn text(param: &Value) -> Option<String> {
    match param {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}
