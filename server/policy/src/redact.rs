//! Keeps sensitive arguments and results out of the record.

use std::collections::BTreeSet;

use bawwab_model::{
    DEEPEST_JSON, HiddenAs, HiddenValue, JsonObject, Tool, ToolResult, has_too_many_values,
    is_sensitive_mark, nesting, path_keys,
};
use serde_json::{Value, json};

use crate::{
    Mask,
    limits::OF_ITEMS,
    mask::HIDDEN,
    recognise::{is_secret_name, secrets_in},
    subschemas::{of_field, under, with_branches},
};

/// More than an approver would read.
const MOST_LISTED: usize = 50;

/// Redacts one call: what its tool's schemas or its reviewer mark, and what has a secret's name or
/// shape. What it takes out of the arguments it also hides wherever that is echoed.
#[derive(Default)]
pub struct Redactor {
    hidden: Vec<HiddenValue>,
    input_schema: Value,
    output_schema: Value,
    paths: Vec<Vec<String>>,
    removed: Mask,
}

impl Redactor {
    /// Makes a redactor for one call of this tool.
    pub fn new(tool: &Tool) -> Self {
        Self {
            input_schema: if_marked(Some(&tool.definition.input_schema)),
            output_schema: if_marked(tool.definition.output_schema.as_ref()),
            paths: tool.redact.iter().map(|path| path_keys(path)).collect(),
            ..Self::default()
        }
    }

    /// Returns the arguments redacted, and remembers the values that it took out.
    pub fn arguments(&mut self, arguments: &JsonObject) -> Value {
        let mut value = Value::Object(arguments.clone());
        redact(&mut value, &self.input_schema, &self.paths, &mut self.removed);
        for (argument, shown) in value.as_object_mut().into_iter().flatten() {
            let mut kinds = BTreeSet::new();
            if arguments.get(argument) != Some(shown) {
                kinds.insert(HiddenAs::Marked);
            }
            recognise(argument, shown, &mut self.removed, &mut kinds);
            let mut argument = argument.clone();
            hide_shapes(&mut argument, &mut kinds);
            let argument = format!("{argument:.100}");
            self.hidden.extend(
                kinds.into_iter().map(|kind| HiddenValue { argument: argument.clone(), kind }),
            );
            self.hidden.truncate(MOST_LISTED);
        }
        if let Value::Object(fields) = &mut value {
            recognise_names(fields, &mut BTreeSet::new());
        }
        readable(value)
    }

    /// Returns what a person filled in a form redacted, as arguments are and as the form marks.
    pub fn answer(&mut self, form: Option<&JsonObject>, content: &JsonObject) -> Value {
        let mut value = Value::Object(content.clone());
        redact(&mut value, &if_marked(form), &[], &mut self.removed);
        let mut value = self.arguments(value.as_object().unwrap_or(content));
        self.removed.json(&mut value);
        value
    }

    /// Lists the arguments in which something was hidden, and why.
    pub fn into_hidden(self) -> Vec<HiddenValue> {
        self.hidden
    }

    /// Returns the result redacted, with any echo of a redacted argument hidden too.
    pub fn result(&mut self, result: &ToolResult) -> Value {
        let mut value = json!(result);
        if let Some(structured) = value.get_mut("structuredContent") {
            self.content(structured);
        }
        // Servers send JSON as text, beside the structured content or in its place.
        let blocks = value.get_mut("content").and_then(Value::as_array_mut);
        let texts = blocks.into_iter().flatten().filter_map(|block| match block.get("resource") {
            Some(_) => block.pointer_mut("/resource/text"),
            None => block.get_mut("text"),
        });
        for text in texts {
            if text.as_str().is_some_and(|text| has_too_many_values(text.as_bytes())) {
                *text = HIDDEN.into();
            } else if let Some(mut redacted) = parsed(text) {
                self.content(&mut redacted);
                // Most have nothing to hide, so the original is not kept to compare with.
                if is_redacted(&redacted) && parsed(text).as_ref() != Some(&redacted) {
                    *text = redacted.to_string().into();
                }
            }
        }
        recognise("", &mut value, &mut self.removed, &mut BTreeSet::new());
        self.removed.json(&mut value);
        readable(value)
    }

    /// Redacts a result's content, once that has been taken out of it.
    pub(crate) fn content(&mut self, value: &mut Value) {
        redact(value, &self.output_schema, &self.paths, &mut self.removed);
        recognise("", value, &mut self.removed, &mut BTreeSet::new());
    }

    pub(crate) fn echoes(&self, value: &mut Value) {
        self.removed.json(value);
    }

    /// Hides what has a secret's shape in `text`, and any value that was redacted earlier.
    pub fn text(&self, mut text: String) -> String {
        hide_shapes(&mut text, &mut BTreeSet::new());
        self.removed.text(&mut text);
        text
    }
}

/// Whether redacting has hidden any part of `value`.
pub fn is_redacted(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains(HIDDEN),
        Value::Array(items) => items.iter().any(is_redacted),
        Value::Object(fields) => {
            fields.iter().any(|(name, field)| name.contains(HIDDEN) || is_redacted(field))
        }
        _ => false,
    }
}

fn parsed(text: &Value) -> Option<Value> {
    serde_json::from_str(text.as_str()?).ok()
}

/// Most schemas mark nothing as sensitive, and need not be copied or followed.
fn if_marked(schema: Option<&JsonObject>) -> Value {
    fn in_object(fields: &JsonObject) -> bool {
        fields.iter().any(|(keyword, value)| is_sensitive_mark(keyword, value) || in_value(value))
    }
    fn in_value(value: &Value) -> bool {
        value.as_object().is_some_and(in_object)
            || value.as_array().is_some_and(|items| items.iter().any(in_value))
    }
    json!(schema.filter(|schema| in_object(schema)))
}

/// A value so deep that a page which holds it could not be parsed is kept as its JSON text.
fn readable(value: Value) -> Value {
    if nesting(&value) > DEEPEST_JSON { value.to_string().into() } else { value }
}

fn redact(value: &mut Value, schema: &Value, paths: &[Vec<String>], removed: &mut Mask) {
    if !schema.is_null() {
        by_schema(value, vec![schema], schema, removed);
    }
    paths.iter().for_each(|path| by_path(value, path, removed));
}

/// Hides what has a secret's name or shape in the value of the field `name`.
fn recognise(name: &str, value: &mut Value, removed: &mut Mask, kinds: &mut BTreeSet<HiddenAs>) {
    match value {
        Value::Object(_) if name.eq_ignore_ascii_case("credentials") => {
            kinds.insert(HiddenAs::SensitiveName);
            hide(value, removed);
        }
        Value::Object(fields) => {
            recognise_columns(fields, removed, kinds);
            // A `value` goes by the name beside it, as in a list of headers, or by its object's.
            let beside = ["name", "key"].iter().find_map(|it| fields.get(*it)?.as_str());
            let of_value = beside.filter(|it| is_secret_name(it)).unwrap_or(name).to_owned();
            for (name, field) in &mut *fields {
                recognise(if name == "value" { &of_value } else { name }, field, removed, kinds);
            }
            recognise_names(fields, kinds);
        }
        Value::Array(items) => items.iter_mut().for_each(|it| recognise(name, it, removed, kinds)),
        Value::String(text) if text.is_empty() || text == HIDDEN => {}
        Value::String(_) | Value::Number(_) if is_secret_name(name) => {
            kinds.insert(HiddenAs::SensitiveName);
            hide(value, removed);
        }
        Value::String(text) => hide_shapes(text, kinds),
        Value::Number(number)
            if !number.as_str().contains('.') && !secrets_in(number.as_str()).is_empty() =>
        {
            kinds.insert(HiddenAs::CardNumber);
            *value = HIDDEN.into();
        }
        _ => {}
    }
}

/// Hides a secret that is itself the name of a field. The field's place keeps such names apart.
fn recognise_names(fields: &mut JsonObject, kinds: &mut BTreeSet<HiddenAs>) {
    if fields.keys().all(|name| secrets_in(name).is_empty()) {
        return;
    }
    for (place, (name, field)) in (1..).zip(std::mem::take(fields)) {
        let mut shown = name.clone();
        hide_shapes(&mut shown, kinds);
        fields.insert(if shown == name { name } else { format!("{shown} {place}") }, field);
    }
}

/// A table names its values once, in `columns`, and its `rows` are lists.
fn recognise_columns(table: &mut JsonObject, removed: &mut Mask, kinds: &mut BTreeSet<HiddenAs>) {
    let Some(Value::Array(columns)) = table.get("columns").cloned() else { return };
    let rows = table.get_mut("rows").and_then(Value::as_array_mut).into_iter().flatten();
    for row in rows.filter_map(Value::as_array_mut) {
        for (column, cell) in columns.iter().zip(row) {
            if let Some(name) = column.as_str().filter(|name| is_secret_name(name)) {
                recognise(name, cell, removed, kinds);
            }
        }
    }
}

fn hide_shapes(text: &mut String, kinds: &mut BTreeSet<HiddenAs>) {
    let (mut shown, mut rest) = (String::new(), 0);
    for (span, kind) in secrets_in(text) {
        shown.extend([text.get(rest..span.start).unwrap_or_default(), HIDDEN]);
        rest = span.end;
        kinds.insert(kind);
    }
    if rest > 0 {
        *text = shown + text.get(rest..).unwrap_or_default();
    }
}

fn by_path(value: &mut Value, path: &[String], removed: &mut Mask) {
    let Some((key, rest)) = path.split_first() else { return hide(value, removed) };
    match value {
        Value::Object(fields) => {
            for (name, field) in fields {
                if key == "*" {
                    by_path(field, rest, removed);
                }
                // A name such as `card.number` or `$filter` is read as the path was.
                let keys = path_keys(name);
                if let Some(rest) = path.strip_prefix(keys.as_slice()).filter(|_| !keys.is_empty())
                {
                    by_path(field, rest, removed);
                }
            }
        }
        Value::Array(items) => {
            let names_items = key == "*" || key.parse::<usize>().is_ok();
            let path = if names_items { rest } else { path };
            items.iter_mut().for_each(|item| by_path(item, path, removed));
        }
        _ => {}
    }
}

/// A value is sensitive if any schema that could describe it says so.
fn by_schema<'a>(value: &mut Value, schemas: Vec<&'a Value>, root: &'a Value, removed: &mut Mask) {
    let schemas = with_branches(schemas, root);
    if schemas.iter().any(|schema| is_sensitive(schema)) {
        return hide(value, removed);
    }
    match value {
        _ if schemas.is_empty() => {}
        Value::Object(fields) => {
            for (name, field) in fields {
                let describing = schemas.iter().flat_map(|schema| of_field(schema, name));
                by_schema(field, describing.collect(), root, removed);
            }
        }
        Value::Array(items) => {
            let describing: Vec<&Value> =
                schemas.iter().flat_map(|schema| under(schema, OF_ITEMS)).collect();
            items.iter_mut().for_each(|item| by_schema(item, describing.clone(), root, removed));
        }
        _ => {}
    }
}

pub(crate) fn is_sensitive(schema: &Value) -> bool {
    schema
        .as_object()
        .into_iter()
        .flatten()
        .any(|(keyword, value)| is_sensitive_mark(keyword, value))
}

fn hide(value: &mut Value, removed: &mut Mask) {
    match std::mem::replace(value, HIDDEN.into()) {
        Value::String(text) if text != HIDDEN => removed.add_even_if_short(&text),
        Value::Number(number) => removed.add_even_if_short(number.as_str()),
        Value::Array(items) => items.into_iter().for_each(|mut item| hide(&mut item, removed)),
        Value::Object(fields) => {
            fields.into_values().for_each(|mut field| hide(&mut field, removed))
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redactor(input_schema: Value, paths: &[&str]) -> Redactor {
        let paths = paths.iter().map(|path| path_keys(path)).collect();
        Redactor { input_schema, paths, ..Redactor::default() }
    }

    #[test]
    fn a_mark_counts_under_every_keyword_for_items() {
        for keyword in OF_ITEMS {
            let schema = json!({"properties": {"codes": {keyword: {"writeOnly": true}}}});
            let arguments = json!({"codes": ["one"]});
            let shown = redactor(schema, &[]).arguments(arguments.as_object().unwrap());
            assert_eq!(shown, json!({"codes": [HIDDEN]}), "{keyword}");
        }
    }

    #[test]
    fn a_secret_that_names_a_field_is_hidden_and_no_field_is_lost() {
        let [one, other] = ["a", "b"].map(|letter| format!("ghp_{}", letter.repeat(36)));
        let arguments = json!({&one: {&one: 1, &other: 2}});
        let mut redactor = Redactor::default();
        let shown = redactor.arguments(arguments.as_object().unwrap());
        assert_eq!(shown, json!({"[redacted] 1": {"[redacted] 1": 1, "[redacted] 2": 2}}));
        assert!(is_redacted(&shown));
        assert_eq!(redactor.into_hidden()[0].argument, HIDDEN);
    }

    #[test]
    fn a_value_goes_by_the_name_beside_it_or_above_it() {
        let with = |value: &str| {
            json!({"secret": {"value": value}, "headers": [
                {"name": "Authorization", "value": value}, {"name": "Accept", "value": "*/*"},
            ]})
        };
        let mut found = with("opaque");
        Redactor::default().content(&mut found);
        assert_eq!(found, with(HIDDEN));
    }
    #[test]
    fn a_column_or_an_object_with_a_secrets_name_is_hidden() {
        let table =
            |password: &str| json!({"columns": ["id", "password"], "rows": [[7, password]]});
        let mut found = json!({"table": table("hunter22"), "credentials": {"pass": "letmein"}});
        Redactor::default().content(&mut found);
        assert_eq!(found, json!({"table": table(HIDDEN), "credentials": HIDDEN}));
    }

    #[test]
    fn a_schema_marks_values_through_references_alternatives_and_lists() {
        let schema = json!({
            "$defs": {"pin": {"anyOf": [{"type": "null"}, {"format": "password"}]}},
            "allOf": [{"$ref": "#"}],
            "properties": {
                "pin": {"$ref": "#/$defs/pin"},
                "keys": {"items": {"writeOnly": true}},
                "env": {"additionalProperties": {"x-sensitive": true}},
                "next": {"$ref": "#"},
            },
        });
        let arguments =
            json!({"pin": 1, "keys": ["a"], "env": {"A": "b"}, "next": {"pin": 2, "n": 3}});
        assert_eq!(
            redactor(schema, &[]).arguments(arguments.as_object().unwrap()),
            json!({"pin": HIDDEN, "keys": [HIDDEN], "env": {"A": HIDDEN}, "next": {"pin": HIDDEN, "n": 3}})
        );
    }

    #[test]
    fn a_mark_is_found_behind_a_percent_encoded_reference() {
        let schema = json!({
            "$defs": {"Secret<Pin>": {"writeOnly": true}},
            "properties": {"pin": {"$ref": "#/$defs/Secret%3CPin%3E"}},
        });
        let shown = redactor(schema, &[]).arguments(json!({"pin": 1}).as_object().unwrap());
        assert_eq!(shown, json!({"pin": HIDDEN}));
    }

    #[test]
    fn a_path_is_read_in_any_common_spelling() {
        let arguments = json!({"cards": [{"number": "4111", "kind": "visa"}]});
        for path in ["cards.number", "cards.*.number", "/cards/0/number", "$.cards[*].number"] {
            assert_eq!(
                redactor(json!({}), &[path]).arguments(arguments.as_object().unwrap()),
                json!({"cards": [{"number": HIDDEN, "kind": "visa"}]})
            );
        }
    }

    #[test]
    fn a_name_may_have_the_signs_of_a_path_in_it() {
        for name in ["card.number", "cards[0]", "pins[]", "$filter", "a/b"] {
            let arguments = json!({name: "4111", "in": {name: "4222"}, "card": "visa"});
            let nested = format!("in.{name}");
            assert_eq!(
                redactor(json!({}), &[name, nested.as_str()])
                    .arguments(arguments.as_object().unwrap()),
                json!({name: HIDDEN, "in": {name: HIDDEN}, "card": "visa"})
            );
        }
    }

    #[test]
    fn a_result_loses_marked_fields_and_echoed_arguments() {
        let mut redactor = redactor(json!({}), &["pin", "iban"]);
        redactor.arguments(json!({"pin": "hunter2"}).as_object().unwrap());
        let result =
            ToolResult::default().with_text("set to hunter2").with_text(r#"{"iban":"AE07"}"#);
        let redacted = redactor.result(&result);
        assert_eq!(redacted["content"][0]["text"], "set to [redacted]");
        assert_eq!(redacted["content"][1]["text"], r#"{"iban":"[redacted]"}"#);
    }

    #[test]
    fn a_fuzzed_name_is_a_path_to_itself_and_its_value_is_hidden_where_it_is_echoed() {
        bawwab_fuzz::texts(&["$.cards[*].number", "/cards/0/pin", "a \"b\""], |name| {
            let secret = format!("hunter2{name}");
            let mut redactor = redactor(json!({}), &[name]);
            let shown = redactor.arguments(json!({name: secret}).as_object().unwrap());
            assert!(!shown.to_string().contains("hunter2"), "{shown}");
            assert_eq!(redactor.text(secret), HIDDEN);
        });
    }
}
