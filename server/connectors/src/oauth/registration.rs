//! Becoming a provider's client: by a metadata document, or by registering.

use bawwab_model::{Address, CLIENT_METADATA, Code, OAUTH_CALLBACK, Problem, SecretValue};
use bawwab_policy::egress::{Rules, is_loopback};
use bawwab_store::{ClientProof, OauthClient};
use http::Method;
use serde_json::{Value, json};
use tokio::net::lookup_host;

use super::{Answer, Provider, unusable};
use crate::Egress;

impl Egress {
    /// Returns the document in which the Bawwab at `public_url` describes itself as a client.
    pub fn own_client_document(public_url: &Address) -> Value {
        description(
            public_url,
            ClientProof::None,
            ("client_id", json!(public_url.link(CLIENT_METADATA))),
        )
    }

    /// Makes Bawwab a client of the provider. Returns the client, and its secret if it has one.
    pub async fn become_client(
        &self,
        provider: &Provider,
        public_url: &Address,
        scopes: &[String],
    ) -> Result<(OauthClient, Option<SecretValue>), Problem> {
        let redirect_uri = public_url.link(OAUTH_CALLBACK);
        if provider.reads_documents_at(public_url).await {
            let client = provider.client(&public_url.link(CLIENT_METADATA), false, &redirect_uri);
            return Ok((OauthClient { is_dynamic: true, ..client }, None));
        }
        let needs_one = |why: &str| {
            Code::OauthClientNeeded.because(format!(
                "The provider {why}. Register a client there with the redirect address {redirect_uri}, and give its `client_id`."
            ))
        };
        let endpoint = provider.metadata.registration_endpoint.as_ref();
        let endpoint = endpoint.ok_or_else(|| needs_one("lets no client register itself"))?;
        let request = self.oauth_request(Method::POST, endpoint).await;
        let request = request.map_err(|failure| unusable(endpoint, failure))?;
        let answer = Answer::to(request.json(&provider.registration(public_url, scopes))).await;
        let answer = answer.map_err(|failure| unusable(endpoint, failure))?;

        let Some(id) = answer.text("client_id").filter(|_| answer.status.is_success()) else {
            let said = answer.text("error_description").or(answer.text("error"));
            let said = said.unwrap_or(answer.status.as_str());
            return Err(needs_one(&format!("did not register Bawwab ({said:.200})")));
        };
        let secret = answer.secret("client_secret");
        let client = provider.client(id, secret.is_some(), &redirect_uri);
        // The provider may have chosen another method than the one that was asked for.
        let chosen = answer.body.get("token_endpoint_auth_method").cloned();
        let proof = chosen.and_then(|it| serde_json::from_value(it).ok()).unwrap_or(client.proof);
        Ok((OauthClient { proof, is_dynamic: true, ..client }, secret))
    }
}

impl Provider {
    /// A provider on the internet cannot fetch the document of a Bawwab on a private network.
    async fn reads_documents_at(&self, public_url: &Address) -> bool {
        self.metadata.client_id_metadata_document_supported
            && public_url.scheme() == "https"
            && (!is_private(public_url).await || is_private(&self.metadata.token_endpoint).await)
    }

    /// RFC 7591. A public client is preferred, since a secret that expires ends the sign-in.
    fn registration(&self, public_url: &Address, scopes: &[String]) -> Value {
        let proof = if self.takes("none") { ClientProof::None } else { self.secret_proof() };
        // A provider may refuse to register a scope that only its resource knows.
        let are_known = !scopes.is_empty() && scopes.iter().all(|scope| self.offers(scope));
        description(public_url, proof, ("scope", json!(are_known.then(|| scopes.join(" ")))))
    }
}

/// Describes Bawwab as a client, with one more field unless that is null.
fn description(public_url: &Address, proof: ClientProof, (name, value): (&str, Value)) -> Value {
    let mut described = json!({
        "client_name": "Bawwab",
        "application_type": if is_loopback(public_url) { "native" } else { "web" },
        "redirect_uris": [public_url.link(OAUTH_CALLBACK)],
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "token_endpoint_auth_method": proof,
    });
    if let Some(fields) = described.as_object_mut().filter(|_| !value.is_null()) {
        fields.insert(name.to_owned(), value);
    }
    described
}

async fn is_private(address: &Address) -> bool {
    let host = address.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let mut found = lookup_host((host, 0)).await.into_iter().flatten();
    found.any(|found| Rules::default().judge(host, found.ip()).is_err())
}
