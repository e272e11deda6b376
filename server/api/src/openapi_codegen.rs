//! Rewrites the OpenAPI document's schemas into the forms that client generators understand.

use serde_json::{Map, Value, json};

type Schemas = Map<String, Value>;

const SCHEMAS: &str = "#/components/schemas/";

/// Rewrites the document's schemas. Each named one accepts the same values as before.
pub fn adapt(mut document: Value) -> Value {
    let paths = document.get_mut("paths").into_iter().flat_map(members);
    paths.flat_map(members).for_each(unwrap_optional_body);
    if let Some(Value::Object(schemas)) = document.pointer_mut("/components/schemas") {
        refer_to_page_items(schemas);
        name_variants(schemas);
        lift_flattened_unions(schemas);
        schemas.values_mut().for_each(adapt_fields);
        schemas.sort_keys();
    }
    document
}

/// utoipa describes a body that may be left out as "this or null". A generated client then fails to
/// leave it out.
fn unwrap_optional_body(operation: &mut Value) {
    if let Some(schema) = operation.pointer_mut("/requestBody/content/application~1json/schema")
        && let [body, other] = elements(schema, "oneOf")
        && *other == json!({"type": "null"})
    {
        *schema = body.clone();
    }
}

/// utoipa copies `Agent` into `Page_Agent`, which gives a listed agent a type of its own.
fn refer_to_page_items(schemas: &mut Schemas) {
    for (name, page) in schemas {
        if let Some(item) = name.strip_prefix("Page_")
            && let Some(items) = page.pointer_mut("/properties/data/items")
        {
            *items = reference(item);
        }
    }
}

/// Gives each variant of a union a schema of its own, such as `ActorUser`. A generator numbers the
/// variants that have no name, and drops the union if one of them is recursive or an `allOf`.
fn name_variants(schemas: &mut Schemas) {
    let mut named = Schemas::new();
    for (union, schema) in schemas.iter_mut() {
        let Some(Value::Array(variants)) = schema.get_mut("oneOf") else { continue };
        for variant in variants {
            let Some(tag) = tag_of(variant) else { continue };
            let name = format!("{union}{}", pascal_case(tag));
            let definition = std::mem::replace(variant, reference(&name));
            named.insert(name, definition);
        }
    }
    add(schemas, named);
}

/// Finds what serde calls a variant: the one value of its tag, or else its only field.
fn tag_of(variant: &Value) -> Option<&str> {
    let tagged = elements(variant, "allOf").last().unwrap_or(variant);
    let fields = tagged.get("properties")?.as_object()?;
    let tag = fields.values().find_map(|field| only(field, "enum"));
    tag.or(only(tagged, "required"))?.as_str()
}

/// Turns a struct with a flattened enum into a union of structs, such as `ConnectorReportMcp`.
/// A generator can merge the parts of an `allOf` only if each is an object.
fn lift_flattened_unions(schemas: &mut Schemas) {
    let mut lifted = Schemas::new();
    let before = schemas.clone();
    for (name, schema) in schemas.iter_mut() {
        let parts = elements(schema, "allOf");
        let mut unions = parts.iter().filter_map(|part| before.get_key_value(target(part)?));
        let Some((union, definition)) = unions.find(|(_, it)| it.get("oneOf").is_some()) else {
            continue;
        };
        let mut variants = Vec::new();
        for variant in elements(definition, "oneOf") {
            let tag = target(variant).unwrap_or_default().trim_start_matches(union.as_str());
            let shared = parts.iter().filter(|part| target(part) != Some(union.as_str()));
            let own: Vec<&Value> = std::iter::once(variant).chain(shared).collect();
            let own_name = format!("{name}{tag}");
            variants.push(reference(&own_name));
            lifted.insert(own_name, json!({"allOf": own}));
        }
        if let Value::Object(keywords) = schema {
            keywords.shift_remove("allOf");
            keywords.insert("oneOf".to_owned(), Value::Array(variants));
        }
    }
    add(schemas, lifted);
}

/// Spells out what JSON Schema implies and a generator does not, in a schema and all within it.
fn adapt_fields(schema: &mut Value) {
    let is_object = schema.get("type").is_some_and(|kind| kind == "object")
        || elements(schema, "type").iter().any(|kind| kind == "object");
    let Value::Object(keywords) = schema else { return };
    // An object that lists no fields would be typed as one that can have none.
    if is_object && !keywords.contains_key("properties") {
        keywords.entry("additionalProperties").or_insert(Value::Bool(true));
    }
    // A field with a `default` would be typed as required, even in a request.
    if let Some(default) = keywords.shift_remove("default") {
        let about = keywords.get("description").and_then(Value::as_str).unwrap_or_default();
        let about = format!("{about} The default is `{default}`.");
        keywords.insert("description".to_owned(), about.trim_start().into());
    }
    for (keyword, inner) in keywords {
        match (keyword.as_str(), inner) {
            ("properties", fields) => members(fields).for_each(adapt_fields),
            ("allOf" | "oneOf", Value::Array(parts)) => parts.iter_mut().for_each(adapt_fields),
            ("items" | "additionalProperties", inner) => adapt_fields(inner),
            _ => {}
        }
    }
}

fn add(schemas: &mut Schemas, new: Schemas) {
    for (name, schema) in new {
        assert!(!schemas.contains_key(&name), "a type and a variant are both named {name}");
        schemas.insert(name, schema);
    }
}

fn reference(name: &str) -> Value {
    json!({"$ref": format!("{SCHEMAS}{name}")})
}

/// Gives the name of the schema that a reference points to.
fn target(reference: &Value) -> Option<&str> {
    reference.get("$ref")?.as_str()?.strip_prefix(SCHEMAS)
}

fn members(object: &mut Value) -> impl Iterator<Item = &mut Value> {
    object.as_object_mut().into_iter().flat_map(Map::values_mut)
}

fn elements<'a>(schema: &'a Value, keyword: &str) -> &'a [Value] {
    schema.get(keyword).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

fn only<'a>(schema: &'a Value, keyword: &str) -> Option<&'a Value> {
    match elements(schema, keyword) {
        [only] => Some(only),
        _ => None,
    }
}

fn pascal_case(snake_case: &str) -> String {
    let words = snake_case.split('_').filter_map(|word| word.split_at_checked(1));
    words.map(|(initial, rest)| initial.to_uppercase() + rest).collect()
}
