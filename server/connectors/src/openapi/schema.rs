//! An operation's schemas as one JSON Schema 2020-12 that stands alone. What they refer to is
//! copied once into `$defs`, so a schema may refer to itself and nothing is inlined.

use bawwab_model::{JsonObject, nesting};
use bawwab_policy::review::is_safe;
use serde_json::{Value, json};

use super::{
    document::{Document, is_set, text},
    file::{self, is_file},
};

const MOST_DEFINITIONS: usize = 256;
const DEEPEST: usize = 24;
/// What a schema counts for, apart from its keywords' values.
const OVERHEAD: usize = 8;

/// Keywords that hold one schema, a list of them, named ones, and none. Any other is dropped.
const ONE: &str = "items not additionalProperties contains propertyNames if then else \
    unevaluatedItems unevaluatedProperties";
const LIST: &str = "allOf anyOf oneOf prefixItems";
const NAMED: &str = "properties patternProperties dependentSchemas";
const PLAIN: &str = "type enum const title description default format pattern required deprecated \
    minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems \
    maxItems uniqueItems minContains maxContains minProperties maxProperties dependentRequired \
    writeOnly x-sensitive";
/// Those whose schemas apply to the same value as their parent.
const IN_PLACE: [&str; 7] = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else"];

/// Whether the schemas that an operation refers to keep their descriptions.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Described,
    Bare,
}

impl Detail {
    /// Returns how large an operation's schemas may be.
    pub fn most_kib(self) -> usize {
        match self {
            Self::Described => 64,
            Self::Bare => 256,
        }
    }
}

/// Converts one operation's schemas, within limits on their size and depth.
pub struct Schemas<'a> {
    document: &'a Document,
    /// Each reference met so far, and its name in `$defs`.
    referred: Vec<(&'a str, String)>,
    bytes: usize,
    detail: Detail,
    keeps_descriptions: bool,
    /// Whether its body is a multipart form or one file, where a schema of bytes means a file.
    pub takes_files: bool,
}

impl<'a> Schemas<'a> {
    pub fn new(document: &'a Document, detail: Detail) -> Self {
        Self {
            document,
            referred: Vec::new(),
            bytes: 0,
            detail,
            keeps_descriptions: true,
            takes_files: false,
        }
    }

    /// The schema of a parameter or a body, with the description of its `holder`.
    pub fn described(
        &mut self,
        schema: Option<&'a Value>,
        holder: &Value,
    ) -> Result<Value, String> {
        let mut schema = schema.map_or(Ok(json!({})), |schema| self.convert(schema, 0))?;
        if let Some((fields, about)) = schema.as_object_mut().zip(text(holder, "description")) {
            self.charge(about.len())?;
            fields.insert("description".to_owned(), about.into());
        }
        Ok(schema)
    }

    pub fn into_object(
        mut self,
        properties: JsonObject,
        required: Vec<String>,
    ) -> Result<JsonObject, String> {
        let (document, mut definitions) = (self.document, JsonObject::new());
        self.keeps_descriptions = self.detail == Detail::Described;
        while let Some((reference, name)) = self.referred.get(definitions.len()).cloned() {
            let schema = document.lookup(reference)?;
            self.weigh(schema, &mut vec![reference], 0)?;
            definitions.insert(name, self.convert(schema, 0)?);
        }
        let fields = [
            ("type", Some(json!("object"))),
            ("properties", Some(properties.into())),
            ("required", (!required.is_empty()).then(|| required.into())),
            ("additionalProperties", Some(json!(false))),
            ("$defs", (!definitions.is_empty()).then(|| definitions.into())),
        ];
        Ok(fields.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect())
    }

    pub fn charge(&mut self, bytes: usize) -> Result<(), String> {
        self.bytes += bytes;
        self.document.expanded.update(|total| total + bytes);
        if self.bytes > self.detail.most_kib() << 10 {
            return Err(format!("its schemas expand to over {} KiB", self.detail.most_kib()));
        }
        Ok(())
    }

    fn convert(&mut self, schema: &'a Value, depth: usize) -> Result<Value, String> {
        self.convert_part(schema, schema, depth)
    }

    /// `whole` is the schema of whose `allOf` this is a part, or else itself.
    fn convert_part(
        &mut self,
        schema: &'a Value,
        whole: &'a Value,
        depth: usize,
    ) -> Result<Value, String> {
        self.descend(depth)?;
        if self.takes_files && is_file(schema) {
            return self.copy(&file::schema(schema), 0);
        }
        let Some(keywords) = schema.as_object() else {
            return schema.as_bool().map(Value::Bool).ok_or("a schema is not an object".to_owned());
        };
        let mut converted = JsonObject::new();
        for (keyword, value) in keywords {
            self.charge(keyword.len())?;
            let is_in = |set: &str| set.split(' ').any(|known| known == keyword);
            let value = match value {
                Value::String(reference) if keyword == "$ref" => self.refer(reference)?,
                Value::Array(list) if is_in(LIST) => {
                    let whole_of = |part| if keyword == "allOf" { whole } else { part };
                    let list = list.iter().map(|it| self.convert_part(it, whole_of(it), depth + 1));
                    list.collect::<Result<Value, String>>()?
                }
                Value::Object(named) if is_in(NAMED) => self.convert_named(named, depth + 1)?,
                _ if is_in(ONE) => self.convert(value, depth + 1)?,
                _ if keyword == "description" && !self.keeps_descriptions => continue,
                // Older drafts say so on the property, where it means nothing now.
                Value::Bool(_) if keyword == "required" => continue,
                _ if is_in(PLAIN) => self.copy(value, depth)?,
                _ => continue,
            };
            converted.insert(keyword.clone(), value);
        }
        self.drop_read_only(whole, &mut converted)?;
        Ok(modernise(schema, converted))
    }

    fn convert_named(&mut self, named: &'a JsonObject, depth: usize) -> Result<Value, String> {
        let converted = named.iter().map(|(name, schema)| -> Result<_, String> {
            self.charge(name.len())?;
            Ok((name.clone(), self.convert(schema, depth)?))
        });
        converted.collect()
    }

    /// A value such as a `default`, whose nesting counts as a schema's does.
    fn copy(&mut self, value: &Value, depth: usize) -> Result<Value, String> {
        self.descend(depth + nesting(value))?;
        self.charge(value.to_string().len())?;
        Ok(value.clone())
    }

    fn refer(&mut self, reference: &'a str) -> Result<Value, String> {
        self.charge(reference.len())?;
        let known = self.referred.iter().find(|(known, _)| *known == reference);
        let name = match known.map(|(_, name)| name.clone()) {
            Some(name) => name,
            None if self.referred.len() == MOST_DEFINITIONS => {
                return Err(format!("it refers to over {MOST_DEFINITIONS} schemas"));
            }
            None => {
                let last = reference.rsplit('/').next().unwrap_or_default();
                let mut name = last.replace(|c| !is_safe(c), "_");
                while self.referred.iter().any(|(_, taken)| *taken == name) {
                    name.push('_');
                }
                self.referred.push((reference, name.clone()));
                name
            }
        };
        Ok(format!("#/$defs/{name}").into())
    }

    /// Charges for each schema that one value would be validated against. A few definitions that
    /// each name the next twice would otherwise make validating a call take for ever.
    fn weigh(
        &mut self,
        schema: &'a Value,
        way: &mut Vec<&'a str>,
        depth: usize,
    ) -> Result<(), String> {
        self.descend(depth)?;
        if let Some(reference) = text(schema, "$ref").filter(|it| !way.contains(it)) {
            let document = self.document;
            way.push(reference);
            self.weigh(document.lookup(reference)?, way, depth + 1)?;
            way.pop();
        }
        for inner in IN_PLACE.into_iter().filter_map(|keyword| schema.get(keyword)) {
            for inner in inner.as_array().map_or(std::slice::from_ref(inner), Vec::as_slice) {
                self.weigh(inner, way, depth + 1)?;
            }
        }
        Ok(())
    }

    fn descend(&mut self, depth: usize) -> Result<(), String> {
        if depth > DEEPEST {
            return Err(format!("its schemas nest over {DEEPEST} deep"));
        }
        self.charge(OVERHEAD)
    }

    /// What only the API writes is required in its answers, and not in requests.
    fn drop_read_only(&mut self, whole: &Value, schema: &mut JsonObject) -> Result<(), String> {
        let Some(Value::Array(required)) = schema.get_mut("required") else { return Ok(()) };
        let (document, parts) = (self.document, self.document.inherited(whole));
        self.charge(required.len() * (parts.len() - 1))?;
        required.retain(|name| {
            let declared = parts.iter().filter_map(|it| it.get("properties")?.get(name.as_str()?));
            !declared.flat_map(|it| document.inherited(it)).any(|it| is_set(it, "readOnly"))
        });
        Ok(())
    }
}

/// Says in JSON Schema what OpenAPI 3.0 and Swagger have their own words for.
fn modernise(source: &Value, mut schema: JsonObject) -> Value {
    for (flag, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
        if let Some(excludes) = source.get(flag).and_then(Value::as_bool) {
            schema.shift_remove(flag);
            let limit = if excludes { schema.shift_remove(bound) } else { None };
            schema.extend(limit.map(|limit| (flag.to_owned(), limit)));
        }
    }
    // The discriminator picks the one, so a value may well fit others too.
    if source.get("discriminator").is_some() && !schema.contains_key("anyOf") {
        let choices = schema.shift_remove("oneOf");
        schema.extend(choices.map(|it| ("anyOf".to_owned(), it)));
    }
    if text(source, "format") == Some("int-or-string") {
        schema.insert("type".to_owned(), json!(["string", "integer"]));
    }
    if is_set(source, "nullable") || is_set(source, "x-nullable") {
        json!({"anyOf": [schema, {"type": "null"}]})
    } else {
        schema.into()
    }
}
