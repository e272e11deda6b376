//! Standing approvals: what they cover, what they count as, and what ends them.

use chrono::TimeDelta;

use crate::support::*;

async fn user_of(person: &Client) -> String {
    person.get("/v1/session").await.ok()["user"].id()
}

#[tokio::test]
async fn refunds_under_100_need_nobody_and_each_names_what_let_it_through() {
    let it = Refunds::start().await;
    let (admin, layla) =
        (&it.world.admin, it.world.person("layla@example.com", &["approver"]).await);
    it.policy(json!({"when": when("amount", ">", 100), "approver_role": "finance"})).await.ok();
    let given = it.give(&layla, json!({"when": when("amount", "<", 100)})).await.ok();
    assert_eq!(given["unmet"], json!([]));

    assert_eq!(it.refund(99, "a").await.ok()["structuredContent"]["arguments"]["amount"], 99);
    for arguments in [json!({"amount": 100}), json!({"amount": 500}), json!({"customer": "a"})] {
        let id = it.agent.call("shop.refund", arguments).await.held();
        assert_eq!(admin.approval(&id).await["decisions"], json!([]));
    }

    let approval = &admin.list("/v1/approvals?history=true").await[0];
    assert_eq!(approval["decisions"].each("email"), ["layla@example.com"]);
    let call = admin.get(&format!("/v1/calls/{}", approval.text("call_id"))).await.ok();
    assert_eq!(
        [&approval["standing_approval_id"], &call["standing_approval_id"]],
        [&given["id"]; 2]
    );
    let audited = admin.list("/v1/audit-log?action=approval.cover").await;
    assert_eq!(audited[0]["after"]["decisions"].each("standing_approval_id"), [given.id()]);
    let standing = it.standing(&given.id()).await;
    assert_eq!(
        json!([standing["left"], standing["calls"], it.shop.called().len()]),
        json!([9, 1, 1])
    );
}

#[tokio::test]
async fn it_names_the_policy_that_some_of_its_calls_will_still_wait_for() {
    let it = Refunds::start().await;
    it.policy(json!({"when": when("amount", ">", 100), "approver_role": "finance"})).await.ok();
    let given = it.give(&it.world.admin, json!({"when": when("amount", "<", 200)})).await.ok();
    assert_eq!(given["unmet"].each("role"), ["finance"]);
}

#[tokio::test]
async fn it_meets_only_what_its_givers_qualify_for_and_others_join_it_for_a_quorum() {
    let it = Refunds::start().await;
    let layla = it.world.person("layla@example.com", &["finance"]).await;
    let omar = it.world.person("omar@example.com", &["finance"]).await;
    it.policy(json!({"min_approvers": 2, "approver_role": "finance"})).await.ok();
    let admins = it.give(&it.world.admin, json!({})).await.ok().id();
    let id = it.give(&layla, json!({})).await.ok().id();

    let half = it.refund(1, "a").await.held();
    assert_eq!(omar.approval(&half).await["approvals_needed"], 1);
    assert_eq!(layla.approve(&half).await.ok()["approvals_needed"], 1);
    omar.approve(&half).await.ok();
    it.agent.collect(&half).await.ok();

    let join = format!("/v1/standing-approvals/{id}/join");
    layla.post(&join, json!({})).await.refused("ALREADY_DECIDED");
    assert_eq!(omar.post(&join, json!({})).await.ok()["unmet"], json!([]));
    it.refund(2, "a").await.ok();
    assert_eq!([&it.standing(&id).await["left"], &it.standing(&admins).await["left"]], [8, 10]);
}

#[tokio::test]
async fn it_covers_no_call_of_a_givers_own_or_of_another_agent_and_none_with_a_key() {
    let it = Refunds::start().await;
    let admin = &it.world.admin;
    it.give(admin, json!({})).await.ok();

    let trial = json!({"tool": "shop.refund", "arguments": {"amount": 1}});
    let own = admin.post(&format!("{}/playground", it.agent.path), trial).await.ok();
    assert_eq!(own["problem"]["code"], "APPROVAL_PENDING");
    admin.agent(&["shop.*"]).await.call("shop.refund", json!({})).await.held();
    it.agent.call("shop.refund", json!({"note": format!("ghp_{}", "a1".repeat(18))})).await.held();
    assert!(it.shop.called().is_empty());
}

#[tokio::test]
async fn it_covers_neither_a_repeat_that_must_wait_nor_a_call_just_rejected() {
    let it = Refunds::start().await;
    let admin = &it.world.admin;
    let rejected = it.refund(7, "a").await.held();
    admin.decide(&rejected, json!({"decision": "reject"})).await.ok();
    it.give(admin, json!({})).await.ok();
    let anew = |amount: u32| json!({"amount": amount, "customer": "a", "_repeat": true});

    let again = it.agent.call("shop.refund", anew(7)).await.held();
    admin.post(&format!("/v1/approvals/{again}/cancel"), json!({})).await.ok();
    it.agent.call("shop.refund", anew(7)).await.held();

    it.refund(8, "a").await.ok();
    it.agent.call("shop.refund", anew(8)).await.ok();
    it.refund(8, "a").await.held();
    assert_eq!(it.shop.called().len(), 2);
}

#[tokio::test]
async fn one_on_an_org_unit_covers_the_agents_that_are_in_it_at_the_time() {
    let it = Refunds::start().await;
    let admin = &it.world.admin;
    let node_id =
        admin.post("/v1/org-nodes", json!({"kind": "department", "name": "Sales"})).await.ok().id();
    admin.patch(&it.agent.path, json!({"node_id": node_id})).await.ok();
    it.give(admin, json!({"agent_id": null, "node_id": node_id})).await.ok();
    it.refund(1, "a").await.ok();
    admin.patch(&it.agent.path, json!({"node_id": null})).await.ok();
    it.refund(2, "a").await.held();
}

#[tokio::test]
async fn one_for_a_person_covers_only_their_calls_and_other_members_do_not_see_it() {
    let office = Office::start().await;
    let (layla, omar) = (office.developer("layla").await, office.developer("omar").await);
    let expires_at = office.world.gateway.store.now() + TimeDelta::days(1);
    let new = json!({
        "tool": "shop.refund", "agent_id": office.agent_id, "user_id": layla.id,
        "budget": {"max": 5}, "expires_at": expires_at,
    });
    layla.browser.post("/v1/standing-approvals", new.clone()).await.refused("FORBIDDEN");
    let id = office.world.admin.post("/v1/standing-approvals", new).await.ok().id();

    layla.agent.call("shop.refund", json!({})).await.ok();
    omar.agent.call("shop.refund", json!({})).await.held();

    assert_eq!(layla.browser.list("/v1/standing-approvals").await.each("id"), [&*id]);
    assert_eq!(omar.browser.list("/v1/standing-approvals").await, json!([]));
    assert_eq!(omar.browser.list("/v1/audit-log?action=standing_approval").await, json!([]));
}

#[tokio::test]
async fn bounds_that_are_missing_or_mean_nothing_are_refused_by_their_field() {
    let it = Refunds::start().await;
    let now = it.world.gateway.store.now();
    for (fields, field) in [
        (json!({"expires_at": now + TimeDelta::days(91)}), "expires_at"),
        (json!({"expires_at": now - TimeDelta::days(1)}), "expires_at"),
        (json!({"budget": {"sum": "amount"}}), "budget.max"),
        (json!({"budget": {"max": -5}}), "budget.max"),
        (json!({"budget": {"max": 1.5}}), "budget.max"),
        (json!({"budget": {"max": 5, "sum": "total"}}), "budget.sum"),
        (json!({"budget": {"max": 5, "sum": "customer"}}), "budget.sum"),
        (json!({"budget": {"max": 5, "per": "customer"}}), "budget.max_each"),
        (json!({"budget": {"max": 5, "max_each": 1}}), "budget.per"),
        (json!({"when": when("total", "<", 5)}), "when[0].argument"),
        (json!({"tool": "shop.*"}), "tool"),
        (json!({"tool": "shop.get"}), "tool"),
        (json!({"agent_id": null}), "agent_id"),
    ] {
        it.give(&it.world.admin, fields).await.invalid(field);
    }
    assert_eq!(it.world.admin.list("/v1/standing-approvals").await, json!([]));
}

#[tokio::test]
async fn revoking_it_withdraws_it_from_the_calls_that_have_not_started() {
    let it = Refunds::start().await;
    let admin = &it.world.admin;
    it.policy(json!({"min_approvers": 2})).await.ok();
    let id = it.give(admin, json!({})).await.ok().id();
    let half = it.refund(1, "a").await.held();

    admin.delete(&format!("/v1/standing-approvals/{id}")).await.ok();

    assert_eq!(admin.approval(&half).await["approvals_needed"], 2);
    assert_eq!(it.standing(&id).await["status"], "revoked");
    assert_eq!(admin.list("/v1/standing-approvals?active=true").await, json!([]));
}

#[tokio::test]
async fn it_ends_at_its_time_whether_or_not_a_timer_has_run() {
    let it = Refunds::start().await;
    let expires_at = it.world.gateway.store.now() + TimeDelta::seconds(60);
    let id = it.give(&it.world.admin, json!({"expires_at": expires_at})).await.ok().id();
    it.world.skip(61);
    it.refund(1, "a").await.held();
    assert_eq!(it.standing(&id).await["status"], "expired");
    it.world.pass(0).await;
    assert_eq!(it.world.admin.list("/v1/standing-approvals?active=false").await.each("id"), [id]);
}

#[tokio::test]
async fn drift_ends_it_for_good_even_if_the_tool_changes_back() {
    let it = Refunds::start().await;
    let admin = &it.world.admin;
    let id = it.give(admin, json!({})).await.ok().id();
    admin
        .review(&it.connector, "refund", json!({"policy": "approve", "redact": ["note"]}))
        .await
        .ok();
    it.refund(1, "a").await.ok();

    it.shop.state().tools[1]["description"] = json!("Pays twice.");
    it.refund(2, "a").await.refused("APPROVAL_CANCELLED");
    it.shop.state().tools[1] = refund_tool();
    admin.review(&it.connector, "refund", json!({"policy": "approve"})).await.ok();

    it.refund(3, "a").await.held();
    assert_eq!(it.standing(&id).await["status"], "tool_changed");
    assert_eq!(it.shop.called().len(), 1);
}

#[tokio::test]
async fn it_ends_when_its_calls_would_go_through_another_connection() {
    let it = Refunds::start().await;
    let admin = &it.world.admin;
    let id = it.give(admin, json!({})).await.ok().id();
    let server = it.connector.rsplit('/').next().unwrap();
    let other = admin.post("/v1/connections", json!({"mcp_server_id": server})).await.ok().id();
    let pin = json!({"agent_id": it.agent.id, "tool_pattern": "shop.refund", "effect": "allow", "connection_id": other});
    admin.grant(pin).await;

    assert_eq!(it.standing(&id).await["status"], "connection_changed");
    it.refund(1, "a").await.held();
}

#[tokio::test]
async fn it_ends_when_its_connection_is_given_another_credential() {
    let it = Refunds::start().await;
    let admin = &it.world.admin;
    let new = json!({"slug": "till", "endpoint": it.shop.endpoint, "auth_kind": "bearer"});
    let server = admin.post("/v1/mcp-servers", new).await.ok().id();
    let connection = json!({"mcp_server_id": server, "credentials": {"token": "the sandbox's"}});
    let connection = admin.post("/v1/connections", connection).await.ok();
    admin.activate(&format!("/v1/mcp-servers/{server}")).await;
    let agent = admin.agent(&["till.*"]).await;
    let id = it.give(admin, json!({"tool": "till.refund", "agent_id": agent.id})).await.ok().id();

    let live = json!({"credentials": {"token": "the live one"}});
    admin.patch(&format!("/v1/connections/{}", connection.id()), live).await.ok();
    assert_eq!(it.standing(&id).await["status"], "connection_changed");
}

#[tokio::test]
async fn it_ends_when_a_giver_loses_a_role_that_it_needed_and_not_for_another() {
    let it = Refunds::start().await;
    let layla = it.world.person("layla@example.com", &["approver", "legal"]).await;
    let (id, path) = (
        it.give(&layla, json!({})).await.ok().id(),
        format!("/v1/users/{}", user_of(&layla).await),
    );

    it.world.admin.patch(&path, json!({"roles": ["approver"]})).await.ok();
    it.refund(1, "a").await.ok();
    it.world.admin.patch(&path, json!({"roles": []})).await.ok();
    it.world.admin.patch(&path, json!({"roles": ["approver"]})).await.ok();

    it.refund(2, "a").await.held();
    assert_eq!(it.standing(&id).await["status"], "giver_left");
}

/// Refunds that need two people, of whom one has approved for an hour. Returns that giver too.
async fn with_half_a_quorum(budget: Value) -> (Refunds, Client) {
    let it = Refunds::start().await;
    let layla = it.world.person("layla@example.com", &["approver"]).await;
    it.policy(json!({"min_approvers": 2})).await.ok();
    let expires_at = it.world.gateway.store.now() + TimeDelta::hours(1);
    it.give(&layla, json!({"budget": budget, "expires_at": expires_at})).await.ok();
    (it, layla)
}

#[tokio::test]
async fn a_giver_can_still_reject_a_call_that_it_counted_towards() {
    let (it, layla) = with_half_a_quorum(json!({"max": 10})).await;
    let id = it.refund(1, "a").await.held();
    let rejected = layla.decide(&id, json!({"decision": "reject"})).await.ok();
    assert_eq!(rejected["decisions"].each("decision"), ["reject"]);
}

#[tokio::test]
async fn one_that_has_expired_no_longer_counts_towards_a_call_that_waits() {
    let (it, _) = with_half_a_quorum(json!({"max": 10})).await;
    let id = it.refund(1, "a").await.held();
    it.world.skip(7200);
    it.world.admin.approve(&id).await.ok();
    let waits = async || (it.world.admin.approval(&id).await["status"] == "pending").then_some(());
    eventually("it waits again", waits).await;
    assert!(it.shop.called().is_empty());
}

#[tokio::test]
async fn calls_that_wait_keep_their_share_of_the_budget_however_long_that_takes() {
    let (it, _) = with_half_a_quorum(json!({"max": 1, "period_seconds": 60})).await;
    it.refund(1, "a").await.held();
    it.world.skip(120);
    let later = it.refund(2, "a").await.held();
    assert_eq!(it.world.admin.approval(&later).await["decisions"], json!([]));
}
