//! A running server's REST API, as an admin's key sees it.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::{body::Bytes, http};
use bawwab_api::TENANT_HEADER;
use bawwab_client::{Client, Transport, TransportError};
use bawwab_model::{Address, Session, TenantId, trim};
use clap::Args;
use futures::future::BoxFuture;
use reqwest::redirect;

/// A review waits for the connector's server.
const PATIENCE: Duration = Duration::from_secs(300);

/// The flags that name a server, and an admin's key for it.
#[derive(Args)]
pub struct Remote {
    /// Where the server is.
    #[arg(long, env = "BAWWAB_URL", default_value = "http://127.0.0.1:8080")]
    url: Address,

    /// An admin's API key. Other users can read a process's arguments, so prefer the variable.
    #[arg(long, env = "BAWWAB_API_KEY", hide_env_values = true, value_name = "KEY")]
    api_key: String,

    /// The key's tenant.
    #[arg(long, env = "BAWWAB_TENANT_ID", value_name = "ID")]
    tenant_id: TenantId,
}

impl Remote {
    pub fn key(&self) -> &str {
        trim(&self.api_key)
    }

    /// Makes a client of the server, and refuses a key that is not an admin's.
    #[expect(clippy::disallowed_methods, reason = "it dials the operator's own Bawwab")]
    pub async fn connect(&self) -> Result<(Client, Session)> {
        let http = reqwest::Client::builder().no_proxy().redirect(redirect::Policy::none());
        let http = http.connect_timeout(Duration::from_secs(10)).timeout(PATIENCE).build()?;
        let (url, key) = (self.url.clone(), self.key().to_owned());
        let client = Client::new(OverHttp { http, url, key, tenant: self.tenant_id });
        let session = client.read_session().await?;
        ensure!(session.roles.is_admin(), "this command needs an admin's API key");
        Ok((client, session))
    }
}

struct OverHttp {
    http: reqwest::Client,
    url: Address,
    key: String,
    tenant: TenantId,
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
