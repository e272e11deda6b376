//! The REST API, called in process with a key or a token.

use std::ops::Deref;

use anyhow::Result;
use axum::{Router, http::HeaderMap};
use bawwab_api::TENANT_HEADER;
use bawwab_app::InProcess;
use bawwab_client::{Body, Client, Error, Request};
use bawwab_model::{AgentId, Page, TenantId, ToolCall};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Calls the router as an admin or as an agent, without a socket.
pub struct Caller {
    client: Client,
    app: Router,
    pub tenant: TenantId,
    pub bearer: String,
}

impl Caller {
    pub fn new(app: &Router, tenant: TenantId, bearer: String) -> Result<Self> {
        let mut headers = HeaderMap::new();
        headers.insert("authorization", format!("Bearer {bearer}").parse()?);
        headers.insert(TENANT_HEADER, tenant.to_string().parse()?);
        let client = Client::new(InProcess::new(app.clone(), headers));
        Ok(Self { client, app: app.clone(), tenant, bearer })
    }

    pub fn bearing(&self, token: String) -> Result<Self> {
        Self::new(&self.app, self.tenant, token)
    }

    /// Makes a caller with a new token of this agent.
    pub async fn as_agent(&self, agent: AgentId) -> Result<Self> {
        self.bearing(self.create_token(agent, Body::default()).await?.token)
    }

    /// Calls a tool. Some of the demo's calls are meant to be refused, and those give `null`.
    pub async fn call(&self, call: Body<ToolCall>) -> Result<Value> {
        match self.call_tool(call).await {
            Err(Error::Refused(_)) => Ok(Value::Null),
            answer => Ok(answer?),
        }
    }
}

impl Deref for Caller {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

/// Returns the row of a list that fits, and creates it if there is none.
pub async fn ensure<T: DeserializeOwned + 'static, Made>(
    list: Request<Page<T>>,
    fits: impl Fn(&T) -> bool,
    create: Request<Made>,
) -> Result<T> {
    match list.all().await?.into_iter().find(fits) {
        Some(known) => Ok(known),
        None => Ok(create.read_as().await?),
    }
}
