//! An operation's schemas as one JSON Schema 2020-12 that stands alone. What they refer to is
//! copied once into `$defs`, so a schema may refer to itself and nothing is inlined.

use bawwab_model::{JsonObject, nesting};
use bawwab_policy::review::is_safe;
use serde_json::{Value, json};

use super::document::{Document, is_set, text};

const MOST_KIB: usize = 256;
const MOST_DEFINITIONS: usize = 128;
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

/// Converts one operation's schemas, within limits on their size and depth.
pub struct Schemas<'a> {
    document: &'a Document,
    /// Each reference met so far, and its name in `$defs`.
    referred: Vec<(&'a str, String)>,
    bytes: usize,
}

impl<'a> Schemas<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self { document, referred: Vec::new(), bytes: 0 }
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
        if self.bytes > MOST_KIB << 10 {
            return Err(format!("its schemas expand to over {MOST_KIB} KiB"));
        }
        Ok(())
    }

    fn convert(&mut self, schema: &'a Value, depth: usize) -> Result<Value, String> {
        self.descend(depth)?;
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
                    let list = list.iter().map(|it| self.convert(it, depth + 1));
                    list.collect::<Result<Value, String>>()?
                }
                Value::Object(named) if is_in(NAMED) => self.convert_named(named, depth + 1)?,
                _ if is_in(ONE) => self.convert(value, depth + 1)?,
                _ if is_in(PLAIN) => self.copy(value, depth)?,
                _ => continue,
            };
            converted.insert(keyword.clone(), value);
        }
        Ok(self.modernise(schema, converted))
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

    /// Says in JSON Schema what OpenAPI 3.0 has its own words for.
    fn modernise(&self, source: &Value, mut schema: JsonObject) -> Value {
        for (flag, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
            if let Some(excludes) = source.get(flag).and_then(Value::as_bool) {
                schema.shift_remove(flag);
                let limit = if excludes { schema.shift_remove(bound) } else { None };
                schema.extend(limit.map(|limit| (flag.to_owned(), limit)));
            }
        }
        // What only the API writes is required in its answers, and not in requests.
        let is_read_only = |name: &Value| {
            let property = name.as_str().and_then(|name| source.get("properties")?.get(name));
            let property = property.and_then(|it| self.document.follow(it).ok());
            property.is_some_and(|it| is_set(it, "readOnly"))
        };
        if let Some(Value::Array(required)) = schema.get_mut("required") {
            required.retain(|name| !is_read_only(name));
        }
        if is_set(source, "nullable") {
            json!({"anyOf": [schema, {"type": "null"}]})
        } else {
            schema.into()
        }
    }
}
