//! One request from a provider: whose key it has, what it sent, and how it is to be answered.

use std::fmt::Display;

use axum::{
    extract::{FromRequest, Request},
    http::Method,
};
use bawwab_gateway::{Identity, MemoryPermit, Provisioner, admin::Provisioned};
use bawwab_http::{body::read_body, credentials::presented};
use bawwab_model::{Code, JsonObject, parse_json, trim};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{error::ScimError, list::Asked, patch, schema::Schema};
use crate::Api;

pub const BASE: &str = "/scim/v2";

pub struct ScimRequest {
    pub key: Provisioner,
    pub body: Value,
    method: Method,
    asked: Asked,
    base: String,
    _memory: MemoryPermit,
}

impl FromRequest<Api> for ScimRequest {
    type Rejection = ScimError;

    /// The key alone names the tenant, since providers can send no other header.
    async fn from_request(request: Request, api: &Api) -> Result<Self, ScimError> {
        let (parts, body) = request.into_parts();
        let Some(Identity::Person(person)) = presented(api, &parts.headers).await? else {
            return Err(Code::Unauthenticated
                .because("Send `Authorization: Bearer` with an API key.")
                .into());
        };
        let memory = api.admission.permit_for_person(person.tenant, person.user.id)?;
        let key = person.into_provisioner()?;
        let bytes = read_body(&memory, &parts, body).await.map_err(|refusal| refusal.0)?;
        let body = match str::from_utf8(&bytes).ok().map(|text| parse_json(trim(text))) {
            _ if matches!(parts.method, Method::GET | Method::DELETE) => Value::Null,
            Some(Ok(object @ Value::Object(_))) => object,
            _ => return Err(ScimError::bad("invalidSyntax", "The body must be a JSON object.")),
        };
        let asked = match parts.uri.path().ends_with("/.search") {
            true => Asked(body.clone()),
            false => Asked::in_query(parts.uri.query()),
        };
        Ok(Self {
            key,
            body,
            method: parts.method,
            asked,
            base: api.options.public_url.link(BASE),
            _memory: memory,
        })
    }
}

impl ScimRequest {
    pub fn asked(&self) -> &Asked {
        &self.asked
    }

    /// Returns what a `PUT` or a `PATCH` makes of a resource.
    pub fn edited<T: Serialize + DeserializeOwned>(
        &self,
        schema: &Schema,
        stored: T,
    ) -> Result<T, ScimError> {
        if self.method == Method::PUT {
            return schema.read(&self.body);
        }
        let mut attributes = fields(stored);
        patch::apply(schema, &mut attributes, &self.body)?;
        schema.read(&attributes.into())
    }

    pub fn location(&self, schema: &Schema, id: impl Display) -> String {
        format!("{}/{}s/{id}", self.base, schema.name)
    }

    /// Writes a resource, with the attributes that the request asks for.
    pub fn shown(
        &self,
        schema: &Schema,
        resource: &Provisioned<impl Display, impl Serialize>,
    ) -> Value {
        let Provisioned { id, created_at, attributes } = resource;
        let mut shown = fields(json!({"schemas": [schema.urn], "id": id.to_string()}));
        shown.extend(fields(attributes));
        let meta = json!({"resourceType": schema.name, "created": created_at, "location": self.location(schema, id)});
        shown.insert("meta".to_owned(), meta);
        self.asked.project(schema, shown.into())
    }
}

fn fields(object: impl Serialize) -> JsonObject {
    if let Value::Object(fields) = json!(object) { fields } else { JsonObject::new() }
}
