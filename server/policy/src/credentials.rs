//! Keys and private keys on their way to a system, or back to an agent.

use bawwab_model::{JsonObject, Tool, ToolResult};
use serde_json::Value;

use crate::{
    Mask,
    limits::OF_ITEMS,
    recognise::{is_secret_name, keys_in},
    redact::is_sensitive,
    subschemas::{of_field, under, with_branches},
};

/// Whether the arguments have a key anywhere but in a field that the tool declares for a secret.
/// The agent chooses the names of all other fields, so those names count for nothing.
pub(crate) fn are_misplaced_in(tool: &Tool, arguments: &JsonObject) -> bool {
    // Few calls have any key, and only they need the schema.
    if tool.allow_credentials || !in_object(arguments, &[], &Value::Null) {
        return false;
    }
    let root = Value::Object(tool.definition.input_schema.clone());
    in_object(arguments, &with_branches(vec![&root], &root), &root)
}

/// Masks each key in a result, wherever and however it is repeated there.
pub fn mask_result(result: &mut ToolResult) {
    let mut mask = Mask::default();
    let ToolResult { content, structured_content, is_error: _, meta, others, connector: _ } =
        &*result;
    content.iter().chain(structured_content).for_each(|value| add_keys(value, &mut mask));
    add_keys_of_fields(meta.iter().flatten().chain(others), &mut mask);
    mask.result(result);
}

/// Masks each key in a text.
pub fn mask_text(text: &mut String) {
    let mut mask = Mask::default();
    keys_in(text).into_iter().for_each(|key| mask.add(key));
    mask.text(text);
}

fn in_object<'a>(fields: &JsonObject, schemas: &[&'a Value], root: &'a Value) -> bool {
    fields.iter().any(|(name, field)| {
        let is_declared =
            schemas.iter().any(|it| it.get("properties").is_some_and(|it| it.get(name).is_some()));
        let describing = schemas.iter().flat_map(|schema| of_field(schema, name));
        !keys_in(name).is_empty()
            || !(is_declared && is_secret_name(name)) && in_value(field, describing.collect(), root)
    })
}

fn in_value<'a>(value: &Value, schemas: Vec<&'a Value>, root: &'a Value) -> bool {
    let schemas = with_branches(schemas, root);
    match value {
        _ if schemas.iter().any(|schema| is_sensitive(schema)) => false,
        Value::String(text) => !keys_in(text).is_empty(),
        Value::Object(fields) => in_object(fields, &schemas, root),
        Value::Array(items) => {
            let describing: Vec<&Value> =
                schemas.iter().flat_map(|it| under(it, OF_ITEMS)).collect();
            items.iter().any(|item| in_value(item, describing.clone(), root))
        }
        _ => false,
    }
}

fn add_keys(value: &Value, mask: &mut Mask) {
    match value {
        Value::String(text) => keys_in(text).into_iter().for_each(|key| mask.add(key)),
        Value::Array(items) => items.iter().for_each(|item| add_keys(item, mask)),
        Value::Object(fields) => add_keys_of_fields(fields, mask),
        _ => {}
    }
}

fn add_keys_of_fields<'a>(
    fields: impl IntoIterator<Item = (&'a String, &'a Value)>,
    mask: &mut Mask,
) {
    for (name, field) in fields {
        keys_in(name).into_iter().for_each(|key| mask.add(key));
        add_keys(field, mask);
    }
}
