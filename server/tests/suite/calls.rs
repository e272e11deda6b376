//! One record for each call: its id, what decided it, and how it ended.

use futures::future::join_all;

use crate::support::*;

async fn call_of(world: &World, step: &Value) -> Value {
    world.admin.get(&format!("/v1/calls/{}", step.text("call_id"))).await.ok()
}

async fn last_call(world: &World, agent: &Agent) -> Value {
    call_of(world, world.admin.steps(agent).await.as_array().unwrap().last().unwrap()).await
}

async fn until_called(shop: &Upstream, calls: usize) {
    eventually("the calls", async || (shop.called().len() == calls).then_some(())).await;
}

#[tokio::test]
async fn calls_that_overlap_are_each_paired_with_their_own_result() {
    let (world, shop, agent) = World::with_shop().await;
    let gate = shop.gate.write().await;
    let calls = join_all((0..8).map(|n| agent.call("shop.get", json!({"n": n}))));
    tokio::join!(calls, async {
        until_called(&shop, 8).await;
        drop(gate);
    });

    let steps = world.admin.steps(&agent).await;
    assert_eq!(steps.each("type"), [["tool.called"; 8], ["tool.result"; 8]].concat());
    let (called, results) = steps.as_array().unwrap().split_at(8);
    for step in called {
        let own: Vec<_> = results.iter().filter(|it| it["call_id"] == step["call_id"]).collect();
        assert_eq!(own.len(), 1);
        assert_eq!(own[0]["result"]["structuredContent"]["arguments"], step["arguments"]);
    }
}

#[tokio::test]
async fn pages_of_any_size_give_each_step_once_and_in_order() {
    let (world, _shop, agent) = World::with_shop().await;
    let held = agent.call("shop.refund", json!({})).await.held();
    join_all(
        ["shop.get", "shop.delete", "shop.get", "shop.get"]
            .map(|tool| agent.call(tool, json!({"query": "get"}))),
    )
    .await;
    world.admin.approve(&held).await.ok();
    world.admin.settled(&held).await;
    let all = world.admin.steps(&agent).await;
    assert_eq!(all.each("id").len(), 11);

    for size in [1, 2, 3, 11] {
        let (mut ids, mut cursor) = (Vec::new(), Some(String::new()));
        while let Some(from) = cursor {
            let path =
                format!("/v1/runs/{}/steps?limit={size}&cursor={from}", all[0].text("run_id"));
            let page = world.admin.get(&path).await.ok();
            ids.extend(page["data"].each("id"));
            cursor = page["next_cursor"].as_str().map(str::to_owned);
        }
        assert_eq!(ids, all.each("id"));
    }
}

#[tokio::test]
async fn a_call_names_its_principal_and_all_that_decided_it() {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    let (admin, connector) = (&world.admin, world.admin.connect("shop", &shop).await);
    let agent = admin.agent(&["shop.*"]).await;
    agent.call("shop.get", json!({"order": 7})).await.ok();
    let call = last_call(&world, &agent).await;

    let tools = admin.get(&format!("{connector}/tool-policy")).await.ok()["tools"].take();
    let tool = tools.as_array().unwrap().iter().find(|it| it["name"] == "get").unwrap();
    for (field, expected) in [
        ("agent_id", json!(agent.id)),
        ("project_id", Value::Null),
        ("fingerprint", tool["fingerprint"].clone()),
        ("grant_id", admin.list("/v1/tool-grants").await[0]["id"].take()),
        ("connection_id", admin.list("/v1/connections").await[0]["id"].take()),
        ("outcome", json!("succeeded")),
        ("arguments", json!({"order": 7})),
    ] {
        assert_eq!(call[field], expected, "{field}");
    }
    assert!(call["duration_ms"].is_u64() && call["ended_at"].is_string());

    let deny = admin
        .grant(json!({"agent_id": agent.id, "tool_pattern": "shop.get", "effect": "deny"}))
        .await;
    agent.call("shop.get", json!({})).await.refused("NOT_GRANTED");
    let refused = last_call(&world, &agent).await;
    assert_eq!(refused["outcome"], "refused");
    assert!(deny.ends_with(&refused.text("grant_id")));
    assert_eq!(refused["config_version"], call["config_version"].as_i64().unwrap() + 1);

    let elsewhere = world.another_tenant("Other").await;
    elsewhere.get(&format!("/v1/calls/{}", call.id())).await.refused("NOT_FOUND");
}

#[tokio::test]
async fn a_held_call_is_one_call_from_its_request_to_its_end() {
    for (decision, outcome, steps) in [("approve", "succeeded", 4), ("reject", "rejected", 2)] {
        let (world, _shop, agent) = World::with_shop().await;
        let held = agent.call("shop.refund", json!({"order": 7})).await.held();
        let waiting = last_call(&world, &agent).await;
        assert_eq!((&waiting["outcome"], &waiting["approval_id"]), (&json!("held"), &json!(held)));

        world.admin.decide(&held, json!({"decision": decision})).await.ok();
        assert_eq!(world.admin.settled(&held).await["call_id"], waiting["id"]);
        assert_eq!(world.admin.steps(&agent).await.each("call_id"), vec![waiting.id(); steps]);
        let ended = last_call(&world, &agent).await;
        assert_eq!(ended["outcome"], outcome);
        assert_eq!(ended["started_at"], waiting["started_at"]);
        assert_eq!(ended["arguments"], json!({"order": 7}));
    }
}

#[tokio::test]
async fn a_slow_call_keeps_running_and_one_whose_instance_falls_silent_becomes_unknown() {
    let (world, shop, agent) = World::with_shop().await;
    let (_, other) = world.another_instance().await;
    let unknown = async || world.admin.get("/v1/activity").await.ok()["unknown_outcomes"].take();
    let gate = shop.gate.write().await;
    let (answer, ()) = tokio::join!(agent.call("shop.get", json!({})), async {
        until_called(&shop, 1).await;
        for _ in 0..5 {
            world.pass(6).await;
            other.do_due_work().await.unwrap();
        }
        assert_eq!(last_call(&world, &agent).await["outcome"], "running");

        world.skip(16);
        other.do_due_work().await.unwrap();
        let steps = world.admin.steps(&agent).await;
        assert_eq!(steps.each("type"), ["tool.called", "tool.result"]);
        assert_eq!(steps[1]["code"], "OUTCOME_UNKNOWN");
        assert!(steps[1].text("detail").contains("It may have run"));
        assert_eq!(unknown().await.each("call_id"), [steps[0].text("call_id")]);
        world.skip(40);
        world.gateway.store.tally_calls().await.unwrap();
        drop(gate);
    });

    // The instance was only cut off, and knows better.
    answer.ok();
    assert_eq!(last_call(&world, &agent).await["outcome"], "succeeded");
    assert_eq!(unknown().await, json!([]));
    let hours = world.admin.get("/v1/activity").await.ok()["hours"].take();
    let counted = |hour: &Value| ["succeeded", "failed"].map(|it| hour[it].as_u64().unwrap());
    assert_eq!(hours.as_array().unwrap().iter().flat_map(counted).sum::<u64>(), 1);
}

#[tokio::test]
async fn a_call_whose_result_could_not_be_recorded_becomes_unknown() {
    let (world, shop, agent) = World::with_shop().await;
    let gate = shop.gate.write().await;
    let (answer, ()) = tokio::join!(agent.call("shop.get", json!({})), async {
        until_called(&shop, 1).await;
        tamper(&world, "ALTER TABLE calls RENAME TO mislaid").await;
        drop(gate);
    });
    answer.refused("OUTCOME_UNKNOWN");
    tamper(&world, "ALTER TABLE mislaid RENAME TO calls").await;

    // Leases are looked after even during a shutdown, since calls go on then.
    world.gateway.start_timers();
    world.gateway.begin_stopping();
    world.skip(16);
    let is_unknown =
        async || (last_call(&world, &agent).await["outcome"] == "unknown").then_some(());
    eventually("the outcome", is_unknown).await;
}

#[tokio::test]
async fn an_approved_call_that_did_not_run_says_why() {
    let (world, _shop, agent) = World::with_shop().await;
    let held = agent.call("shop.refund", json!({})).await.held();
    let deny = json!({"agent_id": agent.id, "tool_pattern": "shop.refund", "effect": "deny"});
    world.admin.grant(deny).await;
    world.admin.approve(&held).await.ok();
    let call = call_of(&world, &world.admin.settled(&held).await).await;
    assert_eq!(call["outcome"], "cancelled");
    assert!(call.text("detail").contains("NOT_GRANTED"));
}

#[tokio::test]
async fn the_name_of_an_unknown_tool_is_cut_and_shows_no_key() {
    let (world, _shop, agent) = World::with_shop().await;
    let name = format!("ghp_{} {}", "a1B2".repeat(9), "x".repeat(5000));
    agent.call(&name, json!({})).await.refused("NOT_GRANTED");
    let tool = last_call(&world, &agent).await.text("tool");
    assert!(tool.starts_with("[redacted] xxx") && tool.len() == 300, "{tool}");
}
