//! A server's questions. Real clients and servers meet them end to end; this is what the door adds.

use crate::support::*;

async fn asking(fields: Value) -> (World, Upstream, String, Agent) {
    let mut transfer = tool("get");
    transfer["inputSchema"]["properties"] = json!({"amount": {"type": "integer"}});
    let server = Upstream::start([transfer, tool("refund")]).await;
    let form = json!({"type": "object", "properties": fields});
    server.state().question =
        Some(json!({"mode": "form", "message": "Who?", "requestedSchema": form}));
    server.state().revision = Some(JULY);
    let (world, connector, agent) = World::in_front_of(&server.endpoint).await;
    (world, server, connector, agent)
}

fn answering(client: &Client) -> Speaker {
    let mut speaker = client.speaking(JULY);
    speaker.capabilities = json!({"elicitation": {}});
    speaker
}

/// The repeat of a call to `shop__get` that answers what `asked` asks.
fn answer(asked: &Value, arguments: Value, content: Value) -> Value {
    let answers = json!({"q": {"action": "accept", "content": content}});
    json!({"name": "shop__get", "arguments": arguments, "requestState": asked["requestState"], "inputResponses": answers})
}

#[tokio::test]
async fn an_answer_on_another_instance_is_passed_on_whole_and_recorded_redacted() {
    let (world, _server, _, agent) =
        asking(json!({"name": {"type": "string"}, "password": {"type": "string"}})).await;
    let (url, _other) = world.another_instance().await;
    let asked = answering(&agent).call("shop__get", json!({})).await;
    assert_eq!(asked["inputRequests"]["q"]["params"]["message"], "[shop] Who?");

    let elsewhere = answering(&Client::stranger(&url).bearing(&agent.token));
    let content = json!({"name": "Layla", "password": "hunter22", "unasked": 1});
    let result = elsewhere.ask("tools/call", answer(&asked, json!({}), content)).await;
    assert_eq!(
        result["structuredContent"]["answer"]["content"],
        json!({"name": "Layla", "password": "hunter22"})
    );

    let steps = world.admin.steps(&agent).await;
    assert_eq!(steps.each("type"), ["tool.called", "tool.asked", "tool.result"]);
    assert_eq!(
        (&steps[1]["detail"], &steps[1]["arguments"]["content"]["name"]),
        (&json!("Who?"), &json!("Layla"))
    );
    let story = world.admin.get(&format!("/v1/calls/{}", steps[0].text("call_id"))).await.ok();
    assert_eq!(story["questions"][0]["arguments"], steps[1]["arguments"]);
    assert!(!steps.to_string().contains("hunter22"), "{steps}");
}

#[tokio::test]
async fn only_the_same_agent_with_the_same_arguments_can_answer() {
    let (world, server, _, agent) = asking(json!({"name": {"type": "string"}})).await;
    let asked = answering(&agent).call("shop__get", json!({"amount": 1})).await;
    let with = |amount: u32| answer(&asked, json!({"amount": amount}), json!({"name": "Layla"}));

    assert_eq!(answering(&agent).send("tools/call", with(900)).await.rpc_error().1, -32602);
    let other = world.admin.agent(&["*"]).await;
    assert_eq!(answering(&other).send("tools/call", with(1)).await.rpc_error().1, -32602);
    assert_eq!(server.called().len(), 1);

    for _ in 0..2 {
        let result = answering(&agent).ask("tools/call", with(1)).await;
        assert_eq!(result["structuredContent"]["arguments"], json!({"amount": 1}));
    }
    assert_eq!(server.called().len(), 2);
}

#[tokio::test]
async fn an_answer_cannot_give_what_an_argument_may_not() {
    let (world, server, connector, agent) = asking(json!({"amount": {"type": "integer"}})).await;
    let limits = json!({"properties": {"amount": {"maximum": 500}}});
    world.admin.review(&connector, "get", json!({"policy": "read", "limits": limits})).await.ok();
    let when = json!([{"argument": "amount", "op": ">", "value": 100}]);
    world
        .admin
        .post("/v1/approval-policies", json!({"tool_pattern": "shop.get", "when": when}))
        .await
        .ok();

    for (amount, is_refused) in [(501, true), (101, true), (100, false)] {
        server.state().calls.clear();
        let asked = answering(&agent).call("shop__get", json!({"amount": 1})).await;
        let repeat = answer(&asked, json!({"amount": 1}), json!({"amount": amount}));
        let result = answering(&agent).ask("tools/call", repeat).await;
        assert_eq!(result["isError"] == true, is_refused, "{result}");
        assert_eq!(server.called().len(), if is_refused { 1 } else { 2 });
    }
}

#[tokio::test]
async fn an_approved_call_takes_only_a_yes_or_a_no() {
    let (world, _server, _, agent) = asking(json!({"sure": {"type": "boolean"}})).await;
    world.admin.patch(&agent.path, json!({"hold_seconds": 30})).await.ok();
    let approving = async {
        let pending =
            async || world.admin.list("/v1/approvals?status=pending").await.get(0).cloned();
        world.admin.approve(&eventually("the hold", pending).await.id()).await.ok();
    };
    let speaker = answering(&agent);
    let (asked, ()) = tokio::join!(speaker.call("shop__refund", json!({})), approving);

    let mut repeat = answer(&asked, json!({}), json!({"sure": "Yes, and to another account"}));
    repeat["name"] = json!("shop__refund");
    let result = speaker.ask("tools/call", repeat).await;
    assert_eq!(result["structuredContent"]["answer"], json!({"action": "accept", "content": {}}));
}

#[tokio::test]
async fn a_client_that_takes_no_questions_is_told_why_its_call_failed() {
    let (_world, _server, _, agent) = asking(json!({})).await;
    let refusal = agent.call("shop.get", json!({})).await.refused("UPSTREAM_ERROR");
    assert!(refusal.text("detail").contains("does not take such questions"), "{refusal}");
}
