//! Requests to a server, with its credential and behind the egress guard.

use std::sync::{Arc, OnceLock};

use bawwab_model::{Address, AuthKind, Fault, System};
use http::{HeaderMap, Method};
use reqwest::RequestBuilder;
use secrecy::ExposeSecret;
use url::Url;

use crate::{Egress, Failure, Target, target::as_kind};

/// Builds authenticated HTTP requests to one MCP server.
pub struct Guarded {
    egress: Egress,
    pub target: Arc<Target>,
    /// The address and the headers that every request has.
    prepared: OnceLock<Result<(Address, HeaderMap), Failure>>,
}

impl Guarded {
    pub fn new(egress: Egress, target: Arc<Target>) -> Self {
        Self { egress, target, prepared: OnceLock::new() }
    }

    pub async fn request(&self, method: Method) -> Result<RequestBuilder, Failure> {
        let (address, headers) = self.prepared()?;
        let client = self.egress.client_for(address).await?;
        Ok(client.request(method, Url::clone(address)).headers(headers.clone()))
    }

    /// Starts a `POST` to an address that the server named, if that is on its own origin.
    pub async fn post_to(&self, named: &str) -> Result<RequestBuilder, Failure> {
        let (own, headers) = self.prepared()?;
        let address = own.join(named.trim()).ok().filter(|it| it.origin() == Url::origin(own));
        let elsewhere = "it takes its messages on another origin, to which Bawwab sends none";
        let address = address.ok_or_else(|| Failure::new(Fault::Malformed, elsewhere))?;
        Ok(self.egress.client_for(&address).await?.post(address).headers(headers.clone()))
    }

    fn prepared(&self) -> Result<&(Address, HeaderMap), Failure> {
        self.prepared.get_or_init(|| self.authenticated()).as_ref().map_err(Failure::clone)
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
        match (&self.target.credential, system.auth_kind) {
            (_, AuthKind::None) => {}
            (None, _) => return Err(unusable("it has no credential")),
            (Some(credential), AuthKind::Url) => {
                let address = credential.open()?.expose_secret().parse::<Address>().ok();
                let address = address.filter(|it| it.origin() == endpoint.origin());
                let elsewhere = unusable("its secret is not an address on the connector's origin");
                return Ok((address.ok_or(elsewhere)?, headers));
            }
            (Some(_), _) => {
                if let Some((name, value)) =
                    self.target.http_auth().map(|it| it.header()).transpose()?
                {
                    headers.insert(name, value);
                }
            }
        }
        Ok((endpoint.clone(), headers))
    }
}
