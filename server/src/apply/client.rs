//! A running server's REST API, as an admin's key sees it.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use bawwab_api::TENANT_HEADER;
use bawwab_model::{Address, Page, Problem, TenantId, trim};
use hmac::{Hmac, KeyInit, Mac};
use reqwest::{Method, redirect};
use serde::de::DeserializeOwned;
use serde_json::Value;
use sha2::Sha256;

/// A review waits for the connector's server.
const PATIENCE: Duration = Duration::from_secs(300);

/// Calls a running server's REST API with an admin's key.
pub struct Client {
    http: reqwest::Client,
    url: Address,
    key: String,
    tenant: TenantId,
}

impl Client {
    #[expect(clippy::disallowed_methods, reason = "it dials the operator's own Bawwab")]
    pub fn new(url: &Address, key: &str, tenant: TenantId) -> Result<Self> {
        let http = reqwest::Client::builder().no_proxy().redirect(redirect::Policy::none());
        let http = http.connect_timeout(Duration::from_secs(10)).timeout(PATIENCE).build()?;
        Ok(Self { http, url: url.clone(), key: trim(key).to_owned(), tenant })
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.send(Method::GET, path, None).await
    }

    /// Reads every page of a list.
    pub async fn all<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        let first = format!("{path}{}limit=200", if path.contains('?') { '&' } else { '?' });
        let (mut rows, mut next) = (Vec::new(), Some(first.clone()));
        while let Some(path) = next {
            let page: Page<T> = self.get(&path).await?;
            rows.extend(page.data);
            next = page.next_cursor.map(|cursor| format!("{first}&cursor={cursor}"));
        }
        Ok(rows)
    }

    pub async fn send<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<T> {
        let origin = self.url.origin();
        let request = self.http.request(method, self.url.link(path)).bearer_auth(&self.key);
        let mut request = request.header(TENANT_HEADER, self.tenant.to_string());
        if let Some(body) = body {
            request = request.json(body);
        }
        let response = request.send().await.with_context(|| format!("cannot reach {origin}"))?;
        let (status, answer) = (response.status(), response.bytes().await?);
        let foreign = || format!("{origin} answered {path} with {status}, not as Bawwab does");
        if !status.is_success() {
            bail!(serde_json::from_slice::<Problem>(&answer).with_context(foreign)?);
        }
        serde_json::from_slice(&answer).with_context(foreign)
    }

    /// Returns a digest that tells one value from another, and tells nothing to whoever lacks the
    /// API key.
    pub fn fingerprint(&self, value: &str) -> Result<String> {
        let mac = Hmac::<Sha256>::new_from_slice(self.key.as_bytes());
        let digest = mac.map_err(|error| anyhow!("{error}"))?.chain_update(value).finalize();
        Ok(format!("{:.16}", hex::encode(digest.into_bytes())))
    }
}
