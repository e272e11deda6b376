//! Workflows: each step runs once, in order, on values.

use crate::support::*;

/// Reads an order, refunds its total, which is held, and writes that down.
fn refunding(credential: &str) -> Value {
    let mut note = request_node("note", credential, "POST", "/notes/");
    let body = json!({"refunded": {"ref": "refund.arguments.amount"}, "by": {"value": "Bawwab"}});
    note["action"]["http_request"]["body"] = json!({"object": body});
    let arguments = json!({"order": {"ref": "event.order"}, "amount": {"ref": "order.body.total"}});
    json!([
        request_node("order", credential, "GET", "/orders/{event.order}"),
        tool_node("refund", "shop.refund", arguments),
        note,
    ])
}

#[tokio::test]
async fn a_held_workflow_survives_a_restart_and_finishes_with_each_step_run_once() {
    let (data, shop, ledger) = (Data::empty().await, Upstream::shop().await, Ledger::start().await);
    let made = data.init("Acme").await;
    let first = data.serve("--allow-egress 127.0.0.1").await;
    let admin = first.admin(&made);
    admin.connect("shop", &shop).await;
    let agent = admin.agent(&["shop.*"]).await;
    let flow =
        admin.flow(&agent, "standard", refunding(&admin.credential_for(&ledger).await)).await;
    let event = json!({"order": 7, "customer": "layla@example.com"});
    assert_eq!(flow.send(&first.url, "evt-1", &event).await.status, 202);
    let waiting = admin.execution_when(&flow, "waiting").await;
    assert_eq!(waiting["node"], "refund");
    first.stop().await.succeeded();

    let mut database = data.connect().await;
    let known = sqlx::query_scalar("SELECT known FROM executions").fetch_one(&mut database);
    let known: String = known.await.unwrap();
    assert!(!known.contains("layla@example.com") && !known.contains("\"total\""), "{known}");

    let second = data.serve("--allow-egress 127.0.0.1").await;
    let admin = second.admin(&made);
    assert_eq!(flow.send(&second.url, "evt-1", &event).await.ok()["started"], false);
    assert!(shop.called().is_empty());
    admin.approve(&waiting.text("approval_id")).await.ok();
    admin.execution_when(&flow, "succeeded").await;

    assert_eq!(ledger.lines(), ["GET /api/orders/7", "POST /api/notes/"]);
    assert_eq!(ledger.heard.lock()[1].body, json!({"refunded": 40, "by": "Bawwab"}));
    assert_eq!(shop.state().calls, [("refund".to_owned(), json!({"order": 7, "amount": 40}))]);
    let steps = admin.steps(&agent).await;
    let called = steps.as_array().unwrap().iter().filter(|step| step["type"] == "tool.called");
    let called: Vec<String> = called.map(|step| step.text("tool")).collect();
    assert_eq!(called, ["http_request", "shop.refund", "http_request"]);
    second.stop().await.succeeded();
}

#[tokio::test]
async fn each_event_has_its_own_approval_and_two_processes_resume_it_once() {
    let ((world, shop, agent), ledger) = (World::with_shop().await, Ledger::start().await);
    let (admin, (_, other)) = (&world.admin, world.another_instance().await);
    let flow =
        admin.flow(&agent, "standard", refunding(&admin.credential_for(&ledger).await)).await;
    let mut approvals =
        vec![agent.call("shop.refund", json!({"order": 7, "amount": 40})).await.held()];
    for id in ["evt-1", "evt-2"] {
        flow.send(&world.url, id, &json!({"order": 7})).await;
        let approval = admin.execution_when(&flow, "waiting").await.text("approval_id");
        assert!(!approvals.contains(&approval));
        approvals.push(approval);
    }

    admin.decide(&approvals[1], json!({"decision": "reject"})).await.ok();
    admin.approve(&approvals[2]).await.ok();
    admin.settled(&approvals[2]).await;
    let (ours, theirs) = tokio::join!(world.gateway.do_due_work(), other.do_due_work());
    ours.and(theirs).unwrap();

    let executions = admin.executions(&flow).await;
    assert_eq!(executions.each("status"), ["succeeded", "failed"]);
    assert_eq!(executions[1]["code"], "APPROVAL_REJECTED");
    assert_eq!(shop.called(), ["refund"]);
    assert_eq!(ledger.lines(), ["GET /api/orders/7", "GET /api/orders/7", "POST /api/notes/"]);

    // Nor is the outcome of one replayed to the next.
    flow.send(&world.url, "evt-3", &json!({"order": 7})).await;
    let approval = admin.execution_when(&flow, "waiting").await.text("approval_id");
    assert!(!approvals.contains(&approval));
}

#[tokio::test]
async fn a_step_whose_process_falls_silent_is_never_run_again() {
    let (world, shop, agent) = World::with_shop().await;
    let (admin, (_, other)) = (&world.admin, world.another_instance().await);
    let nodes = ["first", "second"].map(|name| tool_node(name, "shop.get", json!({})));
    let flow = admin.flow(&agent, "standard", json!(nodes)).await;
    let gate = shop.gate.write().await;
    flow.send(&world.url, "evt-1", &json!({})).await;
    eventually("the call", async || shop.called().pop()).await;

    world.pass(20).await;
    other.do_due_work().await.unwrap();
    assert_eq!(admin.executions(&flow).await.each("status"), ["running"]);
    world.skip(20);
    other.do_due_work().await.unwrap();
    assert_eq!(admin.executions(&flow).await.each("status"), ["outcome_unknown"]);

    assert_eq!(admin.steps(&agent).await.each("type"), ["tool.called", "tool.result"]);

    drop(gate);
    let answered = async || admin.steps(&agent).await[1]["result"].as_object().cloned();
    eventually("the late answer", answered).await;
    world.pass(20).await;
    assert_eq!(admin.executions(&flow).await.each("status"), ["outcome_unknown"]);
    assert_eq!(shop.called(), ["get"]);
}

#[tokio::test]
async fn a_step_is_refused_as_its_agent_would_be() {
    let (world, shop, agent) = World::with_shop().await;
    let admin = &world.admin;
    for (tool, arguments, code) in [
        ("shop.delete", json!({}), "TOOL_BLOCKED"),
        ("shop.get", json!({"id": {"ref": "event.absent"}}), "INVALID_ARGUMENTS"),
    ] {
        let flow = admin.flow(&agent, "standard", json!([tool_node("one", tool, arguments)])).await;
        flow.send(&world.url, "evt-1", &json!({})).await;
        assert_eq!(admin.execution_when(&flow, "failed").await["code"], code);
        assert_eq!(admin.steps(&agent).await.each("code"), [code]);
    }
    let flow =
        admin.flow(&agent, "standard", json!([tool_node("one", "shop.get", json!({}))])).await;
    admin.patch(&agent.path, json!({"status": "paused"})).await.ok();
    flow.send(&world.url, "evt-1", &json!({})).await;
    assert_eq!(admin.execution_when(&flow, "failed").await["code"], "NOT_GRANTED");
    assert!(shop.called().is_empty());
}

#[tokio::test]
async fn what_a_tool_redacts_is_sent_on_and_is_in_no_step() {
    let (world, shop, ledger) =
        (World::start().await, Upstream::shop().await, Ledger::start().await);
    let admin = &world.admin;
    let connector = admin.connect("shop", &shop).await;
    let choice = json!({"policy": "read", "redact": ["iban", "cvv"]});
    admin.review(&connector, "get", choice).await.ok();
    let card = json!({"iban": "AE07 0331-9", "cvv": 737, "bank": "Noor"});
    shop.state().result = Some(json!({"content": [], "structuredContent": card}));
    let agent = admin.agent(&["shop.*"]).await;
    let mut pay = request_node("pay", &admin.credential_for(&ledger).await, "POST", "/{card.iban}");
    pay["action"]["http_request"]["body"] = json!({"ref": "card"});
    let nodes = json!([tool_node("card", "shop.get", json!({})), pay]);
    let flow = admin.flow(&agent, "standard", nodes).await;
    flow.send(&world.url, "evt-1", &json!({})).await;
    admin.execution_when(&flow, "succeeded").await;

    assert_eq!(ledger.lines(), ["POST /api/AE07%200331-9"]);
    assert_eq!(ledger.heard.lock()[0].body, card);
    let steps = admin.steps(&agent).await;
    let shown = json!({"iban": "[redacted]", "cvv": "[redacted]", "bank": "Noor"});
    assert_eq!(steps[2]["arguments"]["body"], shown);
    assert!(!steps.to_string().contains("0331-9"), "{steps}");
}

#[tokio::test]
async fn a_mistake_in_a_step_is_named_when_it_is_saved() {
    let ((world, _shop, agent), ledger) = (World::with_shop().await, Ledger::start().await);
    let (admin, credential) = (&world.admin, world.admin.credential_for(&ledger).await);
    let taking = |reference: &str| tool_node("two", "shop.get", json!({"id": {"ref": reference}}));
    let getting = |path: &str| request_node("two", &credential, "GET", path);
    for (node, field, code) in [
        (taking("evnt.id"), "action.tool.arguments.id", "not_a_reference"),
        (taking("two.id"), "action.tool.arguments.id", "not_a_reference"),
        (taking("one.total"), "action.tool.arguments.id", "not_a_reference"),
        (getting("/{later}"), "action.http_request.path", "not_a_reference"),
        (getting("/order-{event.id}"), "action.http_request.path", "not_a_path"),
        (getting("/../admin"), "action.http_request.path", "not_a_path"),
        (getting("/orders?all=1"), "action.http_request.path", "not_a_path"),
        (tool_node("two", "approval.wait", json!({})), "action.tool.name", "not_found"),
        (tool_node("one", "shop.get", json!({})), "name", "invalid"),
        (tool_node("event", "shop.get", json!({})), "name", "reserved"),
    ] {
        let nodes = json!([request_node("one", &credential, "GET", "/"), node]);
        let new = json!({"name": "Refunds", "agent_id": agent.id, "nodes": nodes});
        let error = admin.post("/v1/workflows", new).await.invalid(&format!("nodes[1].{field}"));
        assert_eq!(error["code"], code, "{node}");
    }
    assert_eq!(admin.list("/v1/workflows").await, json!([]));
}

#[tokio::test]
async fn what_a_workflow_needs_cannot_be_deleted_under_it() {
    let ((world, _shop, agent), ledger) = (World::with_shop().await, Ledger::start().await);
    let (admin, credential) = (&world.admin, world.admin.credential_for(&ledger).await);
    let flow = admin.flow(&agent, "standard", refunding(&credential)).await;
    let trigger = format!("/v1/triggers/{}", flow.trigger.id());
    let needed =
        [flow.path.clone(), format!("/v1/http-credentials/{credential}"), agent.path.clone()];
    for path in needed.iter().chain([&format!("/v1/secrets/{credential}")]) {
        admin.delete(path).await.refused("IN_USE");
    }
    for path in [&trigger].into_iter().chain(&needed) {
        admin.delete(path).await.ok();
    }
    assert_eq!(admin.list("/v1/secrets").await, json!([]));
}

#[tokio::test]
async fn a_workflow_in_a_project_runs_there() {
    let (world, _shop, agent) = World::with_shop().await;
    let admin = &world.admin;
    let flow =
        admin.flow(&agent, "standard", json!([tool_node("one", "shop.get", json!({}))])).await;
    let project = admin.post("/v1/projects", json!({"name": "Returns"})).await.ok().id();
    admin.patch(&flow.path, json!({"project_id": project})).await.invalid("project_id");
    let hire = json!({"agent_id": agent.id, "connectors": [{"slug": "shop"}]});
    admin.post(&format!("/v1/projects/{project}/engagements"), hire).await.ok();
    admin.patch(&flow.path, json!({"project_id": project})).await.ok();

    flow.send(&world.url, "evt-1", &json!({})).await;
    let run = admin.execution_when(&flow, "succeeded").await.text("run_id");
    assert_eq!(admin.get(&format!("/v1/runs/{run}")).await.ok()["project_id"], project);
    admin.delete(&format!("/v1/projects/{project}")).await.refused("IN_USE");
}
