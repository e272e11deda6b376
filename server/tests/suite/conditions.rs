//! Approval policies with conditions.

use crate::support::*;

#[tokio::test]
async fn a_policy_holds_the_calls_that_fit_its_conditions_and_those_that_are_unclear() {
    let it = Refunds::start().await;
    it.world.admin.review(&it.connector, "refund", json!({"policy": "read"})).await.ok();
    let policy = it
        .policy(json!({"when": when("$.amount", ">", "١٠٠"), "approver_role": "finance"}))
        .await
        .ok();
    assert_eq!(policy["when"], when("amount", ">", 100));

    it.refund(100, "a").await.ok();
    let over = it.refund("100.00000000000000000001".parse::<Value>().unwrap(), "a").await.held();
    it.agent.call("shop.refund", json!({"customer": "a"})).await.held();
    it.agent.call("shop.refund", json!({"amount": 5, "Amount": 500})).await.held();

    assert_eq!(it.shop.called().len(), 1);
    let requirements = &it.world.admin.approval(&over).await["requirements"];
    assert_eq!(
        (&requirements[0]["rule"]["when"], &requirements[0]["role"]),
        (&policy["when"], &json!("finance"))
    );
    assert!(it.agent.tools().await.contains(&"approval.wait".to_owned()));
}

#[tokio::test]
async fn a_condition_that_does_not_hold_lifts_no_other_hold_and_the_playground_says_so() {
    let it = Refunds::start().await;
    it.policy(json!({"when": when("amount", ">", 100), "approver_role": "finance"})).await.ok();
    for (amount, kinds) in [(5, &["tool_policy"][..]), (500, &["tool_policy", "approval_policy"])] {
        let trial = json!({"tool": "shop.refund", "arguments": {"amount": amount}});
        let trial = it.world.admin.post(&format!("{}/playground", it.agent.path), trial).await.ok();
        let verdict = trial["verdicts"].as_array().unwrap().last().unwrap();
        assert_eq!(verdict["rules"].each("kind"), kinds);
    }
    assert!(it.shop.called().is_empty());
}

#[tokio::test]
async fn a_condition_on_an_argument_that_a_tool_does_not_declare_is_refused() {
    let it = Refunds::start().await;
    let error =
        it.policy(json!({"when": when("ammount", ">", 100)})).await.invalid("when[0].argument");
    assert_eq!(error["code"], "not_an_argument");

    let id = it.policy(json!({"when": when("amount", ">", 100)})).await.ok().id();
    let path = format!("/v1/approval-policies/{id}");
    let error = it
        .world
        .admin
        .patch(&path, json!({"tool_pattern": "shop.*"}))
        .await
        .invalid("when[0].argument");
    assert!(error.text("detail").contains("`get`"), "{error}");
    it.world.admin.patch(&path, json!({"tool_pattern": "shop.later"})).await.invalid("when");
    it.world.admin.patch(&path, json!({"tool_pattern": "shop.*", "when": []})).await.ok();
}

#[tokio::test]
async fn a_condition_that_is_tightened_while_a_call_waits_holds_it_again() {
    let it = Refunds::start().await;
    let policy =
        it.policy(json!({"when": when("amount", ">", 100), "approver_role": "finance"})).await.ok();
    let id = it.refund(50, "a").await.held();
    let patch = json!({"when": when("amount", ">", 10)});
    it.world.admin.patch(&format!("/v1/approval-policies/{}", policy.id()), patch).await.ok();

    it.world.admin.approve(&id).await.ok();

    assert_eq!(it.world.admin.settled(&id).await["status"], "pending");
    assert!(it.shop.called().is_empty());
}

#[tokio::test]
async fn a_value_that_the_argument_can_never_have_is_refused() {
    let it = Refunds::start().await;
    it.policy(json!({"when": when("currency", "in", ["AED", "SRA"])}))
        .await
        .invalid("when[0].value");
    it.policy(json!({"when": when("currency", "=", "SAR")})).await.ok();
}

#[tokio::test]
async fn a_policy_that_matches_no_tool_warns_of_that() {
    let it = Refunds::start().await;
    let misspelt = json!({"tool_pattern": "shop.refnd"});
    let saved = it.world.admin.post("/v1/approval-policies", misspelt).await.ok();
    assert_eq!(saved["warnings"].each("code"), ["no_tool"]);
    assert_eq!(it.policy(json!({})).await.ok()["warnings"], json!([]));
}
