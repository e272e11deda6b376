//! Reading a document and following the references within it.

use std::cell::Cell;

use bawwab_model::{MOST_JSON_VALUES, has_too_many_values};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::swagger;

const MOST_HOPS: usize = 16;
const MOST_INHERITED: usize = 32;
/// The longest reference, id or parameter's name. References let every operation read the same one.
pub const LONGEST_KEY: usize = 2_000;

/// A parsed document: OpenAPI 3.0 or 3.1, or Swagger 2.0.
pub struct Document {
    pub root: Value,
    /// The bytes that its operations have expanded to so far, those of refused ones too.
    pub expanded: Cell<usize>,
}

impl Document {
    pub fn read(source: Value) -> Result<Self, String> {
        let mut root = match source {
            Value::String(text) => parse(text.trim_start_matches('\u{feff}'))?,
            json => json,
        };
        let is_of = |key: &str, wanted: &str| {
            // In YAML, `3.1` without quotes is a number.
            let version = root.get(key).map(Value::to_string).unwrap_or_default();
            format!("{}.", version.trim_matches('"')).starts_with(wanted)
        };
        if is_of("swagger", "2.0.") {
            swagger::modernise_parameters(&mut root);
        } else if !is_of("openapi", "3.0.") && !is_of("openapi", "3.1.") {
            return Err("is not OpenAPI 3.0 or 3.1, or Swagger 2.0".to_owned());
        }
        Ok(Self { root, expanded: Cell::new(0) })
    }

    /// Lists a schema and those that it inherits from, through references and `allOf`.
    pub fn inherited<'a>(&'a self, schema: &'a Value) -> Vec<&'a Value> {
        let (mut found, mut next) = (vec![schema], 0);
        while let Some(schema) = found.get(next).copied() {
            let referred = text(schema, "$ref").and_then(|it| self.lookup(it).ok());
            let parts = schema.get("allOf").and_then(Value::as_array).into_iter().flatten();
            let room = MOST_INHERITED - found.len();
            found.extend(referred.into_iter().chain(parts).take(room));
            next += 1;
        }
        found
    }

    /// Returns what a `$ref` names. It looks only in this document.
    pub fn lookup(&self, reference: &str) -> Result<&Value, String> {
        if reference.len() > LONGEST_KEY {
            return Err(format!("it has a reference of over {LONGEST_KEY} bytes"));
        }
        let pointer = reference.strip_prefix('#').ok_or_else(|| {
            format!("it refers to `{reference:.200}`, and Bawwab fetches no other document")
        })?;
        let found = self.root.pointer(&percent_decode_str(pointer).decode_utf8_lossy());
        found.ok_or_else(|| format!("it refers to `{reference:.200}`, which does not exist"))
    }

    /// The object itself, or the one that it stands for.
    pub fn follow<'a>(&'a self, mut object: &'a Value) -> Result<&'a Value, String> {
        for _ in 0..MOST_HOPS {
            match text(object, "$ref") {
                Some(reference) => object = self.lookup(reference)?,
                None => return Ok(object),
            }
        }
        Err("its references go in a circle".to_owned())
    }
}

/// Parses JSON, or else YAML. The YAML parser bounds depth, the number of values and what aliases
/// expand to.
fn parse(text: &str) -> Result<Value, String> {
    if text.trim_start().starts_with('{') && has_too_many_values(text.as_bytes()) {
        return Err(format!("has over {MOST_JSON_VALUES} values"));
    }
    serde_json::from_str(text).or_else(|_| {
        // Keys are nodes too.
        let budget =
            serde_saphyr::budget! { max_nodes: MOST_JSON_VALUES, max_events: 2 * MOST_JSON_VALUES };
        // Otherwise `no` in a list of values would be read as `false`.
        let options =
            serde_saphyr::options! { strict_booleans: true, with_snippet: false, budget: budget };
        let parsed = serde_saphyr::from_str_with_options::<Value>(text, options);
        parsed
            .map_err(|error| format!("cannot be read as JSON or YAML: {:.300}", error.to_string()))
    })
}

pub fn text<'a>(object: &'a Value, key: &str) -> Option<&'a str> {
    object.get(key)?.as_str()
}

pub fn is_set(object: &Value, key: &str) -> bool {
    object.get(key) == Some(&Value::Bool(true))
}
