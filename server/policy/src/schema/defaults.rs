//! Required arguments that have a default. Servers let a caller leave them out.

use bawwab_model::{json_length, referred_to};
use serde_json::Value;

use crate::subschemas::under;

/// A long list would otherwise multiply a large default.
const MOST_BYTES: usize = 1 << 20;
const MOST_SCHEMAS: usize = 64;

/// Gives each required field that `arguments` lacks its default, at any depth.
pub fn add_required_defaults(schema: &Value, arguments: &mut Value) {
    add(schema, vec![schema], arguments, &mut 0);
}

fn add(root: &Value, schemas: Vec<&Value>, value: &mut Value, added: &mut usize) {
    let schemas = that_surely_apply(root, schemas);
    match value {
        _ if schemas.is_empty() => {}
        Value::Object(fields) => {
            let declared = |name: &str| -> Vec<&Value> {
                schemas.iter().filter_map(|it| it.get("properties")?.get(name)).collect()
            };
            // First, so that a default gets no defaults of its own, which might never end.
            for (name, field) in fields.iter_mut().filter(|(_, it)| it.is_object() || it.is_array())
            {
                add(root, declared(name), field, added);
            }
            let required = schemas.iter().flat_map(|it| under(it, ["required"]));
            for name in required.filter_map(Value::as_str) {
                if !fields.contains_key(name)
                    && *added < MOST_BYTES
                    && let Some(default) = that_surely_apply(root, declared(name))
                        .iter()
                        .find_map(|it| it.get("default"))
                {
                    *added += name.len() + json_length(default);
                    fields.insert(name.to_owned(), default.clone());
                }
            }
        }
        Value::Array(items) => {
            let of_items = Vec::from_iter(schemas.iter().filter_map(|it| it.get("items")));
            items.iter_mut().for_each(|item| add(root, of_items.clone(), item, added));
        }
        _ => {}
    }
}

/// Follows references, `allOf`, and a choice whose only other alternative is `null`.
fn that_surely_apply<'a>(root: &'a Value, mut pending: Vec<&'a Value>) -> Vec<&'a Value> {
    let mut found = Vec::new();
    while let Some(schema) = pending.pop().filter(|_| found.len() < MOST_SCHEMAS) {
        let is_null = |it: &&Value| it.get("type").is_some_and(|kind| kind == "null");
        let choices = Vec::from_iter(under(schema, ["anyOf", "oneOf"]).filter(|it| !is_null(it)));
        pending.extend(choices.first().filter(|_| choices.len() == 1));
        pending.extend(referred_to(schema, root).into_iter().chain(under(schema, ["allOf"])));
        found.push(schema);
    }
    found
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_missing_required_field_that_surely_has_a_default_gets_it() {
        let line = json!({"$ref": "#/$defs/line"});
        let schema = json!({
            "$defs": {"line": {"required": ["count"], "properties": {"count": {"default": 1}}}},
            "required": ["mode", "given", "bare"],
            "properties": {
                "mode": {"allOf": [{"default": "fast"}]},
                "given": {"default": 1},
                "optional": {"default": 1},
                "lines": {"items": line},
                "maybe": {"anyOf": [line, {"type": "null"}]},
                "either": {"anyOf": [line, {"type": "object"}]},
            },
        });
        let mut arguments =
            json!({"given": null, "lines": [{}, {"count": 2}], "maybe": {}, "either": {}});
        add_required_defaults(&schema, &mut arguments);
        let (one, two) = (json!({"count": 1}), json!({"count": 2}));
        let expected =
            json!({"given": null, "lines": [one, two], "maybe": one, "either": {}, "mode": "fast"});
        assert_eq!(arguments, expected);
    }

    #[test]
    fn a_default_that_needs_itself_ends() {
        let schema =
            json!({"required": ["next"], "properties": {"next": {"$ref": "#", "default": {}}}});
        let mut arguments = json!({});
        add_required_defaults(&schema, &mut arguments);
        assert_eq!(arguments, json!({"next": {}}));
    }
}
