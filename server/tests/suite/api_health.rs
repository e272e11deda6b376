//! An imported API's health claims only what a check or a call has seen.

use axum::{
    Router,
    http::{HeaderMap, StatusCode},
    routing::get,
};

use crate::support::*;

async fn imported(world: &World, base_url: &str, token: &str) -> String {
    let operation = |name: &str| json!({"operationId": name, "responses": {}});
    let paths = json!({"/me": {"get": operation("me"), "delete": operation("leave")}});
    let new = json!({
        "slug": "api", "base_url": base_url, "spec": {"openapi": "3.0.3", "info": {}, "paths": paths},
        "auth_kind": "bearer", "credentials": {"token": token},
    });
    let id = world.admin.post("/v1/openapi-connectors", new).await.ok().id();
    let path = format!("/v1/openapi-connectors/{id}");
    world.admin.activate(&path).await;
    path
}

async fn api() -> (String, tokio::task::JoinHandle<()>) {
    let me = async |headers: HeaderMap| match headers["authorization"] == "Bearer the-right-token" {
        true => (StatusCode::OK, "Layla"),
        false => (StatusCode::UNAUTHORIZED, "Who are you?"),
    };
    serve(Router::new().route("/me", get(me))).await
}

#[tokio::test]
async fn without_a_check_only_calls_show_it_and_reading_the_document_clears_nothing() {
    let (world, (url, _)) = (World::start().await, api().await);
    let connector = imported(&world, &url, "a-wrong-token").await;
    let (agent, health) = (world.admin.agent(&["*"]).await, async || {
        world.admin.check(&connector).await["health"].take()
    });
    assert_eq!(health().await, "never_checked");

    agent.call("api.me", json!({})).await.refused("UPSTREAM_ERROR");
    assert_eq!(health().await, "needs_reauth");

    world.admin.patch(&connector, json!({"credentials": {"token": "the-right-token"}})).await.ok();
    assert_eq!(health().await, "never_checked");
    agent.call("api.me", json!({})).await.ok();
    assert_eq!(health().await, "connected");
}

#[tokio::test]
async fn a_named_read_is_the_check_even_on_an_active_connector() {
    let (world, (url, _)) = (World::start().await, api().await);
    let connector = imported(&world, &url, "a-wrong-token").await;
    let after = async |patch: Value| world.admin.patch(&connector, patch).await.ok();

    assert_eq!(after(json!({"check_operation": "me"})).await["health"], "needs_reauth");
    assert_eq!(
        after(json!({"credentials": {"token": "the-right-token"}})).await["health"],
        "connected"
    );
    assert!(
        after(json!({"check_operation": "leave"}))
            .await
            .text("last_error")
            .contains("must be a GET")
    );
    assert!(
        after(json!({"check_operation": "mee"})).await.text("last_error").contains("not among")
    );
    world.admin.agent(&["*"]).await.call("api.me", json!({})).await.ok();
}

#[tokio::test]
async fn a_check_finds_a_dead_address() {
    let (world, (url, server)) = (World::start().await, api().await);
    server.abort();
    let _ = server.await;
    let connector = imported(&world, &url, "the-right-token").await;
    let checked = world.admin.patch(&connector, json!({"check_operation": "me"})).await.ok();
    assert_eq!(
        [checked.text("health"), checked.text("last_error_code")],
        ["broken", "unreachable"]
    );
}
