//! What the tests are written with. Every server here is one that its test started on loopback.

mod acts;
mod binary;
mod client;
mod flows;
mod forge;
mod git;
mod inbox;
mod issuer;
mod mail;
mod misbehaving;
mod operator;
mod own;
mod provider;
mod proxy;
mod refunds;
mod shell;
mod site;
mod speaker;
mod staffing;
mod tls;
mod upstream;
mod world;

use std::time::Duration;

use axum::Router;
pub use serde_json::{Value, json};
use tokio::{net::TcpListener, task::JoinHandle};

pub use self::{
    acts::*, binary::*, client::*, flows::*, forge::*, git::*, inbox::*, issuer::*, mail::*,
    misbehaving::*, operator::*, own::*, provider::*, proxy::*, refunds::*, shell::Shell, site::*,
    speaker::*, staffing::*, tls::*, upstream::*, world::*,
};

pub const TRACE_ID: &str = "5b8aa5a2d2c872e8321cf37308d69df2";
pub const TRACEPARENT: &str = "00-5b8aa5a2d2c872e8321cf37308d69df2-051581bf3cb55c13-01";

/// Serves `router` on a free port, and answers with `http://127.0.0.1:<port>`.
pub async fn serve(router: Router) -> (String, JoinHandle<()>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    (url, tokio::spawn(async { axum::serve(listener, router).await.unwrap() }))
}

/// Waits for what another task is about to do. Deadlines are reached with `World::pass` instead.
pub async fn eventually<T>(what: &str, attempt: impl AsyncFn() -> Option<T>) -> T {
    for _ in 0..3000 {
        if let Some(found) = attempt().await {
            return found;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    panic!("gave up waiting for {what}");
}

pub trait Read {
    /// The string under `field`.
    fn text(&self, field: &str) -> String;

    fn id(&self) -> String {
        self.text("id")
    }

    /// The string under `field` in each element of a list.
    fn each(&self, field: &str) -> Vec<String>;
}

impl Read for Value {
    #[track_caller]
    fn text(&self, field: &str) -> String {
        self[field].as_str().unwrap_or_else(|| panic!("no text `{field}` in {self}")).to_owned()
    }

    #[track_caller]
    fn each(&self, field: &str) -> Vec<String> {
        let list = self.as_array().unwrap_or_else(|| panic!("{self} is not a list"));
        list.iter().map(|element| element.text(field)).collect()
    }
}

/// The body that makes a database connector. It has no credentials, so nothing is dialled.
pub fn unconnected_database(slug: &str) -> Value {
    json!({
        "slug": slug, "driver": "postgres", "host": "127.0.0.1", "database": "ledger",
        "allowed_schemas": ["public"],
    })
}

/// The body that tries a grant of everything on past calls.
pub fn a_simulation() -> Value {
    let body = json!({"tool_pattern": "*", "effect": "allow"});
    json!({"changes": [{"method": "POST", "path": "/v1/tool-grants", "body": body}]})
}
