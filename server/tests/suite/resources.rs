//! Resources, templates, prompts and instructions, which pass the same door as tools.

use crate::support::*;

const FILES: &str = "template:docs://files/{+path}";

async fn library() -> Upstream {
    let server = Upstream::shop().await;
    server.state().offers = json!({
        "instructions": "Search before you read.",
        "resources": [
            {"uri": "docs://readme", "name": "Readme", "mimeType": "text/plain", "size": 5},
            {"uri": "docs://files/payroll", "name": "Payroll"},
        ],
        "resourceTemplates": [
            {"uriTemplate": "docs://files/{+path}", "name": "Files"},
            {"uriTemplate": "docs://files/hr/{name}", "name": "Staff"},
        ],
        "prompts": [{"name": "greet", "arguments": [{"name": "city", "required": true}]}],
    });
    server
}

async fn with_library() -> (World, Upstream, String, Agent) {
    let server = library().await;
    let (world, connector, agent) = World::in_front_of(&server.endpoint).await;
    (world, server, connector, agent)
}

async fn read(agent: &Client, uri: &str) -> Value {
    agent.speaking(NOVEMBER).send("resources/read", json!({"uri": uri})).await.ok()
}

async fn refusal(agent: &Client, uri: &str) -> Value {
    read(agent, &format!("bawwab://shop/{uri}")).await["error"]["data"]["code"].take()
}

async fn instructions(agent: &Client) -> Value {
    agent.mcp("initialize", json!({"protocolVersion": NOVEMBER})).await["instructions"].take()
}

#[tokio::test]
async fn a_grant_gives_only_what_a_reviewer_adopted_and_only_until_it_changes() {
    let (world, server) = (World::start().await, library().await);
    let offers = std::mem::replace(
        &mut server.state().offers,
        json!({"resources": [], "resourceTemplates": [], "prompts": []}),
    );
    let (connector, agent) =
        (world.admin.connect("shop", &server).await, world.admin.agent(&["shop.*"]).await);
    server.state().offers = offers;
    server.forget_sessions().await;
    world.admin.check(&connector).await;

    assert_eq!(agent.list("/v1/primitives").await, json!([]));
    assert_eq!(instructions(&agent).await, Value::Null);
    assert_eq!(refusal(&agent, "docs://readme").await, "TOOL_HELD");
    assert_eq!(refusal(&agent, "docs://files/a").await, "TOOL_HELD");
    let drift = world.admin.get(&format!("{connector}/drift")).await.ok();
    assert_eq!(drift["added"].as_array().unwrap().len(), 8);

    for name in ["resource:docs://readme", "mcp:instructions"] {
        world.admin.review(&connector, name, json!({"policy": "read"})).await.ok();
    }
    let listed =
        json!([{"uri": "bawwab://shop/docs://readme", "name": "Readme", "mimeType": "text/plain"}]);
    assert_eq!(agent.mcp("resources/list", json!({})).await["resources"], listed);
    assert!(instructions(&agent).await.as_str().unwrap().ends_with("Search before you read."));
    assert_eq!(agent.tools().await, ["approval.wait", "shop.get", "shop.refund"]);
    let stranger = world.admin.agent(&["shop.get"]).await;
    assert_eq!(read(&stranger, "bawwab://shop/docs://readme").await["error"]["code"], -32002);
    assert_eq!(instructions(&stranger).await, Value::Null);
    let by_default = json!({"name": "Careful", "manifest": {"tools": {"allow": ["*"]}}});
    let careful = world.admin.hire(by_default).await;
    let grant = json!({"agent_id": careful.id, "tool_pattern": "shop.*", "effect": "allow"});
    world.admin.grant(grant).await;
    assert!(instructions(&careful).await.as_str().unwrap().ends_with("Search before you read."));

    server.state().offers["resources"][0]["size"] = json!(6);
    world.admin.check(&connector).await;
    assert_eq!(refusal(&agent, "docs://readme").await, Value::Null);
    server.state().offers["resources"][0]["name"] = json!("Read me first");
    world.admin.check(&connector).await;
    assert_eq!(refusal(&agent, "docs://readme").await, "TOOL_HELD");
    assert_eq!(server.state().reads, ["docs://readme"]);

    world.admin.review(&connector, "mcp:instructions", json!({"policy": "approve"})).await.ok();
    assert_eq!(instructions(&agent).await, Value::Null);
    server.state().offers["instructions"] = json!("Read everything.");
    world.admin.check(&connector).await;
    let drift = world.admin.get(&format!("{connector}/drift")).await.ok();
    assert!(drift["changed"].each("name").contains(&"mcp:instructions".to_owned()));
}

#[tokio::test]
async fn a_uri_reaches_only_its_own_server_and_the_template_that_it_fits() {
    let (world, server, connector, agent) = with_library().await;
    let other = library().await;
    world.admin.connect("other", &other).await;
    for name in ["resource:docs://files/payroll", "template:docs://files/hr/{name}"] {
        world.admin.review(&connector, name, json!({"policy": "block"})).await.ok();
    }
    let limits = json!({"properties": {"path": {"not": {"const": "plans"}}}});
    world.admin.review(&connector, FILES, json!({"policy": "read", "limits": limits})).await.ok();

    for (uri, code) in [
        ("docs://files/payroll", "TOOL_BLOCKED"),
        ("docs://files/%70ayroll", "TOOL_BLOCKED"),
        ("docs://files/hr/ali", "TOOL_BLOCKED"),
        ("docs://files/hr%2Fali", "INVALID_ARGUMENTS"),
        ("docs://files//payroll", "INVALID_ARGUMENTS"),
        ("docs://files/payroll#x", "INVALID_ARGUMENTS"),
        ("docs://files/a/../payroll", "INVALID_ARGUMENTS"),
        ("docs://files/%70lans", "OUTSIDE_LIMITS"),
        ("file:///etc/passwd", "NOT_GRANTED"),
    ] {
        assert_eq!(refusal(&agent, uri).await, code, "{uri}");
    }
    let by_name = agent.call(&format!("shop.{FILES}"), json!({"path": "payroll"})).await;
    by_name.refused("INVALID_ARGUMENTS");
    assert_eq!(read(&agent, "docs://readme").await["error"]["code"], -32002);

    let got = read(&agent, "bawwab://shop/docs://files/a/b").await;
    assert_eq!(got["result"]["contents"][0]["uri"], "bawwab://shop/docs://files/a/b");
    assert_eq!(server.state().reads, ["docs://files/a/b"]);
    assert!(other.state().reads.is_empty());

    let steps = world.admin.steps(&agent).await;
    let [.., called, result] = &steps.as_array().unwrap()[..] else { panic!("{steps}") };
    assert_eq!(
        (called.text("tool"), &called["arguments"]),
        (format!("shop.{FILES}"), &json!({"path": "a/b"}))
    );
    assert!(got.to_string().contains("hunter22"));
    assert!(result.to_string().contains("Hello") && !result.to_string().contains("hunter22"));
}

#[tokio::test]
async fn a_link_is_read_only_by_the_agent_that_was_given_it() {
    let (world, server, _, agent) = with_library().await;
    let link = json!({"type": "resource_link", "name": "Report", "uri": "report://7"});
    server.state().result = Some(json!({"content": [link]}));
    assert_eq!(refusal(&agent, "report://7").await, "NOT_GRANTED");

    let result = agent.speaking(JULY).call("shop__get", json!({})).await;
    assert!(read(&agent, &result["content"][0].text("uri")).await["result"].is_object());
    assert_eq!(refusal(&*world.admin.agent(&["*"]).await, "report://7").await, "NOT_GRANTED");
    assert_eq!(server.state().reads, ["report://7"]);
}

#[tokio::test]
async fn a_held_prompt_is_given_once_approved_and_has_no_completions() {
    let (world, server, connector, agent) = with_library().await;
    let reference = json!({"type": "ref/prompt", "name": "shop__greet"});
    let typing = json!({"ref": reference, "argument": {"name": "city", "value": "J"}});
    let suggested = async || {
        agent.mcp("completion/complete", typing.clone()).await["completion"]["values"].take()
    };
    assert_eq!(suggested().await, json!(["Jeddah"]));
    world.admin.review(&connector, "prompt:greet", json!({"policy": "approve"})).await.ok();
    assert_eq!(suggested().await, json!([]));
    let direct = json!({"of": "prompt:greet", "argument": "city", "value": "J"});
    agent.call("shop.mcp:completions", direct).await.refused("OUTSIDE_LIMITS");

    let asked = json!({"name": "shop__greet", "arguments": {"city": "جدة"}});
    let held =
        agent.speaking(JULY).send("prompts/get", asked.clone()).await.json()["error"]["data"]
            .take();
    assert_eq!((&held["code"], server.state().reads.len()), (&json!("APPROVAL_PENDING"), 0));
    world.admin.approve(&held.text("approval_id")).await.ok();
    world.admin.settled(&held.text("approval_id")).await;

    let content = json!({"type": "text", "text": r#"{"city":"جدة"}"#});
    assert_eq!(
        agent.mcp("prompts/get", asked).await["messages"],
        json!([{"role": "assistant", "content": content}])
    );
    assert_eq!(server.state().reads, ["greet"]);
}

#[tokio::test]
async fn a_deny_takes_away_a_whole_kind_and_its_client_is_told() {
    let (world, _server, _, agent) = with_library().await;
    let mut notices = agent.speaking(NOVEMBER).listen().await;
    world
        .admin
        .grant(json!({"agent_id": agent.id, "tool_pattern": "shop.prompt:*", "effect": "deny"}))
        .await;
    assert_eq!(notices.next().await.unwrap()["method"], "notifications/prompts/list_changed");
    assert_eq!(agent.mcp("prompts/list", json!({})).await["prompts"], json!([]));
    assert_eq!(
        agent.mcp("resources/list", json!({})).await["resources"].as_array().unwrap().len(),
        2
    );
}

#[tokio::test]
async fn a_scope_binds_a_templates_variables() {
    let (world, server) = (World::start().await, library().await);
    let scope = json!({"arguments": ["path"]});
    let new =
        json!({"slug": "shop", "endpoint": server.endpoint, "auth_kind": "none", "scope": scope});
    let connector = world.admin.register(new).await;
    world.admin.activate(&connector).await;
    let agent = world.admin.agent(&["*"]).await;
    let project = world.admin.post("/v1/projects", json!({"name": "Web"})).await.ok().id();
    let engagement =
        json!({"agent_id": agent.id, "connectors": [{"slug": "shop", "scope": ["web"]}]});
    world.admin.post(&format!("/v1/projects/{project}/engagements"), engagement).await.ok();
    let token = world
        .admin
        .post(&format!("{}/tokens", agent.path), json!({"project_id": project}))
        .await
        .ok();
    let working = world.stranger().bearing(&token.text("token"));

    assert_eq!(refusal(&working, "docs://files/web").await, Value::Null);
    assert_eq!(refusal(&working, "docs://files/api").await, "OUT_OF_SCOPE");
    assert_eq!(refusal(&working, "docs://readme").await, "TOOL_BLOCKED");

    let unscoped = json!({"policy": "read", "unscoped": true});
    world.admin.review(&connector, "mcp:completions", unscoped).await.ok();
    let typing = json!({"of": FILES, "argument": "path", "value": "a"});
    working.call("shop.mcp:completions", typing).await.refused("OUTSIDE_LIMITS");
}

#[tokio::test]
async fn a_list_that_fails_says_why_and_takes_nothing_away() {
    let (world, server, connector, agent) = with_library().await;
    server.state().offers.as_object_mut().unwrap().remove("prompts");
    let found = world.admin.check(&connector).await;
    let unusable = found["tools"].as_array().unwrap().iter().filter(|it| !it["error"].is_null());
    let unusable: Vec<_> =
        unusable.map(|it| (it.text("name"), it.text("error").contains("Out of order"))).collect();
    assert_eq!(
        (&found["health"], unusable),
        (&json!("connected"), vec![("mcp:prompts".to_owned(), true)])
    );
    assert_eq!(agent.mcp("prompts/list", json!({})).await["prompts"].each("name"), ["shop__greet"]);
}

#[tokio::test]
async fn attaching_blocks_the_resources_that_were_not_chosen() {
    let (world, server) = (World::start().await, library().await);
    let connector = world
        .admin
        .register(json!({"slug": "shop", "endpoint": server.endpoint, "auth_kind": "none"}))
        .await;
    let found = world.admin.check(&connector).await;
    let files = found["tools"].as_array().unwrap().iter().find(|it| it["name"] == FILES).unwrap();
    let agent = world.admin.agent(&["*"]).await;
    let tools =
        json!([{"name": FILES, "fingerprint": files["fingerprint"], "requires_approval": false}]);
    let attachment = json!({"connector": "shop", "tools": tools, "agent_ids": [agent.id], "publish": true, "allow_immediate": true});
    world.admin.post("/v1/integrations/attach", attachment).await.ok();

    assert_eq!(refusal(&agent, "docs://files/plans").await, Value::Null);
    assert_eq!(refusal(&agent, "docs://files/payroll").await, "TOOL_BLOCKED");
}
