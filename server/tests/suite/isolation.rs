//! No agent or project gets what another left in a server, and no server gets what is Bawwab's.

use std::{fs, process};

use tempfile::NamedTempFile;

use crate::{
    stdio::{about, connect, declared, until_gone},
    support::*,
};

/// The example server as `local`, declared with these fields too.
async fn with_local(fields: Value) -> (World, String, Agent) {
    let mut servers = declared("2025-11-25");
    servers["local"].as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    let world = World::reaching(loopback_only(), servers.to_string().parse().unwrap()).await;
    let (connector, agent) = connect(&world.admin).await;
    (world, connector, agent)
}

/// The same agent, in a new project that gives it the connector.
async fn in_a_project(world: &World, agent: &Agent, slug: &str) -> Client {
    let project = world.admin.post("/v1/projects", json!({"name": "Web"})).await.ok().id();
    let hired = json!({"agent_id": agent.id, "connectors": [{"slug": slug}]});
    world.admin.post(&format!("/v1/projects/{project}/engagements"), hired).await.ok();
    let token =
        world.admin.post(&format!("{}/tokens", agent.path), json!({"project_id": project})).await;
    world.stranger().bearing(&token.ok().text("token"))
}

async fn session_of(caller: &Client, shop: &Upstream) -> Option<String> {
    caller.call("shop.get", json!({})).await.ok();
    let state = shop.state();
    Some(state.requests.last()?.1.get("mcp-session-id")?.to_str().ok()?.to_owned())
}

#[tokio::test]
async fn each_agent_and_project_has_a_session_of_its_own_and_keeps_it() {
    let (world, shop, first) = World::with_shop().await;
    let (second, hired) =
        (world.admin.agent(&["shop.*"]).await, in_a_project(&world, &first, "shop").await);
    let mut sessions = Vec::new();
    for caller in [&*first, &*second, &hired] {
        let session = session_of(caller, &shop).await.unwrap();
        assert!(!sessions.contains(&session));
        sessions.push(session);
    }
    assert_eq!(session_of(&first, &shop).await.as_ref(), sessions.first());
}

#[tokio::test]
async fn a_server_that_keeps_no_session_gets_no_request_more() {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    shop.state().revision = Some("2026-07-28");
    world.admin.connect("shop", &shop).await;
    let greetings = || {
        shop.state().requests.iter().filter(|(_, it)| it["mcp-method"] == "server/discover").count()
    };
    let before = greetings();
    for _ in 0..2 {
        assert_eq!(session_of(&*world.admin.agent(&["shop.*"]).await, &shop).await, None);
    }
    assert_eq!(greetings(), before);
}

#[tokio::test]
async fn each_agent_and_project_has_its_own_process_unless_the_server_is_declared_shared() {
    for shared in [false, true] {
        let (world, _, first) = with_local(json!({"shared": shared})).await;
        let pid = about(&first).await["pid"].take();
        let other = about(&world.admin.agent(&["*"]).await).await;
        let hired =
            in_a_project(&world, &first, "local").await.call("local.about", json!({})).await.ok();
        assert_eq!(other["pid"] == pid, shared);
        assert_eq!(hired["structuredContent"]["pid"] == pid, shared);
    }
}

#[tokio::test]
async fn at_its_bound_a_process_gives_way_only_when_it_is_idle_and_has_no_held_call() {
    let (world, connector, first) = with_local(json!({"max_processes": 1})).await;
    world.admin.review(&connector, "open", json!({"policy": "approve"})).await.ok();
    let (second, pid) = (world.admin.agent(&["*"]).await, about(&first).await["pid"].take());
    let held = first.call("local.open", json!({})).await.held();
    for seconds in [0, 700, 700] {
        world.pass(seconds).await;
        let refusal = second.call("local.about", json!({})).await;
        refusal.refused("UPSTREAM_ERROR");
        assert_eq!(refusal.header("retry-after"), "60");
    }
    assert_eq!(about(&first).await["pid"], pid);

    world.admin.decide(&held, json!({"decision": "reject"})).await.ok();
    world.pass(0).await;
    world.pass(61).await;
    assert_ne!(about(&second).await["pid"], pid);
    until_gone(&pid).await;
}

#[tokio::test]
async fn an_oversized_answer_ends_only_its_own_call() {
    let (world, connector, agent) = with_local(json!({"shared": true})).await;
    let pid = about(&agent).await["pid"].take();
    let why = agent.call("local.flood", json!({})).await.refused("OUTCOME_UNKNOWN").text("detail");
    assert!(why.contains("32 MiB"), "{why}");
    assert_eq!(about(&agent).await["pid"], pid);
    assert_eq!(world.admin.get(&connector).await.ok()["health"], "connected");
}

#[tokio::test]
async fn a_server_reaches_neither_the_key_nor_the_data_nor_bawwabs_memory() {
    let elsewhere = NamedTempFile::new().unwrap();
    fs::write(&elsewhere, "its own work").unwrap();
    for sandbox in [true, false] {
        let (world, _, agent) = with_local(json!({"sandbox": sandbox})).await;
        let open = async |path: String| {
            agent.call("local.open", json!({"path": path})).await.ok()["structuredContent"].take()
        };
        let (data, parent) = (world.data.folder.path().display(), process::id());
        fs::write(format!("{data}/written-later"), "x").unwrap();
        for file in ["secret_key", "written-later"] {
            assert_eq!(
                open(format!("{data}/{file}")).await,
                json!({"reads": !sandbox, "writes": !sandbox})
            );
        }
        if sandbox {
            for path in ["environ".to_owned(), "mem".to_owned(), format!("root{data}/secret_key")] {
                assert_eq!(
                    open(format!("/proc/{parent}/{path}")).await,
                    json!({"reads": false, "writes": false}),
                    "{path}"
                );
            }
        }
        assert_eq!(
            open(elsewhere.path().display().to_string()).await,
            json!({"reads": true, "writes": true})
        );
    }
}

#[tokio::test]
async fn an_idempotency_key_never_gives_a_project_the_answer_of_another() {
    let (world, _, agent) = World::with_shop().await;
    let hired = in_a_project(&world, &agent, "shop").await;
    agent.with("idempotency-key", "1").call("shop.get", json!({})).await.ok();
    hired
        .with("idempotency-key", "1")
        .call("shop.get", json!({}))
        .await
        .refused("IDEMPOTENCY_KEY_REUSED");
}
