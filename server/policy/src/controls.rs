//! Control arguments, which are meant for Bawwab and never reach the system.

use bawwab_model::JsonObject;
use serde_json::{Value, json};

use crate::Permitted;

const REASON: &str = "_reason";
const REPEAT: &str = "_repeat";

/// A call's `_reason`, which approvers read, and its `_repeat`, which asks again for a call that
/// already ran or was rejected.
#[derive(Debug, Default)]
pub struct ControlArguments {
    pub reason: Option<String>,
    pub repeat: bool,
}

impl Permitted {
    /// Takes the control arguments out of `arguments`, unless the tool has arguments of those names
    /// itself.
    pub fn take_controls(&self, arguments: &mut JsonObject) -> ControlArguments {
        let declared = self.tool().definition.input_schema.get("properties");
        let mut take = |key: &str| match declared.and_then(|properties| properties.get(key)) {
            Some(_) => None,
            None => arguments.shift_remove(key),
        };
        ControlArguments {
            reason: take(REASON).and_then(|reason| reason.as_str().map(str::to_owned)),
            repeat: take(REPEAT).is_some_and(|repeat| repeat == true || repeat == "true"),
        }
    }
}

/// Adds the control arguments to the schema of a tool whose calls wait.
pub(crate) fn declare(input_schema: &mut JsonObject) {
    if let Value::Object(properties) = input_schema.entry("properties").or_insert(json!({})) {
        properties.entry(REASON).or_insert(json!({
            "type": "string",
            "description": "A person approves this call before it runs. Tell them why it is needed.",
        }));
        properties.entry(REPEAT).or_insert(json!({
            "type": "boolean",
            "description": "Set it only to ask again for a call that already ran or was rejected.",
        }));
    }
}
