//! Finding the values that a path names in a call's arguments.

use bawwab_model::JsonObject;
use serde_json::Value;

/// The key that stands for every item of a list, or every field of an object.
pub(super) const EVERY: &str = "*";

/// Lists the values at a dotted path. Returns `None` if one is missing or is given twice.
pub(crate) fn values_at<'a>(path: &str, arguments: &'a JsonObject) -> Option<Vec<&'a Value>> {
    let (keys, mut found) = (path.split('.').collect::<Vec<_>>(), Vec::new());
    in_object(arguments, &keys, &mut found)?;
    Some(found)
}

fn within<'a>(value: &'a Value, keys: &[&str], found: &mut Vec<&'a Value>) -> Option<()> {
    match value {
        _ if keys.is_empty() => {
            found.push(value);
            Some(())
        }
        Value::Object(fields) => in_object(fields, keys, found),
        Value::Array(items) if !items.is_empty() => {
            let rest = keys.strip_prefix(&[EVERY]).unwrap_or(keys);
            items.iter().try_for_each(|item| within(item, rest, found))
        }
        _ => None,
    }
}

fn in_object<'a>(fields: &'a JsonObject, keys: &[&str], found: &mut Vec<&'a Value>) -> Option<()> {
    let (key, rest) = keys.split_first()?;
    if *key == EVERY && !fields.is_empty() {
        return fields.values().try_for_each(|field| within(field, rest, found));
    }
    // Some servers take `Amount` for `amount`, or `customerId` for `customer_id`.
    let is_respelt = fields.keys().any(|name| name != key && letters(name).eq(letters(key)));
    within(fields.get(*key).filter(|_| !is_respelt)?, rest, found)
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    let kept = name.chars().filter(|c| c.is_alphanumeric());
    kept.flat_map(char::to_uppercase).flat_map(char::to_lowercase)
}
