//! An OpenID Connect provider: finding it, and asking it who has signed on.

use bawwab_model::{Address, Code, JsonObject, Problem, SecretValue};
use bawwab_policy::egress::is_loopback;
use bawwab_store::OauthClient;
use http::Method;
use secrecy::ExposeSecret;
use serde::Deserialize;
use url::Url;

use super::{
    Answer, Claims, Provider, Tokens,
    client::OFFLINE_ACCESS,
    discovery::{about_another, unsupported},
    id_token,
    metadata::Metadata,
    unusable,
};
use crate::{Egress, Failure};

const WELL_KNOWN: &str = "/.well-known/openid-configuration";

/// Describes the provider at which people sign on: its OAuth endpoints, its keys and its userinfo.
pub struct OpenIdProvider {
    pub oauth: Provider,
    keys: Address,
    userinfo: Option<Address>,
}

#[derive(Deserialize)]
struct Configuration {
    #[serde(flatten)]
    metadata: Metadata,
    jwks_uri: Address,
    userinfo_endpoint: Option<Address>,
}

impl OpenIdProvider {
    /// Returns the issuer, as the provider's metadata spells it.
    pub fn issuer(&self) -> &str {
        &self.oauth.metadata.issuer
    }

    /// Returns the scope that asks for a refresh token, if the provider offers it.
    pub fn offline_scope(&self) -> Option<&'static str> {
        self.oauth.offers(OFFLINE_ACCESS).then_some(OFFLINE_ACCESS)
    }

    /// Returns the origin to which the client's secret is sent.
    pub fn token_origin(&self) -> String {
        self.oauth.metadata.token_endpoint.origin()
    }

    /// Builds the address at which a person signs on, with this attempt's nonce.
    pub fn authorization_url(
        &self,
        client: &OauthClient,
        state: &str,
        verifier: &str,
        nonce: &str,
    ) -> Result<Address, Problem> {
        let plain = self.oauth.authorization_url(client, state, verifier)?;
        let mut url = Url::clone(&plain);
        url.query_pairs_mut().append_pair("nonce", nonce);
        url.as_str().parse().map_err(|flaw| unsupported(&format!("its address {flaw}")))
    }
}

impl Egress {
    /// Reads and validates a provider's discovery document. `issuer` may also be the address of its
    /// discovery document, which is what people copy.
    pub async fn discover_openid(&self, issuer: &str) -> Result<OpenIdProvider, Problem> {
        let root = issuer.trim_end_matches('/').trim_end_matches(WELL_KNOWN);
        let issuer: Address =
            root.parse().map_err(|flaw| unsupported(&format!("its issuer {flaw}")))?;
        // Whoever can change its keys on the way can sign on as anyone.
        if issuer.scheme() != "https" && !is_loopback(&issuer) {
            return Err(unsupported("it must use HTTPS"));
        }
        let places = vec![format!("{root}{WELL_KNOWN}")];
        let found = self.first_document::<Configuration>(&issuer, places, "issuer").await?;
        let Configuration { metadata, jwks_uri, userinfo_endpoint } =
            found.ok_or_else(|| unsupported(&format!("there is nothing at {root}{WELL_KNOWN}")))?;
        if !metadata.is_about(&issuer) {
            return Err(about_another(&metadata, &issuer));
        }
        for endpoint in [&metadata.authorization_endpoint, &metadata.token_endpoint, &jwks_uri] {
            self.vet(&issuer, endpoint).await?;
        }
        if let Some(endpoint) = &userinfo_endpoint {
            self.vet(&issuer, endpoint).await?;
        }
        let oauth = Provider { metadata, server: issuer, resource: None, scopes: Vec::new() };
        Ok(OpenIdProvider { oauth, keys: jwks_uri, userinfo: userinfo_endpoint })
    }

    /// Verifies the ID token, and returns whom the tokens are for. Tokens from a refresh have no
    /// `nonce`, and need no ID token if the provider has userinfo.
    pub async fn claims(
        &self,
        provider: &OpenIdProvider,
        client: &OauthClient,
        tokens: &Tokens,
        nonce: Option<&str>,
        groups_claim: &str,
    ) -> Result<Claims, Problem> {
        let metadata = &provider.oauth.metadata;
        let token = match (&tokens.id, &provider.userinfo) {
            (Some(token), _) => token,
            (None, Some(url)) if nonce.is_none() => {
                let userinfo = self.object(url, Some(&tokens.access)).await?;
                return Claims::read(metadata, &userinfo, None, groups_claim).map_err(failed);
            }
            (None, _) => return Err(failed("The provider gave no ID token.")),
        };
        let keys = self.published_keys(provider).await?;
        let signed = id_token::verify(token, &keys, client, nonce)
            .map_err(|why| failed(&format!("The ID token was refused: {why}.")))?;
        let userinfo = match &provider.userinfo {
            Some(url) if Claims::are_lacking(&signed, groups_claim) => {
                Some(self.object(url, Some(&tokens.access)).await?)
            }
            _ => None,
        };
        Claims::read(metadata, &signed, userinfo.as_ref(), groups_claim).map_err(failed)
    }

    /// Reads the provider's keys. They are read each time, so that it may rotate them.
    pub(super) async fn published_keys(
        &self,
        provider: &OpenIdProvider,
    ) -> Result<JsonObject, Problem> {
        self.object(&provider.keys, None).await
    }

    #[expect(clippy::disallowed_methods, reason = "the token goes back to its provider")]
    async fn object(
        &self,
        url: &Address,
        token: Option<&SecretValue>,
    ) -> Result<JsonObject, Problem> {
        let mut request =
            self.oauth_request(Method::GET, url).await.map_err(|it| unusable(url, it))?;
        if let Some(token) = token {
            request = request.bearer_auth(token.0.expose_secret());
        }
        let Answer { status, body } = Answer::to(request).await.map_err(|it| unusable(url, it))?;
        match status.is_success() {
            true => Ok(body),
            false => Err(unusable(url, Failure::declined(format!("it answered HTTP {status}")))),
        }
    }
}

fn failed(why: &str) -> Problem {
    Code::OauthFailed.because(why)
}
