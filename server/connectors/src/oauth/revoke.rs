//! Revoking a token at its provider, by RFC 7009 or in GitHub's own way.

use bawwab_model::{Address, Problem};
use bawwab_store::{ClientProof, Credential, OauthClient};
use http::{Method, header::CONTENT_TYPE};
use reqwest::RequestBuilder;
use secrecy::ExposeSecret;
use serde_json::json;
use url::form_urlencoded::{Serializer, byte_serialize};

use super::{Answer, discovery::unsupported, unusable};
use crate::{Egress, Failure};

impl Egress {
    /// Revokes tokens, each given with its `token_type_hint`. Returns whether the provider took the
    /// first. An error is worth another try.
    pub async fn revoke(
        &self,
        client: &OauthClient,
        client_secret: Option<&Credential>,
        tokens: &[(&str, Credential)],
    ) -> Result<bool, Problem> {
        if let Some(endpoint) = github_endpoint(client) {
            let access = tokens.iter().find(|(hint, _)| *hint == "access_token");
            let Some(((_, token), secret)) = access.zip(client_secret) else { return Ok(false) };
            let sent = self.revoke_at_github(&endpoint, client, secret, token).await;
            return sent.map_err(|failure| unusable(&endpoint, failure));
        }
        let issuer =
            client.issuer.parse().map_err(|flaw| unsupported(&format!("its issuer {flaw}")))?;
        let metadata = self.metadata(&client.server, &issuer).await?;
        let is_same_provider = metadata.token_endpoint == client.token_endpoint;
        let Some(endpoint) = metadata.revocation_endpoint.filter(|_| is_same_provider) else {
            return Ok(false);
        };
        self.vet(&client.server, &endpoint).await?;
        let mut first = None;
        for (hint, token) in tokens {
            let sent = self.revoke_one(&endpoint, client, client_secret, hint, token).await;
            first.get_or_insert(sent.map_err(|failure| unusable(&endpoint, failure))?);
        }
        Ok(first == Some(true))
    }

    #[expect(clippy::disallowed_methods, reason = "the secrets go back to their provider")]
    async fn revoke_one(
        &self,
        endpoint: &Address,
        client: &OauthClient,
        client_secret: Option<&Credential>,
        hint: &str,
        token: &Credential,
    ) -> Result<bool, Failure> {
        let mut request = self.oauth_request(Method::POST, endpoint).await?;
        let (token, secret) = (token.open()?, client_secret.map(Credential::open).transpose()?);
        let mut form = vec![("token", token.expose_secret()), ("token_type_hint", hint)];
        let encoded = |text: &str| byte_serialize(text.as_bytes()).collect::<String>();
        match (client.proof, secret.as_ref().map(ExposeSecret::expose_secret)) {
            (ClientProof::ClientSecretBasic, Some(secret)) => {
                request = request.basic_auth(encoded(&client.id), Some(encoded(secret)));
            }
            (ClientProof::ClientSecretPost, Some(secret)) => {
                form.extend([("client_id", &*client.id), ("client_secret", secret)]);
            }
            _ => form.push(("client_id", &client.id)),
        }
        let body = Serializer::new(String::new()).extend_pairs(form).finish();
        let request = request.header(CONTENT_TYPE, "application/x-www-form-urlencoded").body(body);
        is_taken(request).await
    }

    #[expect(clippy::disallowed_methods, reason = "the secrets go back to their provider")]
    async fn revoke_at_github(
        &self,
        endpoint: &Address,
        client: &OauthClient,
        secret: &Credential,
        token: &Credential,
    ) -> Result<bool, Failure> {
        let request = self.oauth_request(Method::DELETE, endpoint).await?;
        let body = json!({"access_token": token.open()?.expose_secret()}).to_string();
        let request = request.basic_auth(&client.id, Some(secret.open()?.expose_secret()));
        is_taken(request.header(CONTENT_TYPE, "application/json").body(body)).await
    }
}

/// Returns where a GitHub deletes a client's tokens, if the provider is one.
fn github_endpoint(client: &OauthClient) -> Option<Address> {
    let api = match client.token_endpoint.as_str().strip_suffix("/login/oauth/access_token")? {
        "https://github.com" => "https://api.github.com".to_owned(),
        server => format!("{server}/api/v3"),
    };
    let id: String = byte_serialize(client.id.as_bytes()).collect();
    format!("{api}/applications/{id}/token").parse().ok()
}

async fn is_taken(request: RequestBuilder) -> Result<bool, Failure> {
    match Answer::to(request).await?.status.as_u16() {
        status @ (429 | 500..) => Err(Failure::declined(format!("it answered HTTP {status}"))),
        status => Ok(status < 300),
    }
}
