//! A connection's health, and the checks that keep it true.

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::Request,
    http::{HeaderMap, StatusCode, Uri},
    middleware::{Next, from_fn},
    response::IntoResponse,
};
use tokio::{net::TcpListener, sync::RwLock};

use crate::support::*;

const SWEEP: i64 = 900;

async fn health(admin: &Client, path: &str) -> String {
    admin.get(path).await.ok().text("health")
}

/// Adds a connection to a connector, and answers with it.
async fn plug(admin: &Client, connector: &str, mut new: Value) -> Value {
    new["mcp_server_id"] = json!(connector.rsplit('/').next());
    admin.post("/v1/connections", new).await.ok()
}

/// A shop that answers nothing while the test holds the lock for writing. Each request that waits
/// holds a clone of the lock.
async fn stalling_shop() -> (Upstream, Arc<RwLock<()>>) {
    let (mut shop, lock) = (Upstream::shop().await, Arc::new(RwLock::new(())));
    let shared = Arc::downgrade(&lock);
    let stall = from_fn(move |request: Request, next: Next| {
        let lock = shared.upgrade();
        async move {
            if let Some(lock) = lock {
                drop(lock.read().await);
            }
            next.run(request).await
        }
    });
    shop.endpoint = serve(shop.router().layer(stall)).await.0;
    (shop, lock)
}

#[tokio::test]
async fn check_now_tells_each_way_that_a_server_fails_and_sees_it_recover() {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    let admin = &world.admin;
    let new = json!({"slug": "shop", "endpoint": shop.endpoint, "auth_kind": "none"});
    let connector = admin.register(new).await;
    assert_eq!(health(admin, &connector).await, "never_checked");
    for (failing, expected) in [
        (None, "connected"),
        (Some(401), "needs_reauth"),
        (Some(500), "broken"),
        (Some(403), "needs_reauth"),
        (None, "connected"),
    ] {
        shop.state().failing = failing;
        let found = admin.check(&connector).await;
        assert_eq!(found["health"], expected, "{found}");
        assert_eq!(found["last_error"].is_string(), failing.is_some(), "{found}");
        assert_eq!(health(admin, &connector).await, expected);
    }
    admin.activate(&connector).await;
    assert_eq!(admin.advance(&connector, "disable").await.ok()["health"], "disabled");
}

#[tokio::test]
async fn a_server_that_cannot_be_reached_or_understood_is_broken_with_its_reason() {
    let world = World::start().await;
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let hangs_up = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async move { while listener.accept().await.is_ok() {} });
    let (website, _) = serve(Router::new().fallback(async || "Welcome to our shop")).await;
    for (endpoint, fault) in [
        (hangs_up, "unreachable"),
        (website.replace("http:", "https:"), "tls"),
        (website, "malformed"),
    ] {
        let new = json!({"slug": fault, "endpoint": endpoint, "auth_kind": "none"});
        let found = world.admin.check(&world.admin.register(new).await).await;
        assert_eq!([found.text("health"), found.text("last_error_code")], ["broken", fault]);
        assert!(!found.text("last_error").is_empty());
    }
}

#[tokio::test]
async fn a_badge_for_several_connections_shows_the_one_that_most_needs_attention() {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    let admin = &world.admin;
    let by_token = from_fn(|request: Request, next: Next| async move {
        let status = match request.headers()["authorization"].to_str().unwrap() {
            "Bearer revoked" => Some(StatusCode::UNAUTHORIZED),
            "Bearer crashing" => Some(StatusCode::INTERNAL_SERVER_ERROR),
            _ => None,
        };
        match status {
            Some(status) => status.into_response(),
            None => next.run(request).await,
        }
    });
    let (url, _) = serve(shop.router().layer(by_token)).await;
    admin.put("/v1/secrets/shop", json!({"value": "working"})).await.ok();
    let new = json!({"endpoint": url, "auth_kind": "bearer", "default_secret": "shop"});
    let connector = admin.register(new).await;
    assert_eq!(health(admin, &connector).await, "never_checked");

    for (new, expected) in [
        (json!({"secret": "shop"}), "connected"),
        (json!({"credentials": {"token": "crashing"}}), "broken"),
        (json!({"credentials": {"token": "revoked"}}), "needs_reauth"),
        (json!({"secret": "unset"}), "needs_credentials"),
        (json!({"secret": "shop", "enabled": false}), "disabled"),
    ] {
        assert_eq!(plug(admin, &connector, new).await["health"], expected);
        plug(admin, &connector, json!({"secret": "shop"})).await;
        assert_eq!(health(admin, &connector).await, expected);
    }
}

#[tokio::test]
async fn a_reason_never_holds_the_credential_that_the_server_echoed() {
    const SECRET: &str = "open-sesame-4711";
    let world = World::start().await;
    let echo = |uri: Uri, headers: HeaderMap, Json(asked): Json<Value>| async move {
        let message = format!("Cannot serve {uri} for {:?}", headers.get("authorization"));
        let error = json!({"code": -32000, "message": message});
        Json(json!({"jsonrpc": "2.0", "id": asked["id"], "error": error}))
    };
    let (url, _) = serve(Router::new().fallback(echo)).await;
    for (auth_kind, credentials) in [
        ("bearer", json!({"token": SECRET})),
        ("url", json!({"url": format!("{url}/{SECRET}/mcp")})),
    ] {
        let connector =
            world.admin.register(json!({"endpoint": url, "auth_kind": auth_kind})).await;
        let connection = plug(&world.admin, &connector, json!({"credentials": credentials})).await;
        assert!(connection.text("last_error").contains("Cannot serve"), "{connection}");
        for path in [connector.as_str(), "/v1/connections", "/v1/audit-log"] {
            let shown = world.admin.get(path).await.ok().to_string();
            assert!(!shown.contains(SECRET), "{shown}");
        }
    }
}

#[tokio::test]
async fn a_check_goes_stale_after_three_sweep_intervals() {
    let world = World::start().await;
    let connector = world.admin.connect("shop", &Upstream::shop().await).await;
    world.skip(3 * SWEEP - 60);
    assert_eq!(world.admin.get(&connector).await.ok()["stale"], false);
    world.skip(60);
    let old = world.admin.get(&connector).await.ok();
    assert_eq!((&old["health"], &old["stale"]), (&json!("connected"), &json!(true)));

    let connection = world.admin.list("/v1/connections").await[0].take();
    assert_eq!(connection["stale"], true);
    let checked = world.admin.check(&format!("/v1/connections/{}", connection.id())).await;
    assert_eq!(checked["stale"], false);
    assert_ne!(checked["last_checked_at"], old["last_checked_at"]);
}

#[tokio::test]
async fn what_a_real_call_meets_changes_health_and_a_tools_own_error_does_not() {
    let (world, shop, agent) = World::with_shop().await;
    let connection = async || world.admin.list("/v1/connections").await[0].text("health");
    for (status, expected) in [(401, "needs_reauth"), (503, "broken")] {
        shop.state().failing = Some(status);
        agent.call("shop.get", json!({})).await.refused("UPSTREAM_ERROR");
        assert_eq!(connection().await, expected);
    }
    shop.state().failing = None;
    shop.state().result = Some(json!({"content": [], "isError": true}));
    assert_eq!(agent.call("shop.get", json!({})).await.ok()["isError"], true);
    assert_eq!(connection().await, "connected");
}

#[tokio::test]
async fn a_bad_request_leaves_health_alone_and_the_reason_follows_the_last_fault() {
    let (world, shop, agent) = World::with_shop().await;
    let after_a_call = async |failing: Option<u16>| {
        shop.state().failing = failing;
        agent.call("shop.get", json!({})).await;
        world.admin.list("/v1/connections").await[0].take()
    };
    // It opens the agent's session.
    after_a_call(None).await;
    for status in [400, 413, 422] {
        assert_eq!(after_a_call(Some(status)).await["health"], "connected", "{status}");
        after_a_call(None).await;
    }
    // From the second on, these answer the greeting, which is no one call's fault.
    for (status, fault) in [(500, "server_error"), (503, "server_error"), (404, "malformed")] {
        let connection = after_a_call(Some(status)).await;
        assert_eq!(connection["last_error_code"], fault);
        assert_eq!(connection["last_error"], format!("it answered a call with HTTP {status}"));
    }
}

#[tokio::test]
async fn what_a_server_says_of_a_call_stays_out_of_health() {
    let server = Misbehaving::on("tools/call", |_| {
        let body = Json(json!({"message": "Mona's salary cannot be read"}));
        (StatusCode::INTERNAL_SERVER_ERROR, body).into_response()
    })
    .await;
    let world = World::start().await;
    let new = json!({"slug": "hr", "endpoint": server.endpoint, "auth_kind": "none"});
    let connector = world.admin.register(new).await;
    world.admin.activate(&connector).await;
    world.admin.agent(&["hr.*"]).await.call("hr.get", json!({})).await.refused("OUTCOME_UNKNOWN");
    let shown = world.admin.get(&connector).await.ok();
    assert_eq!(shown["last_error"], "it answered a call with HTTP 500");
}

#[tokio::test]
async fn the_sweep_checks_what_is_due_and_leaves_alone_what_is_switched_off() {
    let (world, shop, off) = (World::start().await, Upstream::shop().await, Upstream::shop().await);
    let admin = &world.admin;
    let connector = admin.connect("shop", &shop).await;
    plug(admin, &connector, json!({})).await;
    admin.advance(&admin.connect("disabled", &off).await, "disable").await.ok();
    admin.connect("unplugged", &off).await;
    let unplugged = format!("/v1/connections/{}", admin.list("/v1/connections").await[3].id());
    admin.patch(&unplugged, json!({"enabled": false})).await.ok();
    (shop.state().lists, off.state().lists) = (0, 0);

    world.pass(SWEEP / 2).await;
    assert_eq!(shop.state().lists, 0);
    world.pass(SWEEP / 2).await;
    world.pass(0).await;
    assert_eq!((shop.state().lists, off.state().lists), (2, 0));

    for (failing, expected) in [(Some(503), "broken"), (None, "connected")] {
        shop.state().failing = failing;
        world.pass(SWEEP).await;
        assert_eq!(health(admin, &connector).await, expected);
    }
}

#[tokio::test]
async fn the_sweep_spreads_its_checks_and_after_a_pause_runs_only_some_at_once() {
    const CONNECTIONS: usize = 20;
    let (world, (shop, lock)) = (World::start().await, stalling_shop().await);
    let connector = world.admin.connect("shop", &shop).await;
    for _ in 1..CONNECTIONS {
        plug(&world.admin, &connector, json!({})).await;
    }
    let mut rounds = Vec::new();
    for _ in 0..SWEEP / 10 {
        shop.state().lists = 0;
        world.pass(10).await;
        rounds.push(shop.state().lists);
    }
    assert_eq!(rounds.iter().sum::<usize>(), CONNECTIONS);
    assert!(!rounds.contains(&CONNECTIONS), "{rounds:?}");

    shop.state().lists = 0;
    let stalled = lock.write().await;
    let under_way = || Arc::strong_count(&lock) - 1;
    let watch = async {
        eventually("the checks to begin", async || (under_way() > 1).then_some(())).await;
        assert_eq!(health(&world.admin, &connector).await, "connected");
        assert!(under_way() < CONNECTIONS);
        drop(stalled);
    };
    tokio::join!(world.pass(2 * SWEEP), watch);
    assert_eq!(shop.state().lists, CONNECTIONS);
}

#[tokio::test]
async fn a_server_that_fails_or_hangs_has_not_drifted_and_holds_up_no_other() {
    let (world, failing, agent) = World::with_shop().await;
    let (admin, (hanging, lock)) = (&world.admin, stalling_shop().await);
    admin.connect("slow", &hanging).await;
    admin.connect("well", &Upstream::shop().await).await;
    admin.grant(json!({"tool_pattern": "get", "effect": "allow"})).await;
    let tools = agent.tools().await;
    failing.state().failing = Some(500);
    let stalled = lock.write().await;

    let meanwhile = async {
        let swept = async || {
            let servers = admin.list("/v1/mcp-servers").await;
            (servers[0]["health"] == "broken" && servers[2]["stale"] == false).then_some(servers)
        };
        let servers = eventually("the sweep to reach the other servers", swept).await;
        assert_eq!(servers[0]["held_for_review"], 0);
        assert_eq!(agent.tools().await, tools);
        agent.call("well.get", json!({})).await.ok();
        // Its check is still under way, so nothing above has waited for that.
        assert_eq!(admin.list("/v1/mcp-servers").await[1]["stale"], true);
        drop(stalled);
    };
    tokio::join!(world.pass(3 * SWEEP), meanwhile);
    failing.state().failing = None;
    agent.call("shop.get", json!({})).await.ok();
}
