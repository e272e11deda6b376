//! A stop beats every rule, and loses no held call.

use crate::support::*;

const WEEK: i64 = 7 * 24 * 3600;

/// Answers with the stop's path.
async fn stop(admin: &Client, mut on: Value) -> String {
    on["reason"] = json!("It refunds everything");
    format!("/v1/stops/{}", admin.post("/v1/stops", on).await.ok().id())
}

#[tokio::test]
async fn a_stop_refuses_exactly_what_it_names_until_it_is_lifted() {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    let admin = &world.admin;
    let connector = admin.get(&admin.connect("shop", &shop).await).await.ok().id();
    admin.connect("depot", &shop).await;
    let (first, second) = (admin.agent(&["*"]).await, admin.agent(&["*"]).await);
    let calls = [
        (&first, "shop.get"),
        (&first, "depot__get"),
        (&second, "shop__get"),
        (&second, "depot.get"),
    ];
    for (on, stopped) in [
        (json!({"agent_id": first.id}), [true, true, false, false]),
        (json!({"connector_id": connector}), [true, false, true, false]),
        (json!({}), [true; 4]),
    ] {
        let stop = stop(admin, on).await;
        for ((agent, tool), is_stopped) in calls.into_iter().zip(stopped) {
            let reply = agent.call(tool, json!({})).await;
            assert_eq!(reply.json()["code"] == "STOPPED", is_stopped, "{tool}: {reply:?}");
            assert_eq!(reply.status, if is_stopped { 403 } else { 200 });
        }
        admin.delete(&stop).await.ok();
        first.call("shop.get", json!({})).await.ok();
    }
    assert_eq!(admin.list("/v1/stops").await, json!([]));
    admin.post("/v1/stops", json!({"reason": " "})).await.invalid("reason");
}

#[tokio::test]
async fn a_stop_reaches_mcp_the_playground_and_another_instance_and_is_on_the_record() {
    let (world, shop, agent) = World::with_shop().await;
    let (url, node) = world.another_instance().await;
    agent.at(&url).tools().await;
    stop(&world.admin, json!({})).await;
    node.do_due_work().await.unwrap();

    agent.at(&url).call("shop.get", json!({})).await.refused("STOPPED");
    let result = agent.mcp("tools/call", json!({"name": "shop__refund"})).await;
    assert!(result["content"][0].text("text").contains("STOPPED"), "{result}");
    assert_eq!(world.admin.steps(&agent).await.each("code"), ["STOPPED"; 2]);
    let trial = world
        .admin
        .post(&format!("{}/playground", agent.path), json!({"tool": "shop.get"}))
        .await
        .ok();
    assert_eq!(trial["verdicts"].each("check"), ["agent", "stop"]);
    assert_eq!(shop.called(), [""; 0]);

    let page = world.person("omar@example.com", &[]).await.get("/agents").await;
    assert!(page.body.contains("Calls are stopped."));
}

#[tokio::test]
async fn git_is_stopped_too() {
    let workshop = Workshop::open().await;
    workshop.begin_work().await;
    stop(&workshop.world.admin, json!({"agent_id": workshop.agent.id})).await;
    for line in ["-C web fetch", "-C web push origin HEAD:agent/x"] {
        workshop.git.refused(line, "STOPPED").await;
    }
}

#[tokio::test]
async fn a_stopped_workflow_sends_nothing_and_its_event_can_come_again() {
    let (world, _, agent) = World::with_shop().await;
    let (admin, ledger) = (&world.admin, Ledger::start().await);
    let node = request_node("total", &admin.credential_for(&ledger).await, "GET", "/total");
    let flow = admin.flow(&agent, "standard", json!([node])).await;
    let stop = stop(admin, json!({})).await;
    flow.send(&world.url, "evt-1", &json!({})).await.refused("STOPPED");
    assert_eq!(ledger.lines(), [""; 0]);

    admin.delete(&stop).await.ok();
    assert_eq!(flow.send(&world.url, "evt-1", &json!({})).await.status, 202);
    admin.execution_when(&flow, "succeeded").await;
}

#[tokio::test]
async fn deadlines_pause_for_as_long_as_any_stop_covers_the_call() {
    let (world, _, agent) = World::with_shop().await;
    let (admin, held) = (&world.admin, agent.call("shop.refund", json!({})).await.held());
    world.pass(WEEK - 100).await;
    for stop in [stop(admin, json!({})).await, stop(admin, json!({"agent_id": agent.id})).await] {
        world.pass(WEEK).await;
        assert_eq!(admin.approval(&held).await["paused"], true);
        admin.delete(&stop).await.ok();
    }
    for (seconds, status) in [(30, "pending"), (100, "expired")] {
        world.pass(seconds).await;
        assert_eq!(admin.approval(&held).await["status"], status);
    }
}

#[tokio::test]
async fn whoever_lifts_a_stop_chooses_which_approved_calls_run() {
    let (world, shop, agent) = World::with_shop().await;
    let admin = &world.admin;
    let chosen = agent.call("shop.refund", json!({"order": 1})).await.held();
    let other = agent.call("shop.refund", json!({"order": 2})).await.held();
    let stop = stop(admin, json!({})).await;
    for call in [&chosen, &other] {
        assert_eq!(admin.approve(call).await.ok()["status"], "approved");
    }
    world.pass(2 * WEEK).await;
    assert_eq!(shop.called(), [""; 0]);
    assert_eq!(
        admin.get(&stop).await.ok()["approved_calls"].each("id"),
        [chosen.clone(), other.clone()]
    );

    admin.delete(&format!("{stop}?run=apr_{}", "0".repeat(32))).await.invalid("run");
    admin.delete(&format!("{stop}?run={chosen}")).await.ok();
    agent.collect(&chosen).await.ok();
    world.pass(60).await;
    let waiting = admin.approval(&other).await;
    assert_eq!((&waiting["status"], &waiting["decisions"]), (&json!("pending"), &json!([])));
    assert_eq!(shop.state().calls, [("refund".to_owned(), json!({"order": 1}))]);
}
