//! The token endpoint: a code, a refresh token or a client's secret goes in, and tokens come out.

use bawwab_model::{Fault, SecretValue};
use bawwab_policy::Mask;
use bawwab_store::{ClientProof, Credential, OauthClient};
use chrono::TimeDelta;
use futures::future::BoxFuture;
use http::{Method, Response};
use oauth2::{
    AsyncHttpClient, AuthType, AuthorizationCode, ClientId, ClientSecret, EndpointNotSet,
    EndpointSet, ExtraTokenFields, HttpRequest, HttpResponse, PkceCodeVerifier, RefreshToken,
    RequestTokenError, Scope, StandardRevocableToken, StandardTokenResponse, TokenResponse,
    TokenUrl,
    basic::{
        BasicErrorResponse, BasicRevocationErrorResponse, BasicTokenIntrospectionResponse,
        BasicTokenType,
    },
};
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use super::{Answer, client::OFFLINE_ACCESS};
use crate::{Egress, Failure};

/// Errors that say nothing about the grant, so that it is worth trying again.
const PASSING: [&str; 3] = ["server_error", "temporarily_unavailable", "slow_down"];

/// The tokens that a provider issued, and how long the access token lasts.
pub struct Tokens {
    pub access: SecretValue,
    pub refresh: Option<SecretValue>,
    pub life: Option<TimeDelta>,
    pub(super) id: Option<SecretValue>,
}

#[derive(Debug, Serialize, Deserialize)]
struct OpenIdFields {
    id_token: Option<String>,
}

impl ExtraTokenFields for OpenIdFields {}

type Issued = StandardTokenResponse<OpenIdFields, BasicTokenType>;

/// A client that knows only its provider's token endpoint.
type TokenClient = oauth2::Client<
    BasicErrorResponse,
    Issued,
    BasicTokenIntrospectionResponse,
    StandardRevocableToken,
    BasicRevocationErrorResponse,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointSet,
>;

#[expect(
    clippy::disallowed_methods,
    reason = "the secrets are opened to be sent to their provider"
)]
impl Egress {
    /// Exchanges an authorization code for tokens.
    pub async fn redeem(
        &self,
        client: &OauthClient,
        client_secret: Option<Credential>,
        code: &SecretValue,
        verifier: &str,
    ) -> Result<Tokens, Failure> {
        let code = code.0.expose_secret();
        let (provider, mask) = prepare(client, client_secret, code)?;
        let mut request = provider
            .exchange_code(AuthorizationCode::new(code.to_owned()))
            .set_pkce_verifier(PkceCodeVerifier::new(verifier.to_owned()))
            .add_extra_param("redirect_uri", &client.redirect_uri);
        if let Some(resource) = &client.resource {
            request = request.add_extra_param("resource", resource);
        }
        tokens(request.request_async(&TokenEndpoint { egress: self, client }).await, &mask)
    }

    /// Gets a token for the client itself, with its secret alone.
    pub async fn token_for_client(
        &self,
        client: &OauthClient,
        client_secret: Option<Credential>,
    ) -> Result<Tokens, Failure> {
        let (provider, mask) = prepare(client, client_secret, "")?;
        let scopes = client.scopes.iter().filter(|scope| *scope != OFFLINE_ACCESS);
        let mut request =
            provider.exchange_client_credentials().add_scopes(scopes.cloned().map(Scope::new));
        if let Some(resource) = &client.resource {
            request = request.add_extra_param("resource", resource);
        }
        tokens(request.request_async(&TokenEndpoint { egress: self, client }).await, &mask)
    }

    /// Exchanges a refresh token for new tokens. `CredentialRejected` means that the provider will
    /// never take this refresh token again.
    pub async fn refresh(
        &self,
        client: &OauthClient,
        client_secret: Option<Credential>,
        refresh_token: &Credential,
    ) -> Result<Tokens, Failure> {
        let token = RefreshToken::new(refresh_token.open()?.expose_secret().to_owned());
        let (provider, mask) = prepare(client, client_secret, token.secret())?;
        let mut request = provider.exchange_refresh_token(&token);
        if let Some(resource) = &client.resource {
            request = request.add_extra_param("resource", resource);
        }
        tokens(request.request_async(&TokenEndpoint { egress: self, client }).await, &mask)
    }
}

/// Sends the library's requests through the egress guard.
struct TokenEndpoint<'a> {
    egress: &'a Egress,
    client: &'a OauthClient,
}

impl<'c> AsyncHttpClient<'c> for TokenEndpoint<'_> {
    type Error = Failure;
    type Future = BoxFuture<'c, Result<HttpResponse, Failure>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        let (parts, body) = request.into_parts();
        Box::pin(async move {
            let request =
                self.egress.oauth_request(Method::POST, &self.client.token_endpoint).await?;
            Answer::to(request.body(body).headers(parts.headers)).await?.as_specified()
        })
    }
}

/// Makes the provider's client, and a mask for what no error may repeat: its secret and the `grant`.
#[expect(clippy::disallowed_methods, reason = "the secret is opened to be sent to its provider")]
fn prepare(
    client: &OauthClient,
    secret: Option<Credential>,
    grant: &str,
) -> Result<(TokenClient, Mask), Failure> {
    let mut mask = Mask::default();
    mask.add(grant);
    let mut provider = oauth2::Client::new(ClientId::new(client.id.clone()))
        .set_token_uri(TokenUrl::from_url(Url::clone(&client.token_endpoint)));
    if let Some(secret) = secret.filter(|_| client.proof != ClientProof::None) {
        let secret = secret.open()?.expose_secret().to_owned();
        mask.add(&secret);
        provider = provider.set_client_secret(ClientSecret::new(secret));
    }
    if client.proof == ClientProof::ClientSecretPost {
        provider = provider.set_auth_type(AuthType::RequestBody);
    }
    Ok((provider, mask))
}

fn tokens(
    answer: Result<Issued, RequestTokenError<Failure, BasicErrorResponse>>,
    mask: &Mask,
) -> Result<Tokens, Failure> {
    let no_token = || Failure::new(Fault::Malformed, "it gave no bearer token");
    let issued = match answer {
        Ok(issued) if *issued.token_type() == BasicTokenType::Bearer => issued,
        Err(RequestTokenError::Request(failure)) => return Err(failure.masked(mask)),
        _ => return Err(no_token()),
    };
    let secret = |text: &String| SecretValue::try_from(text.clone()).ok();
    Ok(Tokens {
        access: secret(issued.access_token().secret()).ok_or_else(no_token)?,
        refresh: issued.refresh_token().and_then(|token| secret(token.secret())),
        life: issued.expires_in().and_then(|life| TimeDelta::from_std(life).ok()),
        id: issued.extra_fields().id_token.as_ref().and_then(secret),
    })
}

impl Answer {
    pub(super) fn secret(&self, field: &str) -> Option<SecretValue> {
        SecretValue::try_from(self.text(field)?.to_owned()).ok()
    }

    /// Rewrites a token response as RFC 6749 has it, since providers stray from that.
    fn as_specified(&self) -> Result<HttpResponse, Failure> {
        let status = self.status.as_u16();
        match self.text("error") {
            // Some refuse with a 200.
            Some(error) if matches!(status, 200 | 400 | 401 | 403) && !PASSING.contains(&error) => {
                let why = format!("it refused with `{error}`");
                return Err(Failure::new(Fault::CredentialRejected, why));
            }
            None if self.status.is_success() => {}
            _ => {
                return Err(Failure::new(Fault::ServerError, format!("it answered HTTP {status}")));
            }
        }
        // Some quote the number, and some leave the type out.
        let seconds = self.body.get("expires_in").map(ToString::to_string);
        let seconds = seconds.and_then(|it| it.trim_matches('"').parse::<u32>().ok());
        let issued = json!({
            "access_token": self.text("access_token"),
            "token_type": self.text("token_type").unwrap_or("bearer"),
            "expires_in": seconds.filter(|it| *it > 0),
            "refresh_token": self.text("refresh_token"),
            "id_token": self.text("id_token"),
        });
        Ok(Response::new(issued.to_string().into_bytes()))
    }
}
