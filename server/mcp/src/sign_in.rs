//! Who is calling, and where a client without a good token can get one.

use axum::{
    http::{HeaderValue, header, request::Parts},
    response::{IntoResponse, Response},
};
use bawwab_gateway::{Caller, Gateway};
use bawwab_http::{credentials::secret_in, reply::Refusal};
use bawwab_model::{Code, Problem, Slug};

pub async fn caller(
    gateway: &Gateway,
    request: &Parts,
    connector: Option<&Slug>,
) -> Result<Caller, Problem> {
    let secret = secret_in(&request.headers)?.ok_or_else(|| {
        Code::Unauthenticated
            .because("Sign in with OAuth, or send `Authorization: Bearer` with an agent's token.")
    })?;
    gateway.auth.identify_at_mcp(&secret, connector).await
}

/// Answers a request whose caller was refused. A 401 names this endpoint's metadata, by RFC 9728.
pub fn refusal(gateway: &Gateway, request: &Parts, problem: Problem) -> Response {
    let mut response = Refusal(problem).into_response();
    let path = format!("/.well-known/oauth-protected-resource{}", request.uri.path());
    let error = match secret_in(&request.headers) {
        Ok(None) => "",
        _ => r#", error="invalid_token""#,
    };
    let challenge =
        format!(r#"Bearer resource_metadata="{}"{error}"#, gateway.options.public_url.link(&path));
    if let (Some(header), Ok(challenge)) =
        (response.headers_mut().get_mut(header::WWW_AUTHENTICATE), HeaderValue::try_from(challenge))
    {
        *header = challenge;
    }
    response
}
