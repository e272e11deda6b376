//! The list of calls that wait.

use crate::support::*;

const QUEUE: &str = "/v1/approvals?status=pending";

#[tokio::test]
async fn a_persons_own_calls_come_first_and_none_moves_between_pages() {
    let (world, _shop, agent) = World::with_shop().await;
    let admin = &world.admin;
    let for_legal = json!({
        "tool_pattern": "shop.get", "approver_role": "legal", "risk_tier": "critical",
        "sla_seconds": 600, "escalate_to_role": "admin",
    });
    for policy in [for_legal, json!({"tool_pattern": "shop.refund", "min_approvers": 2})] {
        admin.post("/v1/approval-policies", policy).await.ok();
    }
    let legal = agent.call("shop.get", json!({})).await.held();
    let first = agent.call("shop.refund", json!({"id": 1})).await.held();
    let second = agent.call("shop.refund", json!({"id": 2})).await.held();

    let page = admin.get(&format!("{QUEUE}&limit=1")).await.ok();
    assert_eq!(page["data"].each("id"), [first.as_str()]);
    // One stops being the admin's to decide, and another starts to be.
    world.pass(600).await;
    admin.approve(&first).await.ok();
    let rest = admin.list(&format!("{QUEUE}&cursor={}", page.text("next_cursor"))).await;
    assert_eq!(rest.each("id"), [second.as_str(), legal.as_str()]);
    assert_eq!(admin.list(QUEUE).await.each("id"), [legal, second, first]);
}

#[tokio::test]
async fn each_persons_count_and_order_follow_the_calls_from_lane_to_lane() {
    let (world, _shop, agent) = World::with_shop().await;
    let admin = &world.admin;
    let for_legal = json!({
        "tool_pattern": "shop.get", "approver_role": "legal", "min_approvers": 2,
        "sla_seconds": 600, "escalate_to_role": "admin",
    });
    for policy in [for_legal, json!({"tool_pattern": "shop.refund", "min_approvers": 2})] {
        admin.post("/v1/approval-policies", policy).await.ok();
    }
    let lawyer = world.person("layla@example.com", &["legal"]).await;
    let mut calls = Vec::new();
    for tool in ["shop.get", "shop.refund"].repeat(3) {
        calls.push(agent.call(tool, json!({"id": calls.len()})).await.held());
    }
    let sees = async |person: &Client, waiting: usize, order: &[usize]| {
        assert_eq!(person.get("/v1/session").await.ok()["waiting"], waiting);
        let mut cursor = Some(String::new());
        for place in order {
            let page =
                person.get(&format!("{QUEUE}&limit=1&cursor={}", cursor.unwrap())).await.ok();
            assert_eq!(page["data"].each("id"), [calls[*place].as_str()]);
            cursor = page["next_cursor"].as_str().map(str::to_owned);
        }
        assert_eq!(cursor, None);
    };
    sees(admin, 3, &[1, 3, 5, 0, 2, 4]).await;

    lawyer.approve(&calls[2]).await.ok();
    admin.post(&format!("/v1/approvals/{}/cancel", calls[3]), json!({})).await.ok();
    sees(&lawyer, 2, &[0, 4, 1, 2, 5]).await;
    sees(admin, 2, &[1, 5, 0, 2, 4]).await;

    // The order hears of a deadline at once, and the count when the timer applies it.
    world.skip(600);
    sees(admin, 2, &[0, 1, 2, 4, 5]).await;
    world.pass(0).await;
    sees(admin, 5, &[0, 1, 2, 4, 5]).await;
    world.pass(8 * 24 * 3600).await;
    assert_eq!(admin.get("/v1/session").await.ok()["waiting"], 0);
}

#[tokio::test]
async fn a_filter_holds_on_every_page_also_for_calls_that_moved() {
    let (world, _shop, agent) = World::with_shop().await;
    let admin = &world.admin;
    let two = json!({"tool_pattern": "shop.*", "min_approvers": 2});
    admin.post("/v1/approval-policies", two).await.ok();
    let mut calls = Vec::new();
    for tool in ["shop.get", "shop.refund"].repeat(4) {
        calls.push(agent.call(tool, json!({"id": calls.len()})).await.held());
    }

    let refunds = format!("{QUEUE}&tool=shop.refund");
    let page = admin.get(&format!("{refunds}&limit=1")).await.ok();
    assert_eq!(page["data"].each("id"), [&*calls[1]]);
    world.skip(1);
    for moved in &calls[2..4] {
        admin.approve(moved).await.ok();
    }
    let page = admin.get(&format!("{refunds}&limit=2&cursor={}", page.text("next_cursor"))).await;
    assert_eq!(page.ok()["data"].each("id"), [&*calls[3], &calls[5]]);
}

#[tokio::test]
async fn deleting_an_agent_cancels_its_calls_and_no_others() {
    let (world, shop, agent) = World::with_shop().await;
    let (admin, other) = (&world.admin, world.admin.agent(&["shop.*"]).await);
    let gone = agent.call("shop.refund", json!({})).await.held();
    let kept = other.call("shop.refund", json!({})).await.held();
    admin.delete(&agent.path).await.ok();

    assert_eq!(admin.list(QUEUE).await.each("id"), [kept]);
    let ended = admin.approval(&gone).await;
    assert_eq!([ended.text("status"), ended.text("code")], ["cancelled", "APPROVAL_CANCELLED"]);
    assert_eq!(admin.list("/v1/audit-log?action=approval.cancel").await.each("target"), [gone]);
    assert!(shop.called().is_empty());
}
