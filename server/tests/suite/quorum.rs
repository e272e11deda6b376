//! Whose approval counts, and who is offered a decision.

use crate::support::*;

#[tokio::test]
async fn two_people_of_a_named_role_are_enough_and_the_count_says_so() {
    let (world, shop, agent) = World::with_shop().await;
    let policy =
        json!({"tool_pattern": "shop.refund", "min_approvers": 2, "approver_role": "finance"});
    world.admin.post("/v1/approval-policies", policy).await.ok();
    let held = agent.call("shop.refund", json!({})).await.held();

    let approver = world.person("omar@example.com", &["approver"]).await;
    assert_eq!(approver.approval(&held).await["can_decide"], false);
    assert_eq!(approver.get("/v1/session").await.ok()["waiting"], 0);
    for (email, needed) in [("huda@example.com", 2), ("sami@example.com", 1)] {
        let finance = world.person(email, &["finance"]).await;
        let shown = finance.approval(&held).await;
        assert_eq!(
            (&shown["approvals_required"], &shown["approvals_needed"]),
            (&json!(2), &json!(needed))
        );
        assert_eq!(
            (&shown["can_decide"], &shown["completes_quorum"]),
            (&json!(true), &json!(needed == 1))
        );
        finance.approve(&held).await.ok();
    }
    agent.collect(&held).await.ok();
    assert_eq!(shop.called(), ["refund"]);
}

async fn typed_by(person: &Client, agent: &Agent) -> String {
    let trial =
        person.post(&format!("{}/playground", agent.path), json!({"tool": "shop.refund"})).await;
    trial.ok()["problem"].text("approval_id")
}

#[tokio::test]
async fn whoever_types_a_call_in_the_playground_does_not_count_for_it() {
    let (world, shop, agent) = World::with_shop().await;
    let (admin, omar) = (&world.admin, world.person("omar@example.com", &["approver"]).await);
    let supervisor = omar.get("/v1/session").await.ok()["user"].id();
    admin.patch(&agent.path, json!({"supervisor_id": supervisor})).await.ok();
    admin.patch("/v1/settings", json!({"two_person_review": true})).await.ok();
    for (asker, email) in [(&omar, "omar@example.com"), (admin, "admin@example.com")] {
        let held = typed_by(asker, &agent).await;
        let shown = asker.approval(&held).await;
        assert_eq!(
            (&shown["requested_by"]["email"], &shown["can_decide"]),
            (&json!(email), &json!(false))
        );
        asker.approve(&held).await.refused("FORBIDDEN");
    }
    assert_eq!(omar.get("/v1/session").await.ok()["waiting"], 1);
    assert_eq!(shop.called(), [""; 0]);
}

#[tokio::test]
async fn a_lone_admin_may_approve_their_own_call_and_the_record_says_so() {
    let (world, _, agent) = World::with_shop().await;
    let (admin, held) = (&world.admin, typed_by(&world.admin, &agent).await);
    assert_eq!(admin.approve(&held).await.ok()["decisions"][0]["own_call"], true);
    assert_eq!(
        admin.entries("approval.decide").await[0]["after"]["decisions"][0]["own_call"],
        true
    );
    admin.settled(&held).await;
    assert_ne!(typed_by(admin, &agent).await, held, "an old result was shown as new");
}
