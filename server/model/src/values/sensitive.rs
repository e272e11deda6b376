//! How a schema or a reviewer says that a value is sensitive. The record and the console's forms
//! both read it here, so that they hide the same values.

use percent_encoding::percent_decode_str;
use serde_json::Value;

/// Whether a schema's keyword says that its value is sensitive.
pub fn is_sensitive_mark(keyword: &str, value: &Value) -> bool {
    match keyword {
        "writeOnly" | "x-sensitive" => *value == true,
        "format" => *value == "password",
        _ => false,
    }
}

/// The part of `root` that a schema's `$ref` names. It is a URI, and so may be percent-encoded.
pub fn referred_to<'a>(schema: &Value, root: &'a Value) -> Option<&'a Value> {
    let pointer = schema.get("$ref")?.as_str()?.strip_prefix('#')?;
    root.pointer(&percent_decode_str(pointer).decode_utf8_lossy())
}

/// Reads `card.number`, `/card/number` and `$.cards[*].number` alike.
pub fn path_keys(path: &str) -> Vec<String> {
    let keys = path.split(['.', '/', '[', ']']).map(|key| key.trim_start_matches('$'));
    keys.filter(|key| !key.is_empty()).map(str::to_owned).collect()
}
