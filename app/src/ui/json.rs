//! A call's arguments and its result, exactly as they are.

use bawwab_model::{QUERY_EXECUTE, QUERY_SELECT};
use serde_json::Value;

use super::{code, disclosure, is_hidden, listing, marked, warning};
use crate::{html::*, translate::t};

const LONGEST_INLINE: usize = 200;

/// A row for each field of an object.
pub fn fields(object: &Value) -> Html {
    field_rows(object, None)
}

/// The arguments of the tool `<slug>.<tool>`. A statement is shown as SQL, and not as a string.
pub fn call_arguments(tool: &str, arguments: &Value) -> Html {
    let is_query = matches!(tool.split_once('.'), Some((_, QUERY_SELECT | QUERY_EXECUTE)));
    field_rows(arguments, is_query.then_some("sql"))
}

/// The text under `unquoted` stands in a block of its own.
fn field_rows(object: &Value, unquoted: Option<&str>) -> Html {
    let Value::Object(fields) = object else { return boxed(listing(&pretty(object))) };
    if fields.is_empty() {
        return view! { <p class="soft">{t!("no-arguments")}</p> }.into_html();
    }
    let rows = fields.iter().map(|(key, it)| {
        let text = it.as_str().filter(|_| unquoted == Some(key.as_str()));
        view! { <dt>{code(key)}</dt><dd>{text.map_or_else(|| value(it), listing)}</dd> }
    });
    let count = fields.iter().filter(|(key, it)| key.contains(is_hidden) || hides(it)).count();
    let warning = (count > 0).then(|| warning(t!("hidden-characters", count = count)));
    view! { <dl class="fields">{rows.collect_view()}</dl>{warning} }.into_html()
}

/// A whole document, such as a schema, behind a disclosure.
pub fn folded_json(label: String, document: &Value) -> Html {
    disclosure(label, boxed(listing(&format!("{document:#}"))))
}

pub fn boxed(content: Html) -> Html {
    view! { <div class="sunken">{content}</div> }.into_html()
}

/// Any value, within a line if it is short.
pub fn json_value(it: &Value) -> Html {
    match it {
        Value::Number(number) if number.as_str().len() <= LONGEST_INLINE => code(number),
        Value::Bool(_) | Value::Null => code(it),
        _ => value(it),
    }
}

/// A string keeps its quotes, so that `"7"` is told from `7` and a space at its end is seen.
fn value(value: &Value) -> Html {
    match value {
        Value::String(text) if text.len() <= LONGEST_INLINE && !text.contains('\n') => {
            view! { <code class="exact">"\""<bdi>{marked(text)}</bdi>"\""</code> }.into_html()
        }
        Value::String(text) => listing(&format!("\"{text}\"")),
        other => listing(&pretty(other)),
    }
}

/// A value that was too large for the record is already the start of its own JSON text.
pub(super) fn pretty(value: &Value) -> String {
    value.as_str().map_or_else(|| format!("{value:#}"), str::to_owned)
}

fn hides(value: &Value) -> bool {
    pretty(value).contains(is_hidden)
}
