//! Requests to a server, with its credential and behind the egress guard.

use std::sync::Arc;

use bawwab_model::{Address, AuthKind, Fault, System};
use http::{HeaderMap, HeaderName, HeaderValue, Method, header::AUTHORIZATION};
use reqwest::RequestBuilder;
use secrecy::ExposeSecret;
use url::Url;

use crate::{Egress, Failure, Target, target::as_kind};

/// Builds authenticated HTTP requests to one MCP server.
pub struct Guarded {
    pub egress: Egress,
    pub target: Arc<Target>,
}

impl Guarded {
    pub async fn request(&self, method: Method) -> Result<RequestBuilder, Failure> {
        let (address, headers) = self.authenticated()?;
        let client = self.egress.client_for(&address).await?;
        Ok(client.request(method, Url::clone(&address)).headers(headers))
    }

    #[expect(clippy::disallowed_methods, reason = "the secret is opened to be sent to its system")]
    fn authenticated(&self) -> Result<(Address, HeaderMap), Failure> {
        let opened = self.target.opened_system()?;
        let system = as_kind(&opened, System::mcp)?;
        let endpoint =
            system.endpoint.address().ok_or_else(|| Failure::declined("it has no address"))?;
        let unusable = |why: &str| Failure::new(Fault::CredentialUnusable, why);
        let mut headers = HeaderMap::from_iter(
            system
                .headers
                .iter()
                .filter_map(|(name, value)| Some((name.try_into().ok()?, value.try_into().ok()?))),
        );
        let secret = match (&self.target.credential, system.auth_kind) {
            (_, AuthKind::None) => return Ok((endpoint.clone(), headers)),
            (Some(credential), _) => credential.open()?,
            (None, _) => return Err(unusable("it has no credential")),
        };
        let (name, value) = match (system.auth_kind, secret.expose_secret()) {
            (AuthKind::Url, typed) => {
                let address = typed.parse::<Address>().ok();
                let address = address.filter(|it| it.origin() == endpoint.origin());
                let elsewhere = unusable("its secret is not an address on the connector's origin");
                return Ok((address.ok_or(elsewhere)?, headers));
            }
            (AuthKind::ApiKey, key) => (HeaderName::from_static("x-api-key"), key.to_owned()),
            (_, token) => (AUTHORIZATION, format!("Bearer {token}")),
        };
        let mut value = HeaderValue::try_from(value)
            .map_err(|_| unusable("its secret cannot go in a header"))?;
        value.set_sensitive(true);
        headers.insert(name, value);
        Ok((endpoint.clone(), headers))
    }
}
