//! Searches, and which attributes an answer shows.

use bawwab_model::ScimSearch;
use serde_json::{Value, json};
use url::form_urlencoded;

use super::{
    error::{Scim, ScimError},
    filter::conditions,
    schema::{Schema, field},
};

pub const MOST_RESULTS: u32 = 200;
const ALWAYS_SHOWN: [&str; 2] = ["schemas", "id"];

/// The parameters of a request, from its query or from the body of a `.search`.
pub struct Asked(pub Value);

impl Asked {
    pub fn in_query(query: Option<&str>) -> Self {
        Self(form_urlencoded::parse(query.unwrap_or_default().as_bytes()).collect())
    }

    pub fn search(&self, schema: &Schema) -> Result<ScimSearch, ScimError> {
        let filter =
            field(&self.0, "filter").and_then(Value::as_str).filter(|it| !it.trim().is_empty());
        Ok(ScimSearch {
            conditions: filter.map(|it| conditions(schema, it)).transpose()?.unwrap_or_default(),
            skip: self.number("startIndex")?.unwrap_or(1).saturating_sub(1),
            count: self.number("count")?.unwrap_or(MOST_RESULTS).min(MOST_RESULTS),
        })
    }

    /// Leaves only the `attributes` that were asked for, and none of the `excludedAttributes`.
    pub fn project(&self, schema: &Schema, mut resource: Value) -> Value {
        let (wanted, unwanted) =
            (self.names(schema, "attributes"), self.names(schema, "excludedAttributes"));
        if let Some(fields) = resource.as_object_mut() {
            fields.retain(|name, _| {
                let is_own = |asked: &str| asked.eq_ignore_ascii_case(name);
                let is_wanted = wanted.is_empty()
                    || wanted.iter().filter_map(|it| it.split('.').next()).any(is_own);
                ALWAYS_SHOWN.contains(&&**name)
                    || is_wanted && !unwanted.iter().copied().any(is_own)
            });
        }
        resource
    }

    fn names(&self, schema: &Schema, parameter: &str) -> Vec<&str> {
        let names: Vec<&str> = match field(&self.0, parameter) {
            Some(Value::String(names)) => names.split(',').collect(),
            Some(Value::Array(names)) => names.iter().filter_map(Value::as_str).collect(),
            _ => Vec::new(),
        };
        names
            .into_iter()
            .map(|name| schema.unprefixed(name.trim()))
            .filter(|name| !name.is_empty())
            .collect()
    }

    /// A negative number counts as the least that there is.
    fn number(&self, name: &str) -> Result<Option<u32>, ScimError> {
        let Some(given) = field(&self.0, name).filter(|it| !it.is_null()) else { return Ok(None) };
        let number = given.as_i64().or_else(|| given.as_str()?.trim().parse().ok());
        let number = number.ok_or_else(|| {
            ScimError::bad("invalidValue", format!("`{name}` must be a whole number."))
        })?;
        Ok(Some(number.max(0).try_into().unwrap_or(u32::MAX)))
    }
}

pub fn list_response(total: u32, skipped: u32, resources: Vec<Value>) -> Scim {
    Scim(json!({
        "schemas": ["urn:ietf:params:scim:api:messages:2.0:ListResponse"],
        "totalResults": total,
        "startIndex": u64::from(skipped) + 1,
        "itemsPerPage": resources.len(),
        "Resources": resources,
    }))
}
