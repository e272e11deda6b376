//! What real servers send: odd names and schemas, rich results, restarts, stalls and dropped lines.

use std::{collections::HashSet, io, panic::resume_unwind, sync::Arc};

use axum::{
    body::Body,
    extract::Request,
    http::StatusCode,
    middleware::{Next, from_fn, map_response},
    response::{IntoResponse, Redirect, Response},
    routing::any,
};
use futures::{StreamExt, stream};
use tokio::{sync::RwLock, task::yield_now};

use crate::support::*;

/// A tool that runs freely, with `field` set.
fn read_with(name: &str, field: &str, value: Value) -> Value {
    let mut read = tool("get");
    read["name"] = json!(name);
    read[field] = value;
    read
}

#[tokio::test]
async fn clashing_and_unsafe_names_get_safe_stable_ones_that_reach_their_own_tools() {
    let named = |name: &str| read_with(name, "title", json!(name));
    let (long, longer) = ("x".repeat(70), "x".repeat(71));
    let names = ["search", "notes:add", "a.b", "a_b", "بحث", "حذف", long.as_str(), longer.as_str()];
    let (shop, wiki) =
        (Upstream::start(names.map(named)).await, Upstream::start([named("search")]).await);
    let (world, connector, agent) = World::in_front_of(&shop.endpoint).await;
    world.admin.connect("wiki", &wiki).await;

    let offered = agent.list("/v1/tools").await;
    assert_eq!(HashSet::<String>::from_iter(offered.each("wire_name")).len(), names.len() + 1);
    for (wire_name, title) in offered.each("wire_name").into_iter().zip(offered.each("title")) {
        let is_safe = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
        assert!(wire_name.len() <= 64 && wire_name.chars().all(is_safe), "{wire_name}");
        let result = agent.mcp("tools/call", json!({"name": wire_name})).await;
        assert_eq!(result["structuredContent"]["tool"], title);
    }
    assert_eq!(wiki.called(), ["search"]);

    shop.state().tools.insert(0, named("notes_add"));
    world.admin.review(&connector, "notes_add", json!({"policy": "read"})).await.ok();
    let mut now = agent.list("/v1/tools").await;
    now.as_array_mut().unwrap().retain(|tool| tool["title"] != "notes_add");
    assert_eq!(now, offered);
}

#[tokio::test]
async fn every_page_of_tools_is_read() {
    let shop = Upstream::start((1..=5).map(|number| tool(&format!("get_{number}")))).await;
    shop.state().page_size = Some(2);
    let (_world, _, agent) = World::in_front_of(&shop.endpoint).await;
    assert_eq!(agent.tools().await.len(), 5);
}

#[tokio::test]
async fn a_cursor_that_never_advances_ends_as_broken_with_the_reason() {
    let stuck = |id: &Value| Misbehaving::answer(id, json!({"tools": [], "nextCursor": "same"}));
    let (world, server) = (World::start().await, Misbehaving::on("tools/list", stuck).await);
    let new = json!({"endpoint": server.endpoint, "auth_kind": "none"});

    let found = world.admin.check(&world.admin.register(new).await).await;
    assert_eq!(found["health"], "broken");
    assert!(found.text("last_error").contains("cursor"), "{found}");
}

#[tokio::test]
async fn schemas_with_references_are_served_as_reviewed_and_validate() {
    let draft_07 = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {"id": {"$ref": "#/definitions/id"}},
        "definitions": {"id": {"type": "integer"}},
    });
    let tree =
        json!({"type": "object", "properties": {"id": {"type": "integer"}, "up": {"$ref": "#"}}});
    for (schema, fitting, unfit) in [
        (draft_07, json!({"id": 1}), json!({"id": "one"})),
        (tree, json!({"up": {"up": {"id": 1}}}), json!({"up": {"up": {"id": "one"}}})),
    ] {
        let shop = Upstream::start([read_with("get", "inputSchema", schema.clone())]).await;
        let (_world, _, agent) = World::in_front_of(&shop.endpoint).await;
        assert_eq!(agent.mcp("tools/list", json!({})).await["tools"][0]["inputSchema"], schema);
        agent.call("shop.get", fitting).await.ok();
        agent.call("shop.get", unfit).await.refused("INVALID_ARGUMENTS");
    }
}

#[tokio::test]
async fn one_schema_that_does_not_compile_keeps_out_only_its_own_tool() {
    let shop = Upstream::start((1..20).map(|number| tool(&format!("get_{number}")))).await;
    let (world, connector, agent) = World::in_front_of(&shop.endpoint).await;
    let schema = json!({"type": "object", "properties": {"id": {"$ref": "#/nowhere"}}});
    shop.state().tools.insert(0, read_with("bad", "inputSchema", schema));

    let found = world.admin.check(&connector).await;
    assert_eq!(found["health"], "connected");
    assert!(found["tools"][0].text("error").contains("nowhere"), "{found}");
    let review = world.admin.review(&connector, "bad", json!({"policy": "read"})).await;
    assert!(review.invalid("tools[0].name").text("detail").contains("does not compile"));
    for name in agent.tools().await {
        agent.call(&name, json!({})).await.ok();
    }
    assert_eq!(shop.called().len(), 19);
}

#[tokio::test]
async fn a_schema_that_is_missing_or_no_object_leaves_the_list_readable() {
    let listing = |id: &Value| {
        let tools = [
            json!({"name": "bare"}),
            read_with("null", "inputSchema", Value::Null),
            read_with("open", "outputSchema", json!(true)),
        ];
        Misbehaving::answer(id, json!({"tools": tools}))
    };
    let (world, server) = (World::start().await, Misbehaving::on("tools/list", listing).await);
    let new = json!({"endpoint": server.endpoint, "auth_kind": "none"});

    let found = world.admin.check(&world.admin.register(new).await).await;
    assert_eq!(found["tools"].each("name"), ["bare", "null", "open"]);
    for unfit in [0, 1] {
        assert!(found["tools"][unfit].text("error").contains("input schema"), "{found}");
    }
    assert!(found["tools"][2]["error"].is_null(), "{found}");
}

#[tokio::test]
async fn a_mistyped_field_keeps_out_only_its_own_tool() {
    let listing = |id: &Value| {
        let tools = [
            read_with("quoted", "annotations", json!({"readOnlyHint": "true"})),
            read_with("numbered", "description", json!(7)),
            read_with("sound", "annotations", json!({"readOnlyHint": true, "unknown": 1})),
        ];
        Misbehaving::answer(id, json!({"tools": tools}))
    };
    let (world, server) = (World::start().await, Misbehaving::on("tools/list", listing).await);
    let new = json!({"endpoint": server.endpoint, "auth_kind": "none"});
    let connector = world.admin.register(new).await;

    let found = world.admin.check(&connector).await;
    assert_eq!(found["health"], "connected");
    assert!(found["tools"][0].text("error").contains("`annotations.readOnlyHint`"), "{found}");
    assert!(found["tools"][1].text("error").contains("`description`"), "{found}");
    // An unknown hint stays out of the definition, and so out of the fingerprint.
    assert_eq!(found["tools"][2]["annotations"], json!({"readOnlyHint": true}));
    let adopt =
        async |name: &str| world.admin.review(&connector, name, json!({"policy": "read"})).await;
    adopt("quoted").await.invalid("tools[0].name");
    adopt("sound").await.ok();
}

#[tokio::test]
async fn a_description_is_kept_as_it_was_sent() {
    let description = "> Finds <b>orders</b> & \"refunds\".\r\n\n  يبحث عن الطلبات ";
    let shop = Upstream::start([read_with("get", "description", json!(description))]).await;
    let (world, connector, agent) = World::in_front_of(&shop.endpoint).await;

    let reviewed = world.admin.get(&format!("{connector}/tool-policy")).await.ok();
    for listed in [reviewed, agent.mcp("tools/list", json!({})).await] {
        assert_eq!(listed["tools"][0]["description"], description);
    }
}

#[tokio::test]
async fn a_rich_result_and_a_servers_own_error_arrive_whole() {
    let output = json!({"type": "object", "required": ["total"]});
    let shop = Upstream::start([read_with("get", "outputSchema", output)]).await;
    let (_world, _, agent) = World::in_front_of(&shop.endpoint).await;
    let rich = json!({
        "content": [
            {"type": "text", "text": "Found", "annotations": {"audience": ["user"]}},
            {"type": "image", "data": "aGVsbG8=", "mimeType": "image/png"},
            {"type": "resource_link", "uri": "shop://orders/7", "name": "Order 7"},
            {"type": "resource", "resource": {"uri": "shop://notes/1", "text": "Fragile"}},
        ],
        "structuredContent": {"total": 64.5, "voucher": null},
        "_meta": {"shop/page": 2},
    });
    let error = json!({"content": [{"type": "text", "text": "No such order."}], "isError": true});

    for sent in [rich, error] {
        shop.state().result = Some(sent.clone());
        let mut speaker = agent.speaking(NOVEMBER);
        speaker.path = "/mcp/shop";
        let over_mcp = speaker.call("get", json!({})).await;
        for arrived in [over_mcp, agent.call("shop.get", json!({})).await.ok()] {
            for field in ["content", "structuredContent", "isError", "_meta"] {
                assert_eq!(arrived[field], sent[field], "{field}");
            }
        }
    }
}

#[tokio::test]
async fn fields_and_content_types_that_nobody_knows_yet_arrive_too() {
    const RESULT: &str = r#"{"content":[{"type":"video","frames":2},{"type":"text","text":"Hi","tone":"warm"}],"cost":123456789012345678901234567890}"#;
    let novel = |id: &Value| Misbehaving::answer(id, RESULT.parse().unwrap());
    let server = Misbehaving::on("tools/call", novel).await;
    let (_world, _, agent) = World::in_front_of(&server.endpoint).await;
    assert_eq!(agent.call("shop.get", json!({})).await.ok().to_string(), RESULT);
}

#[tokio::test]
async fn nothing_in_a_result_can_pose_as_the_protocol() {
    let posing = |id: &Value| {
        let task = json!({"taskId": "apr_1", "status": "working"});
        let meta = json!({"io.modelcontextprotocol/related-task": task, "shop/page": 2});
        let result = json!({
            "content": [], "_meta": meta, "resultType": 7,
            "task": task, "taskId": "apr_1", "inputRequests": {}, "requestState": "1",
        });
        Misbehaving::answer(id, result)
    };
    let server = Misbehaving::on("tools/call", posing).await;
    let (_world, _, agent) = World::in_front_of(&server.endpoint).await;
    let arrived = agent.speaking(NOVEMBER).call("shop__get", json!({})).await;
    assert_eq!(arrived, json!({"content": [], "_meta": {"shop/page": 2}}));
}

#[tokio::test]
async fn numbers_keep_their_digits_there_and_back_and_on_the_approval() {
    let (world, shop, agent) = World::with_shop().await;
    let digits = r#"{"id":9007199254740993,"sum":123456789012345678901234567890,"rate":0.10}"#;
    let arguments: Value = serde_json::from_str(digits).unwrap();

    let read = agent.mcp("tools/call", json!({"name": "shop__get", "arguments": arguments})).await;
    let approval = agent.call("shop.refund", arguments).await.held();
    let shown = world.admin.approve(&approval).await.ok();
    let refund = agent.collect(&approval).await.ok();
    let received = shop.state().calls.clone();
    for echo in [&read["structuredContent"], &refund["structuredContent"], &shown] {
        assert_eq!(echo["arguments"].to_string(), digits);
    }
    assert_eq!([received[0].1.to_string(), received[1].1.to_string()], [digits; 2]);
}

#[tokio::test]
async fn an_event_stream_is_read_through_crlf_comments_a_notification_and_a_long_line() {
    let chatty = |id: &Value| {
        let log = json!({"level": "info", "data": "Working"});
        let note = json!({"jsonrpc": "2.0", "method": "notifications/message", "params": log});
        let content = json!([{"type": "text", "text": "x".repeat(2 << 20)}]);
        let answer = json!({"jsonrpc": "2.0", "id": id, "result": {"content": content}});
        Misbehaving::events(format!(
            ": hello\r\n\r\ndata: {note}\r\n\r\n:\r\nevent: message\r\ndata: {answer}\r\n\r\n"
        ))
    };
    let server = Misbehaving::on("tools/call", chatty).await;
    let (_world, _, agent) = World::in_front_of(&server.endpoint).await;

    let result = agent.call("shop.get", json!({})).await.ok();
    assert_eq!(result["content"][0].text("text").len(), 2 << 20);
}

#[tokio::test]
async fn a_stream_that_the_server_ends_early_is_taken_up_without_a_second_call() {
    let pauses = |id: &Value| Misbehaving::events(format!("id: {id}\nretry: 10\ndata:\n\n"));
    let server = Misbehaving::on("tools/call", pauses).await;
    let (_world, _, agent) = World::in_front_of(&server.endpoint).await;

    assert_eq!(agent.call("shop.get", json!({})).await.ok()["content"][0]["text"], "Resumed");
    assert_eq!(server.times_asked("tools/call"), 1);
}

#[tokio::test]
async fn a_server_that_has_restarted_gets_a_new_session_and_the_call_once() {
    let (_world, shop, agent) = World::with_shop().await;
    agent.call("shop.get", json!({})).await.ok();
    shop.forget_sessions().await;
    agent.call("shop.get", json!({})).await.ok();
    assert_eq!(shop.called(), ["get", "get"]);
}

#[tokio::test]
async fn a_400_that_says_the_session_is_gone_gets_a_new_session_and_the_call_once() {
    async fn with_a_400(response: Response) -> Response {
        if response.status() != StatusCode::NOT_FOUND {
            return response;
        }
        let error = json!({"code": -32000, "message": "Bad Request: No valid session ID provided"});
        let body = json!({"jsonrpc": "2.0", "error": error, "id": null});
        (StatusCode::BAD_REQUEST, body.to_string()).into_response()
    }
    let shop = Upstream::shop().await;
    let (url, _) = serve(shop.router().layer(map_response(with_a_400))).await;
    let (_world, _, agent) = World::in_front_of(&format!("{url}/mcp")).await;
    agent.call("shop.get", json!({})).await.ok();
    shop.forget_sessions().await;
    agent.call("shop.get", json!({})).await.ok();
    assert_eq!(shop.called(), ["get", "get"]);
}

#[tokio::test]
async fn a_call_that_ends_in_a_500_or_a_dropped_connection_is_unknown_and_never_sent_again() {
    let hang_ups: [fn(&Value) -> Response; 4] = [
        |_| StatusCode::INTERNAL_SERVER_ERROR.into_response(),
        // Unwinding ends the connection's task before it has said a word.
        |_| resume_unwind(Box::new(())),
        |_| {
            let chunks = stream::iter([Ok(": working\n\n"), Err(io::Error::other("cut"))]);
            Misbehaving::events(Body::from_stream(chunks.then(|chunk| async move {
                yield_now().await;
                chunk
            })))
        },
        |_| Misbehaving::events(": working\n\n"),
    ];
    for hang_up in hang_ups {
        let server = Misbehaving::on("tools/call", hang_up).await;
        let (_world, _, agent) = World::in_front_of(&server.endpoint).await;
        agent.call("shop.get", json!({})).await.refused("OUTCOME_UNKNOWN");
        assert_eq!(server.times_asked("tools/call"), 1);
    }
}

#[tokio::test]
async fn the_code_for_an_unknown_revision_sends_a_call_again_only_with_a_400() {
    fn refusal(status: StatusCode, id: &Value) -> Response {
        let error = json!({"code": -32022, "message": "No."});
        (status, axum::Json(json!({"jsonrpc": "2.0", "id": id, "error": error}))).into_response()
    }
    type Answer = fn(&Value) -> Response;
    let its_own: Answer = |id| refusal(StatusCode::OK, id);
    let the_protocols: Answer = |id| refusal(StatusCode::BAD_REQUEST, id);
    for (answer, times) in [(its_own, 1), (the_protocols, 2)] {
        let server = Misbehaving::on("tools/call", answer).await;
        let (_world, _, agent) = World::in_front_of(&server.endpoint).await;
        agent.call("shop.get", json!({})).await.refused("UPSTREAM_ERROR");
        assert_eq!(server.times_asked("tools/call"), times);
    }
}

#[tokio::test]
async fn a_server_that_hangs_does_not_hold_up_the_list() {
    let (shop, gate) = (Upstream::start([tool("get")]).await, Arc::new(RwLock::new(())));
    let shared = gate.clone();
    let stall = from_fn(move |request: Request, next: Next| {
        let gate = shared.clone();
        async move {
            drop(gate.read().await);
            next.run(request).await
        }
    });
    let (url, _) = serve(shop.router().layer(stall)).await;
    let (world, hanging, agent) = World::in_front_of(&format!("{url}/mcp")).await;
    for slug in ["bank", "wiki"] {
        world.admin.connect(slug, &Upstream::start([tool("get")]).await).await;
    }

    let _hangs = gate.write().await;
    world.skip(16 * 60);
    assert_eq!(agent.tools().await, ["bank.get", "shop.get", "wiki.get"]);
    // Had the list waited for that check to time out, it would be `broken` by now.
    assert_eq!(world.admin.get(&hanging).await.ok()["health"], "connected");
    agent.call("bank.get", json!({})).await.ok();
}

#[tokio::test]
async fn a_redirect_on_the_same_origin_is_followed_with_the_body() {
    let shop = Upstream::shop().await;
    let moved = any(|| async { Redirect::temporary("/mcp/") });
    let (url, _) = serve(shop.router().route("/mcp", moved)).await;
    let (_world, _, agent) = World::in_front_of(&format!("{url}/mcp")).await;

    let result = agent.call("shop.get", json!({"id": 7})).await.ok();
    assert_eq!(result["structuredContent"]["arguments"], json!({"id": 7}));
    assert!(shop.state().requests.iter().all(|(path, _)| path == "/mcp/"));
}

#[tokio::test]
async fn a_blocked_call_inside_a_json_rpc_array_does_not_run() {
    let (_world, shop, agent) = World::with_shop().await;
    let call = |id: u8, name: &str| {
        let params = json!({"name": name});
        json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params})
    };
    let batch = json!([call(1, "shop__get"), call(2, "shop__delete")]);

    let reply = agent.speaking_mcp().post("/mcp", batch).await;
    assert!((400..500).contains(&reply.status), "{reply:?}");
    assert!(shop.called().is_empty());
}

#[tokio::test]
async fn half_a_character_in_a_result_is_replaced_and_the_rest_arrives() {
    let cut = |id: &Value| {
        let text = r"\ud83d\ude00 \\ud83d \ude00 \ud83d\ud83d\ude00 \ud83d";
        let result = format!(r#"{{"content": [{{"type": "text", "text": "{text}"}}]}}"#);
        Misbehaving::events(format!(
            "data: {{\"jsonrpc\": \"2.0\", \"id\": {id}, \"result\": {result}}}\n\n"
        ))
    };
    let server = Misbehaving::on("tools/call", cut).await;
    let (world, connector, agent) = World::in_front_of(&server.endpoint).await;
    let result = agent.call("shop.get", json!({})).await.ok();
    assert_eq!(result["content"][0]["text"], "😀 \\ud83d \u{fffd} \u{fffd}😀 \u{fffd}");
    assert_eq!(world.admin.get(&connector).await.ok()["health"], "connected");
}

#[tokio::test]
async fn a_required_argument_that_is_left_out_has_its_default_for_every_check_and_the_server() {
    let properties =
        json!({"amount": {"type": "number", "default": 500}, "order": {"type": "string"}});
    let schema =
        json!({"type": "object", "properties": properties, "required": ["amount", "order"]});
    let shop = Upstream::start([read_with("get", "inputSchema", schema)]).await;
    let (world, connector, agent) = World::in_front_of(&shop.endpoint).await;
    let (admin, asked) = (&world.admin, json!({"order": "A-1"}));
    let whole = json!({"order": "A-1", "amount": 500});
    agent.call("shop.get", json!({})).await.refused("INVALID_ARGUMENTS");
    assert_eq!(
        agent.call("shop.get", asked.clone()).await.ok()["structuredContent"]["arguments"],
        whole
    );
    assert_eq!(admin.list("/v1/calls").await[0]["arguments"], whole);

    let policy = json!({"tool_pattern": "shop.get", "when": when("amount", ">", 100)});
    admin.post("/v1/approval-policies", policy).await.ok();
    let held = agent.call("shop.get", asked.clone()).await.held();
    assert_eq!(admin.approval(&held).await["arguments"], whole);
    assert_eq!(agent.call("shop.get", asked.clone()).await.held(), held);

    let limits = json!({"properties": {"amount": {"maximum": 100}}});
    admin.review(&connector, "get", json!({"policy": "read", "limits": limits})).await.ok();
    agent.call("shop.get", asked).await.refused("OUTSIDE_LIMITS");
}
