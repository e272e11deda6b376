//! A held call as an MCP task.

use futures::{StreamExt, stream::FuturesUnordered};

use crate::support::*;

fn with_tasks(agent: &Client, revision: &'static str) -> Speaker {
    let mut speaker = agent.speaking(revision);
    speaker.capabilities = json!({"extensions": {"io.modelcontextprotocol/tasks": {}}});
    speaker
}

/// Asks for the refund of `order` as a task, and answers with `{"taskId"}`.
async fn refund(agent: &Client, revision: &'static str, order: usize) -> Value {
    let mut params = json!({"name": "shop__refund", "arguments": {"id": order}});
    if revision == NOVEMBER {
        params["task"] = json!({"ttl": 60000});
    }
    let created = with_tasks(agent, revision).ask("tools/call", params).await;
    assert_eq!(created["resultType"] == "task", revision == JULY);
    let task = if revision == JULY { &created } else { &created["task"] };
    json!({"taskId": task.text("taskId")})
}

/// The result of a task that has ended, in the revision's own way.
async fn result_of(agent: &Client, revision: &'static str, task: &Value) -> Value {
    let speaker = with_tasks(agent, revision);
    match revision {
        JULY => speaker.ask("tasks/get", task.clone()).await["result"].take(),
        _ => speaker.ask("tasks/result", task.clone()).await,
    }
}

async fn status_of(agent: &Client, revision: &'static str, task: &Value) -> String {
    with_tasks(agent, revision).ask("tasks/get", task.clone()).await.text("status")
}

#[tokio::test]
async fn a_held_call_is_a_task_at_once_and_any_instance_gives_its_result() {
    let (world, shop, agent) = World::with_shop().await;
    world.admin.patch(&agent.path, json!({"hold_seconds": 600})).await.ok();
    let mut elsewhere = Client::clone(&agent);
    elsewhere.url = world.another_instance().await.0;

    for (order, revision) in [NOVEMBER, JULY].into_iter().enumerate() {
        let task = refund(&agent, revision, order).await;
        assert_eq!(status_of(&elsewhere, revision, &task).await, "working");
        assert_eq!(refund(&agent, revision, order).await, task);

        world.admin.approve(&task.text("taskId")).await.ok();
        world.admin.settled(&task.text("taskId")).await;
        assert_eq!(status_of(&elsewhere, revision, &task).await, "completed");
        let result = result_of(&elsewhere, revision, &task).await;
        assert_eq!(result["structuredContent"]["arguments"], json!({"id": order}));
    }
    assert_eq!(shop.called(), ["refund"; 2]);
}

#[tokio::test]
async fn asking_for_a_tasks_result_waits_for_the_decision() {
    let (world, _shop, agent) = World::with_shop().await;
    let task = refund(&agent, NOVEMBER, 7).await;
    let approve = async { world.admin.approve(&task.text("taskId")).await.ok() };
    let (result, _) = tokio::join!(result_of(&agent, NOVEMBER, &task), approve);
    assert_eq!(result["structuredContent"]["tool"], "refund");
    assert_eq!(result["_meta"]["io.modelcontextprotocol/related-task"], task);

    let second = refund(&agent, NOVEMBER, 7).await;
    assert_ne!(second, task);
    world.admin.approve(&second.text("taskId")).await.ok();
    world.admin.settled(&second.text("taskId")).await;
    let replay = result_of(&agent, NOVEMBER, &refund(&agent, NOVEMBER, 7).await).await;
    assert_eq!(replay["_meta"]["bawwab/replay"]["approval_id"], second["taskId"]);
}

#[tokio::test]
async fn a_token_has_only_so_many_waits_open_at_once() {
    let (world, _shop, agent) = World::with_shop().await;
    let speaker = with_tasks(&agent, NOVEMBER);
    let ended = refund(&agent, NOVEMBER, 0).await;
    speaker.ask("tasks/cancel", ended.clone()).await;
    // The second round needs the places of the first.
    for order in 1..=2 {
        let task = refund(&agent, NOVEMBER, order).await;
        let mut waits: FuturesUnordered<_> =
            (0..33).map(|_| speaker.send("tasks/result", task.clone())).collect();
        assert_eq!(waits.next().await.unwrap().ok()["error"]["data"]["code"], "RATE_LIMITED");
        assert_eq!(result_of(&agent, NOVEMBER, &ended).await["isError"], true);

        world.admin.approve(&task.text("taskId")).await.ok();
        while let Some(reply) = waits.next().await {
            assert_eq!(reply.ok()["result"]["structuredContent"]["tool"], "refund");
        }
    }
}

#[tokio::test]
async fn a_rejection_is_a_completed_task_with_the_persons_comment() {
    let (world, shop, agent) = World::with_shop().await;
    for (order, revision) in [NOVEMBER, JULY].into_iter().enumerate() {
        let task = refund(&agent, revision, order).await;
        let no = json!({"decision": "reject", "comment": "Already refunded"});
        world.admin.decide(&task.text("taskId"), no).await.ok();

        assert_eq!(status_of(&agent, revision, &task).await, "completed");
        let result = result_of(&agent, revision, &task).await;
        assert_eq!(result["isError"], true);
        assert!(result["content"][0].text("text").contains("Already refunded"), "{result}");
    }
    assert!(shop.called().is_empty());
}

#[tokio::test]
async fn a_tools_own_error_fails_a_task_only_where_the_revision_says_so() {
    let (world, shop, agent) = World::with_shop().await;
    let error = json!({"content": [{"type": "text", "text": "No such order."}], "isError": true});
    shop.state().result = Some(error.clone());
    let task = refund(&agent, JULY, 7).await;
    world.admin.approve(&task.text("taskId")).await.ok();
    world.admin.settled(&task.text("taskId")).await;

    for (revision, status) in [(NOVEMBER, "failed"), (JULY, "completed")] {
        assert_eq!(status_of(&agent, revision, &task).await, status);
        assert_eq!(result_of(&agent, revision, &task).await["content"], error["content"]);
    }
}

#[tokio::test]
async fn cancelling_a_task_cancels_its_approval_on_the_record() {
    let (world, shop, agent) = World::with_shop().await;
    for (order, revision) in [NOVEMBER, JULY].into_iter().enumerate() {
        let (speaker, task) = (with_tasks(&agent, revision), refund(&agent, revision, order).await);
        speaker.ask("tasks/cancel", task.clone()).await;
        assert_eq!(status_of(&agent, revision, &task).await, "cancelled");
        world.admin.approve(&task.text("taskId")).await.refused("APPROVAL_FINISHED");

        let too_late = speaker.send("tasks/cancel", task).await.ok();
        assert_eq!(too_late["error"]["code"] == -32602, revision == NOVEMBER);
    }
    let audit = world.admin.list("/v1/audit-log?action=approval.cancel").await;
    assert_eq!(audit.each("action"), ["approval.cancel"; 2]);
    assert_eq!(audit[0]["actor"].id(), agent.id);
    assert!(shop.called().is_empty());
}

#[tokio::test]
async fn an_agent_reaches_only_its_own_tasks() {
    let (world, _shop, agent) = World::with_shop().await;
    let task = refund(&agent, JULY, 7).await;
    let colleague = world.admin.agent(&["shop.*"]).await;
    for (revision, its_own) in [(NOVEMBER, "tasks/result"), (JULY, "tasks/update")] {
        for method in ["tasks/get", "tasks/cancel", its_own] {
            let speaker = with_tasks(&colleague, revision);
            let foreign = speaker.send(method, task.clone()).await;
            assert_eq!(foreign.rpc_error(), (200, -32602));
            assert_eq!(foreign.body, speaker.send(method, json!({"taskId": "none"})).await.body);
        }
    }
    assert_eq!(status_of(&agent, JULY, &task).await, "working");
}

#[tokio::test]
async fn there_is_a_task_only_for_a_held_call_of_a_client_that_declares_tasks() {
    let (_world, shop, agent) = World::with_shop().await;
    let told = agent.speaking(JULY).call("shop__refund", json!({})).await;
    let task = json!({"taskId": told["_meta"]["bawwab/outcome"].text("approval_id")});
    assert_eq!(agent.speaking(JULY).send("tasks/get", task).await.rpc_error(), (400, -32021));

    let older = agent.speaking(NOVEMBER);
    let listed = older.ask("tools/list", json!({})).await;
    assert_eq!(listed["tools"][0]["execution"], Value::Null);
    assert_eq!(listed["tools"][1]["execution"]["taskSupport"], "optional");
    for (name, code) in [("shop__get", -32601), ("shop__delete", -32602)] {
        let reply = older.send("tools/call", json!({"name": name, "task": {}})).await;
        assert_eq!(reply.rpc_error(), (200, code));
    }
    assert!(shop.called().is_empty());

    let read = with_tasks(&agent, JULY).call("shop__get", json!({})).await;
    assert_eq!(read["structuredContent"]["tool"], "get");
}
