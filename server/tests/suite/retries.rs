//! A held call runs once, however it comes again.

use crate::support::*;

#[tokio::test]
async fn a_retry_joins_and_replays_after_the_rule_that_held_it_is_lifted() {
    let (world, shop, agent) = World::with_shop().await;
    let admin = &world.admin;
    let policy = admin.post("/v1/approval-policies", json!({"tool_pattern": "shop.get"})).await;
    let ask = async || agent.call("shop.get", json!({"id": 7})).await;
    let id = ask().await.held();
    admin.delete(&format!("/v1/approval-policies/{}", policy.ok().id())).await.ok();

    assert_eq!(ask().await.held(), id);
    assert!(shop.called().is_empty());
    admin.approve(&id).await.ok();
    admin.settled(&id).await;
    // A snapshot that is made after the call has ended must know of it too.
    admin.patch(&agent.path, json!({"name": "Renamed"})).await.ok();
    assert!(ask().await.ok().to_string().contains("bawwab/replay"));
    assert_eq!(shop.called().len(), 1);

    agent.call("shop.get", json!({"id": 8})).await.ok();
    agent.call("shop.get", json!({"id": 7, "_repeat": true})).await.ok();
    world.skip(3600);
    ask().await.ok();
    assert_eq!(shop.called().len(), 4);
}

#[tokio::test]
async fn a_call_held_by_an_instance_that_has_not_heard_of_the_lifting_is_joined_too() {
    let (world, shop, agent) = World::with_shop().await;
    let policy = json!({"tool_pattern": "shop.get"});
    let policy = world.admin.post("/v1/approval-policies", policy).await.ok().id();
    let (url, _node) = world.another_instance().await;
    let behind = Client::stranger(&url).bearing(&agent.token);
    behind.tools().await;
    world.admin.delete(&format!("/v1/approval-policies/{policy}")).await.ok();

    let id = behind.call("shop.get", json!({})).await.held();
    world.pass(0).await;
    assert_eq!(agent.call("shop.get", json!({})).await.held(), id);
    assert!(shop.called().is_empty());
}

#[tokio::test]
async fn a_retry_may_spell_a_number_otherwise_and_the_first_spelling_is_sent() {
    let (world, shop, agent) = World::with_shop().await;
    let refund = async |amount: &str| {
        let body = format!(r#"{{"tool": "shop.refund", "arguments": {{"amounts": [{amount}]}}}}"#);
        agent.send("POST", "/v1/tool-calls", body).await.held()
    };
    let id = refund("40.0").await;
    for same in ["40", "4e1", "40.00"] {
        assert_eq!(refund(same).await, id, "{same}");
    }
    assert_ne!(refund("40.000000000000000001").await, id);

    world.admin.approve(&id).await.ok();
    agent.collect(&id).await.ok();
    assert_eq!(shop.state().calls[0].1.to_string(), r#"{"amounts":[40.0]}"#);
}
