//! What a provider can learn of this service.

use axum::{Router, extract::Path, routing::get};
use bawwab_model::Code;
use serde_json::{Value, json};

use super::{
    error::{Scim, ScimError},
    list::{MOST_RESULTS, list_response},
    schema::{GROUP, Schema, USER},
};
use crate::Api;

const CORE: &str = "urn:ietf:params:scim:schemas:core:2.0";

pub fn routes() -> Router<Api> {
    let all = |describe: fn(&Schema) -> Value| {
        get(async move || list_response(2, 0, [&USER, &GROUP].map(describe).into()))
    };
    let one = |describe: fn(&Schema) -> Value| {
        get(async move |Path(id): Path<String>| {
            let found = [&USER, &GROUP]
                .map(describe)
                .into_iter()
                .find(|it| it.get("id") == Some(&json!(id)));
            found
                .map(Scim)
                .ok_or_else(|| ScimError::from(Code::NotFound.because("Nothing has such an id.")))
        })
    };
    Router::new()
        .route("/ServiceProviderConfig", get(async || Scim(configuration())))
        .route("/ResourceTypes", all(resource_type))
        .route("/ResourceTypes/{id}", one(resource_type))
        .route("/Schemas", all(schema))
        .route("/Schemas/{id}", one(schema))
}

fn configuration() -> Value {
    let no = json!({"supported": false});
    json!({
        "schemas": [format!("{CORE}:ServiceProviderConfig")],
        "patch": {"supported": true},
        "filter": {"supported": true, "maxResults": MOST_RESULTS},
        "bulk": {"supported": false, "maxOperations": 0, "maxPayloadSize": 0},
        "changePassword": no,
        "sort": no,
        "etag": no,
        "authenticationSchemes": [
            {"type": "oauthbearertoken", "name": "API key", "description": "An API key with the role `scim`, as a bearer token."},
        ],
        "meta": {"resourceType": "ServiceProviderConfig"},
    })
}

fn resource_type(of: &Schema) -> Value {
    json!({
        "schemas": [format!("{CORE}:ResourceType")],
        "id": of.name,
        "name": of.name,
        "endpoint": format!("/{}s", of.name),
        "schema": of.urn,
        "meta": {"resourceType": "ResourceType"},
    })
}

fn schema(of: &Schema) -> Value {
    json!({
        "schemas": [format!("{CORE}:Schema")],
        "id": of.urn,
        "name": of.name,
        "attributes": of.describe(),
        "meta": {"resourceType": "Schema"},
    })
}
