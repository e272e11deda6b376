//! From a tool's input schema to the shape of its form. Whether a value fits is the door's to say.

use bawwab_model::{JsonObject, referred_to};
use serde_json::Value;

use super::marks::{holds_a_mark, is_marked};

/// A schema is a server's, and may refer to itself. Past these bounds, a value is typed as JSON.
const DEEPEST: usize = 4;
const MOST_FIELDS: usize = 200;
const MOST_HOPS: usize = 8;

pub struct Argument {
    /// Its key in the object that holds it.
    pub key: String,
    /// Its field's name: a JSON pointer, so that no two are the same.
    pub field: String,
    pub description: Option<String>,
    pub default: Option<Value>,
    /// It is required, and so is each object around it.
    pub required: bool,
    /// What is typed into its field is, or may hold, something to keep off the screen.
    pub sensitive: bool,
    pub shape: Shape,
}

pub enum Shape {
    One(Scalar),
    List(Scalar),
    Group(Vec<Argument>),
    /// No form fits it.
    Json,
}

pub enum Scalar {
    Text,
    Number,
    /// An enum, or a boolean.
    Among(Vec<Value>),
}

impl Argument {
    /// The object that holds all of a tool's arguments.
    pub fn whole(schema: &JsonObject) -> Self {
        let root = Value::Object(schema.clone());
        let mut reader = Reader { root: &root, room: MOST_FIELDS };
        let whole = reader.argument("arguments", "", &root, true);
        if takes_nothing(schema) {
            Self { shape: Shape::Group(Vec::new()), ..whole }
        } else {
            whole
        }
    }
}

struct Reader<'a> {
    root: &'a Value,
    /// How many more fields the form may have.
    room: usize,
}

impl<'a> Reader<'a> {
    fn argument(
        &mut self,
        key: &str,
        within: &str,
        declared: &'a Value,
        required: bool,
    ) -> Argument {
        let field = format!("{within}/{}", key.replace('~', "~0").replace('/', "~1"));
        let schema = self.resolve(declared);
        let said = |keyword: &str| declared.get(keyword).or(schema.get(keyword));
        let mut argument = Argument {
            key: key.to_owned(),
            description: said("description").and_then(Value::as_str).map(str::to_owned),
            default: said("default").filter(|it| !it.is_null()).cloned(),
            required,
            sensitive: false,
            shape: self.shape(schema, &field, required).unwrap_or(Shape::Json),
            field,
        };
        let is_sensitive = match argument.shape {
            Shape::Group(_) => is_marked(declared, self.root),
            _ => holds_a_mark(declared, self.root),
        };
        if is_sensitive {
            argument.conceal(&[]);
        }
        argument
    }

    fn shape(&mut self, schema: &'a Value, field: &str, required: bool) -> Option<Shape> {
        match type_of(schema) {
            Some("array") => scalar(self.resolve(schema.get("items")?)).map(Shape::List),
            _ if schema.get("properties").is_some() => self.group(schema, field, required),
            _ => scalar(schema).map(Shape::One),
        }
    }

    fn group(&mut self, schema: &'a Value, field: &str, required: bool) -> Option<Shape> {
        let properties = schema.get("properties")?.as_object()?;
        if properties.is_empty() || field.matches('/').count() > DEEPEST {
            return None;
        }
        self.room = self.room.checked_sub(properties.len())?;
        let needed = schema.get("required").and_then(Value::as_array);
        let members = properties.iter().map(|(key, member)| {
            let is_needed = needed.is_some_and(|keys| keys.iter().any(|it| it == key));
            self.argument(key, field, member, required && is_needed)
        });
        Some(Shape::Group(members.collect()))
    }

    /// Follows references, and looks through "this or null".
    fn resolve(&self, schema: &'a Value) -> &'a Value {
        let root = self.root;
        let hops = std::iter::successors(Some(schema), |it: &&'a Value| behind(it, root));
        hops.take(MOST_HOPS).last().unwrap_or(schema)
    }
}

fn behind<'a>(schema: &'a Value, root: &'a Value) -> Option<&'a Value> {
    if schema.get("properties").is_some() {
        return None;
    }
    if schema.get("$ref").is_some() {
        return referred_to(schema, root);
    }
    let branches =
        ["anyOf", "oneOf", "allOf"].into_iter().find_map(|keyword| schema.get(keyword))?;
    only(branches.as_array()?.iter().filter(|branch| type_of(branch) != Some("null")))
}

fn scalar(schema: &Value) -> Option<Scalar> {
    let constant = schema.get("const").map(|value| vec![value.clone()]);
    if let Some(options) = schema.get("enum").and_then(Value::as_array).cloned().or(constant) {
        return Some(Scalar::Among(options));
    }
    match type_of(schema)? {
        "string" => Some(Scalar::Text),
        "number" | "integer" => Some(Scalar::Number),
        "boolean" => Some(Scalar::Among(vec![Value::Bool(true), Value::Bool(false)])),
        _ => None,
    }
}

fn type_of(schema: &Value) -> Option<&str> {
    match schema.get("type")? {
        Value::Array(types) => {
            only(types.iter().filter_map(Value::as_str).filter(|it| *it != "null"))
        }
        one => one.as_str(),
    }
}

/// Servers say so by naming no properties, though that would allow any.
fn takes_nothing(schema: &JsonObject) -> bool {
    let describes = |keyword: &str| match schema.get(keyword) {
        Some(Value::Object(members)) => !members.is_empty(),
        Some(value) => *value != Value::Bool(false),
        None => false,
    };
    let keywords = [
        "properties",
        "additionalProperties",
        "patternProperties",
        "$ref",
        "anyOf",
        "oneOf",
        "allOf",
    ];
    !keywords.into_iter().any(describes)
}

fn only<T>(mut all: impl Iterator<Item = T>) -> Option<T> {
    all.next().filter(|_| all.next().is_none())
}
