//! Requests to one server, in the form that its revision wants, over any transport.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use bawwab_model::{JsonObject, rpc::Message, trace_headers};
use http::{HeaderMap, HeaderValue};
use serde_json::{Value, json};
use tokio::{runtime::Handle, time::timeout};
use tokio_util::task::TaskTracker;

use super::{
    guarded::Guarded,
    inbox::{Inbox, Pending},
    message::{Reply, RequestError},
    routing::REVISION,
};
use crate::CallContext;

/// The revision with no handshake and no session.
pub const STATELESS: &str = "2026-07-28";
/// How long a server has to take a message whose answer nobody waits for.
pub const PARTING: Duration = Duration::from_secs(2);

/// Carries messages to one server, and hands whatever the server says to the inbox.
#[async_trait]
pub trait RpcTransport: Send + Sync {
    /// Sends the request once, and waits for its answer.
    async fn ask(&self, request: &Message, headers: HeaderMap, pending: &mut Pending<'_>) -> Reply;

    /// Sends a message that gets no answer.
    async fn tell(&self, message: &Message) -> Result<(), RequestError>;

    /// Takes note of the revision that `initialize` agreed on.
    fn agree(&self, _revision: &'static str) {}

    /// Hears what a server with a session says unasked, until it stops.
    async fn listen(&self) -> Result<(), RequestError>;

    fn has_ended(&self) -> bool {
        false
    }

    /// Whether the server has named a session, in which it may keep state.
    fn has_session(&self) -> bool {
        false
    }

    /// Returns a transport that continues this one's session, and is then the one to end it.
    fn hand_over(&self, _: Guarded, _: Arc<Inbox>) -> Option<Arc<dyn RpcTransport>> {
        None
    }
    async fn close(&self);
}

/// Makes requests of one MCP server, and waits for their answers.
#[derive(Clone)]
pub struct RpcClient {
    pub transport: Arc<dyn RpcTransport>,
    pub inbox: Arc<Inbox>,
    pub tasks: TaskTracker,
    pub is_stateless: bool,
}

impl RpcClient {
    pub async fn ask(&self, method: &'static str, params: Value) -> Reply {
        let mut pending = self.inbox.pending(&CallContext::default());
        self.send(method, params, JsonObject::new(), HeaderMap::new(), &mut pending).await
    }

    /// Sends `tools/call`. Dropping the future before the answer cancels the call at the server.
    pub async fn call(
        &self,
        params: Value,
        mut headers: HeaderMap,
        context: &CallContext,
    ) -> Reply {
        let mut pending = self.inbox.pending(context);
        let token =
            context.progress.as_ref().map(|_| ("progressToken".to_owned(), json!(pending.id)));
        let mut meta: JsonObject = token.into_iter().collect();
        if let Some(trace) = &context.trace {
            meta.extend(trace.fields().map(|(key, value)| (key.to_owned(), json!(value))));
            headers.extend(trace_headers(Some(trace)));
        }
        let mut unanswered = Unanswered { client: self, id: Some(pending.id) };
        let reply = self.send("tools/call", params, meta, headers, &mut pending).await;
        unanswered.id.take();
        reply
    }

    async fn send(
        &self,
        method: &'static str,
        mut params: Value,
        mut meta: JsonObject,
        mut headers: HeaderMap,
        pending: &mut Pending<'_>,
    ) -> Reply {
        if self.is_stateless {
            headers.insert(REVISION, HeaderValue::from_static(STATELESS));
            headers.insert("mcp-method", HeaderValue::from_static(method));
            let about_us = [
                ("protocolVersion", json!(STATELESS)),
                ("clientInfo", client_info()),
                ("clientCapabilities", json!({})),
            ];
            meta.extend(about_us.map(|(key, it)| (format!("io.modelcontextprotocol/{key}"), it)));
        }
        if let Some(params) = params.as_object_mut().filter(|_| !meta.is_empty()) {
            params.insert("_meta".to_owned(), meta.into());
        }
        let request = Message::request(pending.id, method, params);
        self.transport.ask(&request, headers, pending).await
    }
}

pub fn client_info() -> Value {
    json!({"name": "bawwab", "version": env!("CARGO_PKG_VERSION")})
}

struct Unanswered<'a> {
    client: &'a RpcClient,
    id: Option<u64>,
}

impl Drop for Unanswered<'_> {
    fn drop(&mut self) {
        let RpcClient { transport, inbox, tasks, is_stateless } = self.client;
        // Over stateless HTTP, the end of the request's own stream is the cancellation.
        let has_hung_up = *is_stateless && inbox.target.system.address().is_some();
        if let (Some(id), false, Ok(runtime)) = (self.id, has_hung_up, Handle::try_current()) {
            let cancel = Message::notification("notifications/cancelled", json!({"requestId": id}));
            let transport = transport.clone();
            tasks.spawn_on(
                async move { drop(timeout(PARTING, transport.tell(&cancel)).await) },
                &runtime,
            );
        }
    }
}
