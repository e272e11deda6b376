//! A rule that names an argument does not lapse when the server takes that away.

use crate::support::*;

fn taking(arguments: Value) -> Value {
    json!({"name": "get", "inputSchema": {"type": "object", "properties": arguments}})
}

fn at_most_500(argument: &str) -> Value {
    json!({"properties": {argument: {"maximum": 500}}})
}

/// The tool took `amount` when it was reviewed with `rules`, and now takes `now`, which is adopted.
async fn changed(mut rules: Value, now: Value) -> (World, String, Agent) {
    let (world, shop) = (
        World::start().await,
        Upstream::start([taking(json!({"amount": {"type": "number"}}))]).await,
    );
    let connector = world.admin.connect("shop", &shop).await;
    rules["policy"] = json!("read");
    world.admin.review(&connector, "get", rules).await.ok();
    shop.state().tools = vec![taking(now)];
    // Blocking it first must not lose the trail.
    for policy in ["block", "read"] {
        world.admin.review(&connector, "get", json!({"policy": policy})).await.ok();
    }
    let agent = world.admin.agent(&["shop.*"]).await;
    (world, connector, agent)
}

async fn assert_withheld(caller: &Client, arguments: Value) {
    let refusal = caller.call("shop.get", arguments).await.refused("TOOL_HELD");
    assert_eq!(refusal["rule"]["kind"], "missing_argument");
}

#[tokio::test]
async fn a_limit_on_a_renamed_argument_withholds_the_tool_until_it_is_restated() {
    let rules = json!({"limits": at_most_500("amount")});
    let (world, connector, agent) = changed(rules, json!({"total": {"type": "number"}})).await;
    assert_withheld(&agent, json!({"total": 9999})).await;

    let review = async |limits| {
        world
            .admin
            .review(&connector, "get", json!({"policy": "read", "limits": limits}))
            .await
            .ok()
    };
    let missing = review(at_most_500("amount")).await["tools"][0]["missing_arguments"].take();
    assert_eq!(missing, json!([{"named_by": "limits", "path": ["amount"], "types": ["number"]}]));
    review(at_most_500("total")).await;
    agent.call("shop.get", json!({"total": 9999})).await.refused("OUTSIDE_LIMITS");
    agent.call("shop.get", json!({"total": 5})).await.ok();
}

#[tokio::test]
async fn so_does_a_limit_on_a_number_that_has_become_text() {
    let rules = json!({"limits": at_most_500("amount")});
    let (_world, _, agent) = changed(rules, json!({"amount": {"type": "string"}})).await;
    assert_withheld(&agent, json!({"amount": "9999"})).await;
}

#[tokio::test]
async fn so_does_a_limit_that_names_it_by_any_other_keyword() {
    for limits in [
        json!({"not": {"required": ["amount"]}}),
        json!({"dependentSchemas": {"amount": false}}),
        json!({"$ref": "#/$defs/small", "$defs": {"small": at_most_500("amount")}}),
    ] {
        let (_world, _, agent) = changed(json!({"limits": limits}), json!({"total": {}})).await;
        assert_withheld(&agent, json!({"total": 9999})).await;
    }
}

#[tokio::test]
async fn so_does_a_redact_path_that_only_the_result_still_has() {
    let with_output = |argument: &str| {
        let mut tool = taking(json!({argument: {}}));
        tool["outputSchema"] = json!({"type": "object", "properties": {"iban": {}}});
        tool
    };
    let (world, shop) = (World::start().await, Upstream::start([with_output("iban")]).await);
    let connector = world.admin.connect("shop", &shop).await;
    for argument in ["iban", "account"] {
        shop.state().tools = vec![with_output(argument)];
        let rules = json!({"policy": "read", "redact": ["iban"]});
        world.admin.review(&connector, "get", rules).await.ok();
    }
    assert_withheld(&*world.admin.agent(&["shop.*"]).await, json!({"account": "SA03"})).await;
}
#[tokio::test]
async fn so_does_a_redact_path_and_the_console_settles_it() {
    let (world, connector, agent) =
        changed(json!({"redact": ["amount"]}), json!({"total": {}})).await;
    assert_withheld(&agent, json!({"total": 9999})).await;
    assert_eq!(world.admin.steps(&agent).await[0]["arguments"], Value::Null);
    let admin = world.person("layla@example.com", &["admin"]).await;
    assert!(admin.get("/tools/shop").await.body.contains("Calls are refused"));
    let fingerprint = admin.check(&connector).await["tools"][0].text("fingerprint");
    let form = [("tool", "get"), ("fingerprint", &fingerprint), ("redacted", "total")];
    assert_eq!(admin.submit("/tools/shop/limits", &form).await.status, 303);
    agent.call("shop.get", json!({"total": 9999})).await.ok();
}

#[tokio::test]
async fn a_change_that_no_rule_is_about_withholds_nothing() {
    let rules = json!({"limits": at_most_500("amount"), "redact": ["amount", "customer.email"]});
    let (_world, _, agent) =
        changed(rules, json!({"amount": {"type": "integer"}, "note": {}})).await;
    agent.call("shop.get", json!({"amount": 5})).await.ok();
}

#[tokio::test]
async fn a_renamed_scope_argument_withholds_the_tool_though_another_is_left() {
    let (world, shop) =
        (World::start().await, Upstream::start([taking(json!({"from": {}, "to": {}}))]).await);
    let admin = &world.admin;
    let new = json!({"slug": "shop", "endpoint": shop.endpoint, "auth_kind": "none", "scope": {"arguments": ["from", "to"]}});
    let connector = admin.register(new).await;
    admin.activate(&connector).await;
    shop.state().tools = vec![taking(json!({"from": {}, "target": {}}))];
    let review = async || {
        let mut tools = admin
            .review(&connector, "get", json!({"policy": "read", "unscoped": false}))
            .await
            .ok();
        tools["tools"][0]["missing_arguments"].take().each("named_by")
    };
    assert_eq!(review().await, ["scope"]);
    assert_eq!(review().await, [""; 0]);
}

#[tokio::test]
async fn a_workflows_step_does_not_run_without_an_argument_that_has_gone() {
    let (world, _, agent) = changed(json!({}), json!({"total": {"type": "number"}})).await;
    for (argument, status) in [("amount", "failed"), ("total", "succeeded")] {
        let nodes = json!([tool_node("pay", "shop.get", json!({argument: {"value": 5}}))]);
        let flow = world.admin.flow(&agent, "standard", nodes).await;
        flow.send(&world.url, "evt-1", &json!({})).await;
        world.admin.execution_when(&flow, status).await;
    }
}
