//! Servers that are slow, or that send garbage or never stop. Each harms only its own connector.

use std::{
    convert::Infallible,
    sync::atomic::{AtomicUsize, Ordering},
};

use axum::{
    body::{Body, Bytes},
    response::{IntoResponse, Response},
};
use futures::stream;

use crate::support::*;

type Answer = fn(&Value) -> Response;

fn endless(chunk: String) -> Body {
    Body::from_stream(stream::repeat(Ok::<_, Infallible>(Bytes::from(chunk))))
}

fn as_json(body: Body) -> Response {
    ([("content-type", "application/json")], body).into_response()
}

fn next_page(id: &Value, tools: Vec<Value>) -> Response {
    static PAGES: AtomicUsize = AtomicUsize::new(0);
    let cursor = PAGES.fetch_add(1, Ordering::Relaxed).to_string();
    Misbehaving::answer(id, json!({"tools": tools, "nextCursor": cursor}))
}

#[tokio::test]
async fn a_call_past_the_cap_is_refused_unsent_while_other_connectors_serve() {
    let shop = Upstream::shop().await;
    let (world, connector, agent) = World::in_front_of(&shop.endpoint).await;
    world.admin.connect("wiki", &Upstream::shop().await).await;
    assert_eq!(world.admin.get(&connector).await.ok()["max_concurrent_calls"], 64);
    let cap =
        async |cap: u32| world.admin.patch(&connector, json!({"max_concurrent_calls": cap})).await;
    cap(0).await.invalid("max_concurrent_calls");
    cap(1).await.ok();

    let closed = shop.gate.write().await;
    let meanwhile = async {
        eventually("the first call", async || shop.called().pop()).await;
        let refusal = agent.call("shop.get", json!({})).await.refused("UPSTREAM_ERROR");
        assert!(refusal.text("detail").contains("max_concurrent_calls"), "{refusal}");
        agent.call("wiki.get", json!({})).await.ok();
        assert_eq!(world.admin.get(&connector).await.ok()["health"], "connected");
        drop(closed);
    };
    tokio::join!(agent.call("shop.get", json!({})), meanwhile).0.ok();
    assert_eq!(shop.called().len(), 1);
    agent.call("shop.get", json!({})).await.ok();
}

#[tokio::test]
async fn a_call_that_times_out_is_cancelled_at_its_server() {
    for revision in ["2025-11-25", "2026-07-28"] {
        let shop = Upstream::shop().await;
        shop.state().revision = Some(revision);
        let (world, connector, agent) = World::in_front_of(&shop.endpoint).await;
        world.admin.patch(&connector, json!({"timeout_seconds": 3})).await.ok();
        let _closed = shop.gate.write().await;

        agent.call("shop.get", json!({"id": 7})).await.refused("UPSTREAM_TIMEOUT");
        let cancelled = eventually("the cancel", async || shop.state().cancelled.pop()).await;
        assert_eq!((cancelled, shop.called().len()), (json!({"id": 7}), 1));
        assert_eq!(world.admin.get(&connector).await.ok()["health"], "connected");
    }
}

#[tokio::test]
async fn garbage_or_an_endless_answer_ends_the_call_with_its_reason() {
    let answers: [(Answer, &str); 6] = [
        (|_| as_json("<html>".into()), "not MCP"),
        (|_| Misbehaving::answer(&json!("another"), json!({})), "does not answer"),
        (|id| Misbehaving::answer(id, json!({"content": "Hello"})), "not MCP"),
        (|_| Misbehaving::events("data: {oops\n\n"), "not MCP"),
        (|_| as_json(endless(" ".repeat(1 << 16))), "32 MiB"),
        (|_| Misbehaving::events(endless(format!(":{}\n", "x".repeat(1 << 16)))), "32 MiB"),
    ];
    for (answer, cause) in answers {
        let server = Misbehaving::on("tools/call", answer).await;
        let (world, connector, agent) = World::in_front_of(&server.endpoint).await;
        world.admin.connect("wiki", &Upstream::shop().await).await;

        let why = agent.call("shop.get", json!({})).await.refused("OUTCOME_UNKNOWN").text("detail");
        assert!(why.contains(cause), "{why}");
        assert_eq!(server.times_asked("tools/call"), 1);
        // One large answer says nothing of the server's health.
        let fault = json!((cause != "32 MiB").then_some("malformed"));
        assert_eq!(world.admin.get(&connector).await.ok()["last_error_code"], fault);
        agent.call("wiki.get", json!({})).await.ok();
    }
}

#[tokio::test]
async fn an_endless_or_huge_list_of_tools_ends_as_broken() {
    let lists: [(Answer, usize); 3] = [
        (|id| next_page(id, Vec::new()), 1001),
        (|id| next_page(id, vec![tool("get"); 6000]), 2),
        (|id| next_page(id, vec![tool(&"x".repeat(6 << 20))]), 3),
    ];
    let world = World::start().await;
    for (list, pages) in lists {
        let server = Misbehaving::on("tools/list", list).await;
        let new = json!({"endpoint": server.endpoint, "auth_kind": "none"});
        let found = world.admin.check(&world.admin.register(new).await).await;
        assert!(found.text("last_error").contains("it lists over"), "{found}");
        assert_eq!(server.times_asked("tools/list"), pages);
    }
}
