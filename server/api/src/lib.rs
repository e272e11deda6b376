//! Bawwab's REST API, and its routes for git, triggers' events, OAuth and SCIM.

mod auth;
mod export;
mod git;
mod hooks;
mod oauth;
mod openapi;
mod openapi_codegen;
mod request;
mod rest;
mod scim;

use std::{convert::Infallible, ops::Deref};

use axum::{
    Router,
    body::Bytes,
    extract::FromRequestParts,
    http::{header::CONTENT_TYPE, request::Parts},
    middleware::{from_fn, from_fn_with_state, map_response, map_response_with_state},
    response::Response,
    routing::{any, get},
};
use bawwab_gateway::{Gateway, LOG_KEYS_PATH};
use bawwab_http::reply::{Done, Refusal, never_cached};
use bawwab_model::Code;
use serde_json::json;

use self::{
    auth::{identify, session},
    request::versions,
    rest::idempotency,
};

pub use self::auth::identify::TENANT_HEADER;

/// Gives a handler the gateway's services, as its first argument.
#[derive(Clone)]
struct Api(Gateway);

impl Deref for Api {
    type Target = Gateway;

    fn deref(&self) -> &Gateway {
        &self.0
    }
}

impl FromRequestParts<Api> for Api {
    type Rejection = Infallible;

    async fn from_request_parts(_: &mut Parts, api: &Api) -> Result<Self, Infallible> {
        Ok(api.clone())
    }
}

/// Builds the routes under `/v1`, `/git`, `/hooks`, `/oauth`, `/.well-known` and `/scim`,
/// and the two probes.
pub fn router(gateway: Gateway) -> Router {
    let api = Api(gateway);
    let (rest, document) = rest::routes().split_for_parts();
    // As text, which takes less memory and is not copied for each request.
    let document = openapi_codegen::adapt(json!(openapi::complete(document))).to_string();
    let document = ([(CONTENT_TYPE, "application/json")], Bytes::from(document));
    let refuse = |code: Code, why: &'static str| async move || Refusal(code.because(why));
    let routes = rest
        .layer(from_fn_with_state(api.clone(), idempotency::once_per_key))
        .layer(from_fn(versions::read_if_match))
        .layer(from_fn_with_state(api.clone(), identify::identify))
        .layer(session::layer(&api))
        .layer(map_response_with_state(api.clone(), session::remember_browser))
        .route("/v1/openapi.json", get(async move || document))
        .route(&format!("{LOG_KEYS_PATH}/{{tenant}}"), get(rest::record::log::keys))
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(ready))
        .method_not_allowed_fallback(refuse(
            Code::MethodNotAllowed,
            "This path does not take that method.",
        ))
        .route(
            "/v1/{*unknown}",
            any(refuse(Code::NotFound, "There is no such route. `/docs` lists them.")),
        )
        .merge(git::routes())
        .merge(hooks::routes())
        .merge(oauth::routes())
        .merge(scim::routes());
    routes.with_state(api).layer(map_response(async |response: Response| never_cached(response)))
}

async fn ready(api: Api) -> Done<&'static str> {
    api.config.check_ready().await?;
    Ok("ready\n")
}
