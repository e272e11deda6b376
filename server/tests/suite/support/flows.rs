//! What a workflow has at either end: a system that sends events, and an HTTP API.

use std::sync::Arc;

use axum::{
    Json, Router,
    http::{HeaderMap, Method, StatusCode, Uri},
    response::{IntoResponse, Redirect, Response},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use bawwab_store::Clock;
use hmac::{Hmac, KeyInit, Mac};
use parking_lot::Mutex;
use sha2::Sha256;

use super::{Agent, Client, Read, Reply, Value, eventually, json, serve};

pub const API_TOKEN: &str = "the-key-to-the-ledger";

/// Its base URL ends in `/api`. Every request gets `{"total": 40}`, save for those in `answer`.
#[derive(Clone, Default)]
pub struct Ledger {
    pub base_url: String,
    pub heard: Arc<Mutex<Vec<Heard>>>,
}

pub struct Heard {
    /// The method, the path and the query.
    pub line: String,
    pub headers: HeaderMap,
    pub body: Value,
}

impl Ledger {
    pub async fn start() -> Self {
        let ledger = Self::default();
        let heard = ledger.heard.clone();
        let listen = move |method: Method, uri: Uri, headers: HeaderMap, body: String| {
            let response = answer(uri.path(), &headers);
            let body = serde_json::from_str(&body).unwrap_or_default();
            heard.lock().push(Heard { line: format!("{method} {uri}"), headers, body });
            async move { response }
        };
        let (url, _) = serve(Router::new().fallback(listen)).await;
        Self { base_url: format!("{url}/api"), ..ledger }
    }

    pub fn lines(&self) -> Vec<String> {
        self.heard.lock().iter().map(|it| it.line.clone()).collect()
    }
}

fn answer(path: &str, headers: &HeaderMap) -> Response {
    match path {
        "/api/echo" => format!("{headers:?}").into_response(),
        "/api/login" => Json(json!({"access_token": "planted-token"})).into_response(),
        "/api/mistaken" => "There is no key planted-key".into_response(),
        "/api/moved" => Redirect::temporary("/admin").into_response(),
        "/api/huge" => "x".repeat(5 << 20).into_response(),
        "/api/deep" => ("[".repeat(127) + &"]".repeat(127)).into_response(),
        "/api/missing" => StatusCode::NOT_FOUND.into_response(),
        "/api/broken" => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
        _ => Json(json!({"total": 40})).into_response(),
    }
}

pub fn request_node(name: &str, credential: &str, method: &str, path: &str) -> Value {
    let request = json!({"http_credential_id": credential, "method": method, "path": path});
    json!({"name": name, "action": {"http_request": request}})
}

pub fn tool_node(name: &str, tool: &str, arguments: Value) -> Value {
    json!({"name": name, "action": {"tool": {"name": tool, "arguments": arguments}}})
}

/// A workflow, and its trigger as it was issued.
pub struct Flow {
    /// `/v1/workflows/<id>`.
    pub path: String,
    pub trigger: Value,
}

impl Client {
    /// Answers with the id of a bearer credential.
    pub async fn credential_for(&self, ledger: &Ledger) -> String {
        let new = json!({
            "name": "Ledger", "kind": "bearer", "base_url": ledger.base_url,
            "credentials": {"token": format!("Bearer {API_TOKEN}\n")},
        });
        self.post("/v1/http-credentials", new).await.ok().id()
    }

    pub async fn flow(&self, agent: &Agent, scheme: &str, nodes: Value) -> Flow {
        let new = json!({"name": "Refunds", "agent_id": agent.id, "nodes": nodes});
        let id = self.post("/v1/workflows", new).await.ok().id();
        let new = json!({"name": "Returns", "workflow_id": id, "scheme": scheme});
        let trigger = self.post("/v1/triggers", new).await.ok();
        Flow { path: format!("/v1/workflows/{id}"), trigger }
    }

    /// Newest first.
    pub async fn executions(&self, flow: &Flow) -> Value {
        self.list(&format!("{}/executions", flow.path)).await
    }

    /// The newest execution, once it has this status.
    pub async fn execution_when(&self, flow: &Flow, status: &str) -> Value {
        let newest = async || Some(self.executions(flow).await[0].clone());
        eventually(status, async || newest().await.filter(|it| it["status"] == status)).await
    }
}

impl Flow {
    pub fn hook(&self) -> String {
        format!("/hooks/{}", self.trigger.id())
    }

    /// Signs the event as Standard Webhooks describes, and posts it to the Bawwab at `url`.
    pub async fn send(&self, url: &str, id: &str, event: &Value) -> Reply {
        let sender = self.signer(url, id, Clock::default().now().timestamp(), &event.to_string());
        sender.post(&self.hook(), event.clone()).await
    }

    /// Someone whose headers sign this body.
    pub fn signer(&self, url: &str, id: &str, timestamp: i64, body: &str) -> Client {
        let secret = self.trigger.text("signing_secret");
        let key = BASE64_STANDARD.decode(secret.strip_prefix("whsec_").unwrap()).unwrap();
        let signature = BASE64_STANDARD.encode(hmac_of(&key, &format!("{id}.{timestamp}.{body}")));
        Client::stranger(url)
            .with("webhook-id", id)
            .with("webhook-timestamp", &timestamp.to_string())
            .with("webhook-signature", &format!("v1,{signature}"))
    }
}

pub fn hmac_of(key: &[u8], text: &str) -> Vec<u8> {
    Hmac::<Sha256>::new_from_slice(key).unwrap().chain_update(text).finalize().into_bytes().to_vec()
}
