//! Applying a `PatchOp` to a resource's attributes.

use std::collections::HashSet;

use bawwab_model::JsonObject;
use serde_json::{Value, json};

use super::{
    error::ScimError,
    filter::comparison,
    schema::{Attribute, Schema, field, named},
};

const MOST_OPERATIONS: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
enum Op {
    Add,
    Replace,
    Remove,
}

/// An attribute, perhaps some of its items, and perhaps one of their parts.
struct Path {
    attribute: &'static Attribute,
    items: Option<(&'static str, String)>,
    part: Option<&'static Attribute>,
}

/// Applies each operation in turn. One on an attribute that Bawwab does not keep does nothing.
pub fn apply(schema: &Schema, resource: &mut JsonObject, message: &Value) -> Result<(), ScimError> {
    let operations = field(message, "Operations")
        .and_then(Value::as_array)
        .filter(|it| it.len() <= MOST_OPERATIONS);
    for operation in operations.ok_or_else(|| {
        ScimError::bad("invalidSyntax", "`Operations` must be a list of 1,000 at most.")
    })? {
        let text = |name: &str| field(operation, name).and_then(Value::as_str);
        let op = match &*text("op").unwrap_or_default().to_lowercase() {
            "add" => Op::Add,
            "replace" => Op::Replace,
            "remove" => Op::Remove,
            _ => {
                return Err(ScimError::bad(
                    "invalidSyntax",
                    "`op` must be `add`, `replace` or `remove`.",
                ));
            }
        };
        let value = field(operation, "value").unwrap_or(&Value::Null);
        let targets: Vec<(&str, &Value)> = match (text("path"), value) {
            (Some(path), _) => vec![(path, value)],
            (None, Value::Object(fields)) if op != Op::Remove => {
                fields.iter().map(|(path, value)| (&**path, value)).collect()
            }
            (None, _) => {
                return Err(ScimError::bad("noTarget", "The operation names no attribute."));
            }
        };
        for (path, value) in targets {
            if let Some(path) = Path::parse(schema, path)? {
                path.apply(op, resource, value)?;
            }
        }
    }
    Ok(())
}

impl Path {
    fn parse(schema: &Schema, text: &str) -> Result<Option<Self>, ScimError> {
        let unread =
            || ScimError::bad("invalidPath", format!("The path `{text:.200}` cannot be read."));
        let own = schema.unprefixed(text.trim());
        let (name, mut rest) = own.split_at(own.find(['.', '[']).unwrap_or(own.len()));
        let Some(attribute) = named(schema.attributes, name) else { return Ok(None) };
        let mut items = None;
        if let Some(inside) = rest.strip_prefix('[') {
            let (key, value, after) =
                comparison(inside).filter(|_| attribute.is_list).ok_or_else(unread)?;
            items = Some((named(attribute.parts, key).ok_or_else(unread)?.name, value));
            rest = after.strip_prefix(']').ok_or_else(unread)?;
        }
        Ok(match rest.strip_prefix('.') {
            Some(part) => {
                named(attribute.parts, part).map(|part| Self { attribute, items, part: Some(part) })
            }
            None if rest.is_empty() => Some(Self { attribute, items, part: None }),
            None => return Err(unread()),
        })
    }

    fn apply(&self, op: Op, resource: &mut JsonObject, value: &Value) -> Result<(), ScimError> {
        let Attribute { name, is_list, is_required, parts, .. } = self.attribute;
        let old = resource.remove(*name);
        let new = match (&self.items, self.part) {
            _ if op == Op::Remove && *is_required => {
                return Err(ScimError::bad("mutability", format!("`{name}` is required.")));
            }
            (None, None) if *is_list => Some(self.whole_list(op, items_of(old), value).into()),
            _ if *is_list => Some(self.some_items(op, items_of(old), value).into()),
            (_, None) if op == Op::Remove => None,
            _ if parts.is_empty() => self.attribute.clean(value),
            _ => Some(self.edited(op, old.unwrap_or(json!({})), value)),
        };
        resource.extend(new.map(|new| ((*name).to_owned(), new)));
        Ok(())
    }

    /// Entra removes members by listing them as the value, where the RFC would remove them all.
    fn whole_list(&self, op: Op, mut old: Vec<Value>, value: &Value) -> Vec<Value> {
        let given = items_of(self.attribute.clean(value));
        if op == Op::Replace || op == Op::Remove && value.is_null() {
            return given;
        }
        let values: HashSet<&Value> = given.iter().filter_map(|item| item.get("value")).collect();
        old.retain(|item| item.get("value").is_none_or(|it| !values.contains(it)));
        old.extend(given.iter().filter(|_| op == Op::Add).cloned());
        old
    }

    /// Entra sets `emails[type eq "work"].value` whether or not there is such an item yet.
    fn some_items(&self, op: Op, mut items: Vec<Value>, value: &Value) -> Vec<Value> {
        let is_meant = |item: &Value| {
            self.items.as_ref().is_none_or(|(key, wanted)| {
                item.get(key)
                    .and_then(Value::as_str)
                    .is_some_and(|it| it.eq_ignore_ascii_case(wanted))
            })
        };
        if op == Op::Remove && self.part.is_none() {
            items.retain(|item| !is_meant(item));
            return items;
        } else if op != Op::Remove && !items.iter().any(is_meant) {
            items.push(self.items.iter().map(|(key, wanted)| (*key, wanted.as_str())).collect());
        }
        items
            .into_iter()
            .map(|item| if is_meant(&item) { self.edited(op, item, value) } else { item })
            .collect()
    }

    /// Sets or removes the path's part of one complex value, or else merges `value` into that.
    fn edited(&self, op: Op, mut item: Value, value: &Value) -> Value {
        if let Some(fields) = item.as_object_mut() {
            match (self.part, self.attribute.clean_one(value)) {
                (Some(part), _) => {
                    fields.remove(part.name);
                    fields.extend(
                        part.clean(value)
                            .filter(|_| op != Op::Remove)
                            .map(|it| (part.name.to_owned(), it)),
                    );
                }
                (None, Some(Value::Object(given))) => fields.extend(given),
                (None, _) => fields.clear(),
            }
        }
        item
    }
}

fn items_of(list: Option<Value>) -> Vec<Value> {
    if let Some(Value::Array(items)) = list { items } else { Vec::new() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scim::schema::USER;

    #[test]
    fn a_fuzzed_patch_sets_only_attributes_of_the_schema_or_is_refused() {
        let user = json!({"userName": "ali", "emails": [{"type": "work", "value": "a@b.c"}]});
        let message = json!({"Operations": [
        {"op": "Replace", "path": "emails[type eq \"work\"].value", "value": "d@e.f"},
        {"op": "add", "value": {"name.givenName": "Ali", "active": "False", "title": "Dr"}},
        {"op": "remove", "path": "emails", "value": [{"value": "d@e.f"}]},
        ]});
        bawwab_fuzz::documents(&[message], |message| {
            let mut user = user.as_object().unwrap().clone();
            match apply(&USER, &mut user, message) {
                Ok(()) => assert!(
                    user.keys().all(|key| USER.attributes.iter().any(|it| it.name == key.as_str()))
                ),
                Err(error) => assert_eq!(error.1.status, 400),
            }
        });
    }
}
