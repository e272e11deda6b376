//! The rows with which a form builds conditions from a tool's schema.

use super::prelude::*;

/// The button that asks for the form again, with one more row.
const ADD: &str = "add_condition";
const MOST_ROWS: usize = 20;
const DEEPEST: usize = 4;
const MOST_ARGUMENTS: usize = 200;

/// A single value that a tool declares, at any depth.
#[derive(Clone, PartialEq)]
pub struct Argument {
    pub path: String,
    pub is_number: bool,
    /// Its values, if it has only a few to choose from.
    pub choices: Vec<String>,
}

/// Lists the arguments that all of these tools have.
pub fn shared_arguments<'a>(mut tools: impl Iterator<Item = &'a ToolDefinition>) -> Vec<Argument> {
    let mut shared = tools.next().map(arguments_of).unwrap_or_default();
    while let Some(others) = tools.next().filter(|_| !shared.is_empty()).map(arguments_of) {
        shared.retain(|it| others.contains(it));
    }
    shared
}

pub fn arguments_of(tool: &ToolDefinition) -> Vec<Argument> {
    let (root, mut found) = (json!(tool.input_schema), Vec::new());
    // Shallow ones first, so that the cap keeps those.
    let mut pending = std::collections::VecDeque::from([(&root, Vec::new())]);
    for _ in 0..MOST_ARGUMENTS {
        let Some((schema, path)) = pending.pop_front() else { break };
        let schema = plainest(schema, &root);
        let fields = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
        let fields =
            fields.map(|(name, it)| (name.as_str(), it)).filter(|(name, _)| !name.contains('.'));
        let inner =
            fields.chain(schema.get("items").map(|it| ("*", it))).filter(|_| path.len() < DEEPEST);
        pending.extend(inner.map(|(key, it)| (it, [path.clone(), vec![key]].concat())));
        let is = |kind: &str| match schema.get("type") {
            Some(Value::Array(kinds)) => kinds.iter().any(|it| it == kind),
            other => other.is_some_and(|it| it == kind),
        };
        if !path.is_empty() && !is("object") && !is("array") {
            let listed =
                schema.get("enum").cloned().or(is("boolean").then(|| json!([true, false])));
            let choices =
                listed.iter().filter_map(Value::as_array).flatten().map(written).collect();
            found.push(Argument {
                path: path.join("."),
                is_number: is("number") || is("integer"),
                choices,
            });
        }
    }
    found
}

/// The rows, each filled with one of `known` or with what was typed, and the button for another.
pub fn editor(form: &Form, arguments: &[Argument], known: &[Condition]) -> Html {
    let count = match form.typed() {
        Some(typed) => rows_in(typed).count() + usize::from(wants_another(typed)),
        None => known.len(),
    };
    let list = format!("{}-values", form.id());
    let row = |place: usize| {
        let (known, name) = (known.get(place), |part: &str| format!("when[{place}].{part}"));
        let field = |part: &str| form.field(&name(part)).label(&format!("condition-{part}"));
        let mut paths: Vec<&str> = arguments.iter().map(|it| it.path.as_str()).collect();
        let typed = form.typed().and_then(|it| it.given(&name("argument")));
        let chosen = typed.or(known.map(|it| &*it.argument)).filter(|it| !paths.contains(it));
        paths.extend(chosen);
        let paths = paths.into_iter().map(|it| (it.to_owned(), plain(it))).collect();
        let operators = Operator::iter().map(|it| (it.to_string(), operator(it))).collect();
        columns((
            field("argument")
                .values(known.map(|it| &it.argument))
                .select(or_none(t!("condition-none"), paths)),
            field("op").values(known.map(|it| it.op)).select(operators),
            field("value")
                .values(known.map(|it| written(&it.value)))
                .suggesting(list.clone())
                .text(),
            known.map(|it| hidden(&name("was"), &it.value)),
        ))
    };
    let rows: Vec<Html> = (0..count.min(MOST_ROWS)).map(row).collect();
    let note = match (rows.is_empty(), arguments.is_empty()) {
        (true, _) => None,
        (false, true) => Some(warning(t!("condition-no-arguments"))),
        (false, false) => Some(soft(t!("condition-note"))),
    };
    let values: Vec<String> = arguments.iter().flat_map(|it| it.choices.clone()).collect();
    let values = (!rows.is_empty()).then(|| suggestions(list.clone(), &values));
    (rows, values, note, choice(Weight::Plain, ADD, true, t!("condition-add"))).into_html()
}

/// Whether the form was sent only to get another row.
pub fn wants_another(typed: &Params) -> bool {
    typed.has(ADD)
}

/// The conditions as they were typed. The API gives each value its argument's type.
pub fn typed(typed: &Params) -> Result<Vec<Value>, FieldError> {
    let one = |place: usize| {
        let [argument, op, text, was] = ["argument", "op", "value", "was"]
            .map(|part| typed.get(&format!("when[{place}].{part}")));
        // Only a row that is blank, or whose argument was taken away, is meant to be no condition.
        if argument.is_empty() {
            let is_half_done = was.is_empty() && !trim(text).is_empty();
            return is_half_done.then(|| Err(Flaw::Required.at(format!("when[{place}].argument"))));
        }
        let is_list = op == Operator::In.to_string();
        // A value that was left alone stays exactly as it is, such as a text with a comma in a list.
        let was =
            was.parse::<Value>().ok().filter(|it| written(it) == text && it.is_array() == is_list);
        let items = || text.split([',', '،']).map(trim).filter(|it| !it.is_empty()).collect();
        let value = was.unwrap_or_else(|| match is_list {
            true => items(),
            false => json!(Some(trim(text)).filter(|it| !it.is_empty())),
        });
        Some(Ok(json!({"argument": argument, "op": op, "value": value})))
    };
    rows_in(typed).filter_map(one).collect()
}

fn rows_in(typed: &Params) -> impl Iterator<Item = usize> {
    (0..MOST_ROWS).take_while(|place| typed.has(&format!("when[{place}].op")))
}

fn written(value: &Value) -> String {
    match value {
        Value::Array(items) => items.iter().map(written).collect::<Vec<_>>().join(", "),
        Value::String(text) => text.replace(['\r', '\n'], " "),
        other => other.to_string(),
    }
}

/// Looks through a reference, and through the alternatives that only let a value be `null`.
fn plainest<'a>(schema: &'a Value, root: &'a Value) -> &'a Value {
    let alternatives =
        ["anyOf", "oneOf", "allOf"].iter().filter_map(|it| schema.get(it)?.as_array());
    let first = alternatives.flatten().find(|it| it.get("type").is_none_or(|kind| kind != "null"));
    let schema = first.filter(|_| schema.get("properties").is_none()).unwrap_or(schema);
    referred_to(schema, root).unwrap_or(schema)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tools_single_values_are_offered_at_any_depth_even_if_its_schema_refers_to_itself() {
        let schema = json!({"type": "object", "properties": {
            "amount": {"anyOf": [{"type": "null"}, {"type": "integer"}]},
            "to": {"type": "array", "items": {"type": "string"}},
            "next": {"$ref": "#"},
        }});
        let tool = serde_json::from_value(json!({"name": "t", "input_schema": schema})).unwrap();
        let found: Vec<_> =
            arguments_of(&tool).into_iter().map(|it| (it.path, it.is_number)).collect();
        let first = [("amount", true), ("to.*", false), ("next.amount", true)];
        assert_eq!(found[..3], first.map(|(path, is_number)| (path.to_owned(), is_number)));
    }

    #[test]
    fn a_row_with_a_value_and_no_argument_is_refused_and_a_blank_one_is_left_out() {
        let row = |text: &str| {
            typed(&Params::default().and("when[0].op", "<").and("when[0].value", text))
        };
        assert_eq!(row("100").unwrap_err().field, "when[0].argument");
        assert!(row(" ").unwrap().is_empty());
    }

    #[test]
    fn a_list_is_typed_with_commas_and_one_that_was_left_alone_stays_as_it_is() {
        let row = |text: &str| {
            let sent = Params::default().and("when[0].argument", "to").and("when[0].op", "in");
            typed(&sent.and("when[0].value", text).and("when[0].was", json!(["a, b"]))).unwrap()[0]
                ["value"]
                .clone()
        };
        assert_eq!([row("a, b"), row(" a،b, ")], [json!(["a, b"]), json!(["a", "b"])]);
    }
}
