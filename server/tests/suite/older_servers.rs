//! What goes wrong over HTTP+SSE. The transport itself is tested end to end, against real servers.

use std::convert::Infallible;

use axum::{
    Json, Router,
    body::Body,
    http::StatusCode,
    routing::{get, post},
};
use futures::{StreamExt, channel::mpsc};
use parking_lot::Mutex;

use crate::support::*;

/// A server that names `endpoint` for its messages, and closes its stream on any call to `get_cut`.
async fn older_server(endpoint: String) -> String {
    let stream = std::sync::Arc::new(Mutex::new(None::<mpsc::UnboundedSender<String>>));
    let latest = stream.clone();
    let open = async move || {
        let (events, body) = mpsc::unbounded();
        events.unbounded_send(format!("event: endpoint\ndata: {endpoint}\n\n")).unwrap();
        *latest.lock() = Some(events);
        Misbehaving::events(Body::from_stream(body.map(Ok::<_, Infallible>)))
    };
    let take = async move |Json(request): Json<Value>| {
        let result = match request["method"].as_str().unwrap() {
            "initialize" => json!({"protocolVersion": "2024-11-05", "capabilities": {}}),
            "tools/list" => json!({"tools": [tool("get"), tool("get_cut")]}),
            "tools/call" if request["params"]["name"] == "get_cut" => {
                stream.lock().take();
                return StatusCode::ACCEPTED;
            }
            "tools/call" => json!({"content": [{"type": "text", "text": "Done"}]}),
            _ => return StatusCode::ACCEPTED,
        };
        let answer = json!({"jsonrpc": "2.0", "id": request["id"], "result": result});
        stream.lock().as_ref().unwrap().unbounded_send(format!("data: {answer}\n\n")).unwrap();
        StatusCode::ACCEPTED
    };
    format!(
        "{}/sse",
        serve(Router::new().route("/sse", get(open)).route("/in", post(take))).await.0
    )
}

#[tokio::test]
async fn a_stream_that_closes_during_a_call_leaves_its_outcome_unknown_and_the_next_opens_another()
{
    let (_world, _, agent) = World::in_front_of(&older_server("/in?session=1".into()).await).await;
    agent.call("shop.get_cut", json!({})).await.refused("OUTCOME_UNKNOWN");
    assert_eq!(agent.call("shop.get", json!({})).await.ok()["content"][0]["text"], "Done");
}

#[tokio::test]
async fn nothing_is_sent_to_another_origin_that_a_server_names() {
    let (world, other) = (World::start().await, Site::start().await);
    let new = json!({"endpoint": older_server(other.url.clone()).await, "auth_kind": "none"});
    let found = world.admin.check(&world.admin.register(new).await).await;
    assert!(found.text("last_error").contains("another origin"), "{found}");
    assert_eq!(other.lines(), [""; 0]);
}
