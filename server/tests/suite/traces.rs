//! A call's trace context goes to its system and onto its steps.

use axum::http::HeaderMap;

use crate::support::*;

const ANOTHER: &str = "00-8c3e1f0a94d27b65a1c0de5f7b392e41-3f9a1c7e5b2d8046-00";

/// The headers of the server's last request, and the `_meta` of its last call.
fn heard(shop: &Upstream) -> (HeaderMap, Value) {
    let state = shop.state();
    let mut posts = state.requests.iter().filter(|(_, it)| it.contains_key("content-type"));
    (posts.next_back().unwrap().1.clone(), state.last_meta.clone())
}

#[tokio::test]
async fn a_header_goes_to_an_mcp_server_and_onto_each_step_of_that_call_alone() {
    let (world, shop, agent) = World::with_shop().await;
    let traced = agent.with("traceparent", TRACEPARENT).with("tracestate", "acme=1, b=2");
    traced.call("shop.get", json!({})).await.ok();
    let (headers, meta) = heard(&shop);
    for (name, value) in [("traceparent", TRACEPARENT), ("tracestate", "acme=1,b=2")] {
        assert_eq!(headers[name], value);
        assert_eq!(meta[name], value);
    }
    traced.call("shop.delete", json!({})).await.refused("TOOL_BLOCKED");
    assert_eq!(world.admin.steps(&agent).await.each("traceparent"), [TRACEPARENT; 3]);

    agent.call("shop.get", json!({})).await.ok();
    let (headers, meta) = heard(&shop);
    assert!(!headers.contains_key("traceparent") && meta["traceparent"].is_null());
    let steps = world.admin.steps(&agent).await;
    assert_eq!(steps[4].get("traceparent"), Some(&Value::Null));
}

#[tokio::test]
async fn over_mcp_a_valid_meta_comes_before_the_header() {
    let (world, shop, agent) = World::with_shop().await;
    let traced = agent.with("traceparent", TRACEPARENT).with("tracestate", "header=1");
    for (meta, parent, state) in [
        (json!({"traceparent": ANOTHER, "tracestate": "meta=1"}), ANOTHER, Some("meta=1")),
        (json!({"traceparent": ANOTHER, "tracestate": "a=1\r\nb: 2"}), ANOTHER, None),
        (json!({"traceparent": 7}), TRACEPARENT, Some("header=1")),
        (json!({}), TRACEPARENT, Some("header=1")),
    ] {
        traced.mcp("tools/call", json!({"name": "shop__get", "_meta": meta})).await;
        let (_, sent) = heard(&shop);
        assert_eq!(
            (sent["traceparent"].as_str(), sent["tracestate"].as_str()),
            (Some(parent), state)
        );
        assert_eq!(world.admin.steps(&agent).await.each("traceparent").pop().unwrap(), parent);
    }
}

#[tokio::test]
async fn an_invalid_one_is_ignored_with_its_state() {
    let (world, shop, agent) = World::with_shop().await;
    let traced = agent.with("traceparent", "00-not-a-trace").with("tracestate", "acme=1");
    traced.call("shop.get", json!({})).await.ok();
    let sent = format!("{:?}", heard(&shop));
    assert!(!sent.contains("traceparent") && !sent.contains("tracestate"), "{sent}");
    assert_eq!(world.admin.steps(&agent).await[0].get("traceparent"), Some(&Value::Null));
}

#[tokio::test]
async fn a_held_call_keeps_its_first_trace_on_any_instance_and_a_retry_in_another_joins_it() {
    let (world, shop, agent) = World::with_shop().await;
    let first = agent.with("traceparent", TRACEPARENT).with("tracestate", "acme=1");
    let approval = first.call("shop.refund", json!({"id": 7})).await.held();
    let retry = agent.with("traceparent", ANOTHER).call("shop.refund", json!({"id": 7})).await;
    assert_eq!(retry.held(), approval);

    let mut elsewhere = world.admin.clone();
    elsewhere.url = world.another_instance().await.0;
    elsewhere.approve(&approval).await.ok();
    elsewhere.settled(&approval).await;
    let (_, meta) = heard(&shop);
    assert_eq!([meta.text("traceparent"), meta.text("tracestate")], [TRACEPARENT, "acme=1"]);

    let steps = world.admin.steps(&agent).await;
    let types = ["approval.requested", "note", "approval.decided", "tool.called", "tool.result"];
    assert_eq!(steps.each("type"), types);
    let parents = [TRACEPARENT, ANOTHER, TRACEPARENT, TRACEPARENT, TRACEPARENT];
    assert_eq!(steps.each("traceparent"), parents);
}

#[tokio::test]
async fn an_events_trace_follows_its_workflow_past_an_approval() {
    let ((world, shop, agent), ledger) = (World::with_shop().await, Ledger::start().await);
    let admin = &world.admin;
    let note = request_node("note", &admin.credential_for(&ledger).await, "GET", "/notes");
    let nodes = json!([tool_node("refund", "shop.refund", json!({})), note]);
    let flow = admin.flow(&agent, "standard", nodes).await;
    let sender =
        flow.signer(&world.url, "evt-1", world.gateway.store.clock.now().timestamp(), "{}");
    sender.with("traceparent", TRACEPARENT).post(&flow.hook(), json!({})).await;

    let approval = admin.execution_when(&flow, "waiting").await.text("approval_id");
    admin.approve(&approval).await.ok();
    admin.settled(&approval).await;
    world.pass(1).await;
    admin.execution_when(&flow, "succeeded").await;
    assert_eq!(heard(&shop).1["traceparent"], TRACEPARENT);
    assert_eq!(ledger.heard.lock()[0].headers["traceparent"], TRACEPARENT);
    assert_eq!(admin.steps(&agent).await.each("traceparent"), [TRACEPARENT; 6]);
}

#[tokio::test]
async fn gits_goes_to_its_host_and_onto_its_steps() {
    let shop = Workshop::open().await;
    let clone = |repository: &str| {
        format!("-c http.extraHeader=traceparent:{TRACEPARENT} clone {}", shop.remote(repository))
    };
    shop.git.ok(&clone("acme/web")).await;
    shop.git.refused(&clone("acme/web-secrets"), "OUT_OF_SCOPE").await;

    let heard = shop.forge.traceparents.lock().clone();
    assert!(heard.len() > 1 && heard.iter().all(|it| it == TRACEPARENT), "{heard:?}");
    let steps = shop.world.admin.steps(&shop.agent).await;
    assert_eq!(steps.each("traceparent"), vec![TRACEPARENT; heard.len() + 1]);
}

#[tokio::test]
async fn the_runs_page_shows_the_traces_id_in_both_languages() {
    let (world, _shop, agent) = World::with_shop().await;
    let reply = agent.with("traceparent", TRACEPARENT).call("shop.get", json!({})).await;
    let browser = world.person("layla@example.com", &["admin"]).await;
    for (language, label) in [("en", "Trace ID"), ("ar", "معرّف التتبّع")] {
        let path = format!("/runs/{}?lang={language}", reply.header("bawwab-run"));
        let page = browser.get(&path).await.body;
        assert!(page.contains(label) && page.contains(TRACE_ID), "{page}");
    }
}
