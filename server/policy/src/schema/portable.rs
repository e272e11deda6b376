//! Schemas as MCP's TypeScript clients need them. Those fail a whole list of tools over one schema.

use std::sync::LazyLock;

use bawwab_model::JsonObject;
use jsonschema::Validator;
use serde_json::{Value, json};

use super::{Schema, each_subschema};

/// Whether a client can compile an output schema, as it does for every tool that it lists.
pub fn clients_can_compile(schema: &JsonObject) -> bool {
    let mut is_portable = Schema::compile(schema).is_ok();
    each_subschema(&mut schema.clone(), &mut |part| {
        let keys = part.get("patternProperties").and_then(Value::as_object).into_iter().flatten();
        let pattern = part.get("pattern").and_then(Value::as_str);
        let mut patterns = keys.map(|(key, _)| key.as_str()).chain(pattern);
        let is_draft_4 = part.get("id").is_some_and(Value::is_string)
            || ["exclusiveMinimum", "exclusiveMaximum"]
                .iter()
                .any(|it| part.get(*it).is_some_and(Value::is_boolean));
        let lacks_a_type = part.contains_key("nullable") && !part.contains_key("type");
        is_portable &= patterns.all(is_strict) && !is_draft_4 && !lacks_a_type;
    });
    is_portable
}

fn is_strict(pattern: &str) -> bool {
    static SYNTAX: LazyLock<Option<Validator>> = LazyLock::new(|| {
        jsonschema::options().should_validate_formats(true).build(&json!({"format": "regex"})).ok()
    });
    SYNTAX.as_ref().is_some_and(|syntax| syntax.is_valid(&pattern.into()))
        && !escapes_needlessly(pattern)
}

/// The validator takes escapes such as `\_`, and the flag `u` does not.
fn escapes_needlessly(pattern: &str) -> bool {
    let (mut rest, mut is_in_class) = (pattern.chars(), false);
    while let Some(c) = rest.next() {
        match c {
            '[' | ']' => is_in_class = c == '[',
            '\\' => match rest.next() {
                Some('-') if is_in_class => {}
                Some(c) if c.is_ascii_alphanumeric() || r"^$\.*+?()[]{}|/".contains(c) => {}
                _ => return true,
            },
            _ => {}
        }
    }
    false
}

/// Writes each top-level property whose schema is `true` or `false` as the equal object.
pub fn write_properties_as_objects(schema: &mut JsonObject) {
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        for property in properties.values_mut().filter(|it| it.is_boolean()) {
            *property = if *property == true { json!({}) } else { json!({"not": {}}) };
        }
    }
}
