//! An agent that is offered a search and a call in place of its hundreds of tools.

use crate::support::*;

async fn with_many_tools() -> (World, Upstream, Agent) {
    let names = (0..300).map(|number| format!("get_thing_{number}"));
    let named = ["get_invoice", "get_order", "refund", "delete"].map(str::to_owned);
    let server = Upstream::start(names.chain(named).map(|name| tool(&name))).await;
    let world = World::start().await;
    world.admin.connect("shop", &server).await;
    let tools = json!({"allow": ["*"], "builtin": ["tools.call"], "pinned": ["shop.get_order", "shop.delete"]});
    let manifest = json!({"tools": tools, "hitl": {"default": "auto"}});
    let agent = world.admin.hire(json!({"name": "Clerk", "manifest": manifest})).await;
    world
        .admin
        .grant(json!({"agent_id": agent.id, "tool_pattern": "shop.*", "effect": "allow"}))
        .await;
    (world, server, agent)
}

#[tokio::test]
async fn it_is_listed_only_builtins_and_pinned_tools_and_finds_the_rest() {
    let (world, _server, agent) = with_many_tools().await;
    let listed = agent.mcp("tools/list", json!({})).await["tools"].each("name");
    assert_eq!(listed, ["shop__get_order", "approval_wait", "tools_search", "tools_call"]);
    assert_eq!(agent.tools().await.len(), 4);

    let found = async |query: &str| {
        let result = agent.call("tools.search", json!({"query": query})).await.ok();
        result["structuredContent"]["tools"].each("name")
    };
    assert_eq!(found("invoices").await, ["shop.get_invoice"]);
    assert_eq!(found("shop__get_thing_7").await, ["shop.get_thing_7"]);
    assert!(found("delete").await.is_empty());

    let misspelt = json!({"tools": {"allow": ["*"], "pinned": ["shop__get_order"]}});
    world.admin.put(&format!("{}/manifest", agent.path), misspelt).await.invalid("tools.pinned[0]");

    let deny = json!({"agent_id": agent.id, "tool_pattern": "tools.call", "effect": "deny"});
    world.admin.grant(deny).await;
    assert_eq!(agent.tools().await.len(), 305);
    agent.call("tools.call", json!({"name": "shop.get_order"})).await.refused("NOT_GRANTED");
}

#[tokio::test]
async fn a_call_by_name_is_checked_held_and_recorded_as_the_tool_that_it_names() {
    let (world, server, agent) = with_many_tools().await;
    let by_name = async |call: Value| agent.call("tools_call", call).await;

    by_name(json!({"name": "shop__get_invoice", "arguments": {"id": 7}})).await.ok();
    by_name(json!({"name": "shop.delete"})).await.refused("TOOL_BLOCKED");
    let held = by_name(json!({"name": "shop.refund", "_reason": "Broken"})).await.held();
    for malformed in [
        json!({"name": "shop.get_invoice", "id": 7}),
        json!({"name": "shop.get_invoice", "arguments": "7"}),
        json!({"name": "tools.call"}),
    ] {
        by_name(malformed).await.refused("INVALID_ARGUMENTS");
    }

    assert_eq!(server.state().calls, [("get_invoice".to_owned(), json!({"id": 7}))]);
    let approval = world.admin.approval(&held).await;
    assert_eq!([approval.text("tool"), approval.text("reason")], ["shop.refund", "Broken"]);
    assert_eq!(world.admin.steps(&agent).await[0]["tool"], "shop.get_invoice");
}
