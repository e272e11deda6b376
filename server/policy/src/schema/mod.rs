//! JSON Schemas, compiled once. A remote `$ref` is never fetched: it fails to compile.

mod defaults;
mod ecmascript;
mod portable;

use bawwab_model::{FieldError, JsonObject};
use jsonschema::{ValidationError, Validator};
use serde_json::Value;

pub(crate) use self::{
    defaults::add_required_defaults,
    portable::{clients_can_compile, write_properties_as_objects},
};

const ERRORS_SHOWN: usize = 10;
/// Numbers are compared exactly, and the six bytes of `1e9999` stand for ten thousand digits.
const MOST_DIGITS: usize = 1_000;

/// A compiled JSON Schema.
#[derive(Debug)]
pub struct Schema(Validator);

impl Schema {
    /// Compiles a schema, or says why it is not valid.
    pub fn compile(schema: &JsonObject) -> Result<Self, String> {
        let mut schema = schema.clone();
        each_subschema(&mut schema, &mut |part| {
            if let Some(Value::String(pattern)) = part.get_mut("pattern") {
                *pattern = ecmascript::strict(pattern);
            }
            if let Some(Value::Object(by_pattern)) = part.get_mut("patternProperties") {
                let all = std::mem::take(by_pattern).into_iter();
                *by_pattern = all.map(|(pattern, it)| (ecmascript::strict(&pattern), it)).collect();
            }
        });
        let compiled = jsonschema::validator_for(&Value::Object(schema));
        compiled.map(Self).map_err(|error| error.to_string())
    }

    /// Validates a call's arguments. The errors name fields and never quote their values, which may
    /// be sensitive.
    pub fn check(&self, arguments: &Value) -> Result<(), Vec<FieldError>> {
        if has_vast_number(arguments) {
            let why = format!("must have no number of over {MOST_DIGITS} digits");
            return Err(vec![FieldError::invalid("arguments", why)]);
        } else if self.0.is_valid(arguments) {
            return Ok(());
        }
        let describe = |error: ValidationError<'_>| {
            let path = error.instance_path().as_str().replace('/', ".");
            FieldError::invalid(
                format!("arguments{path}"),
                format!("does not fit: {}", error.masked()),
            )
        };
        Err(self.0.iter_errors(arguments).take(ERRORS_SHOWN).map(describe).collect())
    }
}

/// Visits a schema and each one inside it, even under a keyword that only a `$ref` leads to.
fn each_subschema(schema: &mut JsonObject, visit: &mut impl FnMut(&mut JsonObject)) {
    visit(schema);
    for (keyword, held) in schema {
        let inside: Vec<&mut Value> = match (keyword.as_str(), held) {
            ("const" | "enum" | "default" | "example" | "examples", _) => continue,
            (
                "properties" | "patternProperties" | "$defs" | "definitions" | "dependencies"
                | "dependentSchemas",
                Value::Object(by_name),
            ) => by_name.values_mut().collect(),
            (_, Value::Array(list)) => list.iter_mut().collect(),
            (_, single) => vec![single],
        };
        for part in inside.into_iter().filter_map(Value::as_object_mut) {
            each_subschema(part, visit);
        }
    }
}

fn has_vast_number(value: &Value) -> bool {
    match value {
        Value::Number(number) => {
            let text = number.as_str();
            let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
            let zeros = exponent.trim_start_matches('-').parse().unwrap_or(usize::MAX);
            digits.len().saturating_add(zeros) > MOST_DIGITS
        }
        Value::Array(items) => items.iter().any(has_vast_number),
        Value::Object(fields) => fields.values().any(has_vast_number),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn compile(schema: Value) -> Result<Schema, String> {
        Schema::compile(schema.as_object().unwrap())
    }

    #[test]
    fn a_draft_07_schema_may_refer_to_itself() {
        let schema = compile(json!({
            "$schema": "http://json-schema.org/draft-07/schema#",
            "definitions": {"pin": {"type": "integer"}},
            "properties": {"pin": {"$ref": "#/definitions/pin"}, "next": {"$ref": "#"}},
        }))
        .unwrap();
        assert!(schema.check(&json!({"next": {"next": {"pin": 1}}})).is_ok());
        let errors = schema.check(&json!({"next": {"pin": "hunter2"}})).unwrap_err();
        assert_eq!(errors[0].field, "arguments.next.pin");
        assert!(!errors[0].detail.contains("hunter2"));
    }

    #[test]
    fn a_reference_to_another_document_does_not_compile() {
        for reference in ["https://schemas.invalid/a.json", "file:///schema.json"] {
            assert!(compile(json!({"$ref": reference})).is_err());
        }
    }

    #[test]
    fn a_pattern_is_rewritten_wherever_it_is_one_and_nowhere_else() {
        let loose = r"^[\w-.]+$";
        let schema = compile(json!({
            "properties": {"enum": {"pattern": loose}, "same": {"const": {"pattern": loose}}},
            "patternProperties": {r"^x[\w-.]$": {"type": "integer"}},
            "additionalProperties": false,
        }))
        .unwrap();
        assert!(schema.check(&json!({"enum": "a-b", "same": {"pattern": loose}, "x-": 1})).is_ok());
        for wrong in [json!({"enum": "a b"}), json!({"x.": "1"}), json!({"x!": 1})] {
            assert!(schema.check(&wrong).is_err(), "{wrong}");
        }
    }

    #[test]
    fn a_pattern_that_would_backtrack_for_ever_refuses() {
        let schema = compile(json!({"items": {"pattern": r"^(?:(a|a)\1?)*$"}})).unwrap();
        assert!(schema.check(&json!([format!("{}!", "a".repeat(200))])).is_err());
    }

    #[test]
    fn a_limit_compares_exact_digits() {
        let schema =
            compile(json!({"properties": {"n": {"maximum": 9007199254740992_u64}}})).unwrap();
        assert!(schema.check(&json!({"n": 9007199254740992_u64})).is_ok());
        assert!(schema.check(&json!({"n": 9007199254740993_u64})).is_err());
    }

    #[test]
    fn a_number_may_stand_for_a_thousand_digits() {
        let schema = compile(json!({})).unwrap();
        let fits = |number: &str| schema.check(&format!("[{number}]").parse().unwrap()).is_ok();
        assert!(fits("1e+999") && fits("-4.9E-324") && fits(&"7".repeat(1000)));
        assert!(!fits("1e1000") && !fits("1e-99999999999999999999") && !fits(&"7".repeat(1001)));
    }
}
