//! The attributes that Bawwab keeps, and reading them as providers really send them.

use bawwab_model::JsonObject;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::error::ScimError;

/// One attribute of a user or a group, or one part of such an attribute.
pub struct Attribute {
    pub name: &'static str,
    kind: &'static str,
    pub is_list: bool,
    pub is_required: bool,
    pub parts: &'static [Attribute],
}

/// A type of resource.
pub struct Schema {
    pub name: &'static str,
    pub urn: &'static str,
    pub attributes: &'static [Attribute],
}

const fn text(name: &'static str) -> Attribute {
    Attribute { name, kind: "string", is_list: false, is_required: false, parts: &[] }
}

const fn complex(name: &'static str, is_list: bool, parts: &'static [Attribute]) -> Attribute {
    Attribute { kind: "complex", is_list, parts, ..text(name) }
}

/// Every resource has it, and so no schema lists it.
const EXTERNAL_ID: Attribute = text("externalId");

pub const USER: Schema = Schema {
    name: "User",
    urn: "urn:ietf:params:scim:schemas:core:2.0:User",
    attributes: &[
        EXTERNAL_ID,
        Attribute { is_required: true, ..text("userName") },
        text("displayName"),
        complex("name", false, &[text("formatted"), text("givenName"), text("familyName")]),
        complex(
            "emails",
            true,
            &[text("value"), text("type"), Attribute { kind: "boolean", ..text("primary") }],
        ),
        Attribute { kind: "boolean", ..text("active") },
    ],
};

pub const GROUP: Schema = Schema {
    name: "Group",
    urn: "urn:ietf:params:scim:schemas:core:2.0:Group",
    attributes: &[
        EXTERNAL_ID,
        Attribute { is_required: true, ..text("displayName") },
        complex("members", true, &[text("value"), Attribute { kind: "reference", ..text("$ref") }]),
    ],
};

/// Finds an attribute by its name, whose case does not matter.
pub fn named<'a>(among: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
    among.iter().find(|attribute| attribute.name.eq_ignore_ascii_case(name))
}

/// Finds a field of a message by its name, whose case does not matter.
pub fn field<'a>(message: &'a Value, name: &str) -> Option<&'a Value> {
    message
        .as_object()?
        .iter()
        .find(|(key, _)| key.eq_ignore_ascii_case(name))
        .map(|(_, value)| value)
}

impl Schema {
    /// Reads a resource. What Bawwab does not keep is ignored, since providers send much by default.
    pub fn read<T: DeserializeOwned>(&self, sent: &Value) -> Result<T, ScimError> {
        serde_path_to_error::deserialize(clean_all(self.attributes, sent)).map_err(|error| {
            ScimError::bad(
                "invalidValue",
                format!(
                    "`{:.100}` cannot be read: {:.200}.",
                    error.path().to_string(),
                    error.inner().to_string()
                ),
            )
        })
    }

    /// Removes this schema's URN from the start of an attribute's name, if it is there.
    pub fn unprefixed<'a>(&self, name: &'a str) -> &'a str {
        let own = name
            .split_at_checked(self.urn.len())
            .filter(|(urn, _)| urn.eq_ignore_ascii_case(self.urn));
        own.and_then(|(_, rest)| rest.strip_prefix(':')).unwrap_or(name)
    }

    /// Describes its attributes, for `/Schemas`.
    pub fn describe(&self) -> Vec<Value> {
        self.attributes
            .iter()
            .filter(|it| it.name != EXTERNAL_ID.name)
            .map(Attribute::describe)
            .collect()
    }
}

impl Attribute {
    /// Returns a value in its one spelling, or `None` if it is null or empty.
    pub fn clean(&self, sent: &Value) -> Option<Value> {
        match sent {
            Value::Array(items) if self.is_list => {
                Some(items.iter().filter_map(|it| self.clean_one(it)).collect())
            }
            one if self.is_list => self.clean_one(one).map(|it| json!([it])),
            one => self.clean_one(one),
        }
    }

    /// Like [`Self::clean`], for one item of a list. Entra sends booleans as `"True"` and `"False"`.
    pub fn clean_one(&self, sent: &Value) -> Option<Value> {
        match sent {
            Value::Null => None,
            Value::String(text) if text.trim().is_empty() => None,
            Value::String(text) if self.kind == "boolean" => {
                Some(text.to_lowercase().parse().map_or_else(|_| sent.clone(), Value::Bool))
            }
            Value::Object(_) => Some(clean_all(self.parts, sent)),
            _ => Some(sent.clone()),
        }
    }

    fn describe(&self) -> Value {
        let mut described = json!({
            "name": self.name,
            "type": self.kind,
            "multiValued": self.is_list,
            "required": self.is_required,
            "caseExact": false,
            "mutability": "readWrite",
            "returned": "default",
            "uniqueness": if self.is_required { "server" } else { "none" },
        });
        let more = match self.kind {
            "complex" => Some(("subAttributes", self.parts.iter().map(Self::describe).collect())),
            "reference" => Some(("referenceTypes", json!([USER.name]))),
            _ => None,
        };
        described
            .as_object_mut()
            .zip(more)
            .map(|(fields, (name, value))| fields.insert(name.to_owned(), value));
        described
    }
}

fn clean_all(attributes: &[Attribute], sent: &Value) -> Value {
    let kept = attributes
        .iter()
        .filter_map(|it| Some((it.name.to_owned(), it.clean(field(sent, it.name)?)?)));
    kept.collect::<JsonObject>().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fuzzed_user_is_cleaned_to_one_that_needs_no_more() {
        let user = json!({
        "USERNAME": "ali", "active": "True", "name": {"givenName": "Ali", "title": "Dr"},
        "emails": [{"value": "a@b.c", "primary": "false"}],
        });
        bawwab_fuzz::documents(&[user], |sent| {
            let cleaned = clean_all(USER.attributes, sent);
            assert_eq!(clean_all(USER.attributes, &cleaned), cleaned);
        });
    }
}
