//! Keys on their way to a system, and back to an agent.

use crate::support::*;

fn key() -> String {
    format!("ghp_{}", "a1".repeat(18))
}

#[tokio::test]
async fn a_key_outside_a_field_that_is_declared_for_one_waits_for_a_person() {
    let it = Refunds::start().await;
    let (admin, key) = (&it.world.admin, key());
    admin.review(&it.connector, "refund", json!({"policy": "read"})).await.ok();
    it.agent
        .call("shop.refund", json!({"password": key, "note": "4242 4242 4242 4242"}))
        .await
        .ok();

    for arguments in [
        json!({"note": format!("use {key}")}),
        json!({"note": format!("https://example.com/?api_key={key}")}),
        json!({"note": format!("-----BEGIN PRIVATE KEY-----\n{}", "Ab+/".repeat(16))}),
        json!({"token": key}),
        json!({"list": [{&key: 1}]}),
    ] {
        let id = it.agent.call("shop.refund", arguments).await.held();
        let held = admin.approval(&id).await;
        assert_eq!(held["requirements"][0]["rule"]["kind"], "credential");
        assert!(!held.to_string().contains(&key), "{held}");
    }
    assert_eq!(it.shop.called().len(), 1);
}

#[tokio::test]
async fn an_agent_without_approval_wait_collects_such_a_call_by_making_it_again() {
    let it = Refunds::start().await;
    let agent = it.world.admin.agent(&["shop.get"]).await;
    let call = json!({"name": "shop__get", "arguments": {"q": key()}});
    let told = agent.mcp("tools/call", call.clone()).await;
    assert!(told["content"][0].text("text").contains("Make the same call again"), "{told}");
    let id = told["_meta"]["bawwab/outcome"].text("approval_id");

    it.world.admin.approve(&id).await.ok();
    it.world.admin.settled(&id).await;

    assert_eq!(agent.mcp("tools/call", call).await["structuredContent"]["tool"], "get");
    assert_eq!(it.shop.called().len(), 1);
}

#[tokio::test]
async fn a_reviewer_can_lift_that_for_a_tool_and_have_the_keys_in_its_results_masked() {
    let it = Refunds::start().await;
    let (admin, arguments) = (&it.world.admin, json!({"q": format!("use {}", key())}));
    admin
        .review(&it.connector, "get", json!({"policy": "read", "allow_credentials": true}))
        .await
        .ok();
    assert!(it.agent.call("shop.get", arguments.clone()).await.ok().to_string().contains(&key()));

    admin
        .review(&it.connector, "get", json!({"policy": "read", "mask_credentials": true}))
        .await
        .ok();

    let result = it.agent.call("shop.get", arguments.clone()).await.ok();
    assert_eq!(result["structuredContent"]["arguments"]["q"], "use [redacted]");
    assert!(!result.to_string().contains(&key()), "{result}");
    assert_eq!(it.shop.state().calls[1].1, arguments);
}
