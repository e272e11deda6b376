//! After a restore, nothing works until someone has reviewed what came back.

use bawwab_gateway::Gateway;
use bawwab_store::Clock;

use crate::support::*;

/// A backup of `world`, restored by the command and served. Answers with the link's token too.
async fn restored(world: &World) -> (Data, String, Gateway, Value) {
    let (data, file) = (Data::empty().await, world.data.folder.path().join("backup"));
    std::fs::write(&file, world.data.dump().await).unwrap();
    data.put_key(&world.data.key());
    let printed = data.run(&format!("restore {}", file.display())).await.succeeded();
    let link = json!({"token": printed.split("/restore/").nth(1).unwrap().trim()});
    let (url, gateway) =
        instance(&data, Clock::default(), loopback_only(), Default::default()).await;
    (data, url, gateway, link)
}

#[tokio::test]
async fn no_credential_works_until_the_review_which_can_end_each() {
    let (world, _, agent) = World::with_shop().await;
    let (omar, revoked) =
        (world.person("omar@example.com", &["admin"]).await, world.admin.agent(&["*"]).await);
    let (_data, url, _, mut link) = restored(&world).await;
    let (admin, stranger) = (world.admin.at(&url), Client::stranger(&url));
    let password = json!({"email": "omar@example.com", "password": PASSWORD});
    admin.get("/v1/agents").await.refused("RESTORE_PENDING");
    agent.at(&url).call("shop.get", json!({})).await.refused("RESTORE_PENDING");
    stranger.post("/v1/session", password.clone()).await.refused("RESTORE_PENDING");
    omar.at(&url).get("/v1/agents").await.refused("UNAUTHENTICATED");
    stranger
        .post("/v1/restore/resume", json!({"token": agent.token}))
        .await
        .refused("LINK_INVALID");

    let review = stranger.post("/v1/restore/review", link.clone()).await.ok();
    assert_eq!(review["users"].each("email"), ["admin@example.com", "omar@example.com"]);
    assert_eq!(review["tokens"].each("id"), [agent.token_id.clone(), revoked.token_id.clone()]);
    assert!(
        stranger
            .get(&format!("/restore/{}", link.text("token")))
            .await
            .body
            .contains("omar@example.com")
    );
    (link["suspend_users"], link["revoke_tokens"]) =
        (json!([review["users"][1]["id"]]), json!([revoked.token_id]));
    stranger.post("/v1/restore/resume", link.clone()).await.ok();

    agent.at(&url).call("shop.get", json!({})).await.ok();
    revoked.at(&url).call("shop.get", json!({})).await.refused("UNAUTHENTICATED");
    stranger.post("/v1/session", password).await.refused("WRONG_PASSWORD");
    stranger.post("/v1/restore/resume", link).await.refused("LINK_INVALID");
    assert_eq!(
        admin.entries("tenant").await.each("action"),
        ["tenant.resume", "tenant.restore", "tenant.create"]
    );
}

#[tokio::test]
async fn an_approved_call_needs_fresh_decisions_and_a_workflow_ends_as_unknown() {
    let (world, shop, agent) = World::with_shop().await;
    let flow = world
        .admin
        .flow(&agent, "standard", json!([tool_node("pay", "shop.refund", json!({}))]))
        .await;
    flow.send(&world.url, "evt-1", &json!({})).await;
    world.admin.execution_when(&flow, "waiting").await;
    let held = agent.call("shop.refund", json!({"order": 1})).await.held();
    // An instance that is stopping takes the decision, and starts nothing.
    world.gateway.begin_stopping();
    assert_eq!(world.admin.approve(&held).await.ok()["status"], "approved");

    let (_data, url, gateway, link) = restored(&world).await;
    let (admin, pass) = (world.admin.at(&url), async || {
        gateway.store.clock.advance(chrono::TimeDelta::seconds(60));
        gateway.do_due_work().await.unwrap();
    });
    pass().await;
    Client::stranger(&url).post("/v1/restore/resume", link).await.ok();
    pass().await;
    let reopened = admin.approval(&held).await;
    assert_eq!(
        [&reopened["status"], &reopened["may_have_run"], &reopened["decisions"]],
        [&json!("pending"), &json!(true), &json!([])]
    );
    assert_eq!(admin.executions(&flow).await.each("status"), ["outcome_unknown"]);
    assert_eq!(shop.called(), [""; 0]);

    admin.approve(&held).await.ok();
    agent.at(&url).collect(&held).await.ok();
}

#[tokio::test]
async fn a_standing_approval_ends_because_the_backup_does_not_know_what_it_has_spent() {
    let it = Refunds::start().await;
    let id = it.give(&it.world.admin, json!({})).await.ok().id();
    let (_data, url, _, link) = restored(&it.world).await;
    Client::stranger(&url).post("/v1/restore/resume", link).await.ok();

    let standing = it.world.admin.at(&url).get(&format!("/v1/standing-approvals/{id}")).await.ok();
    assert_eq!(standing["status"], "restored");
    it.agent.at(&url).call("shop.refund", json!({})).await.held();
}

#[tokio::test]
async fn recover_replaces_a_lost_link_and_the_reviewer_can_leave_calls_stopped() {
    let (world, _, agent) = World::with_shop().await;
    let (data, url, _, lost) = restored(&world).await;
    let printed = data.run("recover --email admin@example.com").await.succeeded();
    let token = printed.split("/restore/").nth(1).unwrap().lines().next().unwrap();
    let stranger = Client::stranger(&url);
    stranger.post("/v1/restore/review", lost).await.refused("LINK_INVALID");
    stranger
        .post("/v1/restore/resume", json!({"token": token, "stop_reason": "Check the grants"}))
        .await
        .ok();
    agent.at(&url).call("shop.get", json!({})).await.refused("STOPPED");
}

#[tokio::test]
async fn a_call_that_may_have_run_is_never_said_not_to_and_its_repeat_waits() {
    let (world, _shop, agent) = World::with_shop().await;
    let held = agent.call("shop.refund", json!({})).await.held();
    let (_data, url, _, link) = restored(&world).await;
    let (admin, agent) = (world.admin.at(&url), agent.at(&url));
    Client::stranger(&url).post("/v1/restore/resume", link).await.ok();

    admin.post(&format!("/v1/approvals/{held}/cancel"), json!({})).await.ok();
    let why = agent.collect(&held).await.refused("APPROVAL_CANCELLED").text("detail");
    assert!(why.contains("may have run"), "{why}");
    let connector = format!("/v1/mcp-servers/{}", admin.list("/v1/mcp-servers").await[0].id());
    admin.review(&connector, "refund", json!({"policy": "read"})).await.ok();
    let repeat = agent.call("shop.refund", json!({"_repeat": true})).await.held();
    assert_eq!(admin.approval(&repeat).await["may_have_run"], true);
}

#[tokio::test]
async fn the_review_can_delete_webhooks_streams_and_triggers_before_they_work_again() {
    let (world, _, agent) = World::with_shop().await;
    let ledger = Ledger::start().await;
    for list in ["/v1/webhooks", "/v1/streams"] {
        world.admin.post(list, json!({"url": ledger.base_url})).await.ok();
    }
    world.admin.flow(&agent, "standard", json!([])).await;
    let (_data, url, _, mut link) = restored(&world).await;

    let stranger = Client::stranger(&url);
    let review = stranger.post("/v1/restore/review", link.clone()).await.ok();
    for kind in ["webhooks", "streams", "triggers"] {
        link[format!("delete_{kind}")] = json!([review[kind][0].id()]);
    }
    stranger.post("/v1/restore/resume", link).await.ok();
    for list in ["/v1/webhooks", "/v1/streams", "/v1/triggers"] {
        assert_eq!(world.admin.at(&url).list(list).await, json!([]));
    }
}
