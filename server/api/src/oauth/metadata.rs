//! The documents from which a client learns where and how to sign in.

use axum::http::{StatusCode, Uri};
use bawwab_gateway::{Egress, JWT_BEARER};
use bawwab_http::reply::Json;
use bawwab_model::{OauthCode, OauthError, Slug};
use serde_json::{Value, json};

use crate::Api;

pub const RESOURCE: &str = "/.well-known/oauth-protected-resource";

/// RFC 8414.
pub async fn authorization_server(api: Api) -> Json<Value> {
    let (url, methods) =
        (&api.options.public_url, ["none", "client_secret_basic", "client_secret_post"]);
    Json(json!({
        "issuer": url.origin(),
        "authorization_endpoint": url.link("/oauth/authorize"),
        "token_endpoint": url.link("/oauth/token"),
        "registration_endpoint": url.link("/oauth/register"),
        "revocation_endpoint": url.link("/oauth/revoke"),
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": ["authorization_code", "refresh_token", JWT_BEARER],
        "authorization_grant_profiles_supported": ["urn:ietf:params:oauth:grant-profile:id-jag"],
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": methods,
        "revocation_endpoint_auth_methods_supported": methods,
        "authorization_response_iss_parameter_supported": true,
        "client_id_metadata_document_supported": true,
    }))
}

/// RFC 9728. It answers for any slug, since the tenant is not known until someone signs in.
pub async fn protected_resource(
    api: Api,
    uri: Uri,
) -> Result<Json<Value>, (StatusCode, Json<OauthError>)> {
    let (url, path) =
        (&api.options.public_url, uri.path().strip_prefix(RESOURCE).unwrap_or_default());
    let endpoint = path.trim_end_matches('/');
    if !matches!(endpoint, "" | "/mcp")
        && endpoint.strip_prefix("/mcp/").is_none_or(|it| it.parse::<Slug>().is_err())
    {
        return Err((
            StatusCode::NOT_FOUND,
            Json(OauthCode::InvalidTarget.because("There is no such resource.")),
        ));
    }
    Ok(Json(json!({
        "resource": url.origin() + endpoint,
        "resource_name": "Bawwab",
        "authorization_servers": [url.origin()],
        "bearer_methods_supported": ["header"],
    })))
}

/// Bawwab's own description as a client, for the providers of the systems behind it.
pub async fn own_client(api: Api) -> Json<Value> {
    Json(Egress::own_client_document(&api.options.public_url))
}
