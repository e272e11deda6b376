//! One entry of the file, with its fields checked and written as the server would.

use bawwab_connectors::clean_headers;
use bawwab_model::{FieldError, Flaw, JsonObject, SecretValue, trim};
use bawwab_policy::embedded::PLACEHOLDER;
use serde_json::{Value, json};

use super::{
    field::{Field, Form, get, text, typed},
    hidden::check_is_hidden,
    kinds::{ENGAGED, Kind, TOOL},
    variables,
};

/// What the file says about one thing. Its fields have names in place of ids.
#[derive(Clone)]
pub struct Entry {
    pub kind: Kind,
    /// Where it is in the file, such as `grants[2]`.
    pub place: String,
    pub fields: JsonObject,
    /// The variables that are not set, each after the field that uses it.
    pub unset: Vec<(&'static str, String)>,
}

impl Entry {
    pub fn read(kind: Kind, place: String, mut given: JsonObject) -> Result<Self, FieldError> {
        if kind == Kind::Secrets {
            env_as_value(&mut given)?;
        }
        let mut unset = Vec::new();
        let known: Vec<Field> = kind.fields(&given).copied().collect();
        for field in known.iter().filter(|field| field.takes_variables()) {
            let Some(value) = given.get_mut(field.name) else { continue };
            if field.form == Form::Sealed {
                check_has_no_credential(value, field.name)?;
            }
            let used = variables::used(value);
            unset.extend(variables::expand(value).into_iter().map(|name| (field.name, name)));
            check_is_hidden(field, value, &used)?;
        }
        let mut fields = clean_all(&known, given, |field| field.is_key)?;
        clean_parts(kind, &mut fields)?;
        Ok(Self { kind, place, fields, unset })
    }

    pub fn get(&self, name: &str) -> &Value {
        get(&self.fields, name)
    }

    pub fn text(&self, name: &str) -> &str {
        text(&self.fields, name)
    }

    pub fn key(&self) -> Value {
        self.kind.key_of(&self.fields)
    }

    pub fn label(&self) -> String {
        self.kind.label(&self.fields)
    }

    /// Returns its fields, with the default of each that it leaves out.
    pub fn with_defaults(&self) -> JsonObject {
        let mut whole = self.kind.defaults(&self.fields);
        whole.extend(self.fields.clone());
        whole
    }
}

/// Cleans each field. It refuses an unknown one, and the lack of a required one that `is_needed`.
fn clean_all(
    known: &[Field],
    given: JsonObject,
    is_needed: fn(&Field) -> bool,
) -> Result<JsonObject, FieldError> {
    let mut fields = JsonObject::new();
    for (name, value) in given {
        let field = known.iter().find(|it| it.name == name).ok_or(Flaw::UnknownField.at(&name))?;
        fields.insert(name, field.clean(value)?);
    }
    let mut needed = known.iter().filter(|field| field.is_required && is_needed(field));
    match needed.find(|field| !fields.contains_key(field.name)) {
        Some(missing) => Err(Flaw::Required.at(missing.name)),
        None => Ok(fields),
    }
}

/// Cleans what the table of kinds cannot describe.
fn clean_parts(kind: Kind, fields: &mut JsonObject) -> Result<(), FieldError> {
    let clean_part = |known: &[Field], place: String, part: &mut Value| {
        let given = part.as_object().cloned().unwrap_or_default();
        let placed = |it: FieldError| FieldError { field: format!("{place}.{}", it.field), ..it };
        clean_all(known, given, |_| true).map(|clean| *part = clean.into()).map_err(placed)
    };
    match kind {
        Kind::Connectors => {
            if let Some(headers) = typed(fields, "headers") {
                fields.insert("headers".to_owned(), json!(clean_headers(headers)?));
            }
            let tools = fields.get_mut("tools").and_then(Value::as_object_mut);
            for (name, tool) in tools.into_iter().flatten() {
                clean_part(TOOL, format!("tools.{name}"), tool)?;
            }
        }
        Kind::Engagements => {
            let connectors = fields.get_mut("connectors").and_then(Value::as_array_mut);
            for (at, connector) in connectors.into_iter().flatten().enumerate() {
                clean_part(ENGAGED, format!("connectors[{at}]"), connector)?;
            }
        }
        Kind::Grants if !fields.contains_key("effect") => return Err(Flaw::Required.at("effect")),
        // A grant that the file spells out is written directly, as one made over REST is.
        Kind::Grants => drop(fields.entry("yields_to_denies").or_insert(json!(false))),
        Kind::HttpCredentials | Kind::SignOn if fields.contains_key("vault") => {
            let mut values = ["credentials", "client_secret"].into_iter();
            if let Some(value) = values.find(|name| fields.contains_key(*name)) {
                return Err(FieldError::invalid(value, "cannot be given with `vault`"));
            }
        }
        Kind::Secrets => match (fields.get("value").and_then(Value::as_str), fields.get("vault")) {
            (Some(value), None) => {
                SecretValue::try_from(value.to_owned()).map_err(|flaw| flaw.at("env"))?;
            }
            (None, None) => return Err(Flaw::Required.at("env")),
            (Some(_), Some(_)) => {
                return Err(FieldError::invalid("vault", "cannot be given with `env`"));
            }
            (None, Some(_)) => {}
        },
        _ => {}
    }
    Ok(())
}

/// Reads a secret's `env = "NAME"` as `value = "${NAME}"`.
fn env_as_value(given: &mut JsonObject) -> Result<(), FieldError> {
    let Some(name) = given.shift_remove("env") else { return Ok(()) };
    // Someone may have put the value itself there, so a wrong name is not quoted.
    let name = name.as_str().map(trim).filter(|name| variables::is_name(name));
    let name = name.ok_or(FieldError::invalid("env", "must name an environment variable"))?;
    given.insert("value".to_owned(), json!(format!("${{{name}}}")));
    Ok(())
}

/// Refuses a credential that is typed into the file, which is meant for git.
fn check_has_no_credential(value: &Value, place: &str) -> Result<(), FieldError> {
    match value {
        Value::Object(parts) => {
            let mut secret = parts.iter().filter(|(name, _)| *name != "username");
            secret
                .try_for_each(|(name, it)| check_has_no_credential(it, &format!("{place}.{name}")))
        }
        Value::String(text) if variables::has_variable(text) && !text.contains(PLACEHOLDER) => {
            Ok(())
        }
        _ => Err(FieldError::invalid(
            place,
            "is a credential, so it must come from an environment variable, as \"${NAME}\"",
        )),
    }
}
