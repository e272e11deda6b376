//! An approver's day: corrections, several calls at once, and what they are told beforehand.

use crate::support::*;

#[tokio::test]
async fn the_agent_is_given_a_correction_and_sending_it_is_a_new_call() {
    let it = Refunds::start().await;
    let admin = &it.world.admin;
    let id =
        it.agent.call("shop.refund", json!({"amount": 500, "password": "hunter22"})).await.held();
    let suggest = |decision: &str, arguments: Value| json!({"decision": decision, "comment": "Only 50.", "arguments": arguments});
    admin.decide(&id, suggest("approve", json!({"amount": 50}))).await.invalid("arguments");
    admin
        .decide(&id, suggest("reject", json!({"amount": "fifty"})))
        .await
        .invalid("arguments.amount");
    admin
        .decide(&id, suggest("reject", json!({"note": "[redacted]"})))
        .await
        .invalid("arguments.note");

    let shown = json!({"amount": 50, "password": "[redacted]"});
    let rejected = admin.decide(&id, suggest("reject", shown.clone())).await.ok();

    assert_eq!(rejected["suggested_arguments"], shown);
    assert!(!rejected.to_string().contains("hunter22"));
    let told = it.agent.collect(&id).await.refused("APPROVAL_REJECTED");
    assert_eq!(told["suggested_arguments"], json!({"amount": 50, "password": "hunter22"}));
    let words = told.text("detail");
    assert!(
        words.contains("Only 50.")
            && words.contains(r#""amount":50"#)
            && !words.contains("another way"),
        "{words}"
    );
    assert_ne!(it.agent.call("shop.refund", told["suggested_arguments"].clone()).await.held(), id);
    assert!(it.shop.called().is_empty());
}

#[tokio::test]
async fn a_comment_is_in_the_audit_entry_and_its_export_and_the_entry_names_the_call() {
    let it = Refunds::start().await;
    let (admin, id) = (&it.world.admin, it.refund(1, "a").await.held());
    let decided =
        admin.decide(&id, json!({"decision": "reject", "comment": "No receipt"})).await.ok();

    let entry = &admin.list("/v1/audit-log?action=approval.decide").await[0];
    assert_eq!(
        json!([entry["comment"], entry["after"]["call_id"]]),
        json!(["No receipt", decided["call_id"]])
    );
    assert!(admin.get("/v1/audit-log/export?format=csv").await.body.contains("No receipt"));
}

#[tokio::test]
async fn several_calls_are_approved_at_once_except_those_that_need_their_own_decision() {
    let it = Refunds::start().await;
    let admin = &it.world.admin;
    let first = it.refund(9, "a").await.held();
    admin.approve(&first).await.ok();
    it.agent.collect(&first).await.ok();
    let repeat = it.refund(9, "a").await.held();
    let hidden = it.agent.call("shop.refund", json!({"password": "hunter22"})).await.held();
    let (one, two, unnamed) = (
        it.refund(1, "a").await.held(),
        it.refund(2, "a").await.held(),
        it.refund(3, "a").await.held(),
    );
    let decide = async |decision: &str, ids: &[&String]| {
        admin.post("/v1/approvals/decisions", json!({"decision": decision, "ids": ids})).await
    };

    let outcome = decide("approve", &[&one, &repeat, &two, &hidden, &first, &one]).await.ok();

    assert_eq!(outcome["decided"], json!([one, two]));
    assert_eq!(
        outcome["skipped"].each("code"),
        ["OWN_DECISION_NEEDED", "OWN_DECISION_NEEDED", "APPROVAL_FINISHED"]
    );
    it.agent.collect(&one).await.ok();
    it.agent.collect(&two).await.ok();
    decide("approve", &[&hidden]).await.refused("OWN_DECISION_NEEDED");
    decide("approve", &[]).await.invalid("ids");
    assert_eq!(decide("reject", &[&repeat, &hidden]).await.ok()["skipped"], json!([]));
    assert_eq!(admin.list("/v1/approvals?status=pending").await.each("id"), [unnamed]);
}

#[tokio::test]
async fn the_queue_and_the_history_are_filtered_by_tool_and_by_highest_risk() {
    let it = Refunds::start().await;
    let admin = &it.world.admin;
    admin
        .post("/v1/approval-policies", json!({"tool_pattern": "shop.*", "risk_tier": "low"}))
        .await
        .ok();
    it.policy(json!({"when": when("amount", ">", 100), "risk_tier": "high"})).await.ok();
    let (small, large) = (it.refund(1, "a").await.held(), it.refund(500, "a").await.held());
    let read = it.agent.call("shop.get", json!({})).await.held();
    let ids = async |query: &str| admin.list(&format!("/v1/approvals?{query}")).await.each("id");

    assert_eq!(ids("status=pending&tool=shop.refund").await, [&*large, &small]);
    assert_eq!(ids("status=pending&risk_tier=low").await, [&*small, &read]);
    admin.decide(&large, json!({"decision": "reject"})).await.ok();
    assert_eq!(ids("history=true&risk_tier=high").await, [large]);
}

#[tokio::test]
async fn a_call_that_would_only_be_cancelled_says_so_beforehand() {
    let it = Refunds::start().await;
    let (admin, id) = (&it.world.admin, it.refund(1, "a").await.held());
    let obstacle = async || admin.list("/v1/approvals?status=pending").await[0]["obstacle"].clone();
    assert_eq!(obstacle().await, Value::Null);

    admin.patch(&it.agent.path, json!({"status": "paused"})).await.ok();
    assert_eq!(obstacle().await, "agent_paused");
    admin
        .post("/v1/approvals/decisions", json!({"decision": "approve", "ids": [id]}))
        .await
        .refused("OWN_DECISION_NEEDED");
    admin.patch(&it.agent.path, json!({"status": "active"})).await.ok();
    admin
        .grant(json!({"agent_id": it.agent.id, "tool_pattern": "shop.refund", "effect": "deny"}))
        .await;
    assert_eq!(obstacle().await, "not_allowed");
    admin.delete(&format!("{}/tokens/{}", it.agent.path, it.agent.token_id)).await.ok();
    assert_eq!(admin.approval(&id).await["obstacle"], "token_revoked");
}

#[tokio::test]
async fn a_call_says_whether_its_agent_was_told_that_it_waits_and_the_agent_is_given_its_page() {
    let it = Refunds::start().await;
    let admin = &it.world.admin;
    admin.patch(&it.agent.path, json!({"hold_seconds": 600})).await.ok();
    let held = async || admin.list("/v1/approvals").await.as_array().unwrap().first().map(Read::id);
    let id = tokio::select! {
        answer = it.refund(1, "a") => panic!("it did not wait: {answer:?}"),
        id = eventually("the call to be held", held) => id,
    };
    assert_eq!(admin.approval(&id).await["agent_was_told"], false);

    let pending = it.agent.get(&format!("/v1/tool-calls/{id}")).await;

    assert_eq!(pending.json()["url"], format!("{}/approvals/{id}", it.world.url));
    assert_eq!(admin.approval(&id).await["agent_was_told"], true);
}

#[tokio::test]
async fn a_form_that_is_sent_after_signing_out_says_that_nothing_was_decided() {
    let it = Refunds::start().await;
    let page = format!("/approvals/{}", it.refund(1, "a").await.held());
    let sent = it
        .world
        .stranger()
        .submit(&format!("{page}/decide"), &[("_page", &page), ("decision", "approve")])
        .await;
    let cookie = sent.header("set-cookie").split(';').next().unwrap();
    let shown = it.world.stranger().with("cookie", cookie).get(sent.header("location")).await;
    assert!(shown.body.contains("nothing was saved or decided"), "{}", shown.body);
}
