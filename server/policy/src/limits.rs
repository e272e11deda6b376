//! Finds what would make a reviewer's `limits` limit nothing. JSON Schema ignores a keyword that it
//! does not know, and a property that a call does not have.

use bawwab_model::JsonObject;
use serde_json::{Value, json};

use crate::subschemas::{of_field, under, with_branches};

/// Keywords that hold no schema. `format` is not one of them, since it is not enforced.
const PLAIN: &[&str] = &[
    "$anchor",
    "$comment",
    "$id",
    "$ref",
    "$schema",
    "const",
    "default",
    "dependentRequired",
    "description",
    "enum",
    "examples",
    "exclusiveMaximum",
    "exclusiveMinimum",
    "maxContains",
    "maxItems",
    "maxLength",
    "maxProperties",
    "maximum",
    "minContains",
    "minItems",
    "minLength",
    "minProperties",
    "minimum",
    "multipleOf",
    "pattern",
    "title",
    "type",
    "uniqueItems",
];
pub(crate) const OF_ITEMS: [&str; 5] =
    ["items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"];

/// Refuses limits that use an unknown keyword, or name an argument that the tool does not declare.
/// The error is worded to follow the word `limits`.
pub fn check(limits: &JsonObject, input_schema: &JsonObject) -> Result<(), String> {
    let root = Value::Object(input_schema.clone());
    check_schema(&Value::Object(limits.clone()), &[&root], &root)
}

/// `declared` are the parts of the tool's schema, `root`, that describe the same value as `limit`.
fn check_schema<'a>(limit: &Value, declared: &[&'a Value], root: &'a Value) -> Result<(), String> {
    let keywords = match limit {
        Value::Object(keywords) => keywords,
        Value::Array(list) => {
            return list.iter().try_for_each(|it| check_schema(it, declared, root));
        }
        _ => return Ok(()),
    };
    let declared = with_branches(declared.to_vec(), root);
    for (keyword, held) in keywords {
        let mut members = held.as_object().into_iter().flatten();
        match keyword.as_str() {
            "properties" => members.try_for_each(|(name, limit)| {
                let own = property(&declared, name)?;
                check_names_its_type(name, limit, &own)?;
                check_schema(limit, &own, root)
            })?,
            "required" => {
                for name in held.as_array().into_iter().flatten().filter_map(Value::as_str) {
                    property(&declared, name)?;
                }
            }
            "allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else" => {
                check_schema(held, &declared, root)?
            }
            "dependentSchemas" | "dependencies" => members.try_for_each(|(name, limit)| {
                property(&declared, name)?;
                check_schema(limit, &declared, root)
            })?,
            "$defs" | "definitions" | "patternProperties" => {
                members.try_for_each(|(_, limit)| check_schema(limit, &[], root))?
            }
            "additionalProperties" | "unevaluatedProperties" | "propertyNames" => {
                check_schema(held, &[], root)?
            }
            known if OF_ITEMS.contains(&known) => {
                let items: Vec<&Value> =
                    declared.iter().copied().flat_map(|it| under(it, OF_ITEMS)).collect();
                check_schema(held, &items, root)?;
            }
            known if PLAIN.contains(&known) => {}
            unknown => {
                return Err(format!(
                    "has `{unknown:.100}`, which is not a JSON Schema keyword that limits anything. \
                     A limit looks like {{\"properties\": {{\"amount\": {{\"maximum\": 500}}}}}}"
                ));
            }
        }
    }
    Ok(())
}

/// A limit on text says nothing of an object, so a file could be sent in its other form.
fn check_names_its_type(name: &str, limit: &Value, declared: &[&Value]) -> Result<(), String> {
    let has_both_forms =
        declared.iter().any(|it| it.get("type") == Some(&json!(["string", "object"])));
    let binds =
        limit.is_boolean() || ["type", "const", "enum"].iter().any(|it| limit.get(it).is_some());
    match has_both_forms && !binds {
        true => Err(format!("must give `{name:.100}` a `type`, since it can be text or an object")),
        false => Ok(()),
    }
}

/// What the tool says of a property. An object that lists none, or is a map, can have any.
fn property<'a>(declared: &[&'a Value], name: &str) -> Result<Vec<&'a Value>, String> {
    let lists: Vec<&JsonObject> =
        declared.iter().filter_map(|it| it.get("properties")?.as_object()).collect();
    let describing: Vec<&Value> =
        declared.iter().copied().flat_map(|it| of_field(it, name)).collect();
    let is_listed = lists.iter().any(|list| list.contains_key(name));
    let is_in_a_map = describing.iter().any(|it| it.as_object().is_some_and(|it| !it.is_empty()));
    if lists.is_empty() || is_listed || is_in_a_map {
        return Ok(describing);
    }
    let names: Vec<&String> = lists.iter().flat_map(|list| list.keys()).take(20).collect();
    Err(format!(
        "names `{name:.100}`, which the tool does not declare there. It declares {names:?}"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn checked(limits: &Value) -> Result<(), String> {
        let schema = json!({
            "$defs": {"line": {"properties": {"count": {"type": "integer"}}}},
            "additionalProperties": false,
            "properties": {
                "amount": {"type": "number"},
                "lines": {"items": {"$ref": "#/$defs/line"}},
                "tags": {"type": "object"},
            },
        });
        check(limits.as_object().unwrap(), schema.as_object().unwrap())
    }

    #[test]
    fn a_limit_on_what_the_tool_takes_passes() {
        for limits in [
            json!({"properties": {"amount": {"maximum": 500}}, "required": ["amount"]}),
            json!({"properties": {"lines": {"items": {"properties": {"count": {"maximum": 5}}}}}}),
            json!({"properties": {"tags": {"properties": {"any": {"const": {"max": 1}}}}}}),
            json!({"not": {"required": ["tags"]}}),
        ] {
            assert_eq!(checked(&limits), Ok(()), "{limits}");
        }
    }

    #[test]
    fn a_mistyped_word_is_named_however_deep_it_is() {
        for (limits, word) in [
            (json!({"amount": {"maximum": 500}}), "has `amount`"),
            (json!({"properties": {"amount": {"max": 500}}}), "has `max`"),
            (json!({"$defs": {"small": {"max": 500}}}), "has `max`"),
            (json!({"properties": {"ammount": {"maximum": 500}}}), "names `ammount`"),
            (json!({"anyOf": [{"required": ["ammount"]}]}), "names `ammount`"),
            (json!({"properties": {"lines": {"items": {"properties": {"n": {}}}}}}), "names `n`"),
        ] {
            assert!(checked(&limits).unwrap_err().starts_with(word), "{limits}");
        }
    }

    #[test]
    fn a_limit_on_a_file_must_choose_one_of_its_forms() {
        let of_file =
            |schema: Value| json!({"properties": {"file": schema}}).as_object().cloned().unwrap();
        let tool = of_file(json!({"type": ["string", "object"]}));
        assert!(check(&of_file(json!({"maxLength": 9})), &tool).unwrap_err().contains("`type`"));
        assert_eq!(check(&of_file(json!({"type": "string", "maxLength": 9})), &tool), Ok(()));
    }
}
