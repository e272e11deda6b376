//! A running server's REST API, as an admin's key sees it.

use std::time::Duration;

use anyhow::{Context, Result};
use axum::{body::Bytes, http};
use bawwab_api::TENANT_HEADER;
use bawwab_client::{Client, Transport, TransportError};
use bawwab_model::{Address, TenantId, trim};
use futures::future::BoxFuture;
use reqwest::redirect;

/// A review waits for the connector's server.
const PATIENCE: Duration = Duration::from_secs(300);

struct OverHttp {
    http: reqwest::Client,
    url: Address,
    key: String,
    tenant: TenantId,
}

/// Makes a client of the server at `url`, which calls with an API key.
#[expect(clippy::disallowed_methods, reason = "it dials the operator's own Bawwab")]
pub fn connect(url: &Address, key: &str, tenant: TenantId) -> Result<Client> {
    let http = reqwest::Client::builder().no_proxy().redirect(redirect::Policy::none());
    let http = http.connect_timeout(Duration::from_secs(10)).timeout(PATIENCE).build()?;
    Ok(Client::new(OverHttp { http, url: url.clone(), key: trim(key).to_owned(), tenant }))
}

impl Transport for OverHttp {
    fn send(
        &self,
        request: http::Request<Bytes>,
    ) -> BoxFuture<'_, Result<http::Response<Bytes>, TransportError>> {
        let (parts, body) = request.into_parts();
        let request = self.http.request(parts.method, self.url.link(&parts.uri.to_string()));
        let request = request.headers(parts.headers).bearer_auth(&self.key).body(body);
        let sending = request.header(TENANT_HEADER, self.tenant.to_string()).send();
        Box::pin(async move {
            let response =
                sending.await.with_context(|| format!("cannot reach {}", self.url.origin()))?;
            let answer = http::Response::builder().status(response.status());
            Ok(answer.body(response.bytes().await?)?)
        })
    }
}
