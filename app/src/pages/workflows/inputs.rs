//! A node's inputs as controls, and back. Each is a value or a reference, and none is typed as JSON.

use crate::pages::{
    agents::playground::{
        controls::control,
        schema::{Argument, Shape},
        typed::arguments,
    },
    prelude::*,
};

const REFERENCES: &str = "references";

/// Inputs that no schema describes: how their fields' names start, and how many a form offers.
pub type Rows = (&'static str, usize);
pub const QUERY: Rows = ("query", 4);
pub const BODY: Rows = ("body", 8);
pub const ARGUMENTS: Rows = ("argument", 8);

/// What a reference can start with, after these nodes.
pub fn references(earlier: &[WorkflowNode]) -> Html {
    let results = earlier.iter().map(|node| match node.action {
        NodeAction::HttpRequest(_) => format!("{}.body", node.name),
        NodeAction::Tool(_) => node.name.to_string(),
    });
    let starts: Vec<String> = [EVENT.to_owned()].into_iter().chain(results).collect();
    suggestions(REFERENCES, &starts)
}

pub fn tool_controls(form: &Form, whole: &Argument) -> Html {
    match &whole.shape {
        Shape::Group(members) if members.is_empty() => paragraph(t!("playground-no-arguments")),
        Shape::Group(members) => each(form, members),
        _ => rows(form, ARGUMENTS, t!("flow-arguments")),
    }
}

fn each(form: &Form, members: &[Argument]) -> Html {
    members.iter().map(|member| choice_of(form, member)).collect_view().into_html()
}

fn choice_of(form: &Form, argument: &Argument) -> Html {
    let reference = || {
        let label = t!("flow-reference-for", argument = argument.key.clone());
        form.field(&reference_field(argument))
            .titled(&label)
            .optional()
            .suggesting(REFERENCES)
            .code()
    };
    match &argument.shape {
        Shape::Group(members) => group(code(&argument.key), each(form, members)),
        // Every member can read a value that is written into a workflow.
        _ if argument.sensitive => reference(),
        Shape::Json => reference(),
        Shape::One(_) | Shape::List(_) => columns((control(form, argument), reference())),
    }
}

pub fn reference_field(argument: &Argument) -> String {
    format!("ref:{}", argument.field)
}

/// Returns the field that has the reference for the argument under these keys.
pub fn argument_field(keys: &[&str], typed: &Params) -> String {
    let field = format!("ref:/arguments/{}", keys.join("/"));
    if typed.has(&field) { field } else { row_field(ARGUMENTS.0, &keys.join("."), typed) }
}

/// Returns the field that has the value in the row with this key.
pub fn row_field(prefix: &str, key: &str, typed: &Params) -> String {
    let rows =
        typed.0.iter().filter(|(name, value)| name.starts_with(prefix) && trim(value) == key);
    let row = rows.filter_map(|(name, _)| name.strip_suffix("-key")).next();
    format!("{}-value", row.unwrap_or(prefix))
}

/// With `is_whole`, a required argument must be in the form.
pub fn tool_arguments(
    whole: &Argument,
    typed: &Params,
    is_whole: bool,
) -> Result<JsonObject, Problem> {
    let Shape::Group(members) = &whole.shape else { return Ok(read_rows(ARGUMENTS, typed)?) };
    let mut inputs = JsonObject::new();
    for member in members {
        inputs.extend(read(member, typed, is_whole)?.map(|input| (member.key.clone(), input)));
    }
    Ok(inputs)
}

fn read(argument: &Argument, typed: &Params, is_whole: bool) -> Result<Option<Value>, Problem> {
    if let Shape::Group(_) = argument.shape {
        let members = tool_arguments(argument, typed, is_whole)?;
        return Ok((argument.required || !members.is_empty()).then(|| json!({"object": members})));
    }
    let field = reference_field(argument);
    match (typed.has(&argument.field), typed.given(&field)) {
        (true, Some(_)) => Err(FieldError::invalid(field, "cannot be given beside a value").into()),
        (true, None) => Ok(Some(json!({"value": arguments(argument, typed)?}))),
        (false, Some(reference)) => Ok(Some(json!({"ref": reference}))),
        (false, None) if argument.required && is_whole => Err(Flaw::Required.at(field).into()),
        (false, None) => Ok(None),
    }
}

pub fn rows(form: &Form, (prefix, count): Rows, title: String) -> Html {
    let one = |place: usize| {
        let field = |part: &str| form.field(&format!("{prefix}-{place}-{part}"));
        let kinds = [
            ("text", t!("flow-kind-text")),
            ("number", t!("flow-kind-number")),
            ("true", t!("playground-yes")),
            ("false", t!("playground-no")),
            ("ref", t!("flow-kind-reference")),
        ];
        let kinds = kinds.into_iter().map(|(kind, label)| (kind.to_owned(), label)).collect();
        inline((
            field("key").label("field-name").optional().code(),
            field("kind").label("flow-input-kind").select(kinds),
            field("value").label("flow-input-value").optional().suggesting(REFERENCES).text(),
        ))
    };
    let all = (0..count).map(one).collect_view().into_html();
    let content = group(title.clone().into_html(), all);
    if form.typed().is_some() { content } else { disclosure(title, content) }
}

pub fn read_rows((prefix, count): Rows, typed: &Params) -> Result<JsonObject, FieldError> {
    let mut inputs = JsonObject::new();
    for place in 0..count {
        let field = |part: &str| format!("{prefix}-{place}-{part}");
        let (key, text) = (trim(typed.get(&field("key"))), typed.get(&field("value")));
        if key.is_empty() && trim(text).is_empty() {
            continue;
        } else if key.is_empty() {
            return Err(Flaw::Required.at(field("key")));
        }
        let no_number = || FieldError::invalid(field("value"), "must be a number");
        let input = match typed.get(&field("kind")) {
            "ref" => json!({"ref": text}),
            "number" => json!({"value": decimal(text).ok_or_else(no_number)?}),
            "true" => json!({"value": true}),
            "false" => json!({"value": false}),
            _ => json!({"value": text}),
        };
        if inputs.insert(key.to_owned(), input).is_some() {
            return Err(FieldError::invalid(field("key"), "is given twice"));
        }
    }
    Ok(inputs)
}
