//! The bounds that some calls' arguments kept to, as conditions.

use std::collections::BTreeSet;

use bawwab_model::{Amount, Condition, JsonObject, Name, Operator, ToolDefinition};
use serde_json::{Value, json};

use crate::{condition, is_redacted};

/// An argument with more values than this is no choice among a few.
const MOST_CHOICES: usize = 3;

/// The conditions that all of some calls fit.
#[derive(Debug, Default, PartialEq)]
pub struct Bounds {
    pub when: Vec<Condition>,
    /// The arguments that some call has and no condition names.
    pub unbounded: Vec<String>,
}

impl Bounds {
    /// Bounds each number by the least and the most that was seen, and each argument that had only
    /// a few values by those.
    pub fn of(tool: &ToolDefinition, calls: &[JsonObject]) -> Self {
        let mut bounds = Self::default();
        for name in BTreeSet::from_iter(calls.iter().flat_map(JsonObject::keys)) {
            let values: Option<Vec<&Value>> = calls.iter().map(|call| call.get(name)).collect();
            let condition =
                |(op, value)| Some(Condition { argument: name.parse::<Name>().ok()?, op, value });
            let seen: Vec<Condition> = tests_of(name, &values.unwrap_or_default())
                .into_iter()
                .filter_map(condition)
                .collect();
            let holds = |when: &Vec<Condition>| {
                !when.is_empty()
                    && calls.iter().all(|call| condition::all_hold(when, call) == Some(true))
            };
            match condition::clean(&[tool], &seen).ok().filter(holds) {
                Some(when) => bounds.when.extend(when),
                None => bounds.unbounded.push(name.clone()),
            }
        }
        bounds
    }

    /// Whether a standing approval with these bounds would cover a call.
    pub fn cover(&self, call: &JsonObject) -> bool {
        condition::all_hold(&self.when, call) == Some(true)
    }
}

fn tests_of(name: &str, values: &[&Value]) -> Vec<(Operator, Value)> {
    let numbers: Option<Vec<(Amount, &Value)>> =
        values.iter().map(|it| Some((Amount::of(it)?, *it))).collect();
    // Nothing lies between two ids.
    let is_id =
        name.eq_ignore_ascii_case("id") || ["_id", "Id", "ID"].iter().any(|it| name.ends_with(it));
    let numbers = numbers.filter(|_| !is_id).unwrap_or_default();
    let by_size = |one: &&(Amount, &Value), other: &&(Amount, &Value)| one.0.cmp(&other.0);
    if let Some(((least, low), (_, high))) =
        numbers.iter().min_by(by_size).zip(numbers.iter().max_by(by_size))
    {
        let floor = if least.is_positive() {
            (Operator::Greater, json!(0))
        } else {
            (Operator::AtLeast, json!(low))
        };
        return vec![floor, (Operator::AtMost, json!(high))];
    }
    let mut choices: Vec<&Value> = values.to_vec();
    choices.sort_by_cached_key(|it| it.to_string());
    choices.dedup();
    match choices.as_slice() {
        _ if choices.len() > MOST_CHOICES || choices.iter().any(|it| is_redacted(it)) => Vec::new(),
        [] => Vec::new(),
        [only] => vec![(Operator::Equal, json!(only))],
        _ => vec![(Operator::In, json!(choices))],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_get_a_range_choices_a_list_and_the_rest_is_named() {
        let (number, text) = (json!({"type": "number"}), json!({"type": "string"}));
        let properties = json!({"amount": number, "order_id": number, "currency": text, "card": text, "note": text});
        let tool = serde_json::from_value(
            json!({"name": "refund", "input_schema": {"properties": properties}}),
        )
        .unwrap();
        let call = |n: u32| {
            let currency = if n.is_multiple_of(2) { "AED" } else { "SAR" };
            let mut call = json!({"amount": 10 * n, "order_id": n, "currency": currency, "card": "[redacted]"});
            if n == 1 {
                call["note"] = json!("once");
            }
            call.as_object().cloned().unwrap()
        };
        let bounds = Bounds::of(&tool, &(1..=9).map(call).collect::<Vec<_>>());

        let expected = json!([
            {"argument": "amount", "op": ">", "value": 0},
            {"argument": "amount", "op": "<=", "value": 90},
            {"argument": "currency", "op": "in", "value": ["AED", "SAR"]},
        ]);
        assert_eq!(json!(bounds.when), expected);
        assert_eq!(bounds.unbounded, ["card", "note", "order_id"]);
        assert!(bounds.cover(&call(9)) && !bounds.cover(&call(10)));
    }
}
