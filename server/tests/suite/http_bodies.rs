//! An imported API is sent the body that its document describes, and its answer arrives intact.

use std::sync::Arc;

use axum::{
    Router,
    http::{HeaderMap, Uri},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use parking_lot::Mutex;

use crate::support::*;

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\xff\xfe";

/// An agent that may call the API, and the type and text of each body that it was sent.
async fn api() -> (World, Agent, Arc<Mutex<Vec<[String; 2]>>>) {
    let heard = Arc::<Mutex<Vec<[String; 2]>>>::default();
    let log = heard.clone();
    let answer = async move |uri: Uri, headers: HeaderMap, body: String| {
        log.lock()
            .extend(headers.get("content-type").map(|it| [it.to_str().unwrap().to_owned(), body]));
        let (kind, bytes): (_, &[u8]) = match uri.path() {
            "/image" => ("image/png", PNG),
            "/legacy" => ("text/plain; charset=windows-1256", b"\xe3\xd1\xcd\xc8\xc7"),
            "/file" => ("application/octet-stream", b"\xff\xfeAB"),
            _ => ("text/plain", b"1.10"),
        };
        ([("content-type", kind)], bytes)
    };
    let (url, _) = serve(Router::new().fallback(answer)).await;
    let form = json!({"encoding": {"metadata": {"style": "deepObject"}}});
    let spec = json!({"openapi": "3.0.3", "paths": {
        "/refund": {"post": {"requestBody": {"content": {"application/x-www-form-urlencoded": form}}}},
        "/order": {"patch": {"requestBody": {"content": {"application/merge-patch+json": {}}}}},
        "/image": {"get": {}}, "/file": {"get": {}}, "/legacy": {"get": {}}, "/version": {"get": {}},
    }});
    let world = World::start().await;
    let new = json!({"slug": "api", "base_url": url, "spec": spec});
    let connector = format!(
        "/v1/openapi-connectors/{}",
        world.admin.post("/v1/openapi-connectors", new).await.ok().id()
    );
    world.admin.activate(&connector).await;
    for write in ["post_refund", "patch_order"] {
        world.admin.review(&connector, write, json!({"policy": "read"})).await.ok();
    }
    let agent = world.admin.agent(&["*"]).await;
    (world, agent, heard)
}

#[tokio::test]
async fn an_optional_form_or_merge_patch_is_sent_whole() {
    let (_world, agent, heard) = api().await;
    let refund =
        json!({"amount": 5, "note": "a&b=c", "tags": ["x", "y"], "metadata": {"lines": [7]}});
    agent.call("api.post_refund", json!({"body": refund})).await.ok();
    agent.call("api.patch_order", json!({"body": {"note": null}})).await.ok();
    let form = "amount=5&note=a%26b%3Dc&tags=x&tags=y&metadata%5Blines%5D%5B0%5D=7";
    assert_eq!(
        *heard.lock(),
        [
            ["application/x-www-form-urlencoded", form],
            ["application/merge-patch+json", r#"{"note":null}"#]
        ]
    );
}

#[tokio::test]
async fn an_answer_is_read_by_its_declared_type() {
    let (_world, agent, _) = api().await;
    let image = agent.call("api.get_image", json!({})).await.ok();
    assert_eq!(
        image["content"][1],
        json!({"type": "image", "mimeType": "image/png", "data": BASE64_STANDARD.encode(PNG)})
    );
    for (tool, text) in
        [("api.get_file", "//5BQg=="), ("api.get_legacy", "مرحبا"), ("api.get_version", "1.10")]
    {
        assert_eq!(agent.call(tool, json!({})).await.ok()["structuredContent"]["body"], text);
    }
}

#[tokio::test]
async fn changing_one_half_of_a_login_keeps_the_other() {
    let (world, _, agent) = World::with_shop().await;
    let (admin, ledger) = (&world.admin, Ledger::start().await);
    let new = json!({"name": "Ledger", "kind": "basic", "base_url": ledger.base_url, "credentials": {"username": "old", "password": "kept-secret"}});
    let id = admin.post("/v1/http-credentials", new).await.ok().id();
    admin
        .patch(&format!("/v1/http-credentials/{id}"), json!({"credentials": {"username": "new"}}))
        .await
        .ok();
    let flow =
        admin.flow(&agent, "standard", json!([request_node("total", &id, "GET", "/total")])).await;
    flow.send(&world.url, "evt-1", &json!({})).await;
    admin.execution_when(&flow, "succeeded").await;
    assert_eq!(ledger.heard.lock()[0].headers["authorization"], basic("new", "kept-secret"));
}
