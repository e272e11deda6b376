//! JSON Schemas, compiled once. A remote `$ref` is never fetched: it fails to compile.

use bawwab_model::{FieldError, JsonObject};
use jsonschema::{ValidationError, Validator};
use serde_json::Value;

const ERRORS_SHOWN: usize = 10;
/// Numbers are compared exactly, and the six bytes of `1e9999` stand for ten thousand digits.
const MOST_DIGITS: usize = 1_000;

/// A compiled JSON Schema.
#[derive(Debug)]
pub struct Schema(Validator);

impl Schema {
    /// Compiles a schema, or says why it is not valid.
    pub fn compile(schema: &JsonObject) -> Result<Self, String> {
        let compiled = jsonschema::validator_for(&Value::Object(schema.clone()));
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
