//! A control for each of a tool's arguments.

use super::schema::{Argument, Scalar, Shape};
use crate::pages::prelude::*;

pub fn all(form: &Form, whole: &Argument) -> Html {
    match &whole.shape {
        Shape::Group(members) if members.is_empty() => paragraph(t!("playground-no-arguments")),
        Shape::Group(members) => each(form, members),
        _ => field_of(form, whole).label("playground-arguments").optional().lines(),
    }
}

fn each(form: &Form, arguments: &[Argument]) -> Html {
    arguments.iter().map(|argument| control(form, argument)).collect_view().into_html()
}

fn field_of<'a>(form: &'a Form, argument: &Argument) -> Field<'a> {
    let field = form.field(&argument.field);
    if argument.sensitive { field.sensitive() } else { field }
}

pub fn control(form: &Form, argument: &Argument) -> Html {
    let field = field_of(form, argument).titled(&argument.key).hint(advice(argument));
    let field = if argument.required { field } else { field.optional() };
    match &argument.shape {
        Shape::One(Scalar::Among(values)) => {
            field.select(or_none(t!("playground-unset"), options(values)))
        }
        // A field of one line would drop the line breaks of what is pasted.
        Shape::One(Scalar::Text) => field.prose(),
        Shape::One(_) if argument.sensitive => field.secret("off"),
        // A phone's numeric keys have no minus and no point.
        Shape::One(Scalar::Number) => field.code(),
        Shape::List(Scalar::Among(values)) => field.checks(options(values)),
        Shape::List(_) | Shape::Json => field.lines(),
        Shape::Group(members) => {
            let about = view! { <div class="soft">{advice(argument)}</div> };
            let (title, inputs) = (code(&argument.key), each(form, members));
            view! { <fieldset class="boxed"><legend>{title}</legend>{about}{inputs}</fieldset> }
                .into_html()
        }
    }
}

/// What the server says of it, and how it is typed.
fn advice(argument: &Argument) -> Html {
    let how = match &argument.shape {
        Shape::One(Scalar::Number) => Some(t!("playground-number")),
        Shape::List(Scalar::Text | Scalar::Number) => Some(t!("playground-lines")),
        Shape::Json => Some(t!("playground-json")),
        _ => None,
    };
    let default = argument.default.as_ref().map(|it| say!("playground-default", value = code(it)));
    (argument.description.as_deref().map(passage), how.map(paragraph), default.map(paragraph))
        .into_html()
}

fn options(values: &[Value]) -> Vec<Choice> {
    let label = |value: &Value| match value {
        Value::Bool(true) => t!("playground-yes"),
        Value::Bool(false) => t!("playground-no"),
        Value::String(text) => plain(text),
        other => plain(&other.to_string()),
    };
    values.iter().map(|value| (value.to_string(), label(value))).collect()
}
