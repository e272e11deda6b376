//! A tenant's retention: what the purge deletes, and what it never does.

use crate::support::*;

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;

async fn keep_for(admin: &Client, days: Value) {
    admin.patch("/v1/settings", json!({"retention_days": days})).await.ok();
}

async fn purge_after(world: &World, seconds: i64) {
    world.skip(seconds);
    world.gateway.store.purge().await.unwrap();
}

async fn purges(world: &World) -> Vec<Value> {
    world.admin.list("/v1/audit-log?action=run.purge").await.as_array().unwrap().clone()
}

/// A world whose next purge takes many batches.
async fn overdue() -> World {
    let world = World::start().await;
    world.record_notes(&world.admin.agent(&[]).await, 10_000).await;
    world.skip(DAY + 1);
    keep_for(&world.admin, json!(1)).await;
    world
}

async fn purge_has_begun(world: &World) {
    eventually("a first batch", async || purges(world).await.pop()).await;
}

#[tokio::test]
async fn the_retention_is_a_number_of_days_or_none_and_is_audited() {
    let world = World::start().await;
    let admin = &world.admin;
    let days = async || admin.get("/v1/settings").await.ok()["retention_days"].take();
    assert_eq!(days().await, Value::Null);

    keep_for(admin, json!(" ٩٠ ")).await;
    let audited = admin.list("/v1/audit-log?action=settings.update").await;
    assert_eq!(audited[0]["after"]["retention_days"], 90);
    for wrong in [json!(0), json!(-1), json!(1.5), json!("a year"), json!(36_501)] {
        let refused = admin.patch("/v1/settings", json!({"retention_days": wrong})).await;
        refused.invalid("retention_days");
    }
    admin.patch("/v1/settings", json!({"name": "Acme Ltd"})).await.ok();
    assert_eq!(days().await, 90);
    keep_for(admin, Value::Null).await;
    assert_eq!(days().await, Value::Null);
}

#[tokio::test]
async fn nothing_is_deleted_without_a_retention_of_the_tenants_own() {
    let (world, _shop, agent) = World::with_shop().await;
    agent.call("shop.get", json!({})).await.ok();
    keep_for(&world.another_tenant("Other").await, json!(1)).await;
    keep_for(&world.admin, json!(1)).await;
    keep_for(&world.admin, Value::Null).await;

    purge_after(&world, 1000 * DAY).await;
    assert_eq!(world.admin.steps(&agent).await.each("type"), ["tool.called", "tool.result"]);
    assert_eq!(world.data.rows("audit_log WHERE action = 'run.purge'").await, 0);
}

#[tokio::test]
async fn what_has_ended_goes_when_it_is_old_and_the_audit_log_stays() {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    let admin = &world.admin;
    admin.put("/v1/secrets/shop-token", json!({"value": "the-shop-token"})).await.ok();
    let new = json!({
        "slug": "shop", "endpoint": shop.endpoint,
        "auth_kind": "bearer", "default_secret": "shop-token",
    });
    admin.activate(&admin.register(new).await).await;
    let agent = admin.agent(&["shop.*"]).await;
    let (receiver, _) = serve(axum::Router::new().fallback(async || "")).await;
    admin.post("/v1/webhooks", json!({"url": receiver, "events": ["approval.decided"]})).await.ok();
    let opened = agent.post("/v1/runs", json!({})).await.ok();
    let in_run = world.stranger().bearing(&opened.text("token"));
    let approval = in_run.call("shop.refund", json!({})).await.held();
    admin.approve(&approval).await.ok();
    admin.settled(&approval).await;
    world.pass(0).await;
    keep_for(admin, json!(2)).await;
    let run_tokens = "tokens WHERE run_id IS NOT NULL";
    let record =
        ["calls", "steps", "runs", "credential_accesses", run_tokens, "approvals", "deliveries"];

    purge_after(&world, 2 * DAY - HOUR).await;
    for table in record {
        assert_ne!(world.data.rows(table).await, 0, "{table}");
    }
    let audited = world.data.rows("audit_log").await;
    purge_after(&world, 2 * HOUR).await;
    for table in record {
        assert_eq!(world.data.rows(table).await, 0, "{table}");
    }

    let verified = world.gateway.store.verify_audit_log(world.tenant_id.parse().unwrap()).await;
    assert_eq!(verified.unwrap(), Ok(audited + 1));
    let purge = &purges(&world).await[0];
    assert_eq!(purge["actor"]["kind"], "system");
    assert_eq!(purge["after"]["retention_days"], 2);
    agent.call("shop.get", json!({})).await.ok();
}

#[tokio::test]
async fn two_instances_purge_many_batches_with_one_audit_row_and_spare_what_is_young() {
    let (world, _shop, agent) = World::with_shop().await;
    let (_, other) = world.another_instance().await;
    let mut runs = Vec::new();
    for steps in [100, 100, 100, 700, 0, 5, 600] {
        runs.push(world.record_notes(&agent, steps).await);
    }
    world.skip(DAY + 1);
    let going_on = [runs[1].id.to_string(), runs[6].id.to_string()];
    for run in &going_on {
        agent.with("bawwab-run", run).call("shop.get", json!({})).await.ok();
    }
    keep_for(&world.admin, json!(1)).await;

    tokio::try_join!(world.gateway.store.purge(), other.store.purge()).unwrap();
    let mut left = world.admin.list("/v1/runs").await.each("id");
    left.reverse();
    assert_eq!(left, going_on);
    assert_eq!(world.data.rows("calls WHERE step_kind = 'note'").await, 0);
    assert_eq!(world.data.rows("calls").await, 2);
    purge_after(&world, 2 * HOUR).await;
    assert_eq!(purges(&world).await.len(), 1);
}

#[tokio::test]
async fn changing_the_retention_stops_a_purge_that_is_under_way() {
    let world = overdue().await;
    let (purged, left) = tokio::join!(world.gateway.store.purge(), async {
        purge_has_begun(&world).await;
        keep_for(&world.admin, Value::Null).await;
        world.data.rows("calls").await
    });
    purged.unwrap();
    assert_ne!(left, 0);
    assert_eq!(world.data.rows("calls").await, left);
}

#[tokio::test]
async fn a_purge_that_died_is_taken_over_when_its_lease_runs_out() {
    let world = overdue().await;
    tokio::select! {
        _ = world.gateway.store.purge() => panic!("the purge ended too soon"),
        () = purge_has_begun(&world) => {}
    }
    purge_after(&world, 0).await;
    assert_ne!(world.data.rows("calls").await, 0);
    purge_after(&world, 21).await;
    assert_eq!(world.data.rows("calls").await, 0);
}

#[tokio::test]
async fn a_call_that_still_waits_keeps_its_steps_and_its_token_and_runs_when_approved() {
    let (world, shop, agent) = World::with_shop().await;
    let opened = agent.post("/v1/runs", json!({})).await.ok();
    let in_run = world.stranger().bearing(&opened.text("token"));
    in_run.call("shop.get", json!({})).await.ok();
    let approval = in_run.call("shop.refund", json!({})).await.held();
    keep_for(&world.admin, json!(1)).await;

    purge_after(&world, 3 * DAY).await;
    assert_eq!(world.admin.steps(&agent).await.each("type"), ["approval.requested"]);
    world.admin.approve(&approval).await.ok();
    assert_eq!(world.admin.settled(&approval).await["status"], "succeeded");
    assert_eq!(shop.called(), ["get", "refund"]);
}

#[tokio::test]
async fn an_execution_keeps_its_run_until_it_ends_and_its_event_is_never_run_again() {
    let (world, shop, agent) = World::with_shop().await;
    let admin = &world.admin;
    let nodes =
        [tool_node("order", "shop.get", json!({})), tool_node("pay", "shop.refund", json!({}))];
    let flow = admin.flow(&agent, "standard", json!(nodes)).await;
    flow.send(&world.url, "evt-1", &json!({})).await;
    let approval = admin.execution_when(&flow, "waiting").await.text("approval_id");
    admin.approve(&approval).await.ok();
    admin.settled(&approval).await;
    let steps = admin.steps(&agent).await;
    keep_for(admin, json!(1)).await;

    // No timer has told the execution yet that its call has ended.
    purge_after(&world, 2 * DAY).await;
    assert_eq!(admin.steps(&agent).await, steps);
    world.pass(0).await;
    admin.execution_when(&flow, "succeeded").await;

    purge_after(&world, 2 * DAY).await;
    assert_eq!(admin.list("/v1/runs").await, json!([]));
    let sender =
        flow.signer(&world.url, "evt-1", world.gateway.store.clock.now().timestamp(), "{}");
    assert_eq!(sender.post(&flow.hook(), json!({})).await.ok()["started"], false);
    assert_eq!(shop.called(), ["get", "refund"]);
}

#[tokio::test]
async fn an_old_question_can_still_be_answered() {
    let world = World::start().await;
    let staffed = world.staff(&[], None).await;
    let question = staffed.ask(&world.admin).await;
    keep_for(&world.admin, json!(1)).await;

    purge_after(&world, 2 * DAY).await;
    let answer = format!("/v1/scope-questions/{question}/answer");
    world.admin.post(&answer, json!({"scope": ["acme/web"]})).await.ok();
    assert_eq!(world.admin.steps(&staffed.agent).await.each("type"), ["scope.answered"]);
}
