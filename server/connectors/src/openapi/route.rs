//! Where a tool's arguments go in its request. This is kept in the tool's definition, so a person
//! reviews it and a change to it is drift.

use std::collections::BTreeMap;

use bawwab_model::{HttpMethod, JsonObject, ToolDefinition, referred_to};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    body::BodyFormat,
    style::{Pairs, Style},
};
use crate::{Failure, HttpBody, HttpRequest};

pub const BODY: &str = "body";
const DEEPEST_DECLARATION: usize = 4;

/// Turns a tool's arguments into its HTTP request.
#[derive(Serialize, Deserialize)]
pub struct Route {
    pub method: HttpMethod,
    pub path: String,
    /// By the name of the argument.
    pub parameters: BTreeMap<String, Parameter>,
    /// `None` for `application/json`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<BodyFormat>,
}

/// Says under which name, and how, an argument is sent.
#[derive(Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub style: Style,
}

/// The names between braces.
pub fn placeholders(path: &str) -> impl Iterator<Item = &str> {
    path.split(['{', '}']).skip(1).step_by(2)
}

impl Route {
    pub const ANNOTATION: &str = "bawwab/route";

    pub fn of(reviewed: &ToolDefinition) -> Result<Self, Failure> {
        let route = reviewed.annotation(Self::ANNOTATION).and_then(|it| Self::deserialize(it).ok());
        route.ok_or_else(|| Failure::declined("its reviewed definition has no route"))
    }

    /// Writes each field of an object as a parameter of its own. The schema must name the field,
    /// or an agent could set any parameter at all.
    fn exploded(
        &self,
        schema: &JsonObject,
        argument: &str,
        fields: &JsonObject,
    ) -> Result<Pairs, Failure> {
        let (root, mut pairs) = (Value::Object(schema.clone()), Vec::new());
        let own = schema.get("properties").and_then(|it| it.get(argument)).unwrap_or_default();
        for (key, field) in fields.iter().filter(|(_, it)| !it.is_null()) {
            if !declares(own, key, &root, 0) || self.parameters.values().any(|it| it.name == *key) {
                let why = format!(
                    "`{argument}` has a field that its schema does not name, or that is another parameter"
                );
                return Err(Failure::declined(why));
            }
            pairs.extend(Style::Repeated.pairs(key, field).ok_or_else(|| too_nested(argument))?);
        }
        Ok(pairs)
    }
}

/// Makes the request for a call of a reviewed tool.
pub fn request_for(tool: &ToolDefinition, arguments: &JsonObject) -> Result<HttpRequest, Failure> {
    let (route, mut in_path, mut query) = (Route::of(tool)?, BTreeMap::new(), Vec::new());
    for (argument, Parameter { name, style }) in &route.parameters {
        let pairs = match (style, arguments.get(argument)) {
            (_, None | Some(Value::Null)) => continue,
            (Style::Repeated, Some(Value::Object(fields))) => {
                route.exploded(&tool.input_schema, argument, fields)?
            }
            (_, Some(value)) => style.pairs(name, value).ok_or_else(|| too_nested(argument))?,
        };
        match style {
            Style::Path => in_path.extend(pairs),
            _ => query.extend(pairs),
        }
    }
    let write =
        |body| route.body.as_ref().map_or_else(|| Ok(HttpBody::json(body)), |it| it.write(body));
    let templates = route.path.split('/').filter(|template| !template.is_empty());
    Ok(HttpRequest {
        method: route.method,
        segments: templates.map(|it| fill(it, &in_path)).collect::<Result<_, _>>()?,
        trailing_slash: route.path.ends_with('/'),
        query,
        body: arguments.get(BODY).map(write).transpose()?,
    })
}

fn declares(schema: &Value, key: &str, root: &Value, depth: usize) -> bool {
    let lists = ["allOf", "anyOf", "oneOf"].map(|it| schema.get(it).and_then(Value::as_array));
    let mut parts =
        referred_to(schema, root).into_iter().chain(lists.into_iter().flatten().flatten());
    schema.get("properties").is_some_and(|it| it.get(key).is_some())
        || depth < DEEPEST_DECLARATION && parts.any(|it| declares(it, key, root, depth + 1))
}

fn too_nested(argument: &str) -> Failure {
    Failure::declined(format!("`{argument}` is too nested for a URL, or has a bracket in a key"))
}

/// One segment, not yet encoded. A value is never read as a template.
fn fill(template: &str, values: &BTreeMap<String, String>) -> Result<String, Failure> {
    let pieces = template.split(['{', '}']).enumerate().map(|(place, piece)| {
        if place.is_multiple_of(2) {
            return Ok(percent_decode_str(piece).decode_utf8_lossy().into_owned());
        }
        let value = values.get(piece).filter(|value| !value.is_empty()).cloned();
        value.ok_or_else(|| {
            Failure::declined(format!("`{piece}` is part of its path, and is empty"))
        })
    });
    pieces.collect()
}
