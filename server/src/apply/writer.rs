//! Writing JSON values as TOML that reads well in a diff.

use bawwab_model::JsonObject;
use serde_json::Value;
use toml_writer::{ToTomlKey, ToTomlValue};

use super::field::Field;

/// A longer list has a line for each item.
const WIDTH: usize = 100;

/// Writes a table under a heading.
pub fn table(heading: &str, fields: &JsonObject) -> String {
    let lines = fields.iter().map(|(name, value)| {
        let line = pair((name, value));
        match value {
            Value::Array(items) if line.len() > WIDTH => {
                let items: String = items.iter().map(|it| format!("  {},\n", inline(it))).collect();
                format!("{} = [\n{items}]\n", name.to_toml_key())
            }
            _ => line + "\n",
        }
    });
    format!("\n{heading}\n{}", String::from_iter(lines))
}

/// Returns the shortest form of a value that the field reads back as that value.
pub fn shortest(field: &Field, value: Value) -> Value {
    let is_idle = |it: &Value| {
        it.is_null()
            || *it == false
            || it.as_array().is_some_and(Vec::is_empty)
            || it.as_object().is_some_and(JsonObject::is_empty)
    };
    let forms = [without(&value, &is_idle), without(&value, &Value::is_null)];
    let reads_back = |form: &Value| field.clean(form.clone()).is_ok_and(|it| it == value);
    match forms.into_iter().find(|form| !has_null(form) && reads_back(form)) {
        Some(form) => form,
        None if value.is_null() => false.into(),
        None if has_null(&value) => value.to_string().into(),
        None => value,
    }
}

fn without(value: &Value, is_dropped: &dyn Fn(&Value) -> bool) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| without(item, is_dropped)).collect(),
        Value::Object(fields) => {
            let kept = fields.iter().filter(|(_, value)| !is_dropped(value));
            kept.map(|(name, value)| (name, without(value, is_dropped))).collect()
        }
        other => other.clone(),
    }
}

fn has_null(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_null),
        Value::Object(fields) => fields.values().any(has_null),
        other => other.is_null(),
    }
}

fn pair((name, value): (&String, &Value)) -> String {
    format!("{} = {}", name.to_toml_key(), inline(value))
}

fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => text.to_toml_value(),
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(inline)).join(", ")),
        Value::Object(fields) if fields.is_empty() => "{}".to_owned(),
        Value::Object(fields) => {
            format!("{{ {} }}", Vec::from_iter(fields.iter().map(pair)).join(", "))
        }
        other => other.to_string(),
    }
}
