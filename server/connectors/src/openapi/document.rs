//! Reading a document and following the references within it.

use std::cell::Cell;

use percent_encoding::percent_decode_str;
use serde_json::Value;

const MOST_HOPS: usize = 16;
/// The longest reference, id or parameter's name. References let every operation read the same one.
pub const LONGEST_KEY: usize = 2_000;

/// A parsed OpenAPI 3.0 or 3.1 document.
pub struct Document {
    pub root: Value,
    /// The bytes that its operations have expanded to so far, those of refused ones too.
    pub expanded: Cell<usize>,
}

impl Document {
    pub fn read(source: Value) -> Result<Self, String> {
        let root = match source {
            Value::String(text) => parse(text.trim_start_matches('\u{feff}'))?,
            json => json,
        };
        // In YAML, `3.1` without quotes is a number.
        let version = root.get("openapi").map(Value::to_string).unwrap_or_default();
        let numbers: Vec<&str> = version.trim_matches('"').split('.').collect();
        match numbers.as_slice() {
            ["3", "0" | "1", ..] => Ok(Self { root, expanded: Cell::new(0) }),
            _ if root.get("swagger").is_some() => {
                Err("is Swagger 2.0, and must be converted to OpenAPI 3.0 or 3.1".to_owned())
            }
            _ => Err("is not OpenAPI 3.0 or 3.1".to_owned()),
        }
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
    serde_json::from_str(text).or_else(|_| {
        // Otherwise `no` in a list of values would be read as `false`.
        let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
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
