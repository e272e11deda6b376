//! The values that the record lacks of a call's arguments, and which checks would need them.

use bawwab_model::{JsonObject, Tool};
use serde_json::{Value, json};

use crate::{
    arguments::paths_in, condition::values_at, credentials, is_redacted, mask::HIDDEN,
    shorten::ELLIPSIS,
};

/// Keywords that ask more of a value than its type.
const CONSTRAINTS: [&str; 13] = [
    "$ref",
    "const",
    "enum",
    "exclusiveMaximum",
    "exclusiveMinimum",
    "maxLength",
    "maximum",
    "minLength",
    "minimum",
    "multipleOf",
    "not",
    "pattern",
    "uniqueItems",
];
/// Keywords that apply to arguments without naming them.
const WILDCARDS: [&str; 4] =
    ["additionalProperties", "patternProperties", "propertyNames", "unevaluatedProperties"];
/// Keywords at a schema's root that can add to what its `properties` ask.
const COMBINERS: [&str; 7] = ["$ref", "allOf", "anyOf", "dependentSchemas", "if", "not", "oneOf"];

/// A call's arguments as the record has them.
#[derive(Clone, Copy)]
pub(crate) struct Lost<'a> {
    pub arguments: &'a JsonObject,
    pub was_cut: bool,
}

impl<'a> Lost<'a> {
    /// Lists the arguments of which some part was redacted or cut.
    pub fn names(self) -> impl Iterator<Item = &'a String> {
        let lost =
            self.arguments.iter().filter(move |(name, it)| name.contains(HIDDEN) || self.is_in(it));
        lost.map(|(name, _)| name)
    }

    /// Whether a condition or a budget that names this path would need a lost value.
    pub fn is_at(self, path: &str) -> bool {
        match values_at(path, self.arguments) {
            Some(values) => values.into_iter().any(|value| self.is_in(value)),
            None => self.names().any(
                |name| matches!(path.split('.').next(), Some(key) if key == name || key == "*"),
            ),
        }
    }

    /// Whether a tool's limits may be about a lost value.
    pub fn matters_to_limits(self, tool: &Tool) -> bool {
        let limits = json!(tool.limits);
        let named = paths_in(&limits);
        has_keyword(&limits, &WILDCARDS)
            || self.names().any(|name| named.iter().any(|path| path.first() == Some(name)))
    }

    /// Whether a tool's schema may ask more of a lost value than its type.
    pub fn matters_to_schema(self, tool: &Tool) -> bool {
        let schema = &tool.definition.input_schema;
        let is_constrained = |it: &Value| has_keyword(it, &CONSTRAINTS);
        let describing = |name: &String| schema.get("properties").and_then(|it| it.get(name));
        COMBINERS.iter().any(|it| schema.contains_key(*it))
            || WILDCARDS.iter().filter_map(|it| schema.get(*it)).any(is_constrained)
            || self.names().filter_map(describing).any(is_constrained)
    }

    /// Whether a lost value would make the call wait if it was a key.
    pub fn may_be_a_misplaced_key(self, tool: &Tool) -> bool {
        let key = format!(" ghp_{} ", "a1".repeat(18));
        let mut text = json!(self.arguments).to_string().replace(HIDDEN, &key);
        if self.was_cut {
            text = text.replace(ELLIPSIS, &key);
        }
        serde_json::from_str(&text)
            .is_ok_and(|arguments| credentials::are_misplaced_in(tool, &arguments))
    }

    fn is_in(self, value: &Value) -> bool {
        is_redacted(value) || self.was_cut && is_cut(value)
    }
}

fn is_cut(value: &Value) -> bool {
    match value {
        Value::String(text) => text.ends_with(ELLIPSIS),
        Value::Array(items) => items.iter().any(is_cut),
        Value::Object(fields) => fields.values().any(is_cut),
        _ => false,
    }
}

fn has_keyword(schema: &Value, keywords: &[&str]) -> bool {
    match schema {
        Value::Array(items) => items.iter().any(|it| has_keyword(it, keywords)),
        Value::Object(fields) => fields
            .iter()
            .any(|(name, it)| keywords.contains(&name.as_str()) || has_keyword(it, keywords)),
        _ => false,
    }
}
