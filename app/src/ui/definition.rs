//! A tool's definition, with every word that an agent's model will read.

use bawwab_model::{Primitive, ToolDefinition};
use serde_json::{Value, json};

use super::{code, description, dotted, folded_json, name, soft};
use crate::{html::*, translate::t};

/// Schemas' keywords whose values only give a shape.
const STRUCTURE: [&str; 4] = ["type", "required", "$schema", "$ref"];

/// Its title and description, the words in its schemas, and then all of it as it is.
pub fn definition(tool: &ToolDefinition) -> Html {
    let mut words = Vec::new();
    words_in(&json!(tool.input_schema), "", &mut words);
    words_in(&json!(tool.output_schema), &t!("tool-outputs"), &mut words);
    words_in(&json!(tool.annotations), &t!("tool-hints"), &mut words);
    let listed_as = match &tool.primitive {
        Some(
            Primitive::Resource { name: own, mime_type, .. }
            | Primitive::Template { name: own, mime_type, .. },
        ) => Some(soft(dotted([name(own)].into_iter().chain(mime_type.as_ref().map(code))))),
        _ => None,
    };
    let rows = words.iter().map(|(place, texts)| {
        let texts = texts.iter().map(|text| description(text)).collect_view();
        view! { <dt>{code(place)}</dt><dd>{texts}</dd> }
    });
    let whole = json!(ToolDefinition { description: None, ..tool.clone() });
    (
        tool.title.as_deref().map(|title| soft(name(title))),
        listed_as,
        tool.description.as_deref().map(description),
        (!words.is_empty()).then(|| view! { <dl class="fields">{rows.collect_view()}</dl> }),
        folded_json(t!("whole-definition"), &whole),
    )
        .into_html()
}

/// Gathers each text under the path of the field that it is about. A field with none is listed too,
/// since its name is read.
fn words_in(schema: &Value, place: &str, found: &mut Vec<(String, Vec<String>)>) {
    match schema {
        Value::String(text) => match found.last_mut() {
            Some((last, texts)) if last == place => texts.push(text.clone()),
            _ => found.push((place.to_owned(), vec![text.clone()])),
        },
        Value::Array(items) => items.iter().for_each(|item| words_in(item, place, found)),
        Value::Object(keywords) => {
            for (keyword, value) in keywords {
                match (keyword.as_str(), value) {
                    ("properties" | "$defs" | "definitions", Value::Object(fields)) => {
                        for (field, inner) in fields {
                            let path = if place.is_empty() {
                                field.clone()
                            } else {
                                format!("{place}.{field}")
                            };
                            found.push((path.clone(), Vec::new()));
                            words_in(inner, &path, found);
                        }
                    }
                    (keyword, _) if STRUCTURE.contains(&keyword) || keyword == "bawwab/route" => {}
                    _ => words_in(value, place, found),
                }
            }
        }
        _ => {}
    }
}
