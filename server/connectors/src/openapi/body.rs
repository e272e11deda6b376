//! How the argument `body` is written in a request, when that is not as `application/json`.

use std::collections::{BTreeMap, BTreeSet};

use bawwab_model::JsonObject;
use bawwab_policy::review::digest;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::form_urlencoded::Serializer;

use super::{
    file::File,
    style::{Pairs, Style, bracketed, written},
};
use crate::{Failure, HttpBody, http::is_json};

pub const FORM: &str = "application/x-www-form-urlencoded";
pub const MULTIPART: &str = "multipart/form-data";

/// Says how an operation's body is written: as a form, as another type of JSON, or as one file.
#[derive(Default, Serialize, Deserialize)]
pub struct BodyFormat {
    media_type: String,
    /// The fields of a form whose members are written as `field[member]`.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    bracketed: BTreeSet<String>,
    /// The fields of a form whose members are joined, each with the character between them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    joined: BTreeMap<String, char>,
    /// The fields of a multipart form that are files.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    files: BTreeSet<String>,
}

impl BodyFormat {
    pub fn new(media_type: &str) -> Self {
        Self { media_type: media_type.to_owned(), ..Self::default() }
    }

    /// Notes how a form's field is written.
    pub fn set_style(&mut self, field: &str, style: Style) {
        match style {
            Style::Bracketed => self.bracketed.extend([field.to_owned()]),
            Style::Joined(by) => self.joined.extend([(field.to_owned(), by)]),
            Style::Path | Style::Repeated | Style::Json => {}
        }
    }

    pub fn set_file(&mut self, field: &str) {
        self.files.insert(field.to_owned());
    }

    pub fn write(&self, body: &Value) -> Result<HttpBody, Failure> {
        let fields =
            || body.as_object().ok_or_else(|| Failure::declined("its body must be an object"));
        let bytes = match self.media_type.as_str() {
            MULTIPART => return self.multipart(fields()?),
            FORM => {
                let mut form = Serializer::new(String::new());
                for (name, value) in fields()? {
                    form.extend_pairs(self.pairs(name, value)?);
                }
                form.finish().into()
            }
            other if is_json(other) => body.to_string().into(),
            _ => File::of(body)?.bytes,
        };
        Ok(HttpBody { media_type: self.media_type.clone(), bytes })
    }

    fn pairs(&self, name: &str, value: &Value) -> Result<Pairs, Failure> {
        let pairs = match self.joined.get(name) {
            _ if self.bracketed.contains(name) => bracketed(name, value, true),
            Some(by) if !value.is_null() => Style::Joined(*by).pairs(name, value),
            _ => Some(items_of(value).iter().map(|it| (name.to_owned(), written(it))).collect()),
        };
        pairs.ok_or_else(|| {
            Failure::declined(
                "a field of its body is too nested for a form, or has a bracket in a key",
            )
        })
    }

    fn multipart(&self, fields: &JsonObject) -> Result<HttpBody, Failure> {
        // No part can hold the digest of them all.
        let (boundary, mut bytes) = (digest(fields.clone().into()), Vec::new());
        let mut add = |name: &str, more: String, content: &[u8]| {
            let disposition =
                format!("Content-Disposition: form-data; name={}{more}", quoted(name));
            bytes.extend(format!("--{boundary}\r\n{disposition}\r\n\r\n").bytes());
            bytes.extend(content.iter().chain(b"\r\n"));
        };
        for (name, value) in fields.iter().filter(|(_, it)| !it.is_null()) {
            if self.files.contains(name) {
                for file in items_of(value) {
                    let File { bytes, name: own, media_type } = File::of(file)?;
                    let media_type = media_type.filter(|it| !it.contains(char::is_control));
                    let (own, media_type) = (
                        quoted(own.unwrap_or(name)),
                        media_type.unwrap_or("application/octet-stream"),
                    );
                    add(name, format!("; filename={own}\r\nContent-Type: {media_type}"), &bytes);
                }
            } else {
                let has_style = self.bracketed.contains(name) || self.joined.contains_key(name);
                let is_json = !has_style && items_of(value).iter().any(Value::is_object);
                let more = if is_json { "\r\nContent-Type: application/json" } else { "" };
                for (name, text) in self.pairs(name, value)? {
                    add(&name, more.to_owned(), text.as_bytes());
                }
            }
        }
        bytes.extend(format!("--{boundary}--\r\n").bytes());
        Ok(HttpBody { media_type: format!("{MULTIPART}; boundary={boundary}"), bytes })
    }
}

fn items_of(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// Quotes a name as browsers do, so that it cannot end its header.
fn quoted(name: &str) -> String {
    let escaped = [('"', "%22"), ('\\', "%5C"), ('\r', "%0D"), ('\n', "%0A")];
    format!("\"{}\"", escaped.iter().fold(name.to_owned(), |name, (c, by)| name.replace(*c, by)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_fuzzed_file_stays_one_part_with_its_own_two_headers() {
        bawwab_fuzz::texts(&["a.txt", "a\"; name=\"b\r\n\r\n--"], |text| {
            let mut multipart = BodyFormat::new(MULTIPART);
            multipart.set_file(text);
            let file = json!({"text": format!("<{text}>"), "filename": text, "media_type": text});
            let body = multipart.write(&Value::from_iter([(text, file)])).unwrap();
            let (_, boundary) = body.media_type.split_once("boundary=").unwrap();
            let sent = String::from_utf8_lossy(&body.bytes);
            let (head, content) = sent.split_once("\r\n\r\n").unwrap();
            let lines: Vec<&str> = head.lines().collect();
            assert_eq!((lines.len(), lines[1].matches('"').count()), (3, 4), "{head}");
            assert_eq!(content, format!("<{text}>\r\n--{boundary}--\r\n"));
        });
    }
}
