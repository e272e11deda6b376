//! Bawwab as an OAuth client: of a server, as MCP's authorization specification describes one, and
//! of the OpenID Connect provider at which people sign on.

mod assertion;
mod claims;
mod client;
mod client_document;
mod discovery;
mod id_token;
mod metadata;
mod openid;
mod registration;
mod revoke;
mod token;

use std::time::Duration;

use bawwab_model::{Address, Code, Fault, JsonObject, Problem};
use http::{HeaderMap, HeaderValue, Method, StatusCode, header::ACCEPT};
use reqwest::RequestBuilder;

pub use self::{
    assertion::Assertion, claims::Claims, discovery::Provider, openid::OpenIdProvider,
    token::Tokens,
};
use crate::{Egress, Failure, bounded};

const PATIENCE: Duration = Duration::from_secs(10);
const JSON: HeaderValue = HeaderValue::from_static("application/json");
const LARGEST_ANSWER: usize = 256 * 1024;

/// The status and the JSON body that an OAuth endpoint answered.
struct Answer {
    status: StatusCode,
    /// Without its nulls, and empty unless it was a JSON object.
    body: JsonObject,
}

impl Egress {
    async fn oauth_request(
        &self,
        method: Method,
        url: &Address,
    ) -> Result<RequestBuilder, Failure> {
        Ok(self.client_for(url).await?.request(method, url.as_str()).timeout(PATIENCE))
    }
}

impl Answer {
    async fn to(request: RequestBuilder) -> Result<Self, Failure> {
        let sent = request.headers(HeaderMap::from_iter([(ACCEPT, JSON)])).send().await;
        let response = sent.map_err(|error| Failure::from(&error))?;
        let status = response.status();
        let Some(bytes) = bounded::read(response, LARGEST_ANSWER).await? else {
            let why = format!("its answer is over {} KiB", LARGEST_ANSWER / 1024);
            return Err(Failure::new(Fault::Malformed, why));
        };
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let mut body: JsonObject = serde_json::from_slice(json).unwrap_or_default();
        body.retain(|_, value| !value.is_null());
        Ok(Self { status, body })
    }

    fn text(&self, field: &str) -> Option<&str> {
        self.body.get(field)?.as_str().filter(|text| !text.is_empty())
    }
}

fn unusable(url: &Address, failure: impl Into<Failure>) -> Problem {
    let failure: Failure = failure.into();
    Code::OauthFailed.because(format!("{url} cannot be used: {failure}."))
}
