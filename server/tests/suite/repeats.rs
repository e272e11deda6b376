//! The same call again: when it is a replay, when it is new, and what a key is told after a crash.

use crate::support::*;

/// `shop.refund` was approved and has run, and its rule is lifted.
async fn ran() -> (World, Upstream, Agent, String) {
    let (world, shop, agent) = World::with_shop().await;
    let (admin, held) = (&world.admin, agent.call("shop.refund", json!({})).await.held());
    admin.approve(&held).await.ok();
    admin.settled(&held).await;
    let connector = format!("/v1/mcp-servers/{}", admin.list("/v1/mcp-servers").await[0].id());
    admin.review(&connector, "refund", json!({"policy": "read"})).await.ok();
    (world, shop, agent, held)
}

#[tokio::test]
async fn an_outcome_is_replayed_once_and_the_next_repeat_waits_though_no_rule_holds_it() {
    let (world, shop, agent, first) = ran().await;
    let replay = agent.call("shop.refund", json!({})).await.ok();
    assert_eq!(replay["_meta"]["bawwab/replay"]["approval_id"], first);

    let second = agent.call("shop.refund", json!({})).await.held();
    let card = world.admin.approval(&second).await;
    assert_eq!(
        (&card["earlier"]["id"], &card["requirements"][0]["rule"]["kind"]),
        (&json!(first), &json!("repeat"))
    );
    // Taking it back is no way round the wait.
    world.admin.post(&format!("/v1/approvals/{second}/cancel"), json!({})).await.ok();
    let third = agent.call("shop.refund", json!({})).await.held();
    assert_eq!(world.admin.approve(&third).await.ok()["earlier"]["id"], first);
    eventually("the repeat", async || (shop.called().len() == 2).then_some(())).await;
}

#[tokio::test]
async fn a_call_that_was_never_held_does_not_take_the_tenants_lock() {
    let (world, _shop, agent, _) = ran().await;
    let no_changes = match world.data.database_url {
        Some(_) => "ALTER TABLE tenants ADD CONSTRAINT untouched CHECK (false) NOT VALID",
        None => {
            "CREATE TRIGGER untouched BEFORE UPDATE ON tenants BEGIN SELECT RAISE(FAIL, 'no'); END"
        }
    };
    agent.call("shop.refund", json!({"order": 1})).await.ok();
    tamper(&world, no_changes).await;
    agent.call("shop.refund", json!({"order": 2})).await.ok();
    agent.call("shop.refund", json!({})).await.refused("STORE_UNAVAILABLE");
}

#[tokio::test]
async fn a_repeat_runs_at_once_with_a_new_key_or_its_mark_or_after_an_hour() {
    let (world, shop, agent, first) = ran().await;
    agent.collect(&first).await.ok();
    for _ in 0..2 {
        agent.with("idempotency-key", "new").call("shop.refund", json!({})).await.ok();
    }
    agent.call("shop.refund", json!({"_repeat": true})).await.ok();
    world.pass(3601).await;
    agent.call("shop.refund", json!({})).await.ok();
    assert_eq!(shop.called().len(), 4);
}

#[tokio::test]
async fn the_hour_of_waiting_begins_when_the_agent_has_the_outcome() {
    for is_collected in [false, true] {
        let (world, _, agent, first) = ran().await;
        world.pass(15 * 3600).await;
        if is_collected {
            agent.collect(&first).await.ok();
        }
        // Any change makes a new snapshot, which must still know of the call.
        world.admin.agent(&["shop.get"]).await;
        agent.call("shop.refund", json!({})).await.held();
    }
}

#[tokio::test]
async fn the_key_of_a_held_call_gets_its_outcome_once_there_is_one() {
    let (world, shop, agent) = World::with_shop().await;
    let keyed = agent.with("idempotency-key", "once");
    let held = keyed.call("shop.refund", json!({})).await.held();
    world.admin.approve(&held).await.ok();
    let result = agent.collect(&held).await.ok();
    assert_eq!(keyed.call("shop.refund", json!({})).await.ok(), result);
    assert_eq!(shop.called(), ["refund"]);
}
#[tokio::test]
async fn waiting_under_new_keys_stores_no_copies_of_a_result() {
    let (world, _, agent, first) = ran().await;
    let waiting = agent.with("idempotency-key", "again");
    waiting.call("approval_wait", json!({"approval_id": first})).await.ok();
    let count = sqlx::query_scalar::<_, i64>("SELECT COUNT(*) FROM idempotent_requests");
    assert_eq!(count.fetch_one(&mut world.data.connect().await).await.unwrap(), 0);
}
#[tokio::test]
async fn after_an_unknown_outcome_a_repeat_always_waits() {
    let (world, shop, agent, _) = ran().await;
    tamper(&world, "UPDATE approvals SET status = 'outcome_unknown', code = 'OUTCOME_UNKNOWN', exact_result = NULL").await;
    world.pass(2 * 3600).await;
    agent.with("idempotency-key", "new").call("shop.refund", json!({"_repeat": true})).await.held();
    assert_eq!(shop.called().len(), 1);
}

#[tokio::test]
async fn an_approved_call_that_could_not_be_recorded_runs_once_the_store_is_back() {
    let (world, shop, agent) = World::with_shop().await;
    let held = agent.call("shop.refund", json!({})).await.held();
    let refuse = match world.data.database_url {
        Some(_) => "ALTER TABLE calls ADD CONSTRAINT down CHECK (outcome <> 'running')",
        None => {
            "CREATE TRIGGER down BEFORE INSERT ON calls WHEN NEW.outcome = 'running' BEGIN SELECT RAISE(FAIL, 'down'); END"
        }
    };
    tamper(&world, refuse).await;
    world.admin.approve(&held).await.ok();
    for _ in 0..3 {
        world.pass(6).await;
    }
    assert!(shop.called().is_empty());
    assert_eq!(world.admin.approval(&held).await["finished_at"], Value::Null);

    let mend = if world.data.database_url.is_some() {
        "ALTER TABLE calls DROP CONSTRAINT down"
    } else {
        "DROP TRIGGER down"
    };
    tamper(&world, mend).await;
    eventually("it to run", async || {
        world.pass(6).await;
        (world.admin.approval(&held).await["status"] == "succeeded").then_some(())
    })
    .await;
    assert_eq!(shop.called(), ["refund"]);
}

/// Leaves every key as a process that was killed before it kept its answer would.
async fn lose_answers(world: &World) {
    tamper(world, "UPDATE idempotent_requests SET response = NULL").await;
}

#[tokio::test]
async fn the_key_of_a_request_that_was_cut_off_tells_the_truth_within_30_seconds() {
    let (world, shop, agent) = World::with_shop().await;
    let under = |key| agent.with("idempotency-key", key);
    under("sent").call("shop.get", json!({})).await.ok();
    let held = under("held").call("shop.refund", json!({})).await.held();
    let (admin, node) = (
        world.admin.with("idempotency-key", "made"),
        json!({"kind": "department", "name": "Sales"}),
    );
    admin.post("/v1/org-nodes", node.clone()).await.ok();
    lose_answers(&world).await;
    under("sent").call("shop.get", json!({})).await.refused("REQUEST_IN_PROGRESS");

    world.skip(25);
    under("sent").call("shop.get", json!({})).await.refused("OUTCOME_UNKNOWN");
    assert_eq!(under("held").call("shop.refund", json!({})).await.held(), held);
    admin.post("/v1/org-nodes", node).await.refused("OUTCOME_UNKNOWN");
    assert_eq!(shop.called(), ["get"]);
}

#[tokio::test]
async fn a_repeat_takes_the_place_of_a_request_that_stalled_before_it_sent_anything() {
    let (world, shop, agent) = World::with_shop().await;
    // The door must list the server's tools again, and the first request hangs there.
    world.skip(3600);
    let (gate, lists) = (shop.list_gate.write().await, shop.state().lists);
    let keyed = agent.with("idempotency-key", "once");
    let repeat = async {
        eventually("the first request", async || (shop.state().lists > lists).then_some(())).await;
        world.skip(25);
        let release = async {
            let mut database = world.data.connect().await;
            let latest = "SELECT MAX(leased_until) FROM idempotent_requests";
            let now = world.gateway.store.clock.now().timestamp_micros();
            while sqlx::query_scalar::<_, i64>(latest).fetch_one(&mut database).await.unwrap() < now
            {
            }
            drop(gate);
        };
        tokio::join!(keyed.call("shop.get", json!({})), release).0
    };
    let (first, second) = tokio::join!(keyed.call("shop.get", json!({})), repeat);
    first.refused("REQUEST_IN_PROGRESS");
    second.ok();
    assert_eq!(shop.called(), ["get"]);
}
