//! A system that webhooks and streams post to.

use std::sync::Arc;

use axum::{
    Router,
    http::{HeaderMap, StatusCode},
    routing::post,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use parking_lot::Mutex;
use sha2::Sha256;

use super::{Value, serve};

/// As with Slack, knowing this is enough to post.
pub const SECRET_PATH: &str = "T024-open-sesame";

pub struct Inbox {
    pub url: String,
    state: Arc<Mutex<InboxState>>,
}

#[derive(Default)]
struct InboxState {
    requests: Vec<(HeaderMap, String)>,
    status: StatusCode,
}

impl Inbox {
    pub async fn start() -> Self {
        let state = Arc::new(Mutex::new(InboxState::default()));
        let shared = state.clone();
        let receive = move |headers: HeaderMap, body: String| {
            let mut state = shared.lock();
            state.requests.push((headers, body));
            std::future::ready(state.status)
        };
        let (url, _) = serve(Router::new().route(&format!("/{SECRET_PATH}"), post(receive))).await;
        Self { url: format!("{url}/{SECRET_PATH}"), state }
    }

    pub fn answer_with(&self, status: u16) {
        self.state.lock().status = StatusCode::from_u16(status).unwrap();
    }

    /// The bodies that have come since it was last asked, each with a good signature.
    pub fn take_verified(&self, secret: &str) -> Vec<Value> {
        let requests = std::mem::take(&mut self.state.lock().requests);
        requests.iter().map(|(headers, body)| verified(secret, headers, body)).collect()
    }

    /// One header of each request that has not been taken.
    pub fn headers(&self, name: &str) -> Vec<String> {
        let state = self.state.lock();
        let values = state.requests.iter().map(|(headers, _)| headers[name].to_str().unwrap());
        values.map(str::to_owned).collect()
    }
}

/// As Standard Webhooks tells a receiver to.
fn verified(secret: &str, headers: &HeaderMap, body: &str) -> Value {
    let [id, timestamp, signature] = ["webhook-id", "webhook-timestamp", "webhook-signature"]
        .map(|name| headers[name].to_str().unwrap());
    let key = BASE64_STANDARD.decode(secret.strip_prefix("whsec_").unwrap()).unwrap();
    let signature = BASE64_STANDARD.decode(signature.strip_prefix("v1,").unwrap()).unwrap();
    let mut mac = Hmac::<Sha256>::new_from_slice(&key).unwrap();
    mac.update([id, timestamp, body].join(".").as_bytes());
    mac.verify_slice(&signature).unwrap();
    assert_eq!(headers["content-type"], "application/json");
    serde_json::from_str(body).unwrap()
}
