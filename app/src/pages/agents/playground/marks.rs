//! Whether a schema marks a value as sensitive.

use std::{collections::BTreeSet, ptr};

use bawwab_model::{JsonObject, is_sensitive_mark, referred_to};
use serde_json::Value;

/// Whether the schema itself, or one of its alternatives, says that its value is sensitive.
pub fn is_marked(schema: &Value, root: &Value) -> bool {
    finds_a_mark(schema, root, |keyword| matches!(keyword, "allOf" | "anyOf" | "oneOf"))
}

/// Whether it says so of any part of its value.
pub fn holds_a_mark(schema: &Value, root: &Value) -> bool {
    finds_a_mark(schema, root, |_| true)
}

/// Follows each reference once: a schema may refer to itself.
fn finds_a_mark<'a>(schema: &'a Value, root: &'a Value, enters: fn(&str) -> bool) -> bool {
    let (mut pending, mut followed) = (vec![schema], BTreeSet::new());
    while let Some(next) = pending.pop() {
        let held = next.as_object().into_iter().flat_map(JsonObject::iter);
        for (keyword, value) in held {
            if is_sensitive_mark(keyword, value) {
                return true;
            } else if enters(keyword) {
                pending.push(value);
            }
        }
        pending.extend(referred_to(next, root).filter(|it| followed.insert(ptr::from_ref(*it))));
        pending.extend(next.as_array().into_iter().flatten());
    }
    false
}
