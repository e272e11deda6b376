//! One operation as a tool. Its parameters are arguments under their own names, beside `body`.

use std::collections::BTreeMap;

use bawwab_model::{HttpMethod, JsonObject, ToolDefinition};
use bawwab_policy::review::is_safe;
use serde_json::{Value, json};

use super::{
    document::{Document, LONGEST_KEY, is_set, text},
    inputs::Inputs,
    route::{Route, placeholders},
    schema::Detail,
    style::Style,
};

const MOST_PARAMETERS: usize = 200;
const MOST_SCHEMES: usize = 16;
const LONGEST_PATH: usize = 1_000;
const LONGEST_NAME: usize = 128;
const LONGEST_TITLE: usize = 200;
const LONGEST_DESCRIPTION: usize = 4_000;
/// Bawwab sends these itself, so an operation may require them.
const OUR_HEADERS: [&str; 4] = ["accept", "authorization", "content-type", "x-api-key"];

/// One method of one path in a document.
pub struct Operation<'a> {
    pub method: HttpMethod,
    pub path: &'a str,
    /// What the operations of its path share.
    pub item: &'a Value,
    pub fields: &'a Value,
}

impl<'a> Operation<'a> {
    /// Its `operationId`, or else its method and path, as in `get_pets_id`.
    pub fn name(&self) -> String {
        let tidy = |text: &str| {
            let text = format!("{text:.LONGEST_KEY$}");
            let words = text.split(|c| !is_safe(c) && c != '.').filter(|word| !word.is_empty());
            format!("{:.LONGEST_NAME$}", words.take(LONGEST_NAME).collect::<Vec<_>>().join("_"))
        };
        let id = text(self.fields, "operationId").map(tidy).filter(|id| !id.is_empty());
        id.unwrap_or_else(|| tidy(&(self.method.to_string().to_lowercase() + " " + self.path)))
    }

    /// Makes the operation's tool. One that cannot be called is listed all the same, with the
    /// reason.
    pub fn tool(&self, document: &'a Document, name: String) -> ToolDefinition {
        let mut annotations = JsonObject::new();
        annotations.insert("readOnlyHint".to_owned(), (self.method == HttpMethod::Get).into());
        annotations
            .insert("destructiveHint".to_owned(), (self.method == HttpMethod::Delete).into());
        let (input_schema, key, value) = match self.described_inputs(document) {
            Ok((schema, route)) => (schema, Route::ANNOTATION, json!(route)),
            Err(why) => (JsonObject::new(), ToolDefinition::DEFECT, json!(why)),
        };
        annotations.insert(key.to_owned(), value);

        let title = text(self.fields, "summary").map(|it| format!("{it:.LONGEST_TITLE$}"));
        let about =
            text(self.fields, "description").map(|it| format!("{it:.LONGEST_DESCRIPTION$}"));
        let line = format!("{} {:.LONGEST_PATH$}", self.method, self.path);
        let paragraphs: Vec<String> =
            [title.clone(), about, Some(line)].into_iter().flatten().collect();
        ToolDefinition {
            name,
            title,
            description: Some(paragraphs.join("\n\n")),
            input_schema,
            primitive: None,
            output_schema: None,
            annotations: Some(annotations),
        }
    }

    /// Keeps the descriptions in the schemas that it refers to, unless that makes the tool large.
    fn described_inputs(&self, document: &'a Document) -> Result<(JsonObject, Route), String> {
        let (before, most) = (document.expanded.get(), Detail::Described.most_kib() << 10);
        match self.inputs(document, Detail::Described) {
            Err(_) if document.expanded.get() - before > most => {
                // What went past the limit stays counted, since it may have been any amount of work.
                document.expanded.update(|total| total - most);
                self.inputs(document, Detail::Bare)
            }
            inputs => inputs,
        }
    }

    fn inputs(
        &self,
        document: &'a Document,
        detail: Detail,
    ) -> Result<(JsonObject, Route), String> {
        let path = self.path;
        if !path.starts_with('/') || path.contains(['?', '#']) || path.len() > LONGEST_PATH {
            return Err("its path does not start with `/`, has `?` or `#`, or is too long".into());
        }
        let (mut inputs, mut declared) =
            (Inputs::new(document, detail), self.parameters(document)?);
        for name in placeholders(path) {
            let parameter = declared.remove(&("path", name));
            if let Some(style @ ("label" | "matrix")) = parameter.and_then(|it| text(it, "style")) {
                return Err(format!(
                    "its path has the style `{style}`, which Bawwab does not write"
                ));
            } else if !inputs.has(name) {
                inputs.add(name, Style::Path, parameter)?;
            }
        }
        let consumes = self.fields.get("consumes").or(document.root.get("consumes"));
        let consumes = consumes.and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
        let mut form = Vec::new();
        for ((place, name), parameter) in declared {
            match place {
                _ if is_credential(document, place, name, parameter) => {}
                "query" => inputs.add(name, Style::of(parameter), Some(parameter))?,
                "body" => inputs.add_swagger_body(parameter, consumes)?,
                "formData" => form.push((name, parameter)),
                "header" | "cookie" if is_set(parameter, "required") => {
                    return Err(format!(
                        "it needs the {place} `{name:.100}`, which no agent may set"
                    ));
                }
                _ => {}
            }
        }
        if let Some(body) = self.fields.get("requestBody") {
            inputs.add_body(document.follow(body)?)?;
        } else if !form.is_empty() {
            inputs.add_swagger_form(&form, consumes)?;
        }
        inputs.finish(self.method, path)
    }

    /// Collects the parameters by location and name. The operation's own replace those of its path.
    fn parameters(
        &self,
        document: &'a Document,
    ) -> Result<BTreeMap<(&'a str, &'a str), &'a Value>, String> {
        let lists = [self.item, self.fields].map(|it| it.get("parameters")?.as_array());
        let mut declared = BTreeMap::new();
        for (count, parameter) in lists.into_iter().flatten().flatten().enumerate() {
            if count == MOST_PARAMETERS {
                return Err(format!("it has over {MOST_PARAMETERS} parameters"));
            }
            let parameter = document.follow(parameter)?;
            let key = text(parameter, "in").zip(text(parameter, "name"));
            let (place, name) = key.ok_or("one of its parameters lacks `in` or `name`")?;
            if place.len() + name.len() > LONGEST_KEY {
                return Err(format!("it has a parameter whose name is over {LONGEST_KEY} bytes"));
            }
            declared.insert((place, name), parameter);
        }
        Ok(declared)
    }
}

/// Whether a parameter carries the credential, which Bawwab sends in its own way.
fn is_credential(document: &Document, place: &str, name: &str, parameter: &Value) -> bool {
    let schemes =
        ["/components/securitySchemes", "/securityDefinitions"].map(|at| document.root.pointer(at));
    let schemes =
        schemes.into_iter().flatten().filter_map(Value::as_object).flat_map(JsonObject::values);
    let keys = schemes.take(MOST_SCHEMES).filter(|it| text(it, "in") == Some("header"));
    let mut headers = keys.filter_map(|it| text(it, "name")).chain(OUR_HEADERS);
    // Slack's document lists its token as a parameter of each operation.
    let is_said_to_be = name == "token"
        && text(parameter, "description").is_some_and(|it| it.starts_with("Authentication token"));
    is_said_to_be || place == "header" && headers.any(|it| it.eq_ignore_ascii_case(name))
}
