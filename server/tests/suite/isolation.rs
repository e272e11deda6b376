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
async fn an_approved_call_that_finds_no_process_runs_when_there_is_one() {
    let (world, connector, first) = with_local(json!({"max_processes": 1})).await;
    world.admin.review(&connector, "open", json!({"policy": "approve"})).await.ok();
    about(&first).await;
    let second = world.admin.agent(&["*"]).await;
    let held = second.call("local.open", json!({"path": "/dev/null"})).await.held();
    world.admin.approve(&held).await.ok();
    let has_step =
        async || world.admin.steps(&second).await.each("type").contains(&"tool.result".into());
    eventually("the first try", async || has_step().await.then_some(())).await;
    assert_eq!(world.admin.approval(&held).await["status"], "approved");

    eventually("it to run", async || {
        world.pass(61).await;
        (world.admin.approval(&held).await["status"] == "succeeded").then_some(())
    })
    .await;
}

#[tokio::test]
async fn a_new_timeout_ends_no_process() {
    let (world, connector, agent) = with_local(json!({})).await;
    let pid = about(&agent).await["pid"].take();
    world.admin.patch(&connector, json!({"timeout_seconds": 9})).await.ok();
    assert_eq!(about(&agent).await["pid"], pid);
}

#[tokio::test]
async fn a_stop_holds_for_a_call_whose_process_was_still_starting() {
    let folder = tempfile::tempdir().unwrap();
    let (wait, started) = (folder.path().join("wait"), folder.path().join("started"));
    let script = r#"while [ -e "$1" ]; do touch "$2"; sleep 0.02; done; exec "$0""#;
    let server = declared("2025-11-25")["local"]["command"].take();
    let (world, _, agent) =
        with_local(json!({"command": "sh", "args": ["-c", script, server, wait, started]})).await;

    fs::write(&wait, "").unwrap();
    let (reply, ()) = tokio::join!(agent.call("local.about", json!({})), async {
        eventually("the process", async || started.exists().then_some(())).await;
        world.admin.post("/v1/stops", json!({"reason": "Now"})).await.ok();
        fs::remove_file(&wait).unwrap();
    });
    reply.refused("STOPPED");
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
