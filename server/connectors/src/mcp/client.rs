//! Requests to one server, in the form that its revision wants, over any transport.

use std::{future::pending, sync::Arc, time::Duration};

use async_trait::async_trait;
use bawwab_model::{ElicitationModes, JsonObject, Questions, rpc::Message, trace_headers};
use futures::future::OptionFuture;
use http::{HeaderMap, HeaderValue};
use serde_json::{Value, json};
use tokio::{
    runtime::Handle,
    select,
    sync::{mpsc, oneshot},
    time::timeout,
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{
    guarded::Guarded,
    inbox::{Asked, Inbox, Pending, Waiter, refused_question},
    message::{Reply, RequestError, within},
    routing::REVISION,
};
use crate::{CallContext, Failure};

const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
const TASKS: &str = "io.modelcontextprotocol/tasks";
/// How many of one call's questions may wait their turn.
const MOST_QUESTIONS: usize = 16;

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

    /// Hears what a server with a session says unasked, until it stops. It fires `opened` once
    /// nothing can be missed.
    async fn listen(&self, opened: &CancellationToken) -> Result<(), RequestError>;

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
    /// Whether it serves several principals.
    pub is_shared: bool,
    /// What the server said of itself.
    pub greeting: Arc<JsonObject>,
}

impl RpcClient {
    /// Whether the server has the capability at this JSON pointer.
    pub fn declares(&self, capability: &str) -> bool {
        let declared = self.greeting.get("capabilities").and_then(|it| it.pointer(capability));
        declared.is_some_and(|it| it.is_object() || *it == true)
    }

    /// Whether the server says that it has resources or prompts, and no tools.
    pub fn has_only_primitives(&self) -> bool {
        !self.declares("/tools") && (self.declares("/resources") || self.declares("/prompts"))
    }

    pub async fn ask(&self, method: &'static str, params: Value) -> Reply {
        let mut pending = self.inbox.pending(Waiter::default());
        self.send(method, params, JsonObject::new(), HeaderMap::new(), &mut pending).await
    }

    /// Sends `subscriptions/listen`, which is answered when its stream ends.
    pub async fn listen_for(&self, wanted: Value, acknowledge: oneshot::Sender<()>) -> Reply {
        let mut pending =
            self.inbox.pending(Waiter { acknowledge: Some(acknowledge), ..Waiter::default() });
        let mut unanswered = Unanswered { client: self, id: Some(pending.id) };
        let (meta, headers) = Default::default();
        let reply = self.send("subscriptions/listen", wanted, meta, headers, &mut pending).await;
        unanswered.id.take();
        reply
    }

    /// Sends an agent's request, within the connector's timeout.
    pub async fn call(
        &self,
        method: &'static str,
        params: &JsonObject,
        headers: HeaderMap,
        context: &CallContext,
    ) -> Reply {
        self.call_within(self.inbox.target.timeout, method, params, headers, context).await
    }

    /// Sends an agent's request, and relays the questions that the server asks meanwhile. The time
    /// starts again after each answer. Dropping the future cancels the request at the server.
    pub async fn call_within(
        &self,
        limit: Duration,
        method: &'static str,
        params: &JsonObject,
        mut headers: HeaderMap,
        context: &CallContext,
    ) -> Reply {
        let can_be_asked = context.asker.is_some() && !self.is_stateless;
        let (questions, asked) = can_be_asked.then(|| mpsc::channel(MOST_QUESTIONS)).unzip();
        let waiter = Waiter {
            context: Some(context.clone()),
            questions,
            is_in_own_session: !self.is_shared,
            acknowledge: None,
        };
        let mut pending = self.inbox.pending(waiter);
        let token =
            context.progress.as_ref().map(|_| ("progressToken".to_owned(), json!(pending.id)));
        let mut meta: JsonObject = token.into_iter().collect();
        if let Some(trace) = &context.trace {
            meta.extend(trace.fields().map(|(key, value)| (key.to_owned(), json!(value))));
            headers.extend(trace_headers(Some(trace)));
        }
        if self.is_stateless {
            let modes = context.asker.as_ref().map(|asker| asker.modes()).unwrap_or_default();
            let mut capabilities = modes.capabilities();
            capabilities.insert("extensions".to_owned(), json!({TASKS: {}}));
            meta.insert(CAPABILITIES.to_owned(), capabilities.into());
        }
        let mut unanswered = Unanswered { client: self, id: Some(pending.id) };
        select! {
            biased;
            reply = self.send(method, params.clone().into(), meta, headers, &mut pending) => {
                unanswered.id.take();
                reply
            }
            late = self.relay_until_late(asked, limit, context) => Err(late.maybe_ran().into()),
        }
    }

    /// Relays questions one at a time, and ends when the server has been silent for `limit`.
    async fn relay_until_late(
        &self,
        mut asked: Option<mpsc::Receiver<Asked>>,
        limit: Duration,
        context: &CallContext,
    ) -> Failure {
        loop {
            let next = async {
                match OptionFuture::from(asked.as_mut().map(mpsc::Receiver::recv)).await.flatten() {
                    Some(question) => question,
                    None => pending().await,
                }
            };
            match within(limit, next).await {
                Ok(question) => Box::pin(self.relay(question, context)).await,
                Err(late) => return late,
            }
        }
    }

    async fn relay(&self, (id, question): Asked, context: &CallContext) {
        let questions = Questions::from([("question".to_owned(), question)]);
        let outcome = match context.ask(&self.inbox.target, questions).await {
            Ok(answers) => Ok(json!(answers.into_values().next().unwrap_or_default())),
            Err(failure) => Err(refused_question(&failure.detail)),
        };
        let limit = self.inbox.target.timeout;
        let _ = timeout(limit, self.transport.tell(&Message::Response { id, outcome })).await;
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
            let about_us = [("protocolVersion", json!(STATELESS)), ("clientInfo", client_info())];
            meta.extend(about_us.map(|(key, it)| (format!("io.modelcontextprotocol/{key}"), it)));
            // Some servers list their tools that ask questions only to a client that takes them.
            meta.entry(CAPABILITIES).or_insert_with(|| ElicitationModes::ALL.capabilities().into());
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
        let RpcClient { transport, inbox, tasks, is_stateless, .. } = self.client;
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
