//! A standing approval's budget is never overspent.

use futures::future::join_all;

use crate::support::*;

fn daily(max: u32, max_each: u32) -> Value {
    let budget = json!({"sum": "amount", "max": max, "per": "customer", "max_each": max_each, "period_seconds": 86_400});
    json!({"budget": budget})
}

#[tokio::test]
async fn each_customer_has_a_limit_however_they_are_spelt_and_all_have_one_together() {
    let it = Refunds::start().await;
    let id = it.give(&it.world.admin, daily(150, 100)).await.ok().id();

    it.refund(99.9, "Layla").await.ok();
    let over = it.refund(0.2, " layla").await.held();
    assert_eq!(it.world.admin.approval(&over).await["over_budget_of"], id);
    it.refund(0.1, "LAYLA").await.ok();
    it.refund(51, "Omar").await.held();
    it.refund(50, "Omar").await.ok();
    it.refund(1, "Huda").await.held();

    assert_eq!(it.standing(&id).await["left"], 0);
}

#[tokio::test]
async fn an_amount_that_is_not_above_zero_or_a_missing_customer_is_not_covered() {
    let it = Refunds::start().await;
    let id = it.give(&it.world.admin, daily(100, 100)).await.ok().id();
    for amount in ["-50", "0", "1e-300"] {
        it.refund(amount.parse::<Value>().unwrap(), "a").await.held();
    }
    it.agent.call("shop.refund", json!({"amount": 1})).await.held();
    assert_eq!(it.standing(&id).await["left"], 100);
}

#[tokio::test]
async fn the_limit_holds_in_any_stretch_of_the_period() {
    let it = Refunds::start().await;
    let id = it.give(&it.world.admin, daily(100, 100)).await.ok().id();
    it.refund(60, "a").await.ok();
    it.world.skip(80_000);
    it.refund(40, "a").await.ok();
    it.world.skip(6000);
    it.refund(1, "a").await.held();

    it.world.skip(400);

    assert_eq!(it.standing(&id).await["left"], 60);
    it.refund(61, "a").await.held();
    it.refund(59, "a").await.ok();
}

#[tokio::test]
async fn a_call_that_is_never_sent_gives_back_what_it_cost_and_one_of_unknown_outcome_does_not() {
    let it = Refunds::start().await;
    let admin = &it.world.admin;
    it.policy(json!({"when": when("amount", ">", 50), "min_approvers": 2})).await.ok();
    let id = it.give(admin, daily(100, 100)).await.ok().id();
    let half = it.refund(70, "a").await.held();
    assert_eq!(it.standing(&id).await["left"], 30);
    admin.post(&format!("/v1/approvals/{half}/cancel"), json!({})).await.ok();
    assert_eq!(it.standing(&id).await["left"], 100);

    let _closed = it.shop.gate.write().await;
    let (_, other) = it.world.another_instance().await;
    let gives_up = async {
        eventually("the call to be sent", async || it.shop.called().pop()).await;
        it.world.skip(120);
        other.do_due_work().await.unwrap();
    };
    tokio::select! {
        answer = it.refund(40, "a") => panic!("it was answered: {answer:?}"),
        () = gives_up => {}
    }
    assert_eq!(
        admin.list("/v1/approvals?status=outcome_unknown").await.each("standing_approval_id"),
        [&*id]
    );
    assert_eq!(it.standing(&id).await["left"], 60);
}

#[tokio::test]
async fn racing_calls_on_two_instances_spend_exactly_the_budget() {
    let it = Refunds::start().await;
    it.give(&it.world.admin, daily(5000, 100)).await.ok();
    let elsewhere = Client::stranger(&it.world.another_instance().await.0).bearing(&it.agent.token);

    let calls = (0..30).map(|number| {
        let agent: &Client = if number % 2 == 0 { &it.agent } else { &elsewhere };
        agent
            .call("shop.refund", json!({"amount": 10, "customer": "a", "note": number.to_string()}))
    });
    let statuses: Vec<u16> = join_all(calls).await.iter().map(|it| it.status).collect();

    assert_eq!(
        [200, 202].map(|status| statuses.iter().filter(|it| **it == status).count()),
        [10, 20]
    );
    assert_eq!(it.shop.called().len(), 10);
}
