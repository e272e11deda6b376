//! Each revision of MCP, as a server speaks it: sessions, headers, notices, progress and cancelling.

use std::collections::HashSet;

use axum::response::Response;

use crate::support::*;

const REVISIONS: [&str; 4] = ["2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"];

async fn shop_speaking(revision: &'static str) -> Upstream {
    let shop = Upstream::shop().await;
    shop.state().revision = Some(revision);
    shop
}

#[tokio::test]
async fn a_server_of_any_one_revision_is_called_in_it_and_greeted_once_for_checks_and_once_for_the_agent()
 {
    for revision in REVISIONS {
        let shop = shop_speaking(revision).await;
        let (_world, _, agent) = World::in_front_of(&shop.endpoint).await;
        for _ in 0..2 {
            let result = agent.call("shop.get", json!({"id": 7})).await.ok();
            assert_eq!(result["structuredContent"]["arguments"], json!({"id": 7}));
            assert_eq!(result.get("resultType"), None);
        }
        let state = shop.state();
        assert_eq!(state.requests.last().unwrap().1["mcp-protocol-version"], revision);
        assert_eq!(state.clients.len(), if revision == "2026-07-28" { 0 } else { 2 });
    }
}

#[tokio::test]
async fn two_credentials_never_share_a_session() {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    let new = json!({"endpoint": shop.endpoint, "auth_kind": "bearer"});
    let id = world.admin.post("/v1/mcp-servers", new).await.ok().id();
    for token in ["first-token", "second-token"] {
        let new = json!({"mcp_server_id": id, "credentials": {"token": token}});
        world.admin.post("/v1/connections", new).await.ok();
    }
    let requests = shop.state().requests.clone();
    let pairs =
        requests.iter().filter_map(|(_, it)| it.get("mcp-session-id").zip(it.get("authorization")));
    let pairs: HashSet<_> = pairs.collect();
    let sessions: HashSet<_> = pairs.iter().map(|(session, _)| session).collect();
    assert_eq!((pairs.len(), sessions.len()), (2, 2));
}

#[tokio::test]
async fn marked_arguments_go_in_headers_even_from_an_instance_that_has_listed_nothing() {
    let shop = shop_speaking("2026-07-28").await;
    let marked = |kind: &str, header: &str| json!({"type": kind, "x-mcp-header": header});
    shop.state().tools[0]["inputSchema"]["properties"] = json!({
        "owner": marked("string", "Owner"),
        "city": marked("string", "City"),
        "page": {"type": "object", "properties": {"size": marked("integer", "Size")}},
        "absent": marked("boolean", "Absent"),
    });
    let (world, _, agent) = World::in_front_of(&shop.endpoint).await;
    let elsewhere = Client::stranger(&world.another_instance().await.0).bearing(&agent.token);
    shop.state().lists = 0;

    let arguments = json!({"owner": "acme", "city": "دبي", "page": {"size": 5}});
    elsewhere.call("shop.get", arguments).await.ok();
    let state = shop.state();
    let (_, headers) = state.requests.iter().rfind(|(_, it)| it.contains_key("mcp-name")).unwrap();
    assert_eq!(headers["mcp-param-owner"], "acme");
    assert_eq!(headers["mcp-param-city"], "=?base64?2K/YqNmK?=");
    assert_eq!(headers["mcp-param-size"], "5");
    assert_eq!(state.lists, 0);
}

#[tokio::test]
async fn a_notice_on_a_subscription_holds_a_changed_tool_at_once() {
    let shop = shop_speaking("2026-07-28").await;
    let (_world, _, agent) = World::in_front_of(&shop.endpoint).await;
    eventually("the subscription", async || (!shop.state().listeners.is_empty()).then_some(()))
        .await;
    shop.state().tools[1]["description"] = json!("Pays twice");
    shop.announce().await;
    eventually("the hold", async || (agent.tools().await == ["shop.get"]).then_some(())).await;
}

#[tokio::test]
async fn endless_requests_for_input_and_a_task_that_is_lost_are_clear_errors() {
    type Answer = fn(&Value) -> Response;
    let asks: Answer =
        |id| Misbehaving::answer(id, json!({"resultType": "input_required", "requestState": "1"}));
    let starts: Answer = |id| Misbehaving::answer(id, json!({"resultType": "task", "taskId": "1"}));
    for (answer, code, cause, times) in
        [(asks, "UPSTREAM_ERROR", "more input", 20), (starts, "OUTCOME_UNKNOWN", "its task", 1)]
    {
        let server = Misbehaving::on("tools/call", answer).await;
        let (_world, _, agent) = World::in_front_of(&server.endpoint).await;
        let why = agent.call("shop.get", json!({})).await.refused(code).text("detail");
        assert!(why.contains(cause), "{why}");
        assert_eq!(server.times_asked("tools/call"), times);
    }
}

#[tokio::test]
async fn progress_reaches_the_agent_masked_and_a_cancel_reaches_only_its_own_call() {
    for revision in ["2025-11-25", "2026-07-28"] {
        let (world, shop) = (World::start().await, shop_speaking(revision).await);
        world.admin.put("/v1/secrets/shop", json!({"value": "s3cret-value"})).await.ok();
        let new = json!({
            "slug": "shop", "endpoint": shop.endpoint, "auth_kind": "bearer", "default_secret": "shop",
        });
        let connector = world.admin.register(new).await;
        world.admin.activate(&connector).await;
        let agent = world.admin.agent(&["*"]).await;
        shop.state().progress = Some("Halfway, as s3cret-value".to_owned());
        let closed = shop.gate.write().await;

        let cancelling = async {
            let mut stream = watched_call(&world, &agent).await;
            let mut heard = String::new();
            while !heard.contains("Halfway, as [redacted]") {
                let chunk = stream.chunk().await.unwrap().unwrap_or_else(|| panic!("{heard}"));
                heard.push_str(&String::from_utf8_lossy(&chunk));
            }
            eventually("both calls", async || (shop.called().len() == 2).then_some(())).await;
            let params = json!({"requestId": "watched"});
            let cancel =
                json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params});
            assert_eq!(agent.speaking_mcp().post("/mcp", cancel).await.status, 202);
            eventually("the cancel", async || shop.state().cancelled.first().cloned()).await;
            drop(closed);
        };
        let (other, ()) = tokio::join!(agent.call("shop.get", json!({"id": 2})), cancelling);
        other.ok();
        assert_eq!(shop.state().cancelled, [json!({"id": 1})]);
        assert_eq!(world.admin.get(&connector).await.ok()["health"], "connected");
    }
}

/// A call over MCP that asks for progress. Its answer is still arriving.
async fn watched_call(world: &World, agent: &Agent) -> reqwest::Response {
    let params =
        json!({"name": "shop__get", "arguments": {"id": 1}, "_meta": {"progressToken": "p"}});
    let call = json!({"jsonrpc": "2.0", "id": "watched", "method": "tools/call", "params": params});
    #[expect(clippy::disallowed_methods, reason = "the test is the agent, on loopback")]
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let request = client.post(format!("{}/mcp", world.url)).bearer_auth(&agent.token).json(&call);
    let request = request.header("accept", "application/json, text/event-stream");
    request.header("mcp-protocol-version", "2025-11-25").send().await.unwrap()
}
