use bawwab_model::{FieldError, ToolDefinition};
use serde_json::json;

use super::*;

fn condition(argument: &str, op: &str, value: Value) -> Condition {
    serde_json::from_value(json!({"argument": argument, "op": op, "value": value})).unwrap()
}

fn verdict(condition: &Condition, arguments: &str) -> Option<bool> {
    holds(condition, &serde_json::from_str(arguments).unwrap())
}

fn cleaned(typed: Condition) -> Result<Condition, FieldError> {
    let schema = json!({
        "$defs": {"line": {"properties": {"price": {"type": "number"}}}},
        "properties": {
            "amount": {"anyOf": [{"type": "integer"}, {"type": "null"}]},
            "customer": {"type": "string"},
            "urgent": {"type": "boolean"},
            "$filter": {"type": "string"},
            "to": {"type": "array", "items": {"type": "string"}},
            "lines": {"type": "array", "items": {"$ref": "#/$defs/line"}},
        },
    });
    let tool = json!({"name": "refund", "input_schema": schema});
    let tool: ToolDefinition = serde_json::from_value(tool).unwrap();
    clean(&[&tool], &[typed]).map(|mut all| all.remove(0))
}

#[test]
fn numbers_compare_exactly_and_nothing_else_compares_with_them() {
    let over = condition("amount", ">", json!(100));
    for (arguments, expected) in [
        (r#"{"amount": 100}"#, Some(false)),
        (r#"{"amount": 1e2}"#, Some(false)),
        (r#"{"amount": -500}"#, Some(false)),
        (r#"{"amount": 100.00000000000000000001}"#, Some(true)),
        (r#"{"amount": 1e999999999}"#, None),
        (r#"{"amount": "5"}"#, None),
        (r#"{"amount": [5]}"#, None),
        (r#"{"amount": null}"#, None),
        (r#"{"Amount": 5}"#, None),
        (r#"{"amount": 5, "AMOUNT": 5000}"#, None),
        ("{}", None),
    ] {
        assert_eq!(verdict(&over, arguments), expected, "{arguments}");
    }
}

#[test]
fn the_values_of_a_list_must_agree() {
    for path in ["lines.price", "lines.*.price"] {
        let over = condition(path, ">", json!(100));
        for (lines, expected) in [
            (r#"[{"price": 1}, {"price": 2}]"#, Some(false)),
            (r#"[{"price": 101}, {"price": 200}]"#, Some(true)),
            (r#"[{"price": 1}, {"price": 200}]"#, None),
            (r#"[{"price": 1}, {}]"#, None),
            ("[]", None),
        ] {
            assert_eq!(verdict(&over, &format!(r#"{{"lines": {lines}}}"#)), expected, "{lines}");
        }
    }
}

#[test]
fn a_text_that_a_system_could_read_otherwise_is_unclear() {
    for (op, value, text, expected) in [
        ("=", json!("USD"), "USD", Some(true)),
        ("=", json!("USD"), "AED", Some(false)),
        ("=", json!("USD"), " usd", None),
        ("!=", json!("USD"), "usd", None),
        ("in", json!(["USD", "AED"]), "AED", Some(true)),
        ("in", json!(["USD", "AED"]), "SAR", Some(false)),
        ("in", json!(["USD", "AED"]), "aed", None),
        ("starts_with", json!("/srv/"), "/srv/a..b", Some(true)),
        ("starts_with", json!("/srv/"), "/srv/../etc", None),
        ("starts_with", json!("/etc"), "/tmp/../etc", None),
        ("starts_with", json!("/etc"), "/./etc", None),
        ("starts_with", json!("/etc"), "//etc", None),
        ("starts_with", json!("/srv/"), "/srv/%2E%2E/etc", None),
        ("starts_with", json!("https://a.example/"), "https://a.example/b", Some(true)),
        ("ends_with", json!("@example.com"), "a@example.com", Some(true)),
        ("ends_with", json!("@example.com"), "a@example.org", Some(false)),
        ("ends_with", json!("@example.com"), "a@example.org, b@example.com", None),
    ] {
        let arguments = json!({"it": text}).to_string();
        assert_eq!(verdict(&condition("it", op, value), &arguments), expected, "{op} {text}");
    }
}

#[test]
fn one_unclear_condition_makes_all_unclear() {
    let when = [condition("a", "=", json!(1)), condition("b", "=", json!(true))];
    let of = |arguments: Value| all_hold(&when, arguments.as_object().unwrap());
    assert_eq!(of(json!({"a": 1.0, "b": true})), Some(true));
    assert_eq!(of(json!({"a": 2, "b": true})), Some(false));
    assert_eq!(of(json!({"a": 2})), None);
}

#[test]
fn a_condition_as_people_type_it_is_the_clean_one() {
    for (typed, clean) in [
        (("$.amount", ">", json!(" ١٠٠ ")), ("amount", json!(100))),
        (("amount", "in", json!(["1", 2.50])), ("amount", json!([1, 2.5]))),
        (("customer", "=", json!(4411)), ("customer", json!("4411"))),
        (("urgent", "=", json!("True")), ("urgent", json!(true))),
        (("$filter", "=", json!("a")), ("$filter", json!("a"))),
        (("/lines/0/price", "<", json!(5)), ("lines.*.price", json!(5))),
        (("to[*]", "ends_with", json!("@a.b")), ("to.*", json!("@a.b"))),
    ] {
        let expected = condition(clean.0, typed.1, clean.1);
        assert_eq!(cleaned(condition(typed.0, typed.1, typed.2)), Ok(expected));
    }
}

#[test]
fn a_condition_that_could_never_be_clear_is_refused_by_its_field() {
    for (argument, op, value, field) in [
        ("ammount", ">", json!(1), "argument"),
        ("lines.cost", ">", json!(1), "argument"),
        ("to", "=", json!("a"), "argument"),
        ("customer", ">", json!(1), "op"),
        ("amount", "starts_with", json!("1"), "op"),
        ("amount", ">", json!("1,000"), "value"),
        ("amount", "in", json!([]), "value"),
        ("amount", "in", json!(5), "value"),
        ("customer", "starts_with", json!(""), "value"),
        ("customer", "=", json!({}), "value"),
    ] {
        let error = cleaned(condition(argument, op, value)).unwrap_err();
        assert_eq!(error.field, format!("when[0].{field}"), "{argument} {op}");
    }
}

#[test]
fn conditions_exclude_each_other_only_if_no_number_meets_both() {
    let bounds = ["=", "<", "<=", ">", ">="].into_iter().flat_map(|op| [(op, 1), (op, 2)]);
    let mut all: Vec<_> = bounds.map(|(op, it)| [condition("n", op, json!(it))]).collect();
    all.push([condition("n", "in", json!([1, 3]))]);
    for (one, other) in all.iter().flat_map(|one| all.iter().map(move |other| (one, other))) {
        let meets_both = |n: &f64| {
            let arguments = format!(r#"{{"n": {n}}}"#);
            [one, other].iter().all(|[it]| verdict(it, &arguments) == Some(true))
        };
        let can_meet = [0.0, 1.0, 1.5, 2.0, 3.0].iter().any(meets_both);
        assert_eq!(exclude_each_other(one, other), !can_meet, "{one:?} {other:?}");
    }
    assert!(!exclude_each_other(&all[0], &[condition("other", "=", json!(2))]));
}

#[test]
fn a_fuzzed_path_is_stored_in_a_form_that_needs_no_more_cleaning() {
    bawwab_fuzz::texts(&["lines.*.price", "$.lines[0].price", "amount"], |path| {
        let Ok(argument) = path.parse() else { return };
        if let Ok(stored) = cleaned(Condition { argument, op: Operator::Less, value: json!(5) }) {
            assert_eq!(cleaned(stored.clone()).ok(), Some(stored));
        }
    });
}

#[test]
fn fuzzed_arguments_never_satisfy_both_a_condition_and_its_opposite() {
    let opposites = [("lines.*.price", ">", "<=", json!(9)), ("to", "=", "!=", json!("ali"))];
    let opposites = opposites.map(|(path, op, opposite, value)| {
        (condition(path, op, value.clone()), condition(path, opposite, value))
    });
    let sample = json!({"lines": [{"price": 10}, {"price": 12.5}], "to": "ali"});
    bawwab_fuzz::documents(&[sample], |arguments| {
        let Some(arguments) = arguments.as_object() else { return };
        for (one, opposite) in &opposites {
            assert_eq!(holds(one, arguments), holds(opposite, arguments).map(|it| !it));
        }
    });
}
