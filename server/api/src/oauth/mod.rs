//! The OAuth endpoints at which MCP clients sign in. They answer in OAuth's JSON, and none of them
//! reads a cookie, so any page may call them.

mod metadata;
mod wire;

use axum::{
    Router,
    extract::{RawQuery, Request},
    http::{StatusCode, header},
    response::{IntoResponse, Redirect, Response},
    routing::{any, get, post},
};
use bawwab_gateway::{TokenRequest, TokenResponse};
use bawwab_http::reply::Json;
use bawwab_model::{AuthorizationRequest, CLIENT_METADATA, OauthCode, SecretValue, parse_json};
use serde::Deserialize;
use serde_json::Value;
use tower_http::cors::{AllowHeaders, CorsLayer};

use self::wire::{OauthRefusal, Posted, read_form};
use crate::Api;

type Answer<T> = Result<T, OauthRefusal>;

pub fn routes() -> Router<Api> {
    let refuse = |status: StatusCode, why: &'static str| {
        async move || (status, Json(OauthCode::InvalidRequest.because(why)))
    };
    let cors = CorsLayer::permissive()
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([header::WWW_AUTHENTICATE]);
    Router::new()
        .route("/.well-known/oauth-authorization-server", get(metadata::authorization_server))
        .route(metadata::RESOURCE, get(metadata::protected_resource))
        .route(&format!("{}/{{*path}}", metadata::RESOURCE), get(metadata::protected_resource))
        .route(CLIENT_METADATA, get(metadata::own_client))
        .route("/oauth/register", post(register))
        .route("/oauth/authorize", get(authorize))
        .route("/oauth/token", post(token))
        .route("/oauth/revoke", post(revoke))
        .method_not_allowed_fallback(refuse(
            StatusCode::METHOD_NOT_ALLOWED,
            "This path does not take that method.",
        ))
        .route(
            "/.well-known/{*unknown}",
            any(refuse(StatusCode::NOT_FOUND, "There is no such document.")),
        )
        .layer(cors)
}

async fn register(api: Api, request: Request) -> Answer<(StatusCode, Json<Value>)> {
    let posted = Posted::read(&api, request).await?;
    let Some(Ok(Value::Object(described))) = str::from_utf8(&posted.body).ok().map(parse_json)
    else {
        return Err(OauthCode::InvalidClientMetadata
            .because("The body must be a JSON object.")
            .into());
    };
    Ok((StatusCode::CREATED, Json(api.authorization.register(&described).await?)))
}

async fn authorize(api: Api, RawQuery(query): RawQuery) -> Response {
    let beginning = async {
        let _memory = api.admission.permit_for_stranger()?;
        let request: AuthorizationRequest = read_form(query.unwrap_or_default().as_bytes())?;
        api.authorization.begin(&request).await
    };
    match beginning.await {
        Ok(next) => Redirect::to(&next).into_response(),
        // A 401 would have the browser ask for a password.
        Err(error) if error.error == OauthCode::InvalidClient => {
            (StatusCode::BAD_REQUEST, Json(error)).into_response()
        }
        Err(error) => OauthRefusal(error).into_response(),
    }
}

async fn token(api: Api, request: Request) -> Answer<Json<TokenResponse>> {
    let posted = Posted::read(&api, request).await?;
    let request: TokenRequest = read_form(&posted.body)?;
    Ok(Json(api.authorization.token(posted.login()?, request).await?))
}

async fn revoke(api: Api, request: Request) -> Answer<StatusCode> {
    #[derive(Deserialize)]
    struct Revocation {
        token: Option<SecretValue>,
    }

    let posted = Posted::read(&api, request).await?;
    let Revocation { token } = read_form(&posted.body)?;
    api.authorization.revoke(posted.login()?, token).await?;
    Ok(StatusCode::OK)
}
