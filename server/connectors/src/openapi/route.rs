//! Where a tool's arguments go in its request. This is kept in the tool's definition, so a person
//! reviews it and a change to it is drift.

use std::collections::BTreeMap;

use bawwab_model::{HttpMethod, JsonObject, ToolDefinition};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    body::{BodyFormat, scalar},
    document::text,
};
use crate::{Failure, HttpBody, HttpRequest};

pub const BODY: &str = "body";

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

/// How a parameter is written. All but `Path` are in the query, and differ in how they write a list
/// or an object.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Style {
    Path,
    Repeated,
    Joined(char),
    Bracketed,
    Json,
}

impl Style {
    pub fn in_query(parameter: &Value) -> Self {
        let explodes = parameter.get("explode").and_then(Value::as_bool);
        match (text(parameter, "style"), explodes) {
            _ if parameter.get("content").is_some() => Self::Json,
            (Some("deepObject"), _) => Self::Bracketed,
            (Some("spaceDelimited"), None | Some(false)) => Self::Joined(' '),
            (Some("pipeDelimited"), None | Some(false)) => Self::Joined('|'),
            (_, Some(false)) => Self::Joined(','),
            _ => Self::Repeated,
        }
    }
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

    pub fn request(&self, arguments: &JsonObject) -> Result<HttpRequest, Failure> {
        let (mut in_path, mut query) = (BTreeMap::new(), Vec::new());
        for (argument, parameter) in &self.parameters {
            let Some(value) = arguments.get(argument).filter(|it| !it.is_null()) else { continue };
            let pairs = parameter.pairs(value).ok_or_else(|| {
                Failure::declined(format!("`{argument}` is too nested to be sent in a URL"))
            })?;
            match parameter.style {
                Style::Path => in_path.extend(pairs),
                _ => query.extend(pairs),
            }
        }
        let templates = self.path.split('/').filter(|template| !template.is_empty());
        Ok(HttpRequest {
            method: self.method,
            segments: templates.map(|it| fill(it, &in_path)).collect::<Result<_, _>>()?,
            trailing_slash: self.path.ends_with('/'),
            query,
            body: arguments
                .get(BODY)
                .map(|body| match &self.body {
                    Some(format) => format.write(body),
                    None => Ok(HttpBody::json(body)),
                })
                .transpose()?,
        })
    }
}

impl Parameter {
    /// Every pair has this parameter's name, so no value can set another parameter.
    fn pairs(&self, value: &Value) -> Option<Vec<(String, String)>> {
        let pair = |text: String| (self.name.clone(), text);
        let joined = |items: &[Value], by: char| {
            let texts: Option<Vec<String>> = items.iter().map(scalar).collect();
            Some(vec![pair(texts?.join(&by.to_string()))])
        };
        match (self.style, value) {
            (Style::Json, _) => Some(vec![pair(value.to_string())]),
            (Style::Path, Value::Array(items)) => joined(items, ','),
            (Style::Joined(by), Value::Array(items)) => joined(items, by),
            (_, Value::Array(items)) => items.iter().map(|item| scalar(item).map(pair)).collect(),
            (Style::Bracketed, Value::Object(fields)) => fields
                .iter()
                .map(|(key, field)| Some((format!("{}[{key}]", self.name), scalar(field)?)))
                .collect(),
            _ => Some(vec![pair(scalar(value)?)]),
        }
    }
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
