//! The streamable HTTP transport.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use async_trait::async_trait;
use bawwab_model::{Fault, rpc::Message};
use http::{HeaderMap, HeaderValue, Method, header::ACCEPT};
use reqwest::Response;
use serde_json::Value;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::{
    body::{self, Events, JSON},
    client::RpcTransport,
    guarded::Guarded,
    inbox::{Inbox, Pending},
    message::{Reply, RequestError, messages_in, refused_with, unreadable},
    routing::REVISION,
};
use crate::{Failure, challenge::Challenge};

const SESSION: &str = "mcp-session-id";
const EITHER: &str = "application/json, text/event-stream";
/// What servers that copy the TypeScript SDK's example say, with a 400 in place of the 404.
const NO_SUCH_SESSION: &str = "No valid session ID";
const SHORTEST_RETRY_MS: u64 = 250;

/// Carries messages as HTTP requests, whose answers are JSON or a stream of events.
pub struct Streamable {
    guarded: Guarded,
    inbox: Arc<Inbox>,
    /// These two come from `initialize`, and go with every later request.
    session: OnceLock<HeaderValue>,
    revision: OnceLock<&'static str>,
    is_handed_over: AtomicBool,
}

#[async_trait]
impl RpcTransport for Streamable {
    async fn ask(&self, request: &Message, headers: HeaderMap, pending: &mut Pending<'_>) -> Reply {
        let response = self.send(Method::POST, headers, Some(request)).await?;
        if matches!(request, Message::Request(it) if it.method == "initialize")
            && let Some(session) = response.headers().get(SESSION)
        {
            self.session.get_or_init(|| session.clone());
        }
        if body::media_type(&response) != JSON {
            return self.follow(Events::of(response)?, pending).await;
        }
        self.receive(messages_in(&body::whole(response).await?)?, Some(pending.id)).await;
        pending.answered().ok_or_else(|| unreadable("it does not answer the request"))?
    }

    async fn tell(&self, message: &Message) -> Result<(), RequestError> {
        self.send(Method::POST, HeaderMap::new(), Some(message)).await.map(drop)
    }

    fn agree(&self, revision: &'static str) {
        self.revision.get_or_init(|| revision);
    }

    fn has_session(&self) -> bool {
        self.session.get().is_some()
    }

    async fn listen(&self, opened: &CancellationToken) -> Result<(), RequestError> {
        let events = self.events(HeaderMap::new()).await;
        opened.cancel();
        let mut events = events?;
        while let Ok(Some(messages)) = events.next().await {
            self.receive(messages, None).await;
        }
        Ok(())
    }

    fn hand_over(&self, guarded: Guarded, inbox: Arc<Inbox>) -> Option<Arc<dyn RpcTransport>> {
        self.is_handed_over.store(true, Ordering::Relaxed);
        let (session, revision) = (self.session.clone(), self.revision.clone());
        Some(Arc::new(Self { session, revision, ..Self::new(guarded, inbox) }))
    }

    async fn close(&self) {
        if self.has_session() && !self.is_handed_over.load(Ordering::Relaxed) {
            let _ = self.send(Method::DELETE, HeaderMap::new(), None).await;
        }
    }
}

impl Streamable {
    pub fn new(guarded: Guarded, inbox: Arc<Inbox>) -> Self {
        let (session, revision, is_handed_over) = Default::default();
        Self { guarded, inbox, session, revision, is_handed_over }
    }

    /// Reads up to the answer. A stream that breaks off is taken up at its last event, if the
    /// server numbers them. That does not send the request again.
    async fn follow(&self, mut events: Events, pending: &mut Pending<'_>) -> Reply {
        loop {
            let cut = match events.next().await {
                // Some servers of HTTP+SSE open their stream whatever the method.
                Ok(Some(_)) if events.endpoint.is_some() => {
                    return Err(Failure::of_status(405, "it speaks HTTP+SSE".to_owned())
                        .maybe_ran()
                        .into());
                }
                Ok(Some(messages)) => {
                    self.receive(messages, Some(pending.id)).await;
                    let Some(reply) = pending.answered() else { continue };
                    events.finish();
                    return reply;
                }
                Ok(None) => Failure::new(Fault::Unreachable, "it hung up without an answer"),
                Err(failure) if failure.fault == Some(Fault::Unreachable) => failure,
                Err(failure) => return Err(failure.into()),
            };
            events = self.resume(events).await.ok_or(cut.maybe_ran())?;
        }
    }

    async fn resume(&self, broken: Events) -> Option<Events> {
        let Events { last_id, retry, .. } = broken;
        // Only the revisions with a handshake can.
        self.revision.get()?;
        let mut headers = HeaderMap::new();
        headers.insert("last-event-id", HeaderValue::from_str(last_id.as_deref()?).ok()?);
        sleep(Duration::from_millis(retry.unwrap_or(0).max(SHORTEST_RETRY_MS))).await;
        let mut events = self.events(headers).await.ok()?;
        (events.last_id, events.retry) = (last_id, retry);
        Some(events)
    }

    async fn events(&self, headers: HeaderMap) -> Result<Events, RequestError> {
        Ok(Events::of(self.send(Method::GET, headers, None).await?)?)
    }

    async fn receive(&self, messages: Vec<Message>, within: Option<u64>) {
        for message in messages {
            if let Some(answer) = self.inbox.receive(message, within) {
                let _ = self.tell(&answer).await;
            }
        }
    }

    async fn send(
        &self,
        method: Method,
        headers: HeaderMap,
        message: Option<&Message>,
    ) -> Result<Response, RequestError> {
        let request = self.guarded.request(method).await?;
        let mut request = request.headers(headers).header(ACCEPT, HeaderValue::from_static(EITHER));
        if let Some(session) = self.session.get() {
            request = request.header(SESSION, session.clone());
        }
        if let Some(revision) = self.revision.get() {
            request = request.header(REVISION, *revision);
        }
        if let Some(message) = message {
            request = request.json(message);
        }
        let response = request.send().await.map_err(|error| Failure::from(&error))?;
        if response.status().is_success() {
            return Ok(response);
        }
        Err(self.turned_away(response).await)
    }

    async fn turned_away(&self, response: Response) -> RequestError {
        let status = response.status().as_u16();
        let answered = format!("it answered HTTP {status}");
        if matches!(status, 401 | 403 | 429 | 500..) {
            let missing_scopes = Challenge::of(response.headers()).missing_scopes();
            return Failure { missing_scopes, ..Failure::of_status(status, answered) }.into();
        }
        let body = body::whole(response).await.unwrap_or_default();
        let text = String::from_utf8_lossy(&body);
        if self.session.get().is_some() {
            if status == 404 || status == 400 && text.contains(NO_SUCH_SESSION) {
                let forgotten = "it does not know the session that it gave";
                return RequestError::Outdated(Failure::new(Fault::ServerError, forgotten));
            }
        } else if let Ok(Some(Message::Response { id: Value::Number(_), outcome: Err(error) })) =
            messages_in(&body).map(|mut messages| messages.pop())
        {
            // 2026-07-28 gives some JSON-RPC errors a status of their own.
            return refused_with(status, error);
        }
        let detail = format!("{answered}: {}", text.trim());
        Failure::of_status(status, detail.trim_end_matches([':', ' ']).to_owned()).into()
    }
}
