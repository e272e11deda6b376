//! Becoming a provider's client, and the address at which a person consents.

use bawwab_model::{Address, Code, Problem, SecretValue};
use bawwab_policy::egress::is_loopback;
use bawwab_store::{ClientProof, OauthClient};
use http::Method;
use oauth2::{
    AuthUrl, ClientId, CsrfToken, PkceCodeChallenge, PkceCodeVerifier, Scope, basic::BasicClient,
};
use serde_json::{Value, json};
use url::Url;

use super::{Answer, Provider, unusable};
use crate::Egress;

const OFFLINE_ACCESS: &str = "offline_access";

impl Provider {
    /// Returns the scopes to ask for: those that were typed, or else the server's.
    pub fn scopes(&self, typed: Option<&str>) -> Vec<String> {
        let typed = typed.unwrap_or_default().split(|c: char| c.is_whitespace() || c == ',');
        let mut scopes: Vec<String> = typed.filter(|it| !it.is_empty()).map(Into::into).collect();
        if scopes.is_empty() {
            scopes.clone_from(&self.scopes);
        }
        // Asking for it alone would replace the provider's default scopes.
        if !scopes.is_empty() && self.offers(OFFLINE_ACCESS) && !has(&scopes, OFFLINE_ACCESS) {
            scopes.push(OFFLINE_ACCESS.to_owned());
        }
        scopes
    }

    /// Whether a client from an earlier sign-in is this provider's.
    pub fn knows(&self, client: &OauthClient) -> bool {
        client.issuer == self.metadata.issuer
            && client.token_endpoint == self.metadata.token_endpoint
    }

    /// Describes a client that an admin registered.
    pub fn client(&self, id: &str, has_secret: bool, redirect_uri: &str) -> OauthClient {
        OauthClient {
            id: id.to_owned(),
            proof: if has_secret { self.secret_proof() } else { ClientProof::None },
            is_dynamic: false,
            redirect_uri: redirect_uri.to_owned(),
            issuer: self.metadata.issuer.clone(),
            names_itself: self.metadata.authorization_response_iss_parameter_supported,
            token_endpoint: self.metadata.token_endpoint.clone(),
            server: self.server.clone(),
            resource: self.resource.clone(),
        }
    }

    /// Builds the address at which a person consents, with a PKCE challenge.
    pub fn authorization_url(
        &self,
        client: &OauthClient,
        scopes: &[String],
        state: &str,
        verifier: &str,
    ) -> Result<Address, Problem> {
        let provider = BasicClient::new(ClientId::new(client.id.clone()))
            .set_auth_uri(AuthUrl::from_url(Url::clone(&self.metadata.authorization_endpoint)));
        let verifier = PkceCodeVerifier::new(verifier.to_owned());
        let mut request = provider
            .authorize_url(|| CsrfToken::new(state.to_owned()))
            .set_pkce_challenge(PkceCodeChallenge::from_code_verifier_sha256(&verifier))
            .add_scopes(scopes.iter().cloned().map(Scope::new))
            .add_extra_param("redirect_uri", &client.redirect_uri);
        if let Some(resource) = &client.resource {
            request = request.add_extra_param("resource", resource);
        }
        // OpenID Connect ignores `offline_access` without this.
        if has(scopes, OFFLINE_ACCESS) {
            request = request.add_extra_param("prompt", "consent");
        }
        let (url, _state) = request.url();
        url.as_str().parse().map_err(|flaw| {
            Code::OauthUnsupported
                .because(format!("The address to sign in at {flaw}. Ask for fewer `scopes`."))
        })
    }

    fn offers(&self, scope: &str) -> bool {
        has(&self.metadata.scopes_supported, scope)
    }

    fn takes(&self, method: &str) -> bool {
        has(&self.metadata.token_endpoint_auth_methods_supported, method)
    }

    fn secret_proof(&self) -> ClientProof {
        match self.takes("client_secret_post") && !self.takes("client_secret_basic") {
            true => ClientProof::ClientSecretPost,
            false => ClientProof::ClientSecretBasic,
        }
    }

    /// RFC 7591. A public client is preferred, since a secret that expires ends the sign-in.
    fn registration(&self, redirect_uri: &str, scopes: &[String]) -> Value {
        let proof = if self.takes("none") { ClientProof::None } else { self.secret_proof() };
        let is_local = Url::parse(redirect_uri).is_ok_and(|url| is_loopback(&url));
        let mut asked = json!({
            "client_name": "Bawwab",
            "application_type": if is_local { "native" } else { "web" },
            "redirect_uris": [redirect_uri],
            "grant_types": ["authorization_code", "refresh_token"],
            "response_types": ["code"],
            "token_endpoint_auth_method": proof,
        });
        // A provider may refuse to register a scope that only its resource knows.
        if let Some(fields) = asked.as_object_mut()
            && !scopes.is_empty()
            && scopes.iter().all(|scope| self.offers(scope))
        {
            fields.insert("scope".to_owned(), scopes.join(" ").into());
        }
        asked
    }
}

impl Egress {
    /// Registers Bawwab at the provider. Returns the new client, and its secret if it has one.
    pub async fn register(
        &self,
        provider: &Provider,
        redirect_uri: &str,
        scopes: &[String],
    ) -> Result<(OauthClient, Option<SecretValue>), Problem> {
        let needs_one = |why: &str| {
            Code::OauthClientNeeded.because(format!(
                "The provider {why}. Register a client there with the redirect address {redirect_uri}, and give its `client_id`."
            ))
        };
        let endpoint = provider.metadata.registration_endpoint.as_ref();
        let endpoint = endpoint.ok_or_else(|| needs_one("lets no client register itself"))?;
        let request = self.oauth_request(Method::POST, endpoint).await;
        let request = request.map_err(|failure| unusable(endpoint, failure))?;
        let answer = Answer::to(request.json(&provider.registration(redirect_uri, scopes))).await;
        let answer = answer.map_err(|failure| unusable(endpoint, failure))?;

        let Some(id) = answer.text("client_id").filter(|_| answer.status.is_success()) else {
            let said = answer.text("error_description").or(answer.text("error"));
            let said = said.unwrap_or(answer.status.as_str());
            return Err(needs_one(&format!("did not register Bawwab ({said:.200})")));
        };
        let secret = answer.secret("client_secret");
        let client = provider.client(id, secret.is_some(), redirect_uri);
        // The provider may have chosen another method than the one that was asked for.
        let chosen = answer.body.get("token_endpoint_auth_method").cloned();
        let proof = chosen.and_then(|it| serde_json::from_value(it).ok()).unwrap_or(client.proof);
        Ok((OauthClient { proof, is_dynamic: true, ..client }, secret))
    }
}

fn has(words: &[String], word: &str) -> bool {
    words.iter().any(|it| it == word)
}
