//! The REST API, called in process with a key or a token.

use anyhow::{Context, Result, ensure};
use axum::{
    Router,
    body::{Body, to_bytes},
    http::{Method, Request, StatusCode, header},
};
use bawwab_api::TENANT_HEADER;
use bawwab_model::TenantId;
use serde_json::{Value, json};
use tower::ServiceExt;

/// Calls the router as an admin or as an agent, without a socket.
#[derive(Clone)]
pub struct Client {
    pub app: Router,
    pub tenant: TenantId,
    pub bearer: String,
}

impl Client {
    pub async fn find(&self, path: &str, field: &str, value: &str) -> Result<Option<Value>> {
        let page = self.get(&format!("{path}?limit=200")).await?;
        Ok(list(&page, "data")
            .iter()
            .find(|it| it.get(field).is_some_and(|it| it == value))
            .cloned())
    }

    /// Creates it, unless one with the same `field` exists.
    pub async fn ensure(&self, path: &str, field: &str, new: Value) -> Result<Value> {
        let known = self.find(path, field, text(&new, field)?).await?;
        match known {
            Some(known) => Ok(known),
            None => self.post(path, new).await,
        }
    }

    /// A client with a new token of that agent.
    pub async fn as_agent(&self, agent: &Value) -> Result<Self> {
        let path = format!("/v1/agents/{}/tokens", text(agent, "id")?);
        let issued = self.post(&path, json!({})).await?;
        Ok(Self { bearer: text(&issued, "token")?.to_owned(), ..self.clone() })
    }

    /// Calls a tool, and returns the body of the answer even if it is a refusal.
    pub async fn call(&self, call: Value) -> Result<Value> {
        Ok(self.exchange(Method::POST, "/v1/tool-calls", &call).await?.1)
    }

    pub async fn get(&self, path: &str) -> Result<Value> {
        self.send(Method::GET, path, &Value::Null).await
    }

    pub async fn put(&self, path: &str, body: Value) -> Result<Value> {
        self.send(Method::PUT, path, &body).await
    }

    pub async fn patch(&self, path: &str, body: Value) -> Result<Value> {
        self.send(Method::PATCH, path, &body).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Result<Value> {
        self.send(Method::POST, path, &body).await
    }

    async fn send(&self, method: Method, path: &str, body: &Value) -> Result<Value> {
        let (status, answer) = self.exchange(method, path, body).await?;
        ensure!(status.is_success(), "{path}: {}", text(&answer, "detail")?);
        Ok(answer)
    }

    async fn exchange(
        &self,
        method: Method,
        path: &str,
        body: &Value,
    ) -> Result<(StatusCode, Value)> {
        let request = Request::builder()
            .method(method)
            .uri(path)
            .header(header::AUTHORIZATION, format!("Bearer {}", self.bearer))
            .header(TENANT_HEADER, self.tenant.to_string())
            .body(Body::from(body.to_string()))?;
        let (parts, body) = self.app.clone().oneshot(request).await?.into_parts();
        let answer: Value = serde_json::from_slice(&to_bytes(body, usize::MAX).await?)?;
        Ok((parts.status, answer))
    }
}

pub fn text<'a>(answer: &'a Value, field: &str) -> Result<&'a str> {
    answer.get(field).and_then(Value::as_str).with_context(|| format!("no `{field}` in the answer"))
}

/// Empty if the answer has no such list.
pub fn list<'a>(answer: &'a Value, field: &str) -> &'a [Value] {
    answer.get(field).and_then(Value::as_array).map(Vec::as_slice).unwrap_or_default()
}
