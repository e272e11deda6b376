//! The token endpoint: a code or a refresh token goes in, and tokens come out.

use bawwab_model::{Fault, SecretValue};
use bawwab_policy::Mask;
use bawwab_store::{ClientProof, Credential, OauthClient};
use chrono::TimeDelta;
use http::{Method, header::CONTENT_TYPE};
use secrecy::ExposeSecret;
use url::form_urlencoded::{Serializer, byte_serialize};

use super::Answer;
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
        let form = vec![
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", verifier),
            ("redirect_uri", client.redirect_uri.as_str()),
        ];
        self.tokens(client, client_secret, form, code).await
    }

    /// Exchanges a refresh token for new tokens. `CredentialRejected` means that the provider will
    /// never take this refresh token again.
    pub async fn refresh(
        &self,
        client: &OauthClient,
        client_secret: Option<Credential>,
        refresh_token: &Credential,
    ) -> Result<Tokens, Failure> {
        let opened = refresh_token.open()?;
        let token = opened.expose_secret();
        let form = vec![("grant_type", "refresh_token"), ("refresh_token", token)];
        self.tokens(client, client_secret, form, token).await
    }

    /// `grant` is the value in `form` that no error may repeat.
    async fn tokens(
        &self,
        client: &OauthClient,
        client_secret: Option<Credential>,
        form: Vec<(&str, &str)>,
        grant: &str,
    ) -> Result<Tokens, Failure> {
        let opened = client_secret.map(|secret| secret.open()).transpose()?;
        let (id, secret) = (client.id.as_str(), opened.as_ref().map(|it| it.expose_secret()));
        let mut mask = Mask::default();
        mask.add(grant);
        mask.add(secret.unwrap_or_default());

        let mut request = self.oauth_request(Method::POST, &client.token_endpoint).await?;
        let mut form: Vec<(&str, &str)> = form;
        form.extend(client.resource.as_deref().map(|resource| ("resource", resource)));
        match (client.proof, secret) {
            (ClientProof::ClientSecretBasic, Some(secret)) => {
                request = request.basic_auth(encoded(id), Some(encoded(secret)));
            }
            (ClientProof::ClientSecretPost, Some(secret)) => {
                form.extend([("client_id", id), ("client_secret", secret)]);
            }
            _ => form.push(("client_id", id)),
        }
        let body = Serializer::new(String::new()).extend_pairs(form).finish();
        let request = request.header(CONTENT_TYPE, "application/x-www-form-urlencoded").body(body);
        let tokens = Answer::to(request).await.and_then(|answer| answer.tokens());
        tokens.map_err(|failure| failure.masked(&mask))
    }
}

impl Answer {
    pub(super) fn secret(&self, field: &str) -> Option<SecretValue> {
        SecretValue::try_from(self.text(field)?.to_owned()).ok()
    }

    fn tokens(&self) -> Result<Tokens, Failure> {
        let status = self.status.as_u16();
        match self.text("error") {
            // Some providers refuse with a 200.
            Some(error) if matches!(status, 200 | 400 | 401 | 403) && !PASSING.contains(&error) => {
                let why = format!("it refused with `{error}`");
                return Err(Failure::new(Fault::CredentialRejected, why));
            }
            None if self.status.is_success() => {}
            _ => {
                return Err(Failure::new(Fault::ServerError, format!("it answered HTTP {status}")));
            }
        }
        let is_bearer = self.text("token_type").is_none_or(|it| it.eq_ignore_ascii_case("bearer"));
        let access = self.secret("access_token").filter(|_| is_bearer);
        let access = access.ok_or(Failure::new(Fault::Malformed, "it gave no bearer token"))?;
        // Some providers quote the number.
        let seconds = self.body.get("expires_in").map(ToString::to_string);
        let seconds = seconds.and_then(|it| it.trim_matches('"').parse::<u32>().ok());
        let life = seconds.filter(|it| *it > 0).map(|it| TimeDelta::seconds(it.into()));
        Ok(Tokens {
            access,
            refresh: self.secret("refresh_token"),
            life,
            id: self.secret("id_token"),
        })
    }
}

/// RFC 6749 encodes both halves of a Basic credential.
fn encoded(text: &str) -> String {
    byte_serialize(text.as_bytes()).collect()
}
