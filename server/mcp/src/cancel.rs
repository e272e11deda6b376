//! Lets `notifications/cancelled` find its call, whichever instance the notice comes to.

use std::{collections::HashMap, sync::Arc};

use bawwab_gateway::Gateway;
use bawwab_model::{Slug, TokenId, rpc::Notification};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::broadcast::error::RecvError;
use tokio_util::sync::CancellationToken;

use crate::{Inbound, SESSION_HEADER, revision::Revision};

/// The calls under way on this instance that a notice can cancel.
#[derive(Default)]
pub struct UnderWay(Mutex<HashMap<Key, Vec<CancellationToken>>>);

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Key {
    token: TokenId,
    connector: Option<Slug>,
    session: Option<String>,
    request: String,
}

impl Key {
    fn new(inbound: &Inbound, request: &Value) -> Self {
        let session = inbound.headers.get(SESSION_HEADER);
        let session = session.map(|label| String::from_utf8_lossy(label.as_bytes()).into_owned());
        let (token, connector) = (inbound.caller.token.id, inbound.connector.clone());
        Self { token, connector, session, request: request.to_string() }
    }
}

impl UnderWay {
    /// Makes the registry, and starts following the cancellations that other instances pass on.
    pub fn start(gateway: &Gateway) -> Arc<Self> {
        let (under_way, mut relayed) = (Arc::new(Self::default()), gateway.config.cancellations());
        let heeding = under_way.clone();
        tokio::spawn(async move {
            loop {
                let key = match relayed.recv().await {
                    Ok(key) => key,
                    Err(RecvError::Lagged(_)) => continue,
                    Err(RecvError::Closed) => return,
                };
                if let Ok(key) = serde_json::from_str::<Key>(&key) {
                    heeding.cancel(&key);
                }
            }
        });
        under_way
    }

    /// Cancels the call with this key, and returns whether any has it. If several do, none is
    /// cancelled.
    fn cancel(&self, key: &Key) -> bool {
        let calls = self.0.lock();
        if let Some([call]) = calls.get(key).map(Vec::as_slice) {
            call.cancel();
        }
        calls.contains_key(key)
    }
}

/// Keeps one call in [`UnderWay`] until it is dropped.
pub struct Registration {
    under_way: Arc<UnderWay>,
    key: Key,
    pub cancelled: CancellationToken,
}

impl Registration {
    /// Registers a call, if its revision has a handshake. Without one, nothing tells apart the
    /// clients of one token, so no notice could find the call.
    pub fn new(inbound: &Inbound, revision: Revision, request: &Value) -> Self {
        let (key, cancelled) = (Key::new(inbound, request), CancellationToken::new());
        if revision.has_handshake() {
            inbound.under_way.0.lock().entry(key.clone()).or_default().push(cancelled.clone());
        }
        Self { under_way: inbound.under_way.clone(), key, cancelled }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let mut calls = self.under_way.0.lock();
        let mut namesakes = calls.remove(&self.key).unwrap_or_default();
        namesakes.retain(|call| *call != self.cancelled);
        if !namesakes.is_empty() {
            calls.insert(self.key.clone(), namesakes);
        }
    }
}

/// Acts on `notifications/cancelled`. No other notice asks anything of Bawwab.
pub async fn heed(inbound: &Inbound, notice: &Notification) {
    let is_cancellation = notice.method == "notifications/cancelled";
    let Some(request) = notice.params.get("requestId").filter(|_| is_cancellation) else { return };
    let key = Key::new(inbound, request);
    // With no session label, the same id on another instance may be another client's.
    if inbound.under_way.cancel(&key) || key.session.is_none() {
        return;
    }
    let call = json!(key).to_string();
    if let Err(error) = inbound.gateway.store.signal_cancelled(call).await {
        tracing::warn!(%error, "cannot relay a cancellation");
    }
}
