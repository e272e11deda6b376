//! Helpers that find the values which a schema or a reviewer marks as sensitive. The record and the
//! console's forms share them, so that both hide the same values.

use percent_encoding::percent_decode_str;
use serde_json::Value;

/// Says whether a JSON Schema keyword with this value marks a field as sensitive.
pub fn is_sensitive_mark(keyword: &str, value: &Value) -> bool {
    match keyword {
        "writeOnly" | "x-sensitive" => *value == true,
        "format" => *value == "password",
        _ => false,
    }
}

/// Returns the part of `root` that a schema's `$ref` names. A `$ref` is a URI, so it may be
/// percent-encoded.
pub fn referred_to<'a>(schema: &Value, root: &'a Value) -> Option<&'a Value> {
    let pointer = schema.get("$ref")?.as_str()?.strip_prefix('#')?;
    root.pointer(&percent_decode_str(pointer).decode_utf8_lossy())
}

/// Splits a redact path into its keys. It accepts the styles `card.number`, `/card/number` and
/// `$.cards[*].number`.
pub fn path_keys(path: &str) -> Vec<String> {
    let keys = path.split(['.', '/', '[', ']']).map(|key| key.trim_start_matches('$'));
    keys.filter(|key| !key.is_empty()).map(str::to_owned).collect()
}
