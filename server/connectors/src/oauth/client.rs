//! Bawwab's client at a provider, and the address at which a person consents.

use bawwab_model::{Address, Code, Problem};
use bawwab_store::{ClientProof, OauthClient};
use oauth2::{
    AuthUrl, ClientId, CsrfToken, PkceCodeChallenge, PkceCodeVerifier, Scope, basic::BasicClient,
};
use url::Url;

use super::Provider;

pub(super) const OFFLINE_ACCESS: &str = "offline_access";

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
            scopes: Vec::new(),
            acts_as_itself: false,
        }
    }

    /// Builds the address at which a person consents, with a PKCE challenge.
    pub fn authorization_url(
        &self,
        client: &OauthClient,
        state: &str,
        verifier: &str,
    ) -> Result<Address, Problem> {
        let provider = BasicClient::new(ClientId::new(client.id.clone()))
            .set_auth_uri(AuthUrl::from_url(Url::clone(&self.metadata.authorization_endpoint)));
        let verifier = PkceCodeVerifier::new(verifier.to_owned());
        let mut request = provider
            .authorize_url(|| CsrfToken::new(state.to_owned()))
            .set_pkce_challenge(PkceCodeChallenge::from_code_verifier_sha256(&verifier))
            .add_scopes(client.scopes.iter().cloned().map(Scope::new))
            .add_extra_param("redirect_uri", &client.redirect_uri)
            // Google gives no refresh token without this, and others ignore it.
            .add_extra_param("access_type", "offline");
        if let Some(resource) = &client.resource {
            request = request.add_extra_param("resource", resource);
        }
        if self.needs_consent_prompt(client) {
            request = request.add_extra_param("prompt", "consent");
        }
        let (url, _state) = request.url();
        url.as_str().parse().map_err(|flaw| {
            Code::OauthUnsupported
                .because(format!("The address to sign in at {flaw}. Ask for fewer `scopes`."))
        })
    }

    /// OpenID Connect ignores `offline_access` unless the person is asked for consent, and Google
    /// gives a refresh token only then. Entra needs no prompt, and fails on one wherever
    /// only admins may consent.
    fn needs_consent_prompt(&self, client: &OauthClient) -> bool {
        has(&client.scopes, OFFLINE_ACCESS) && !self.metadata.is_entra()
            || self.metadata.is_google()
    }

    pub(super) fn offers(&self, scope: &str) -> bool {
        has(&self.metadata.scopes_supported, scope)
    }

    pub(super) fn takes(&self, method: &str) -> bool {
        has(&self.metadata.token_endpoint_auth_methods_supported, method)
    }

    pub(super) fn secret_proof(&self) -> ClientProof {
        match self.takes("client_secret_post") && !self.takes("client_secret_basic") {
            true => ClientProof::ClientSecretPost,
            false => ClientProof::ClientSecretBasic,
        }
    }
}

fn has(words: &[String], word: &str) -> bool {
    words.iter().any(|it| it == word)
}
