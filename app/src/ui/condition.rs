//! Conditions, read back as words.

use bawwab_model::{Condition, Operator};
use serde_json::Value;

use super::{code, joined, json_value, listed};
use crate::{html::*, translate::t};

/// "`amount` is more than 100 and `currency` is "USD""
pub fn conditions(when: &[Condition]) -> Html {
    let one = |Condition { argument, op, value }: &Condition| {
        let value = match value {
            Value::Array(items) => listed(items.iter().map(json_value)),
            single => json_value(single),
        };
        (code(argument), " ", operator(*op), " ", value).into_html()
    };
    joined(when.iter().map(one), format!(" {} ", t!("condition-and")))
}

pub fn operator(op: Operator) -> String {
    match op {
        Operator::Equal => t!("operator-equal"),
        Operator::NotEqual => t!("operator-not-equal"),
        Operator::Less => t!("operator-less"),
        Operator::AtMost => t!("operator-at-most"),
        Operator::Greater => t!("operator-greater"),
        Operator::AtLeast => t!("operator-at-least"),
        Operator::In => t!("operator-in"),
        Operator::StartsWith => t!("operator-starts-with"),
        Operator::EndsWith => t!("operator-ends-with"),
    }
}
