//! The OpenAPI document's schemas, for reading.

use crate::pages::prelude::*;

/// A schema's fields. `document` supplies those that it takes from other schemas.
pub fn shape(document: &Value, schema: &Value) -> Html {
    let schema = resolved(document, schema);
    let parts: Vec<Html> = elements(schema, "/allOf").map(|part| shape(document, part)).collect();
    let members = entries(schema, "/properties").map(|(name, it)| {
        let is_required = elements(schema, "/required").any(|required| required == name);
        member(name, (kind(it), is_required.then_some(", required")).into_html(), it)
    });
    match members.collect::<Vec<_>>() {
        members if !members.is_empty() => view! { <dl class="fields">{members}</dl> }.into_html(),
        _ if !parts.is_empty() => parts.into_html(),
        _ => paragraph(kind(schema)),
    }
}

/// Follows a reference to the schema that it names.
pub fn resolved<'a>(document: &'a Value, schema: &'a Value) -> &'a Value {
    let pointer = text(schema, "/$ref").strip_prefix('#');
    pointer.and_then(|pointer| document.pointer(pointer)).unwrap_or(schema)
}

/// A schema in a few words, with a link where it has a name.
pub fn kind(schema: &Value) -> Html {
    let or = |kinds: Vec<Html>| joined(kinds, " or ".to_owned());
    let word = |it: &Value| code(it.as_str().unwrap_or_default());
    if let Some((_, name)) = text(schema, "/$ref").rsplit_once('/') {
        link(format!("/docs?schema={name}"), code(name))
    } else if let Some(items) = schema.get("items") {
        ("list of ", kind(items)).into_html()
    } else if schema.get("oneOf").is_some() {
        or(elements(schema, "/oneOf").map(kind).collect())
    } else if schema.get("enum").is_some() {
        or(elements(schema, "/enum").map(code).collect())
    } else {
        match schema.get("type") {
            Some(Value::Array(kinds)) => or(kinds.iter().map(word).collect()),
            Some(kind) => word(kind),
            None if schema.get("allOf").is_some() => code("object"),
            None => code("any"),
        }
    }
}

pub fn member(name: &str, kind: Html, about: &Value) -> Html {
    view! { <dt>{code(name)}</dt><dd>{kind}{described(about)}</dd> }.into_html()
}

pub fn described(about: &Value) -> Option<Html> {
    let description = about.get("description").or(about.pointer("/oneOf/0/description"))?;
    Some(soft(prose(description.as_str()?)))
}

pub fn at<'a>(value: &'a Value, pointer: &str) -> &'a Value {
    value.pointer(pointer).unwrap_or(&Value::Null)
}

pub fn text<'a>(value: &'a Value, pointer: &str) -> &'a str {
    at(value, pointer).as_str().unwrap_or_default()
}

pub fn entries<'a>(
    value: &'a Value,
    pointer: &str,
) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
    at(value, pointer).as_object().into_iter().flatten()
}

pub fn elements<'a>(value: &'a Value, pointer: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    at(value, pointer).as_array().into_iter().flatten()
}
