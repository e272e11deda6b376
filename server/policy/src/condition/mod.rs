//! Whether conditions hold for a call's arguments. An agent chooses how it writes a value, so
//! whatever a system could read in another way than we do is neither true nor false.

mod check;
mod path;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;

use bawwab_model::{Amount, Condition, JsonObject, Operator, trim};
use serde_json::Value;

pub(crate) use self::{
    check::{clean, declared_path},
    path::values_at,
};

/// Says whether all of the conditions hold. Returns `None` if any of them is unclear.
pub(crate) fn all_hold(when: &[Condition], arguments: &JsonObject) -> Option<bool> {
    when.iter().try_fold(true, |all, condition| Some(all & holds(condition, arguments)?))
}

/// Whether two lists of conditions contradict each other on some argument.
pub(crate) fn exclude_each_other(one: &[Condition], other: &[Condition]) -> bool {
    let mut pairs = one.iter().flat_map(|a| other.iter().map(move |b| (a, b)));
    pairs.any(|(a, b)| a.argument == b.argument && (rules_out(a, b) || rules_out(b, a)))
}

/// Whether `other` is false for each value for which `one` holds. If that is not plain, it says no.
fn rules_out(one: &Condition, other: &Condition) -> bool {
    let fails = |value: &Value, it: &Condition| test(value, it.op, &it.value) == Some(false);
    match (one.op, other.op) {
        (Operator::Equal, _) => fails(&one.value, other),
        (Operator::In, _) => one.value.as_array().into_iter().flatten().all(|it| fails(it, other)),
        (Operator::Less | Operator::AtMost, Operator::Greater | Operator::AtLeast) => {
            fails(&one.value, other) || fails(&other.value, one)
        }
        _ => false,
    }
}

/// Reduces a text to what is left of it for a system that ignores case and the spaces around it.
pub(crate) fn folded(text: &str) -> String {
    trim(text).to_uppercase().to_lowercase()
}

/// A path through a list has several values, and they must agree.
fn holds(condition: &Condition, arguments: &JsonObject) -> Option<bool> {
    let values = values_at(&condition.argument, arguments)?;
    let mut verdicts = values.into_iter().map(|it| test(it, condition.op, &condition.value));
    let first = verdicts.next()??;
    verdicts.all(|it| it == Some(first)).then_some(first)
}

fn test(value: &Value, op: Operator, operand: &Value) -> Option<bool> {
    let order = || Some(Amount::of(value)?.cmp(&Amount::of(operand)?));
    let plain = || value.as_str().filter(|text| !can_mislead(text));
    match op {
        Operator::Equal => is_equal(value, operand),
        Operator::NotEqual => is_equal(value, operand).map(|it| !it),
        Operator::Less => order().map(Ordering::is_lt),
        Operator::AtMost => order().map(Ordering::is_le),
        Operator::Greater => order().map(Ordering::is_gt),
        Operator::AtLeast => order().map(Ordering::is_ge),
        Operator::In => {
            let each: Vec<_> = operand.as_array()?.iter().map(|it| is_equal(value, it)).collect();
            let is_listed = each.contains(&Some(true));
            (is_listed || !each.contains(&None)).then_some(is_listed)
        }
        Operator::StartsWith => {
            as_text(plain()?, operand.as_str()?, |it, part| it.starts_with(part))
        }
        Operator::EndsWith => as_text(plain()?, operand.as_str()?, |it, part| it.ends_with(part)),
    }
}

fn is_equal(value: &Value, operand: &Value) -> Option<bool> {
    match (value, operand) {
        (Value::String(text), Value::String(other)) => {
            as_text(text, other, |it, other| it == other)
        }
        (Value::Bool(flag), Value::Bool(other)) => Some(flag == other),
        _ => Some(Amount::of(value)? == Amount::of(operand)?),
    }
}

/// Texts that match only once they are folded are unclear.
fn as_text(text: &str, operand: &str, matches: fn(&str, &str) -> bool) -> Option<bool> {
    let is_exact = matches(text, operand);
    (is_exact || !matches(&folded(text), &folded(operand))).then_some(is_exact)
}

/// Whether a text may be about more than its start or its end shows: it is a path that is spelt
/// in a roundabout way, a list of addresses, or several lines.
fn can_mislead(text: &str) -> bool {
    let path = text.replacen("://", ":/", 1).to_lowercase().replace('\\', "/");
    path.split('/').any(|part| part == "." || part == "..")
        || ["//", "%2e", "%2f", "%5c"].iter().any(|it| path.contains(it))
        || text.matches('@').count() > 1
        || text.contains(char::is_control)
}
