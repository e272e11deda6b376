//! Confirming one's own call.

use crate::support::*;

async fn office_that_confirms(more: Value) -> Office {
    let office = Office::start().await;
    let mut policy = json!({"tool_pattern": "shop.refund", "confirm_by_requester": true});
    policy.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    office.world.admin.post("/v1/approval-policies", policy).await.ok();
    office
}

#[tokio::test]
async fn only_the_calls_own_person_confirms_it_and_that_meets_the_tools_own_hold() {
    let office = office_that_confirms(json!({})).await;
    let (layla, omar) = (office.developer("layla").await, office.developer("omar").await);
    let id = layla.agent.call("shop.refund", json!({})).await.held();

    layla.agent.approve(&id).await.refused("UNAUTHENTICATED");
    for other in [&omar.browser, &office.world.admin] {
        other.approve(&id).await.refused("FORBIDDEN");
        assert_eq!(other.get("/v1/session").await.ok()["waiting"], 0);
    }
    assert_eq!(layla.browser.get("/v1/session").await.ok()["waiting"], 1);
    assert_eq!(layla.browser.approve(&id).await.ok()["decisions"][0]["by_requester"], true);
    layla.agent.collect(&id).await.ok();
}

#[tokio::test]
async fn a_confirmation_meets_nothing_that_another_policy_asks_whatever_the_persons_roles() {
    let office = office_that_confirms(json!({})).await;
    let admin = &office.world.admin;
    admin
        .post(
            "/v1/approval-policies",
            json!({"tool_pattern": "shop.*", "approver_role": "developer"}),
        )
        .await
        .ok();
    let (layla, omar) = (office.developer("layla").await, office.developer("omar").await);
    let id = layla.agent.call("shop.refund", json!({})).await.held();

    let confirmed = layla.browser.approve(&id).await.ok();

    assert_eq!(
        json!([
            confirmed["status"],
            confirmed["approvals_required"],
            confirmed["approvals_needed"]
        ]),
        json!(["pending", 2, 1])
    );
    omar.browser.approve(&id).await.ok();
    layla.agent.collect(&id).await.ok();
}

#[tokio::test]
async fn no_api_key_confirms_and_a_service_agents_call_waits_for_an_approver() {
    let office = office_that_confirms(json!({})).await;
    let admin = &office.world.admin;
    let huda = office
        .colleague(office.world.person("huda@example.com", &["admin", "developer"]).await)
        .await;
    let key = huda.browser.post("/v1/api-keys", json!({"name": "Hers"})).await.ok().text("key");
    let id = huda.agent.call("shop.refund", json!({})).await.held();
    admin.bearing(&key).approve(&id).await.refused("FORBIDDEN");

    let service = admin.agent(&["shop.*"]).await;
    let id = service.call("shop.refund", json!({})).await.held();
    admin.approve(&id).await.ok();
    service.collect(&id).await.ok();
}

#[tokio::test]
async fn a_condition_that_is_unclear_does_not_let_a_confirmation_stand_in_for_an_approver() {
    let office = Office::start().await;
    let admin = &office.world.admin;
    office.shop.state().tools[1] = refund_tool();
    let connector = format!("/v1/mcp-servers/{}", admin.list("/v1/mcp-servers").await[0].id());
    admin.review(&connector, "refund", json!({"policy": "approve"})).await.ok();
    let policy = json!({"tool_pattern": "shop.refund", "confirm_by_requester": true, "when": when("amount", "<", 100)});
    admin.post("/v1/approval-policies", policy).await.ok();
    let layla = office.developer("layla").await;

    for (arguments, needed) in [(json!({"amount": 5}), 0), (json!({}), 1)] {
        let id = layla.agent.call("shop.refund", arguments).await.held();
        assert_eq!(layla.browser.approve(&id).await.ok()["approvals_needed"], needed);
    }
    let large = layla.agent.call("shop.refund", json!({"amount": 500})).await.held();
    layla.browser.approve(&large).await.refused("FORBIDDEN");
}

#[tokio::test]
async fn a_policy_that_confirms_names_nobody_else() {
    let it = Refunds::start().await;
    it.policy(json!({"confirm_by_requester": true, "min_approvers": 2}))
        .await
        .invalid("confirm_by_requester");
}
