//! An operation's arguments as they are found, each with its schema and its place in the request.

use std::collections::BTreeMap;

use bawwab_model::{HttpMethod, JsonObject};
use serde_json::{Value, json};

use super::{
    body::{BodyFormat, FORM, MULTIPART},
    document::{Document, is_set, text},
    file::{self, is_file},
    route::{BODY, Parameter, Route},
    schema::{Detail, Schemas},
    style::Style,
};
use crate::http::is_json;

const MOST_MEDIA_TYPES: usize = 100;
const MOST_CHOICES: usize = 32;
const JSON: &str = "application/json";

pub struct Inputs<'a> {
    document: &'a Document,
    schemas: Schemas<'a>,
    properties: JsonObject,
    required: Vec<String>,
    parameters: BTreeMap<String, Parameter>,
    body: Option<BodyFormat>,
}

/// A media type that an operation takes, with the object that has its `schema` and its `encoding`.
type Content<'a> = (&'a str, &'a Value);

impl<'a> Inputs<'a> {
    pub fn new(document: &'a Document, detail: Detail) -> Self {
        let (properties, required, parameters, body) = Default::default();
        Self {
            document,
            schemas: Schemas::new(document, detail),
            properties,
            required,
            parameters,
            body,
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.parameters.values().any(|known| known.name == name)
    }

    /// A placeholder that the document forgot to declare takes any text.
    pub fn add(
        &mut self,
        name: &str,
        style: Style,
        declared: Option<&'a Value>,
    ) -> Result<(), String> {
        self.schemas.charge(name.len())?;
        let mut argument = name.to_owned();
        while argument == BODY || self.properties.contains_key(&argument) {
            argument.push('_');
        }
        let schema = match declared {
            Some(it) => {
                let inside =
                    || content_of(it).find(|(media, _)| is_plain_json(media))?.1.get("schema");
                self.schemas.described(it.get("schema").or_else(inside), it)?
            }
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
    pub fn add_body(&mut self, body: &'a Value) -> Result<(), String> {
        self.add_one_of(content_of(body), body)
    }

    /// Adds a parameter that is `in: body`, for an operation that `consumes` these media types.
    pub fn add_swagger_body(
        &mut self,
        parameter: &'a Value,
        consumes: &'a [Value],
    ) -> Result<(), String> {
        let listed = consumes.iter().take(MOST_MEDIA_TYPES).filter_map(Value::as_str);
        let all = listed.chain(consumes.is_empty().then_some(JSON));
        self.add_one_of(all.map(|media| (media, parameter)), parameter)
    }

    /// Adds the parameters that are `in: formData`, as the fields of one body.
    pub fn add_swagger_form(
        &mut self,
        fields: &[(&str, &'a Value)],
        consumes: &[Value],
    ) -> Result<(), String> {
        let takes = |media: &str| consumes.iter().take(MOST_MEDIA_TYPES).any(|it| it == media);
        let has_a_file = |field: &Value| field.get("schema").is_some_and(is_file);
        let is_multipart =
            takes(MULTIPART) && !takes(FORM) || fields.iter().any(|it| has_a_file(it.1));
        let mut format = BodyFormat::new(if is_multipart { MULTIPART } else { FORM });
        let (mut properties, mut required) = (JsonObject::new(), Vec::<&str>::new());
        self.schemas.takes_files = is_multipart;
        for (name, field) in fields {
            self.schemas.charge(name.len())?;
            properties
                .insert((*name).to_owned(), self.schemas.described(field.get("schema"), field)?);
            required.extend(is_set(field, "required").then_some(*name));
            match has_a_file(field) {
                true => format.set_file(name),
                false => format.set_style(name, Style::of(field)),
            }
        }
        let schema = json!({
            "type": "object", "properties": properties, "required": required, "additionalProperties": false,
        });
        self.set_body(schema, Some(format), !required.is_empty());
        Ok(())
    }

    pub fn finish(self, method: HttpMethod, path: &str) -> Result<(JsonObject, Route), String> {
        let Self { schemas, properties, required, parameters, body, .. } = self;
        let route = Route { method, path: path.to_owned(), parameters, body };
        Ok((schemas.into_object(properties, required)?, route))
    }

    fn add_one_of(
        &mut self,
        all: impl Iterator<Item = Content<'a>>,
        holder: &Value,
    ) -> Result<(), String> {
        let usable = all.filter_map(|(declared, entry)| {
            let media = declared.split(';').next()?.trim().to_ascii_lowercase();
            Some((self.rank(&media, entry)?, media, entry))
        });
        let unusable = "its body is not JSON, a form or a file, and Bawwab writes no other";
        let (_, media, entry) = usable.min_by_key(|(rank, ..)| *rank).ok_or(unusable)?;
        let (mut format, is_multipart) = (BodyFormat::new(&media), media == MULTIPART);
        let is_one_file =
            !(is_multipart || media == FORM || is_json(&media) || is_plain_json(&media));
        self.schemas.takes_files = is_multipart || is_one_file;
        let schema = match entry.get("schema") {
            None if is_one_file => file::schema(&Value::Null),
            own => self.schemas.described(own, holder)?,
        };
        if is_multipart || media == FORM {
            for (name, encoding) in
                entry.get("encoding").and_then(Value::as_object).into_iter().flatten()
            {
                self.schemas.charge(name.len())?;
                format.set_style(name, Style::of(encoding));
            }
        }
        if let Some(schema) = entry.get("schema").filter(|_| is_multipart) {
            self.note_files(schema, &mut format)?;
        }
        self.set_body(
            schema,
            (!is_plain_json(&media)).then_some(format),
            is_set(holder, "required"),
        );
        Ok(())
    }

    /// Says how fit a media type is to send, the lowest being the best. `None` if it cannot be.
    fn rank(&self, media: &str, entry: &Value) -> Option<u8> {
        let schema = entry.get("schema").and_then(|it| self.document.follow(it).ok());
        let kind = schema.and_then(|it| text(it, "type"));
        let is_concrete =
            media.len() <= 100 && media.bytes().all(|it| it.is_ascii_graphic() && it != b'*');
        match media {
            _ if is_plain_json(media) => Some(0),
            _ if !is_concrete => None,
            // It is a list. Kubernetes gives it the schema of its other patches.
            "application/json-patch+json" if kind == Some("object") => Some(2),
            _ if media == FORM || is_json(media) => Some(1),
            MULTIPART => Some(3),
            _ => schema.is_none_or(|it| is_file(it) || kind == Some("string")).then_some(4),
        }
    }

    fn note_files(&mut self, schema: &Value, format: &mut BodyFormat) -> Result<(), String> {
        let (document, mut parts) = (self.document, self.document.inherited(schema));
        let choices = parts.iter().flat_map(|it| [it.get("oneOf"), it.get("anyOf")]);
        let choices = choices.filter_map(|it| it?.as_array()).flatten().take(MOST_CHOICES);
        parts.extend(Vec::from_iter(choices.flat_map(|it| document.inherited(it))));
        for (name, field) in
            parts.iter().filter_map(|it| it.get("properties")?.as_object()).flatten()
        {
            self.schemas.charge(name.len() + 1)?;
            let field = document.follow(field)?;
            let single = field.get("items").map_or(Ok(field), |it| document.follow(it))?;
            let choices = single.get("anyOf").and_then(Value::as_array).into_iter().flatten();
            if document.inherited(single).into_iter().chain(choices.take(2)).any(is_file) {
                format.set_file(name);
            }
        }
        Ok(())
    }

    fn set_body(&mut self, schema: Value, format: Option<BodyFormat>, is_required: bool) {
        self.properties.insert(BODY.to_owned(), schema);
        self.required.extend(is_required.then(|| BODY.to_owned()));
        self.body = format;
    }
}

fn content_of(holder: &Value) -> impl Iterator<Item = Content<'_>> {
    let content = holder.get("content").and_then(Value::as_object).into_iter().flatten();
    content.take(MOST_MEDIA_TYPES).map(|(media, entry)| (media.as_str(), entry))
}

fn is_plain_json(media: &str) -> bool {
    matches!(media.split(';').next(), Some(JSON | "*/*"))
}
