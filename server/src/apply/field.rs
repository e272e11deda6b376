//! One field of an entry: its type, its default, and what REST calls it.

use bawwab_model::{ConnectorKind, FieldError, JsonObject, field_error};
use icu_normalizer::ComposingNormalizerBorrowed;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::kinds::Kind;

/// Describes a field. The methods that build one are for the table in `kinds`.
#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    pub rest_name: &'static str,
    pub form: Form,
    /// Checks a typed value, and writes it as the server would. The second argument is its name.
    clean: fn(Value, &str) -> Result<Value, FieldError>,
    /// Evens out the ways of writing one value that `clean` cannot, for comparing it.
    pub compared: fn(&Value) -> Value,
    /// What the field is if a new entry leaves it out. `None` if the server works that out.
    pub default: Option<fn() -> Value>,
    /// An entry finds what exists by its key fields.
    pub is_key: bool,
    pub is_required: bool,
    pub sent: Sent,
    /// The kinds of connector that have it. Empty for a field that all have.
    pub only: &'static [ConnectorKind],
}

const LONGEST_IN_PLAN: usize = 80;

/// How a field's value in the file differs from its value over REST.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Plain,
    /// It may have credentials inside, which the server hides and variables supply.
    Embedding,
    /// It is a credential, which the server never shows and only a variable supplies.
    Sealed,
    /// A name in place of an id.
    Reference(Kind),
    /// Registered clients' names in place of their ids, among URLs.
    Clients,
    /// Workflow steps, which name HTTP credentials and may have credentials inside.
    Steps,
}

/// Which requests take a field.
#[derive(Clone, Copy, PartialEq)]
pub enum Sent {
    Always,
    OnlyAtCreation,
    OnlyAfterCreation,
    /// It has requests of its own, or it chooses the route.
    Apart,
}

/// A field that the server fills in if it is left out.
pub const fn plain<T: DeserializeOwned + Serialize>(name: &'static str) -> Field {
    Field {
        name,
        rest_name: name,
        form: Form::Plain,
        clean: clean_as::<T>,
        compared: Value::clone,
        default: None,
        is_key: false,
        is_required: false,
        sent: Sent::Always,
        only: &[],
    }
}

pub const fn required<T: DeserializeOwned + Serialize>(name: &'static str) -> Field {
    plain::<T>(name).required()
}

/// A field that may have no value. The file says that with `false`.
pub const fn optional<T: DeserializeOwned + Serialize>(name: &'static str) -> Field {
    plain::<T>(name).or(|| Value::Null)
}

pub const fn defaulted<T: DeserializeOwned + Serialize + Default>(name: &'static str) -> Field {
    plain::<T>(name).or(|| json!(T::default()))
}

pub const fn sealed(name: &'static str) -> Field {
    plain::<Value>(name).of_form(Form::Sealed)
}

/// A field that names something of another kind.
pub const fn reference(name: &'static str, rest_name: &'static str, kind: Kind) -> Field {
    Field { rest_name, ..optional::<Value>(name).of_form(Form::Reference(kind)) }
}

impl Field {
    pub const fn key(self) -> Self {
        Self { is_key: true, compared: as_read, ..self }
    }

    pub const fn compared(self, compared: fn(&Value) -> Value) -> Self {
        Self { compared, ..self }
    }

    pub const fn required(self) -> Self {
        Self { is_required: true, default: None, ..self }
    }

    pub const fn or(self, default: fn() -> Value) -> Self {
        Self { default: Some(default), ..self }
    }

    pub const fn without_default(self) -> Self {
        Self { default: None, ..self }
    }

    pub const fn of_form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    pub const fn embedding(self) -> Self {
        self.of_form(Form::Embedding)
    }

    pub const fn sent(self, sent: Sent) -> Self {
        Self { sent, ..self }
    }

    pub const fn fixed(self) -> Self {
        self.sent(Sent::OnlyAtCreation)
    }

    pub const fn only(self, only: &'static [ConnectorKind]) -> Self {
        Self { only, ..self }
    }

    pub fn default_value(&self) -> Option<Value> {
        self.default.map(|default| default())
    }

    pub fn takes_variables(&self) -> bool {
        matches!(self.form, Form::Embedding | Form::Sealed | Form::Steps)
    }

    /// Checks a value from the file, and writes it as the server would. TOML has no `null`, so a
    /// table or a list that needs one may be given as JSON text.
    pub fn clean(&self, typed: Value) -> Result<Value, FieldError> {
        if typed == false && self.default_value() == Some(Value::Null) {
            return Ok(Value::Null);
        }
        let json = typed.as_str().filter(|text| text.starts_with(['{', '[']));
        let json = json.and_then(|text| serde_json::from_str(text).ok());
        self.clean_in_form(typed).or_else(|error| self.clean_in_form(json.ok_or(error)?))
    }

    fn clean_in_form(&self, typed: Value) -> Result<Value, FieldError> {
        match self.form {
            Form::Reference(kind) => kind.clean_reference(typed, self.name),
            Form::Steps => {
                // The steps' type wants ids, and which they are does not matter to it.
                let (mut names, id) = (Vec::new(), bawwab_model::HttpCredentialId::generate());
                let steps = self.to_rest(typed, &mut |_, name| {
                    names.push(name);
                    json!(id)
                });
                let mut names = names.into_iter();
                let steps = (self.clean)(steps, self.name)?;
                Ok(self.to_file(steps, &mut |_, id| names.next().unwrap_or(id)))
            }
            _ => (self.clean)(typed, self.name),
        }
    }

    /// Replaces each name in a value with what `id_of` gives for it.
    pub fn to_rest(self, value: Value, id_of: &mut dyn FnMut(Kind, Value) -> Value) -> Value {
        self.replace_references(value, ("http_credential", "http_credential_id"), id_of)
    }

    /// Replaces each id in a value with what `name_of` gives for it.
    pub fn to_file(self, value: Value, name_of: &mut dyn FnMut(Kind, Value) -> Value) -> Value {
        self.replace_references(value, ("http_credential_id", "http_credential"), name_of)
    }

    fn replace_references(
        &self,
        mut value: Value,
        (from, to): (&str, &str),
        replace: &mut dyn FnMut(Kind, Value) -> Value,
    ) -> Value {
        match (self.form, &mut value) {
            (_, Value::Null) => {}
            (Form::Reference(kind), _) => return replace(kind, value),
            (Form::Clients, Value::Array(clients)) => {
                let is_url = |it: &Value| it.as_str().is_some_and(|it| it.starts_with("https://"));
                for client in clients.iter_mut().filter(|it| !is_url(it)) {
                    *client = replace(Kind::OauthClients, client.take());
                }
            }
            (Form::Steps, Value::Array(steps)) => {
                let requests = steps.iter_mut().map(|it| it.pointer_mut("/action/http_request"));
                for request in requests.flatten().filter_map(Value::as_object_mut) {
                    if let Some(credential) = request.shift_remove(from) {
                        let credential = replace(Kind::HttpCredentials, credential);
                        request.shift_insert(0, to.to_owned(), credential);
                    }
                }
            }
            _ => {}
        }
        value
    }
}

fn clean_as<T: DeserializeOwned + Serialize>(
    typed: Value,
    name: &str,
) -> Result<Value, FieldError> {
    // Inside an object, so that an error's path starts with the field's name.
    let text = json!({name: typed}).to_string();
    let json = &mut serde_json::Deserializer::from_str(&text);
    let read: std::collections::BTreeMap<String, T> =
        serde_path_to_error::deserialize(json).map_err(|error| field_error(&error))?;
    Ok(json!(read.into_values().next()))
}

/// Editors differ in how they save an accent or a space, and names that read alike are one name.
fn as_read(value: &Value) -> Value {
    let composed = |text| ComposingNormalizerBorrowed::new_nfc().normalize(text);
    value
        .as_str()
        .map_or_else(|| value.clone(), |it| composed(it).replace(char::is_whitespace, " ").into())
}

/// Returns a field's value, or `null` if it is not there.
pub fn get<'a>(fields: &'a JsonObject, name: &str) -> &'a Value {
    fields.get(name).unwrap_or(&Value::Null)
}

/// Returns a field's text, which is empty if it has none.
pub fn text<'a>(fields: &'a JsonObject, name: &str) -> &'a str {
    get(fields, name).as_str().unwrap_or_default()
}

/// Reads a field as its type. Returns `None` if it is not there.
pub fn typed<T: DeserializeOwned>(fields: &JsonObject, name: &str) -> Option<T> {
    serde_json::from_value(fields.get(name)?.clone()).ok()
}

/// Returns the fields of something that serialises as an object.
pub fn fields_of(value: impl Serialize) -> JsonObject {
    match json!(value) {
        Value::Object(fields) => fields,
        _ => JsonObject::new(),
    }
}

/// Lists a patch's fields for the plan, each with both values if they are short and not secret.
pub fn changed<'a>(
    before: &JsonObject,
    patch: &JsonObject,
    fields: impl Iterator<Item = &'a Field>,
) -> String {
    let open: Vec<&str> = fields.filter(|it| !it.takes_variables()).map(|it| it.name).collect();
    let each = patch.iter().map(|(name, after)| {
        let values = format!("{} → {after}", get(before, name));
        let is_shown = open.contains(&name.as_str()) && values.len() <= LONGEST_IN_PLAN;
        if is_shown { format!("{name} {values}") } else { name.clone() }
    });
    Vec::from_iter(each).join(", ")
}
