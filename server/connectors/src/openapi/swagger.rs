//! Swagger 2.0's parameters, in the words of OpenAPI 3. Those that make up a body stay parameters.

use bawwab_model::JsonObject;
use serde_json::{Value, json};

/// A parameter's own fields. In Swagger 2.0, the others are its schema's.
const OWN: [&str; 5] = ["name", "in", "description", "required", "$ref"];

/// Gives each parameter a `schema` and a `style`, wherever it is declared.
pub fn modernise_parameters(root: &mut Value) {
    members(root, "parameters").for_each(modernise);
    for item in members(root, "paths") {
        members(item, "parameters").for_each(modernise);
        for operation in item.as_object_mut().into_iter().flat_map(JsonObject::values_mut) {
            members(operation, "parameters").for_each(modernise);
        }
    }
}

/// Lists the members of the object or the list in a field.
fn members<'a>(
    holder: &'a mut Value,
    field: &str,
) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    let all: Vec<&mut Value> = match holder.get_mut(field) {
        Some(Value::Object(named)) => named.values_mut().collect(),
        Some(Value::Array(list)) => list.iter_mut().collect(),
        _ => Vec::new(),
    };
    all.into_iter()
}

fn modernise(parameter: &mut Value) {
    let Some(fields) = parameter.as_object_mut().filter(|it| !it.contains_key("schema")) else {
        return;
    };
    let (own, schema): (JsonObject, JsonObject) =
        std::mem::take(fields).into_iter().partition(|(key, _)| OWN.contains(&key.as_str()));
    *fields = own;
    if schema.get("type").is_some_and(|kind| kind == "array") {
        let (style, explodes) = match schema.get("collectionFormat").and_then(Value::as_str) {
            Some("multi") => ("form", true),
            Some("ssv") => ("spaceDelimited", false),
            Some("tsv") => ("tabDelimited", false),
            Some("pipes") => ("pipeDelimited", false),
            _ => ("form", false),
        };
        fields
            .extend([("style".to_owned(), json!(style)), ("explode".to_owned(), json!(explodes))]);
    }
    fields.insert("schema".to_owned(), schema.into());
}
