//! What a system answered: rows as a table, images as images, and the rest as it is.

use bawwab_model::JsonObject;
use serde_json::Value;

use super::{boxed, code, fields, json::pretty, json_value, listing, part, passage};
use crate::{html::*, translate::t};

/// A larger result is shown as JSON, which folds.
const MOST_ROWS: usize = 1000;
const MOST_COLUMNS: usize = 50;
/// No SVG, which is a document and can pose as part of the page.
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/// Shows a result's structured content if it has any, and else its text.
pub fn tool_result(result: &Value) -> Html {
    let blocks = result.get("content").and_then(Value::as_array);
    match (result.get("structuredContent"), blocks) {
        (Some(content), _) if content.as_object().is_none_or(|it| !it.is_empty()) => {
            let images = blocks.into_iter().flatten().filter_map(image);
            (structured(content), images.collect_view()).into_html()
        }
        (_, Some(blocks)) => boxed(blocks.iter().map(block).collect_view().into_html()),
        _ => boxed(listing(&pretty(result))),
    }
}

fn block(block: &Value) -> Html {
    match block.get("text").and_then(Value::as_str) {
        Some(text) => {
            let rows = serde_json::from_str(text).ok().and_then(|json| records(&json));
            rows.unwrap_or_else(|| passage(text))
        }
        None => image(block).unwrap_or_else(|| listing(&pretty(block))),
    }
}

/// `None` for anything else, and for an image that the record has cut or redacted.
fn image(block: &Value) -> Option<Html> {
    let kind = block.get("mimeType")?.as_str().filter(|kind| IMAGE_TYPES.contains(kind))?;
    let is_base64 =
        |data: &&str| data.bytes().all(|it| it.is_ascii_alphanumeric() || b"+/=".contains(&it));
    let source = format!("data:{kind};base64,{}", block.get("data")?.as_str().filter(is_base64)?);
    Some(view! { <img class="result" src=source alt=t!("result-image")/> }.into_html())
}

/// Takes the tables out of an object, and shows its other fields after them.
fn structured(content: &Value) -> Html {
    let Some(mut rest) = content.as_object().cloned() else {
        return records(content).unwrap_or_else(|| fields(content));
    };
    let mut tables = Vec::from_iter(query_rows(&rest));
    if !tables.is_empty() {
        rest.retain(|name, _| name != "columns" && name != "rows");
    }
    rest.retain(|name, value| {
        records(value).map(|table| tables.push(part(code(name), table))).is_none()
    });
    let rest = (!rest.is_empty()).then(|| fields(&rest.into()));
    (tables, rest).into_html()
}

/// A database's answer: the names of its columns, and a list for each row.
fn query_rows(content: &JsonObject) -> Option<Html> {
    let columns = content.get("columns")?.as_array()?.iter().map(Value::as_str);
    let columns: Vec<&str> = columns.collect::<Option<_>>()?;
    let rows = content.get("rows")?.as_array()?.iter().map(|row| {
        let cells = row.as_array().filter(|cells| cells.len() == columns.len())?;
        Some(cells.iter().map(Some).collect())
    });
    grid(&columns, rows.collect::<Option<_>>()?)
}

/// A list of objects, with a column for each key.
fn records(list: &Value) -> Option<Html> {
    let objects: Vec<&JsonObject> =
        list.as_array()?.iter().map(Value::as_object).collect::<Option<_>>()?;
    let mut columns: Vec<&str> = Vec::new();
    for key in objects.iter().take(MOST_ROWS).flat_map(|object| object.keys()) {
        if columns.len() <= MOST_COLUMNS && !columns.contains(&key.as_str()) {
            columns.push(key);
        }
    }
    let rows = objects.iter().map(|object| columns.iter().map(|key| object.get(*key)).collect());
    grid(&columns, rows.collect())
}

/// It scrolls sideways, since its columns are a system's and may be many.
fn grid(columns: &[&str], rows: Vec<Vec<Option<&Value>>>) -> Option<Html> {
    if !(1..=MOST_COLUMNS).contains(&columns.len()) || rows.len() > MOST_ROWS {
        return None;
    }
    let head = columns.iter().map(|name| view! { <th scope="col">{code(name)}</th> });
    let body = rows.iter().map(|cells| {
        let cells = cells.iter().map(|cell| view! { <td>{cell.map(json_value)}</td> });
        view! { <tr>{cells.collect_view()}</tr> }
    });
    let table = view! {
        <div class="grid" tabindex="0" dir="ltr">
            <table><thead><tr>{head.collect_view()}</tr></thead><tbody>{body.collect_view()}</tbody></table>
        </div>
    };
    Some(table.into_html())
}
