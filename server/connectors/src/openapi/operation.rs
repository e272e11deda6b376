//! One operation as a tool. Its parameters are arguments under their own names, beside `body`.

use std::collections::BTreeMap;

use bawwab_model::{HttpMethod, JsonObject, ToolDefinition};
use bawwab_policy::review::is_safe;
use serde_json::{Value, json};

use super::{
    body::BodyFormat,
    document::{Document, LONGEST_KEY, is_set, text},
    route::{BODY, Parameter, Route, Style, placeholders},
    schema::Schemas,
};

const MOST_PARAMETERS: usize = 200;
const MOST_MEDIA_TYPES: usize = 100;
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

/// The arguments found so far.
struct Inputs<'a> {
    schemas: Schemas<'a>,
    properties: JsonObject,
    required: Vec<String>,
    parameters: BTreeMap<String, Parameter>,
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
        let (input_schema, key, value) = match self.inputs(document) {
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
            output_schema: None,
            annotations: Some(annotations),
        }
    }

    fn inputs(&self, document: &'a Document) -> Result<(JsonObject, Route), String> {
        let path = self.path;
        if !path.starts_with('/') || path.contains(['?', '#']) || path.len() > LONGEST_PATH {
            return Err("its path does not start with `/`, has `?` or `#`, or is too long".into());
        }
        let mut inputs = Inputs {
            schemas: Schemas::new(document),
            properties: JsonObject::new(),
            required: Vec::new(),
            parameters: BTreeMap::new(),
        };
        let mut declared = self.parameters(document)?;
        for name in placeholders(path) {
            if !inputs.parameters.values().any(|known| known.name == name) {
                inputs.add(name, Style::Path, declared.remove(&("path", name)))?;
            }
        }
        for ((place, name), parameter) in declared {
            let is_ours = OUR_HEADERS.iter().any(|ours| ours.eq_ignore_ascii_case(name));
            match place {
                "query" => inputs.add(name, Style::in_query(parameter), Some(parameter))?,
                "header" | "cookie" if is_set(parameter, "required") && !is_ours => {
                    return Err(format!(
                        "it needs the {place} `{name:.100}`, which no agent may set"
                    ));
                }
                _ => {}
            }
        }
        let body = match self.fields.get("requestBody") {
            Some(body) => inputs.add_body(document.follow(body)?)?,
            None => None,
        };
        let Inputs { schemas, properties, required, parameters } = inputs;
        let route = Route { method: self.method, path: path.to_owned(), parameters, body };
        Ok((schemas.into_object(properties, required)?, route))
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

impl<'a> Inputs<'a> {
    /// A placeholder that the document forgot to declare takes any text.
    fn add(&mut self, name: &str, style: Style, declared: Option<&'a Value>) -> Result<(), String> {
        self.schemas.charge(name.len())?;
        let mut argument = name.to_owned();
        while argument == BODY || self.properties.contains_key(&argument) {
            argument.push('_');
        }
        let schema = match declared {
            Some(it) => self
                .schemas
                .described(it.get("schema").or_else(|| json_in(it)?.get("schema")), it)?,
            None => json!({"type": "string"}),
        };
        if style == Style::Path || declared.is_some_and(|it| is_set(it, "required")) {
            self.required.push(argument.clone());
        }
        self.properties.insert(argument.clone(), schema);
        self.parameters.insert(argument, Parameter { name: name.to_owned(), style });
        Ok(())
    }

    /// Even an optional body must be one that can be sent, or the call would go out without it.
    fn add_body(&mut self, body: &'a Value) -> Result<Option<BodyFormat>, String> {
        let (media, format) = match json_in(body) {
            Some(media) => (media, None),
            None => BodyFormat::choose(body).map(|(media, format)| (media, Some(format)))?,
        };
        let schema = self.schemas.described(media.get("schema"), body)?;
        self.properties.insert(BODY.to_owned(), schema);
        self.required.extend(is_set(body, "required").then(|| BODY.to_owned()));
        Ok(format)
    }
}

/// The entry of `content` that takes JSON.
fn json_in(holder: &Value) -> Option<&Value> {
    let mut content = holder.get("content")?.as_object()?.iter().take(MOST_MEDIA_TYPES);
    let is_json = |media: &str| {
        let rest = media.strip_prefix("application/json").or(media.strip_prefix("*/*"));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(';'))
    };
    content.find(|(media, _)| is_json(media)).map(|(_, entry)| entry)
}
