//! A held call: stored, decided by a person, run at most once, and collected by its agent.

use bawwab_gateway::Identity;
use bawwab_model::SecretValue;

use crate::support::*;

/// The id of the call that is about to be held.
async fn waiting(world: &World) -> String {
    let first = async || {
        let pending = world.admin.list("/v1/approvals?status=pending").await;
        pending.get(0).map(|approval| approval.id())
    };
    eventually("a held call", first).await
}

/// Asks for the refund of order 7, has it approved, and answers with the approval's id.
async fn refunded(world: &World, agent: &Agent) -> String {
    let approval = agent.call("shop.refund", json!({"id": 7})).await.held();
    world.admin.approve(&approval).await.ok();
    agent.collect(&approval).await.ok();
    approval
}

#[tokio::test]
async fn a_call_is_stored_before_its_agent_is_told_so_another_process_can_run_it() {
    let (world, shop, agent) = World::with_shop().await;
    let approval = agent.call("shop.refund", json!({"id": 7})).await.held();

    let (url, _) = world.another_instance().await;
    let mut admin = world.admin.clone();
    admin.url.clone_from(&url);
    let stored = admin.approval(&approval).await;
    assert_eq!(stored["status"], "pending");
    assert_eq!(stored["tool"], "shop.refund");
    assert_eq!(stored["arguments"], json!({"id": 7}));
    assert_eq!(stored["requirements"][0]["rule"]["kind"], "tool_policy");

    admin.approve(&approval).await.ok();
    let result = Client::stranger(&url).bearing(&agent.token).collect(&approval).await.ok();
    assert_eq!(result["structuredContent"]["arguments"], json!({"id": 7}));
    assert_eq!(shop.called(), ["refund"]);
}

#[tokio::test]
async fn the_agents_reason_is_shown_to_the_approver_and_never_sent_on() {
    let mut refund = tool("refund");
    refund["inputSchema"] =
        json!({"type": "object", "properties": {"id": {}}, "additionalProperties": false});
    let (world, shop) = (World::start().await, Upstream::start([tool("get"), refund]).await);
    world.admin.connect("shop", &shop).await;
    let agent = world.admin.agent(&["shop.*"]).await;
    for offered in agent.list("/v1/tools").await.as_array().unwrap() {
        let takes_reason = offered["input_schema"]["properties"]["_reason"].is_object();
        assert_eq!(takes_reason, offered["name"] == "shop.refund", "{offered}");
    }

    let approval =
        agent.call("shop.refund", json!({"id": 7, "_reason": "وصلت تالفة"})).await.held();
    let shown = world.admin.approve(&approval).await.ok();
    assert_eq!(shown["reason"], "وصلت تالفة");
    assert_eq!(shown["arguments"], json!({"id": 7}));
    agent.collect(&approval).await.ok();
    assert_eq!(shop.state().calls, [("refund".to_owned(), json!({"id": 7}))]);
}

#[tokio::test]
async fn a_quick_decision_looks_like_a_slow_call() {
    let (world, shop, agent) = World::with_shop().await;
    world.admin.patch(&agent.path, json!({"hold_seconds": 120})).await.ok();

    let call = agent.mcp("tools/call", json!({"name": "shop__refund", "arguments": {"id": 7}}));
    let approve = async { world.admin.approve(&waiting(&world).await).await.ok() };
    let (result, _) = tokio::join!(call, approve);
    assert_eq!(result["structuredContent"], json!({"tool": "refund", "arguments": {"id": 7}}));
    assert_eq!(result["_meta"]["bawwab/outcome"], Value::Null);
    assert_eq!(shop.called(), ["refund"]);
    let steps = ["approval.requested", "approval.decided", "tool.called", "tool.result"];
    assert_eq!(world.admin.steps(&agent).await.each("type"), steps);
}

#[tokio::test]
async fn a_decision_on_another_instance_ends_the_wait_too() {
    let (world, shop, agent) = World::with_shop().await;
    world.admin.patch(&agent.path, json!({"hold_seconds": 600})).await.ok();
    world.gateway.config.start_following().await;
    let mut elsewhere = world.admin.clone();
    elsewhere.url = world.another_instance().await.0;

    let call = agent.call("shop.refund", json!({}));
    let call = tokio::time::timeout(std::time::Duration::from_secs(30), call);
    let approve = async { elsewhere.approve(&waiting(&world).await).await.ok() };
    let (reply, _) = tokio::join!(call, approve);
    assert_eq!(reply.unwrap().ok()["structuredContent"]["tool"], "refund");
    assert_eq!(shop.called(), ["refund"]);
}

#[tokio::test]
async fn approval_wait_says_pending_and_then_gives_the_real_result() {
    let (world, shop, agent) = World::with_shop().await;
    let told = agent.mcp("tools/call", json!({"name": "shop__refund"})).await;
    assert!(told["content"][0].text("text").contains("approval_wait"), "{told}");
    let approval = told["_meta"]["bawwab/outcome"].text("approval_id");

    let wait = json!({"name": "approval_wait", "arguments": {"approval_id": approval}});
    assert_eq!(agent.mcp("tools/call", wait.clone()).await["_meta"], told["_meta"]);
    world.admin.approve(&approval).await.ok();
    world.admin.settled(&approval).await;
    for _ in 0..2 {
        let result = agent.mcp("tools/call", wait.clone()).await;
        assert_eq!(result["structuredContent"]["tool"], "refund");
    }
    assert_eq!(shop.called(), ["refund"]);
}

#[tokio::test]
async fn a_retry_joins_the_approval_whatever_its_key_order_and_reason() {
    let (world, _shop, agent) = World::with_shop().await;
    let first = json!({"id": 7, "to": {"bank": "A", "account": 1}, "_reason": "Damaged"});
    let again = json!({"_reason": "Still damaged", "to": {"account": 1, "bank": "A"}, "id": 7});
    let approval = agent.call("shop.refund", first.clone()).await.held();
    assert_eq!(agent.call("shop.refund", again).await.held(), approval);

    assert_ne!(agent.call("shop.refund", json!({"id": 8})).await.held(), approval);
    let colleague = world.admin.agent(&["shop.*"]).await;
    assert_ne!(colleague.call("shop.refund", first).await.held(), approval);
    assert_eq!(world.admin.list("/v1/approvals").await.each("status"), ["pending"; 3]);
}

#[tokio::test]
async fn the_same_call_is_given_an_outcome_that_was_never_collected_and_then_asks_anew() {
    let (world, shop, agent) = World::with_shop().await;
    let approval = agent.call("shop.refund", json!({"id": 7})).await.held();
    world.admin.approve(&approval).await.ok();
    world.admin.settled(&approval).await;

    world.skip(55 * 60);
    let replay = agent.call("shop.refund", json!({"id": 7})).await.ok();
    assert_eq!(replay["structuredContent"]["tool"], "refund");
    let words = replay["content"].each("text").concat();
    assert!(words.contains("replay") && words.contains("_repeat: true"), "{words}");

    assert_ne!(agent.call("shop.refund", json!({"id": 7})).await.held(), approval);
    assert_eq!(shop.called(), ["refund"]);
}

#[tokio::test]
async fn repeat_asks_anew_and_the_approver_sees_the_earlier_call() {
    let (world, shop, agent) = World::with_shop().await;
    let first = refunded(&world, &agent).await;

    let second = agent.call("shop.refund", json!({"id": 7, "_repeat": true})).await.held();
    let shown = world.admin.approve(&second).await.ok();
    assert_eq!(shown["earlier"]["id"], first);
    assert_eq!(shown["earlier"]["status"], "succeeded");
    let result = agent.collect(&second).await.ok();
    assert_eq!(result["structuredContent"]["arguments"], json!({"id": 7}));
    assert_eq!(shop.called(), ["refund", "refund"]);
}

#[tokio::test]
async fn a_rejection_is_final_and_its_comment_reaches_the_agent() {
    let (world, shop, agent) = World::with_shop().await;
    let approval = agent.call("shop.refund", json!({"id": 7})).await.held();
    let rejection = json!({"decision": "reject", "comment": "Offer a voucher instead"});
    assert_eq!(world.admin.decide(&approval, rejection).await.ok()["status"], "rejected");

    let retried = agent.call("shop.refund", json!({"id": 7})).await;
    assert!(retried.body.contains("replay"), "{}", retried.body);
    for reply in [agent.collect(&approval).await, retried] {
        let problem = reply.refused("APPROVAL_REJECTED");
        assert!(problem.text("detail").contains("Offer a voucher instead"), "{problem}");
    }
    let layla = world.person("layla@example.com", &["approver"]).await;
    layla.approve(&approval).await.refused("APPROVAL_FINISHED");
    assert!(shop.called().is_empty());
}

#[tokio::test]
async fn an_approved_call_runs_though_its_agent_has_gone() {
    let (world, shop, agent) = World::with_shop().await;
    world.admin.patch(&agent.path, json!({"hold_seconds": 120})).await.ok();

    // Dropping the request closes its connection.
    let approval = tokio::select! {
        reply = agent.call("shop.refund", json!({"id": 7})) => panic!("it did not wait: {reply:?}"),
        approval = waiting(&world) => approval,
    };
    world.admin.approve(&approval).await.ok();
    assert_eq!(world.admin.settled(&approval).await["status"], "succeeded");
    assert_eq!(shop.called(), ["refund"]);
}

#[tokio::test]
async fn another_agent_cannot_collect_a_result() {
    let (world, _shop, agent) = World::with_shop().await;
    let approval = refunded(&world, &agent).await;

    let colleague = world.admin.agent(&["shop.*"]).await;
    colleague.collect(&approval).await.refused("NOT_FOUND");
    let wait = colleague.call("approval.wait", json!({"approval_id": approval})).await;
    wait.refused("INVALID_ARGUMENTS");
}

#[tokio::test]
async fn a_call_that_was_running_when_its_process_died_is_unknown_and_never_retried() {
    let (world, shop, agent) = World::with_shop().await;
    let approval = agent.call("shop.refund", json!({"id": 7})).await.held();
    // The first process gets no answer and runs no timer, which is how a dead one looks.
    let _never_answers = shop.gate.write().await;
    world.admin.approve(&approval).await.ok();
    eventually("the call to arrive", async || shop.called().pop()).await;

    let (url, restarted) = world.another_instance().await;
    for _ in 0..2 {
        world.skip(60);
        restarted.do_due_work().await.unwrap();
        assert_eq!(world.admin.approval(&approval).await["status"], "outcome_unknown");
    }
    let agent = Client::stranger(&url).bearing(&agent.token);
    agent.collect(&approval).await.refused("OUTCOME_UNKNOWN");
    assert_ne!(agent.call("shop.refund", json!({"id": 7})).await.held(), approval);
    assert_eq!(shop.called(), ["refund"]);
}

#[tokio::test]
async fn a_request_that_waits_for_a_tasks_result_leaves_its_agent_room_to_call() {
    let (world, _shop, agent) = World::with_shop().await;
    let approval = agent.call("shop.refund", json!({})).await.held().parse().unwrap();
    let token = SecretValue(agent.token.as_str().into());
    let Identity::Agent(heavy) = world.gateway.auth.identify(&token).await.unwrap() else {
        panic!()
    };
    heavy.memory.add(100 << 20);
    agent.call("shop.get", json!({})).await.refused("BUSY");

    let served = async || (agent.call("shop.get", json!({})).await.status == 200).then_some(());
    tokio::select! {
        () = eventually("room", served) => {}
        _ = world.gateway.approvals.ended_call(&heavy, approval) => panic!("it did not wait"),
    }
}

#[tokio::test]
async fn a_call_that_cannot_be_expired_keeps_no_later_one_from_its_deadline() {
    let (world, _shop, agent) = World::with_shop().await;
    let policy = json!({"tool_pattern": "shop.refund", "sla_seconds": 60});
    world.admin.post("/v1/approval-policies", policy).await.ok();
    agent.call("shop.refund", json!({})).await.held();
    tamper(&world, "DELETE FROM runs").await;
    let later = world.admin.agent(&["shop.*"]).await.call("shop.refund", json!({})).await.held();

    world.skip(60);
    world.gateway.do_due_work().await.unwrap_err();
    assert_eq!(world.admin.approval(&later).await["status"], "expired");
}
