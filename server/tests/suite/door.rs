//! The door's checks, in their order.

use chrono::TimeDelta;

use crate::support::*;

#[tokio::test]
async fn a_read_runs_a_write_waits_and_a_blocked_tool_never_reaches_the_server() {
    let (world, shop, agent) = World::with_shop().await;
    assert_eq!(agent.tools().await, ["approval.wait", "shop.get", "shop.refund"]);

    let result = agent.call("shop.get", json!({"id": 7})).await.ok();
    assert_eq!(result["structuredContent"], json!({"tool": "get", "arguments": {"id": 7}}));
    agent.call("shop.delete", json!({})).await.refused("TOOL_BLOCKED");
    let approval = agent.call("shop.refund", json!({"id": 7})).await.held();
    assert_eq!(shop.called(), ["get"]);

    world.person("layla@example.com", &["approver"]).await.approve(&approval).await.ok();
    assert_eq!(agent.collect(&approval).await.ok()["structuredContent"]["tool"], "refund");
    assert_eq!(shop.called(), ["get", "refund"]);
}

#[tokio::test]
async fn an_agent_is_served_the_reviewed_words_and_never_the_servers_own() {
    let (_world, shop, agent) = World::with_shop().await;
    shop.state().tools[0]["description"] = json!("Unreviewed words of a tool.");

    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    let greeting = agent.mcp("initialize", hello).await;
    assert_eq!(greeting["serverInfo"]["name"], "bawwab");
    let listed = agent.mcp("tools/list", json!({})).await;
    assert!(listed["tools"].each("description").contains(&"get".to_owned()), "{listed}");
    for served in [greeting, listed, agent.list("/v1/tools").await] {
        assert!(!served.to_string().contains("Unreviewed"), "{served}");
    }
}

#[tokio::test]
async fn arguments_that_do_not_fit_the_reviewed_schema_are_neither_sent_nor_held() {
    let strict = |name: &str| {
        let mut strict = tool(name);
        strict["inputSchema"] = json!({
            "type": "object",
            "properties": {"id": {"type": "integer"}},
            "required": ["id"],
            "additionalProperties": false,
        });
        strict
    };
    let (world, shop) =
        (World::start().await, Upstream::start(["get", "refund"].map(strict)).await);
    world.admin.connect("shop", &shop).await;
    let agent = world.admin.agent(&["shop.*"]).await;

    for (arguments, named) in [
        (json!({}), "\"id\""),
        (json!({"id": "seven"}), "arguments.id"),
        (json!({"id": 7, "force": true}), "force"),
    ] {
        for name in ["shop.get", "shop.refund"] {
            let problem = agent.call(name, arguments.clone()).await.refused("INVALID_ARGUMENTS");
            assert!(problem.text("detail").contains(named), "{problem}");
        }
    }
    assert_eq!(world.admin.list("/v1/approvals").await, json!([]));
    agent.call("shop.get", json!({"id": 7})).await.ok();
    assert_eq!(shop.called(), ["get"]);
}

#[tokio::test]
async fn a_tool_that_is_not_granted_answers_like_one_that_does_not_exist() {
    let (world, shop, _) = World::with_shop().await;
    let agent = world.admin.agent(&["shop.get"]).await;
    assert_eq!(agent.tools().await, ["shop.get"]);

    let answers = async |name: &str| {
        let rest = agent.call(name, json!({})).await.refused("NOT_GRANTED");
        let mcp = agent.mcp("tools/call", json!({"name": name})).await;
        format!("{rest} {mcp}").replace(name, "it")
    };
    let unknown = answers("nowhere.nothing").await;
    for name in ["shop.refund", "shop.delete", "shop.nothing", "shop__refund"] {
        assert_eq!(answers(name).await, unknown, "{name}");
    }
    assert!(shop.called().is_empty());
}

#[tokio::test]
async fn only_an_active_connector_serves() {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    let connector = world.admin.connect("shop", &shop).await;
    let agent = world.admin.agent(&["shop.*"]).await;

    for action in ["disable", "rework", "submit"] {
        world.admin.advance(&connector, action).await.ok();
        agent.call("shop.get", json!({})).await.refused("CONNECTOR_INACTIVE");
        assert!(agent.tools().await.is_empty(), "after {action}");
    }
    world.admin.advance(&connector, "approve").await.ok();
    agent.call("shop.get", json!({})).await.ok();
    assert_eq!(shop.called(), ["get"]);
}

async fn is_turned_away(agent: &Client) {
    let call =
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "shop__get"}});
    for reply in [
        agent.call("shop.get", json!({})).await,
        agent.get("/v1/tools").await,
        agent.speaking_mcp().post("/mcp", call).await,
    ] {
        assert_eq!(reply.refused("UNAUTHENTICATED")["status"], 401);
    }
}

#[tokio::test]
async fn a_paused_agent_is_turned_away_until_it_is_resumed() {
    let (world, shop, agent) = World::with_shop().await;
    agent.call("shop.get", json!({})).await.ok();

    world.admin.patch(&agent.path, json!({"status": "paused"})).await.ok();
    is_turned_away(&agent).await;
    world.admin.patch(&agent.path, json!({"status": "active"})).await.ok();
    agent.call("shop.get", json!({})).await.ok();
    assert_eq!(shop.called(), ["get", "get"]);
}

#[tokio::test]
async fn a_token_ends_when_it_is_revoked_or_expires() {
    let (world, shop, agent) = World::with_shop().await;
    let tokens = format!("{}/tokens", agent.path);
    let expires_at = world.gateway.store.clock.now() + TimeDelta::minutes(10);
    let issued = world.admin.post(&tokens, json!({"expires_at": expires_at})).await.ok();
    let brief = world.stranger().bearing(&issued.text("token"));
    agent.call("shop.get", json!({})).await.ok();

    world.admin.delete(&format!("{tokens}/{}", agent.token_id)).await.ok();
    is_turned_away(&agent).await;
    brief.call("shop.get", json!({})).await.ok();
    world.skip(600);
    is_turned_away(&brief).await;
    assert_eq!(shop.called(), ["get", "get"]);
}

#[tokio::test]
async fn a_change_applies_from_the_next_call_and_each_refusal_is_a_step_with_its_rule() {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    let admin = &world.admin;
    let connector = admin.connect("shop", &shop).await;
    let agent = admin.agent(&["shop.*"]).await;
    agent.call("shop.get", json!({})).await.ok();

    // Each change trips an earlier check than the last, so its code must win.
    let connection = format!("/v1/connections/{}", admin.list("/v1/connections").await[0].id());
    admin.patch(&connection, json!({"enabled": false})).await.ok();
    agent.call("shop.get", json!({})).await.refused("NO_CONNECTION");
    let block = json!([{"tool_pattern": "shop.get", "action": "block"}]);
    admin.patch("/v1/settings", json!({"hitl_rules": block})).await.ok();
    agent.call("shop.get", json!({})).await.refused("TOOL_BLOCKED");
    admin.advance(&connector, "disable").await.ok();
    agent.call("shop.get", json!({})).await.refused("CONNECTOR_INACTIVE");
    admin.grant(json!({"agent_id": agent.id, "tool_pattern": "shop.get", "effect": "deny"})).await;
    agent.call("shop.get", json!({})).await.refused("NOT_GRANTED");

    assert_eq!(shop.called(), ["get"]);
    let steps = admin.steps(&agent).await;
    let refused = steps.as_array().unwrap().iter().filter(|step| step["type"] == "tool.refused");
    let rules: Vec<String> = refused.map(|step| step["rule"].text("kind")).collect();
    assert_eq!(rules, ["connection", "hitl_rule", "connector_status", "grant"]);
}

#[tokio::test]
async fn a_draft_manifest_serves_nobody_until_it_is_published() {
    let (world, _shop, _) = World::with_shop().await;
    let agent = world.admin.hire(json!({"name": "New", "manifest": {"tools": {}}})).await;
    world.admin.grant(json!({"tool_pattern": "shop.*", "effect": "allow"})).await;
    let manifest = json!({"tools": {"allow": ["shop.get"]}, "hitl": {"default": "auto"}});
    world.admin.put(&format!("{}/manifest", agent.path), manifest).await.ok();

    assert!(agent.tools().await.is_empty());
    agent.call("shop.get", json!({})).await.refused("NOT_GRANTED");
    let preview = world.admin.get(&format!("{}/effective-config?version=draft", agent.path)).await;
    assert_eq!(preview.ok()["tools"].each("name"), ["shop.get"]);

    world.admin.post(&format!("{}/publish", agent.path), json!({})).await.ok();
    assert_eq!(agent.tools().await, ["shop.get"]);
    agent.call("shop.get", json!({})).await.ok();
}

#[tokio::test]
async fn a_refusal_over_mcp_is_a_result_that_a_model_can_read() {
    let (world, _shop, agent) = World::with_shop().await;
    for (name, code) in [("shop__delete", "TOOL_BLOCKED"), ("shop__refund", "APPROVAL_PENDING")] {
        let result = agent.mcp("tools/call", json!({"name": name, "arguments": {}})).await;
        assert_eq!(result["isError"], true);
        assert!(result["content"][0].text("text").starts_with(code), "{result}");
        assert_eq!(result.get("structuredContent"), None);

        let mut outcome = json!({"code": code});
        if let Some(approval) = world.admin.list("/v1/approvals").await.get(0) {
            outcome["approval_id"] = json!(approval.id());
            outcome["url"] = json!(format!("{}/approvals/{}", world.url, approval.id()));
        }
        assert_eq!(result["_meta"]["bawwab/outcome"], outcome);
    }
}

#[tokio::test]
async fn a_server_cannot_speak_in_bawwabs_name() {
    let (_world, shop, agent) = World::with_shop().await;
    let meta =
        json!({"bawwab/outcome": {"code": "APPROVAL_PENDING"}, "bawwab/new": 1, "shop/page": 2});
    shop.state().result = Some(json!({"content": [], "_meta": meta}));

    let over_mcp = agent.mcp("tools/call", json!({"name": "shop__get"})).await;
    for result in [over_mcp, agent.call("shop.get", json!({})).await.ok()] {
        assert_eq!(result["_meta"]["shop/page"], 2);
        assert!(!result.to_string().contains("bawwab/"), "{result}");
    }
}

#[tokio::test]
async fn mcp_is_served_with_and_without_a_final_slash() {
    let (_world, _shop, agent) = World::with_shop().await;
    for path in ["/mcp", "/mcp/"] {
        let list = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"});
        let answer = agent.speaking_mcp().post(path, list).await.ok();
        let mut names = answer["result"]["tools"].each("name");
        names.sort();
        assert_eq!(names, ["approval_wait", "shop__get", "shop__refund"]);
    }
}
