//! `auth_header` and `auth_prefix`, on each kind of system that is reached over HTTP.

use crate::support::*;

const KEY: &str = "the-systems-own-key";

#[tokio::test]
async fn an_mcp_server_gets_its_credential_as_the_two_say_and_in_no_other_header() {
    let world = World::start().await;
    for (kind, header, prefix, sent_in, before) in [
        ("bearer", None, Some(" token "), "authorization", "token "),
        ("bearer", None, Some("Token token="), "authorization", "Token token="),
        ("bearer", Some("X-Auth"), None, "x-auth", "Bearer "),
        ("bearer", Some("X-Auth"), Some(""), "x-auth", ""),
        ("api_key", Some("Authorization"), None, "authorization", ""),
    ] {
        let shop = Upstream::start([tool("get")]).await;
        let new = json!({"endpoint": shop.endpoint, "auth_kind": kind, "auth_header": header, "auth_prefix": prefix});
        let id = world.admin.post("/v1/mcp-servers", new).await.ok().id();
        let credentials = json!({if kind == "bearer" { "token" } else { kind }: KEY});
        let connection = json!({"connector_id": id, "credentials": credentials});
        assert_eq!(
            world.admin.post("/v1/connections", connection).await.ok()["health"],
            "connected"
        );

        let (_, mut headers) = shop.state().requests.pop().unwrap();
        assert_eq!(headers.remove(sent_in).unwrap(), format!("{before}{KEY}"));
        assert!(!format!("{headers:?}").contains(KEY), "{headers:?}");
    }
}

#[tokio::test]
async fn a_remote_agent_an_imported_api_and_an_http_credential_take_them_too() {
    let (world, site) = (World::start().await, Site::start().await);
    let (admin, agent) = (&world.admin, world.admin.agent(&["*"]).await);
    let with_format = |mut new: Value| {
        (new["auth_header"], new["auth_prefix"]) = (json!("X-Auth"), json!("token"));
        new["credentials"] = json!({"token": KEY});
        new
    };
    let interface =
        json!({"url": site.url, "protocolBinding": "JSONRPC", "protocolVersion": "1.0"});
    site.publish(
        json!({"name": "A", "description": "B", "skills": [], "supportedInterfaces": [interface]}),
    );
    let saved = with_format(json!({"name": "API", "kind": "bearer", "base_url": site.url}));
    let saved = admin.post("/v1/http-credentials", saved).await.ok().id();
    let spec = json!({"openapi": "3.1.0", "paths": {"/a": {"get": {"operationId": "ask"}}}});
    let shares =
        json!({"slug": "shared", "base_url": site.url, "spec": spec, "http_credential_id": saved});
    let own = json!({"slug": "own", "base_url": site.url, "spec": spec, "auth_kind": "bearer"});
    let remote = json!({"slug": "remote", "card_url": site.url, "auth_kind": "bearer"});

    for (list, new, arguments) in [
        ("/v1/openapi-connectors", shares.clone(), json!({})),
        ("/v1/openapi-connectors", with_format(own), json!({})),
        ("/v1/a2a/remote-agents", with_format(remote), json!({"message": "Hello"})),
    ] {
        let made = admin.post(list, new).await.ok();
        let path = format!("{list}/{}", made.id());
        admin.activate(&path).await;
        admin.review(&path, "ask", json!({"policy": "read"})).await.ok();
        agent.call(&format!("{}.ask", made.text("slug")), arguments).await;
    }
    let flow =
        admin.flow(&agent, "standard", json!([request_node("a", &saved, "GET", "/a")])).await;
    flow.send(&world.url, "evt-1", &json!({})).await;
    admin.execution_when(&flow, "succeeded").await;

    assert_eq!(site.requests().len(), 4);
    for SiteRequest { headers, .. } in site.requests() {
        assert_eq!(headers["x-auth"], format!("token {KEY}"));
        assert!(!headers.contains_key("authorization"));
    }
    let mut both = shares;
    both["auth_prefix"] = json!("key");
    admin.post("/v1/openapi-connectors", both).await.invalid("auth_prefix");
}

#[tokio::test]
async fn they_are_refused_where_they_cannot_work_and_change_only_in_a_draft() {
    let (world, shop) = (World::start().await, Upstream::start([tool("get")]).await);
    for (kind, field, value) in [
        ("none", "auth_header", "X-Auth"),
        ("oauth", "auth_prefix", "token"),
        ("bearer", "auth_header", "Host"),
        ("bearer", "auth_header", "Mcp-Session-Id"),
        ("bearer", "auth_header", "X Auth"),
        ("bearer", "auth_prefix", "a\r\nX-Admin: 1"),
    ] {
        let new = json!({"endpoint": shop.endpoint, "auth_kind": kind, field: value});
        world.admin.post("/v1/mcp-servers", new).await.invalid(field);
    }
    let active = world.admin.connect("shop", &shop).await;
    world.admin.patch(&active, json!({"auth_header": "X-Echoed"})).await.refused("WRONG_STATUS");
}
