//! `/mcp` as agents of each revision meet it.

use tokio::runtime::Handle;

use crate::support::*;

const REVISIONS: [&str; 4] = [MARCH, JUNE, NOVEMBER, JULY];

fn hello(revision: &str) -> Value {
    let client = json!({"name": "test", "version": "1"});
    json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": client})
}

fn call(id: u8, name: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": name}})
}

#[tokio::test]
async fn the_handshake_agrees_on_the_clients_revision_or_offers_the_last_that_has_one() {
    let (_world, _shop, agent) = World::with_shop().await;
    for (asked, agreed) in
        [(MARCH, MARCH), (JUNE, JUNE), (NOVEMBER, NOVEMBER), (JULY, NOVEMBER), ("1999", NOVEMBER)]
    {
        let greeting = agent.speaking(MARCH).ask("initialize", hello(asked)).await;
        assert_eq!(greeting["protocolVersion"], agreed);
        assert_eq!(greeting["capabilities"]["tools"]["listChanged"], true);
        assert_eq!(greeting["capabilities"]["tasks"].is_object(), agreed == NOVEMBER);
    }
    let unknown = agent.speaking("2099-01-01").send("server/discover", json!({})).await;
    assert_eq!(unknown.rpc_error(), (400, -32022));
    let found = agent.speaking(JULY).ask("server/discover", json!({})).await;
    assert_eq!(found["supportedVersions"], json!([JULY, NOVEMBER, JUNE, MARCH]));
    assert_eq!(unknown.json()["error"]["data"]["supported"], found["supportedVersions"]);
}

#[tokio::test]
async fn each_revision_lists_and_calls_with_exact_numbers() {
    let (_world, shop, agent) = World::with_shop().await;
    let digits = r#"{"id":9007199254740993,"sum":123456789012345678901234567890,"rate":0.10}"#;
    for revision in REVISIONS {
        let (speaker, is_newest) = (agent.speaking(revision), revision == JULY);
        let listed = speaker.ask("tools/list", json!({})).await;
        assert_eq!(listed["tools"].each("name"), ["shop__get", "shop__refund", "approval_wait"]);
        assert_eq!(listed["ttlMs"] == 0 && listed["cacheScope"] == "private", is_newest);

        let result = speaker.call("shop__get", serde_json::from_str(digits).unwrap()).await;
        assert_eq!(result["structuredContent"]["arguments"].to_string(), digits);
        assert_eq!(result["resultType"] == "complete", is_newest);
        assert_eq!(shop.state().calls.pop().unwrap().1.to_string(), digits);
    }
}

#[tokio::test]
async fn what_a_revision_has_no_type_for_arrives_as_text() {
    let (_world, shop, agent) = World::with_shop().await;
    let mut link = json!({"type": "resource_link", "uri": "shop://orders/7", "name": "Order 7"});
    shop.state().result = Some(json!({"content": [link], "structuredContent": {"total": 64}}));
    link["uri"] = json!("bawwab://shop/shop://orders/7");

    let newer = agent.speaking(JUNE).call("shop__get", json!({})).await;
    assert_eq!(newer["content"], json!([link]));
    let older = agent.speaking(MARCH).call("shop__get", json!({})).await;
    let texts = older["content"].each("text");
    let read: Vec<Value> = texts.iter().map(|text| serde_json::from_str(text).unwrap()).collect();
    assert_eq!(read, [link, json!({"total": 64})]);
}

#[tokio::test]
async fn each_call_in_a_batch_goes_through_the_door() {
    let (_world, shop, agent) = World::with_shop().await;
    let client = agent.speaking(MARCH).client;
    let notice = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    let batch =
        json!([call(1, "shop__get"), notice, call(2, "shop__delete"), call(3, "shop__refund"), 4]);

    let answers = client.post("/mcp", batch).await.ok();
    let code = |at: usize| answers[at]["result"]["_meta"]["bawwab/outcome"].text("code");
    assert_eq!(answers[0]["result"]["structuredContent"]["tool"], "get");
    assert_eq!([code(1), code(2)], ["TOOL_BLOCKED", "APPROVAL_PENDING"]);
    assert_eq!(answers[2]["id"], 3);
    assert_eq!(answers[3]["error"]["code"], -32600);

    assert_eq!(client.post("/mcp", json!([notice])).await.status, 202);
    for size in [0, 101] {
        let batch = Value::Array(vec![call(1, "shop__get"); size]);
        assert_eq!(client.post("/mcp", batch).await.rpc_error(), (400, -32600));
    }
    assert_eq!(shop.called(), ["get"]);
}

#[tokio::test]
async fn a_malformed_message_is_named_and_runs_nothing() {
    let (_world, shop, agent) = World::with_shop().await;
    let speaker = agent.speaking(NOVEMBER);
    for (body, code) in [("{", -32700), ("7", -32600), (r#"{"id":1,"method":"ping"}"#, -32600)] {
        assert_eq!(speaker.client.send("POST", "/mcp", body).await.rpc_error(), (400, code));
    }
    for params in [json!({}), json!({"name": "shop__get", "arguments": [1]})] {
        assert_eq!(speaker.send("tools/call", params).await.rpc_error(), (200, -32602));
    }
    assert_eq!(speaker.send("logging/setLevel", json!({})).await.rpc_error(), (200, -32601));
    assert_eq!(agent.speaking(JULY).send("ping", json!({})).await.rpc_error(), (404, -32601));
    assert!(shop.called().is_empty());
}

#[tokio::test]
async fn a_request_whose_headers_differ_from_its_body_does_not_run() {
    let mut get = tool("get");
    get["inputSchema"]["properties"] = json!({
        "city": {"type": "string", "x-mcp-header": "City"},
        "page": {"type": "object", "properties": {"size": {"type": "integer", "x-mcp-header": "Size"}}},
    });
    let (world, shop) = (World::start().await, Upstream::start([get]).await);
    world.admin.connect("shop", &shop).await;
    let agent = world.admin.agent(&["shop.*"]).await;
    let params = json!({"name": "shop__get", "arguments": {"city": "دبي", "page": {"size": 20}}});
    let (bare, request) = agent.speaking(JULY).prepare("tools/call", params);
    let right = bare.with("mcp-param-city", "=?base64?2K/YqNmK?=").with("mcp-param-size", "20.0");

    for wrong in [
        bare,
        right.with("mcp-protocol-version", NOVEMBER),
        right.with("mcp-method", "tools/list"),
        right.with("mcp-name", "shop__other"),
        right.with("mcp-param-city", "Dubai"),
        right.with("mcp-param-city", "=?base64?!?="),
        right.with("mcp-param-size", "2"),
    ] {
        assert_eq!(wrong.post("/mcp", request.clone()).await.rpc_error(), (400, -32020));
    }
    assert_eq!(right.post("/mcp", call(1, "shop__get")).await.rpc_error(), (400, -32602));
    assert!(shop.called().is_empty());
    right.post("/mcp", request).await.ok();
    assert_eq!(shop.called(), ["get"]);
}

#[tokio::test]
async fn a_handshake_leaves_nothing_behind_so_any_instance_answers_any_session() {
    let (world, _shop, agent) = World::with_shop().await;
    let speaker = agent.speaking(NOVEMBER);
    let tasks_before = Handle::current().metrics().num_alive_tasks();
    let mut session = String::new();
    for _ in 0..100 {
        let greeting = speaker.send("initialize", hello(NOVEMBER)).await;
        assert_ne!(greeting.header("mcp-session-id"), session);
        session = greeting.header("mcp-session-id").to_owned();
    }
    // A server that keeps sessions has a task for each. Pools may start a few.
    assert!(Handle::current().metrics().num_alive_tasks() < tasks_before + 20);
    assert_eq!(world.admin.list("/v1/runs").await, json!([]));

    let mut elsewhere = speaker.with("mcp-session-id", &session);
    elsewhere.client.url = world.another_instance().await.0;
    for speaker in [elsewhere, speaker.with("mcp-session-id", "never-given-out")] {
        assert_eq!(speaker.call("shop__get", json!({})).await["structuredContent"]["tool"], "get");
        speaker.client.delete("/mcp").await.refused("METHOD_NOT_ALLOWED");
    }
}

#[tokio::test]
async fn a_slug_serves_one_connector_under_its_tools_own_names() {
    let (world, shop, _) = World::with_shop().await;
    let crm = Upstream::start([tool("get.lead")]).await;
    world.admin.connect("crm", &crm).await;
    let agent = world.admin.agent(&["shop.*", "crm.*"]).await;
    let at = |path: &'static str| {
        let mut speaker = agent.speaking(JULY);
        speaker.path = path;
        speaker
    };
    let outcome = |result: Value| result["_meta"]["bawwab/outcome"].clone();

    for (path, names) in [
        ("/mcp/shop", vec!["get", "refund", "approval_wait"]),
        ("/mcp/crm/", vec!["get.lead"]),
        ("/mcp/nothing", vec![]),
    ] {
        assert_eq!(at(path).ask("tools/list", json!({})).await["tools"].each("name"), names);
    }
    at("/mcp/crm").call("get.lead", json!({})).await;
    for name in ["get.lead", "crm.get.lead", "crm__get_lead", "shop__get"] {
        assert_eq!(outcome(at("/mcp/shop").call(name, json!({})).await)["code"], "NOT_GRANTED");
    }
    assert_eq!(outcome(at("/mcp/shop").call("delete", json!({})).await)["code"], "TOOL_BLOCKED");
    at("/mcp/run").send("tools/call", json!({"name": "note"})).await.refused("NOT_FOUND");

    let approval = outcome(at("/mcp/shop").call("refund", json!({})).await).text("approval_id");
    world.admin.approve(&approval).await.ok();
    world.admin.settled(&approval).await;
    let result = at("/mcp/shop").call("approval_wait", json!({"approval_id": approval})).await;
    assert_eq!(result["structuredContent"]["tool"], "refund");
    assert_eq!(shop.called(), ["refund"]);
    assert_eq!(crm.called(), ["get.lead"]);
}

#[tokio::test]
async fn a_foreign_host_or_origin_is_refused_with_the_flag_to_change() {
    let (_world, shop, agent) = World::with_shop().await;
    let client = agent.speaking(NOVEMBER).client;
    for (header, value, code) in [
        ("host", "elsewhere.test", "FORBIDDEN"),
        ("origin", "https://elsewhere.test", "CROSS_ORIGIN"),
    ] {
        let reply = client.with(header, value).post("/mcp", call(1, "shop__get")).await;
        assert!(reply.refused(code).text("detail").contains("--public-url"));
    }
    assert!(shop.called().is_empty());

    let local = client.with("host", "localhost:8080").with("origin", "http://localhost:6274");
    local.post("/mcp", call(1, "shop__get")).await.ok();
    assert_eq!(shop.called(), ["get"]);
}
