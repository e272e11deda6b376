//! One caller can fill neither the store nor the others' share of Bawwab.

use futures::future::join_all;

use crate::support::*;

#[tokio::test]
async fn refusals_past_an_agents_allowance_are_counted_and_not_kept() {
    let (world, _, other) = World::with_shop().await;
    let (admin, agent) = (&world.admin, world.admin.agent(&[]).await);
    for _ in 0..70 {
        agent.call("shop.get", json!({"pad": "x".repeat(85_000)})).await.refused("NOT_GRANTED");
    }
    world.pass(61).await;
    let mut steps = admin.steps(&agent).await.as_array().unwrap().clone();
    let note = steps.pop().unwrap().text("detail");
    assert_eq!(steps.len(), 64);
    assert!(note.contains("NOT_GRANTED × 6"), "{note}");

    other.call("shop.delete", json!({})).await.refused("TOOL_BLOCKED");
    assert_eq!(admin.steps(&other).await.each("type"), ["tool.refused"]);
}

#[tokio::test]
async fn an_agent_opens_only_so_many_runs_in_an_hour() {
    let world = World::start().await;
    let agent = world.admin.agent(&[]).await;
    for _ in 0..1000 {
        agent.post("/v1/runs", json!({})).await.ok();
    }
    let refusal = agent.post("/v1/runs", json!({})).await;
    refusal.refused("RATE_LIMITED");
    world.skip(refusal.header("retry-after").parse().unwrap());
    agent.post("/v1/runs", json!({})).await.ok();
}

#[tokio::test]
async fn a_list_leaves_out_large_arguments_and_the_call_itself_has_them() {
    let (world, _, agent) = World::with_shop().await;
    let large = json!({"pad": "x".repeat(100_000)});
    let held = agent.call("shop.refund", large.clone()).await.held();
    agent.call("shop.refund", json!({"order": 1})).await.held();
    let listed = world.admin.list("/v1/approvals?status=pending").await;
    assert_eq!((&listed[0]["arguments"], &listed[0]["truncated"]), (&Value::Null, &json!(true)));
    assert_eq!(
        (&listed[1]["arguments"], &listed[1]["truncated"]),
        (&json!({"order": 1}), &json!(false))
    );
    assert_eq!(world.admin.approval(&held).await["arguments"], large);
}

#[tokio::test]
async fn one_agents_slow_calls_leave_places_for_another() {
    let (world, shop, greedy) = World::with_shop().await;
    let other = world.admin.agent(&["shop.*"]).await;
    let connector =
        format!("/v1/mcp-servers/{}", world.admin.list("/v1/mcp-servers").await[0].id());
    world.admin.patch(&connector, json!({"max_concurrent_calls": 8})).await.ok();
    let gate = shop.gate.write().await;
    let arrived = async |calls| {
        eventually("the calls", async || (shop.called().len() == calls).then_some(())).await
    };
    let others = async {
        arrived(6).await;
        let refusal = greedy.call("shop.get", json!({})).await;
        refusal.refused("UPSTREAM_ERROR");
        assert_eq!(refusal.header("retry-after"), "1");
        tokio::join!(other.call("shop.get", json!({})), async {
            arrived(7).await;
            drop(gate);
        })
        .0
    };
    tokio::join!(join_all((0..6).map(|_| greedy.call("shop.get", json!({})))), others).1.ok();
}

#[tokio::test]
async fn large_calls_that_hang_leave_room_for_another_tenant() {
    // With little capacity, a call is large without being slow to parse.
    let world = World::with_options(|options, _| options.capacity = "64".parse().unwrap()).await;
    let (shop, large) = (Upstream::shop().await, json!({"ids": vec![10; 31_000]}));
    let mut heavy = Vec::new();
    for slug in ["a", "b", "c", "d"] {
        world.admin.connect(slug, &shop).await;
        heavy.push((world.admin.agent(&["*"]).await, format!("{slug}.get")));
    }
    let (neighbour, own_shop) = (world.another_tenant("Globex").await, Upstream::shop().await);
    neighbour.connect("shop", &own_shop).await;
    let agent = neighbour.agent(&["*"]).await;

    let gate = shop.gate.write().await;
    let hanging =
        heavy.iter().take(3).map(async |(agent, tool)| agent.call(tool, large.clone()).await.ok());
    let meanwhile = async {
        eventually("the large calls", async || (shop.called().len() == 3).then_some(())).await;
        let (last, tool) = &heavy[3];
        last.call(tool, large.clone()).await.refused("BUSY");
        agent.call("shop.get", json!({})).await.ok();
        drop(gate);
    };
    tokio::join!(join_all(hanging), meanwhile);
}

#[tokio::test]
async fn a_refusal_for_rate_says_when_to_come_back() {
    let (world, _, agent) = World::with_shop().await;
    world.admin.patch(&agent.path, json!({"calls_per_minute": 1})).await.ok();
    agent.call("shop.get", json!({})).await.ok();
    assert_eq!(agent.call("shop.get", json!({})).await.header("retry-after"), "60");
}
