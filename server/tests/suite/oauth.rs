//! Signing in to a server with OAuth, and keeping its token fresh.

use std::time::Duration;

use chrono::TimeDelta;
use futures::future::join_all;
use tokio::{net::TcpListener, time::sleep};

use crate::support::*;

/// A connection to the provider's shop, whose slug is `store`.
struct Scene {
    world: World,
    provider: Provider,
    connection: Value,
}

impl Scene {
    async fn start() -> Self {
        let (world, provider) = (World::start().await, Provider::start().await);
        let connection = world.admin.oauth_connection(&provider).await;
        Self { world, provider, connection }
    }

    /// Signed in and active, with an agent that is granted all of it.
    async fn working() -> (Self, Agent) {
        let scene = Self::start().await;
        scene.sign_in(json!({"client_id": "ours", "client_secret": "planted-secret"})).await;
        scene.world.admin.activate(&scene.connector()).await;
        let agent = scene.world.admin.agent(&["store.*"]).await;
        agent.call("store.get", json!({})).await.ok();
        (scene, agent)
    }

    async fn begin(&self, new: Value) -> Reply {
        self.world.admin.begin_sign_in(&self.connection, new).await
    }

    async fn consented(&self) -> Value {
        self.provider.consent(&self.begin(json!({})).await.ok())
    }

    /// Answers with the outcome's problem.
    async fn finish(&self, callback: Value) -> Value {
        self.world.admin.finish_sign_in(callback).await.ok()["problem"].take()
    }

    async fn sign_in(&self, new: Value) {
        let callback = self.provider.consent(&self.begin(new).await.ok());
        assert_eq!(self.finish(callback).await, Value::Null);
    }

    async fn report(&self) -> Value {
        self.world.admin.get(&self.path()).await.ok()
    }

    fn path(&self) -> String {
        format!("/v1/connections/{}", self.connection.id())
    }

    fn connector(&self) -> String {
        format!("/v1/mcp-servers/{}", self.connection.text("mcp_server_id"))
    }
}

#[tokio::test]
async fn bawwab_registers_itself_and_any_instance_takes_the_callback() {
    let scene = Scene::start().await;
    let callback = scene.consented().await;
    assert_eq!(scene.report().await["health"], "needs_credentials");
    let mut elsewhere = scene.world.admin.clone();
    elsewhere.url = scene.world.another_instance().await.0;
    assert_eq!(elsewhere.finish_sign_in(callback).await.ok()["problem"], Value::Null);

    let report = scene.report().await;
    assert_eq!(report["health"], "connected");
    assert_eq!(report["oauth"]["client_id"], "registered");
    let (state, back) = (scene.provider.state(), format!("{}/oauth/callback", scene.world.url));
    assert_eq!(state.registrations[0]["redirect_uris"], json!([back]));
    assert_eq!(state.asked["scope"], "orders offline_access");
    assert_eq!(state.asked["resource"], state.endpoint);
}

#[tokio::test]
async fn a_provider_with_no_registration_takes_the_admins_client_and_it_is_remembered() {
    let scene = Scene::start().await;
    scene.provider.state().metadata["registration_endpoint"] = Value::Null;
    let problem = scene.begin(json!({})).await.refused("OAUTH_CLIENT_NEEDED");
    assert!(problem.text("detail").contains("/oauth/callback"));
    scene.begin(json!({"client_secret": "a:b"})).await.invalid("client_id");

    let typed =
        json!({"client_id": " ours\n", "client_secret": "a:b", "scopes": "refunds, orders"});
    scene.sign_in(typed).await;
    assert_eq!(scene.provider.state().asked["scope"], "refunds orders offline_access");
    scene.sign_in(json!({})).await;
    let proofs: Vec<_> =
        scene.provider.state().token_requests.iter().map(|(_, proof)| proof.clone()).collect();
    // `ours:a%3Ab`
    assert_eq!(proofs, vec![Some("Basic b3VyczphJTNBYg==".to_owned()); 2]);
}

#[tokio::test]
async fn a_server_with_no_discovery_or_with_misleading_metadata_is_refused() {
    let scene = Scene::start().await;
    let (issuer, endpoint) = {
        let state = scene.provider.state();
        (state.issuer.clone(), state.endpoint.clone())
    };
    for (field, value, code, cause) in [
        ("issuer", json!(format!("{issuer}/other")), "OAUTH_UNSUPPORTED", "/other"),
        ("code_challenge_methods_supported", json!(["plain"]), "OAUTH_UNSUPPORTED", "PKCE"),
        ("authorization_endpoint", json!("javascript:alert(1)"), "OAUTH_UNSUPPORTED", "http"),
        ("padding", json!("x".repeat(300_000)), "OAUTH_FAILED", "256 KiB"),
    ] {
        let sound = std::mem::replace(&mut scene.provider.state().metadata[field], value);
        let problem = scene.begin(json!({})).await.refused(code);
        assert!(problem.text("detail").contains(cause), "{problem}");
        scene.provider.state().metadata[field] = sound;
    }
    scene.provider.state().resource["resource"] = json!(format!("{endpoint}-other"));
    let problem = scene.begin(json!({})).await.refused("OAUTH_UNSUPPORTED");
    assert!(problem.text("detail").contains("mcp-other"), "{problem}");

    let bare = format!("{}/mcp", serve(axum::Router::new()).await.0);
    scene.world.admin.patch(&scene.connector(), json!({"endpoint": bare})).await.ok();
    let problem = scene.begin(json!({})).await.refused("OAUTH_UNSUPPORTED");
    assert!(problem.text("detail").contains("no OAuth metadata"), "{problem}");
    assert!(scene.provider.state().registrations.is_empty());
}

#[tokio::test]
async fn an_address_that_discovery_yields_passes_the_egress_guard() {
    let scene = Scene::start().await;
    // Ours, and on loopback, but not the one address that this Bawwab may dial.
    let own = TcpListener::bind("127.0.0.2:0").await.unwrap();
    let forbidden = json!(format!("http://{}/", own.local_addr().unwrap()));
    for field in ["authorization_endpoint", "token_endpoint", "registration_endpoint"] {
        let sound =
            std::mem::replace(&mut scene.provider.state().metadata[field], forbidden.clone());
        let problem = scene.begin(json!({})).await.refused("OAUTH_FAILED");
        assert!(problem.text("detail").contains("--allow-egress"), "{problem}");
        scene.provider.state().metadata[field] = sound;
    }
}

#[tokio::test]
async fn a_state_works_once_in_time_and_for_the_admin_who_began() {
    let scene = Scene::start().await;
    let callback = scene.consented().await;
    let colleague = scene.world.person("layla@example.com", &["admin"]).await;
    for other in [colleague, scene.world.another_tenant("Globex").await] {
        other.finish_sign_in(callback.clone()).await.refused("OAUTH_STALE");
    }
    assert_eq!(scene.finish(callback.clone()).await, Value::Null);
    scene.world.admin.finish_sign_in(callback).await.refused("OAUTH_STALE");

    let late = scene.consented().await;
    scene.world.skip(601);
    scene.world.admin.finish_sign_in(late).await.refused("OAUTH_STALE");
    assert_eq!(scene.provider.state().token_requests.len(), 1);
}

#[tokio::test]
async fn a_denial_or_an_answer_from_another_issuer_redeems_nothing() {
    let scene = Scene::start().await;
    for (field, value, code) in [
        ("error", json!("access_denied"), "OAUTH_DENIED"),
        ("iss", json!("https://other.example"), "OAUTH_FAILED"),
        ("iss", Value::Null, "OAUTH_FAILED"),
    ] {
        let mut callback = scene.consented().await;
        callback[field] = value;
        assert_eq!(scene.finish(callback).await["code"], code);
    }
    assert!(scene.provider.state().token_requests.is_empty());
    assert_eq!(scene.report().await["health"], "needs_credentials");
}

#[tokio::test]
async fn a_token_never_follows_its_connector_to_another_server() {
    let (scene, other) = (Scene::start().await, Upstream::shop().await);
    scene.sign_in(json!({})).await;
    let callback = scene.consented().await;
    scene.world.admin.patch(&scene.connector(), json!({"endpoint": other.endpoint})).await.ok();

    assert_eq!(scene.finish(callback).await["code"], "OAUTH_STALE");
    let report = scene.report().await;
    assert_eq!((&report["health"], &report["oauth"]), (&json!("needs_credentials"), &Value::Null));
    assert!(other.state().requests.is_empty());
}

#[tokio::test]
async fn a_token_is_refreshed_before_it_expires_with_no_audit_row_and_no_new_comparison() {
    let (scene, agent) = Scene::working().await;
    let log = async || scene.world.admin.list("/v1/audit-log?limit=200").await.each("action");
    let (logged, lists) = (log().await, scene.provider.shop.state().lists);
    for (seconds, refreshes) in [(300, 0), (250, 1), (0, 1)] {
        scene.world.skip(seconds);
        agent.call("store.get", json!({})).await.ok();
        assert_eq!(scene.provider.refreshes(), refreshes);
    }
    assert_eq!(log().await, logged);
    assert_eq!(scene.provider.shop.state().lists, lists);
}

#[tokio::test]
async fn an_agents_session_outlasts_its_connections_token() {
    let (scene, agent) = Scene::working().await;
    let session =
        || scene.provider.shop.state().requests.last().unwrap().1["mcp-session-id"].clone();
    let first = session();
    scene.world.skip(550);
    for refreshes in [1, 2] {
        agent.call("store.get", json!({})).await.ok();
        assert_eq!((scene.provider.refreshes(), session()), (refreshes, first.clone()));
        scene.provider.state().access_token = None;
    }
}
#[tokio::test]
async fn calls_that_meet_a_401_on_two_instances_share_one_refresh_and_each_run_once() {
    let (scene, agent) = Scene::working().await;
    let there = Client::stranger(&scene.world.another_instance().await.0).bearing(&agent.token);
    there.call("store.get", json!({})).await.ok();

    for round in 1..=2 {
        scene.provider.state().access_token = None;
        let callers: Vec<&Client> = [&*agent, &there].repeat(4);
        for reply in join_all(callers.iter().map(|it| it.call("store.get", json!({})))).await {
            reply.ok();
        }
        assert_eq!(scene.provider.refreshes(), round);
        assert_eq!(scene.provider.shop.called().len(), 2 + 8 * round);
    }
}

#[tokio::test]
async fn a_refresh_that_a_dead_instance_claimed_is_taken_over_when_the_claim_runs_out() {
    let (scene, agent) = Scene::working().await;
    let until = scene.world.gateway.store.clock.now() + TimeDelta::seconds(25);
    let claim = format!("UPDATE oauth_sessions SET busy_until = {}", until.timestamp_micros());
    tamper(&scene.world, &claim).await;
    scene.provider.state().access_token = None;

    let (reply, ()) = tokio::join!(agent.call("store.get", json!({})), async {
        sleep(Duration::from_millis(500)).await;
        assert_eq!(scene.provider.refreshes(), 0);
        scene.world.skip(25);
    });
    reply.ok();
    assert_eq!(scene.provider.refreshes(), 1);
}

#[tokio::test]
async fn only_a_401_is_sent_again_and_only_once() {
    let (scene, agent) = Scene::working().await;
    for (status, refreshes, health) in [(403, 0, "connected"), (401, 1, "needs_reauth")] {
        scene.provider.shop.state().failing = Some(status);
        agent.call("store.get", json!({})).await.refused("UPSTREAM_ERROR");
        assert_eq!(scene.provider.refreshes(), refreshes);
        assert_eq!(scene.report().await["health"], health);
    }
}

#[tokio::test]
async fn a_provider_that_fails_is_broken_and_is_tried_again_after_a_rest() {
    let (scene, agent) = Scene::working().await;
    scene.provider.state().access_token = None;
    scene.provider.state().failing = Some((503, json!({"error": "temporarily_unavailable"})));
    agent.call("store.get", json!({})).await.refused("UPSTREAM_ERROR");
    assert_eq!(scene.report().await["health"], "broken");

    scene.provider.state().failing = None;
    scene.world.skip(6);
    agent.call("store.get", json!({})).await.ok();
    assert_eq!(scene.report().await["health"], "connected");
}

#[tokio::test]
async fn while_the_provider_is_down_the_old_token_serves_until_the_server_refuses_it() {
    let (scene, agent) = Scene::working().await;
    scene.provider.state().failing = Some((503, json!({"error": "temporarily_unavailable"})));
    scene.world.skip(541);
    agent.call("store.get", json!({})).await.ok();
    assert_eq!(scene.provider.refreshes(), 1);
    assert_eq!(scene.report().await["health"], "connected");

    scene.provider.state().access_token = None;
    agent.call("store.get", json!({})).await.refused("UPSTREAM_ERROR");
    assert_eq!(scene.report().await["health"], "broken");
}

#[tokio::test]
async fn a_refused_refresh_needs_a_new_sign_in_and_shows_no_secret() {
    let (scene, agent) = Scene::working().await;
    let echo = json!({"error": "invalid_grant planted-refresh-1 planted-secret"});
    scene.provider.state().access_token = None;
    scene.provider.state().failing = Some((400, echo));
    let mut shown = Vec::new();
    for _ in 0..2 {
        shown.push(agent.call("store.get", json!({})).await.refused("UPSTREAM_ERROR").to_string());
        scene.world.skip(6);
    }
    assert_eq!(scene.provider.refreshes(), 1);
    let report = scene.report().await;
    assert_eq!(report["health"], "needs_reauth");
    assert!(report.text("last_error").contains("invalid_grant"), "{report}");

    let admin = scene.world.person("layla@example.com", &["admin"]).await;
    for path in ["/v1/audit-log?limit=200", "/v1/connections", "/tools/store?tab=connections"] {
        shown.push(admin.get(path).await.body);
    }
    assert!(shown.iter().all(|text| !text.contains("planted")), "{shown:?}");

    scene.provider.state().failing = None;
    scene.sign_in(json!({})).await;
    agent.call("store.get", json!({})).await.ok();
}

#[tokio::test]
async fn entering_a_token_ends_the_sign_in() {
    let (scene, agent) = Scene::working().await;
    scene.provider.state().access_token = Some("a-static-token".to_owned());
    let entered = json!({"credentials": {"token": "a-static-token"}});
    assert_eq!(scene.world.admin.patch(&scene.path(), entered).await.ok()["oauth"], Value::Null);
    scene.world.skip(600);
    agent.call("store.get", json!({})).await.ok();

    scene.provider.state().access_token = None;
    agent.call("store.get", json!({})).await.refused("UPSTREAM_ERROR");
    assert_eq!(scene.provider.refreshes(), 0);
}

#[tokio::test]
async fn the_wizard_signs_in_and_a_callback_from_another_site_returns_to_it() {
    let (world, provider) = (World::start().await, Provider::start().await);
    let admin = world.person("layla@example.com", &["admin"]).await;
    let (step, endpoint) = ("/tools/connect/verify", provider.state().endpoint.clone());
    let typed = [
        ("_page", step),
        ("auth_kind", "oauth"),
        ("endpoint", endpoint.as_str()),
        ("slug", "store"),
    ];

    let offered = provider.state().metadata["registration_endpoint"].take();
    assert_eq!(admin.submit(step, &typed).await.status, 422);
    assert_eq!(world.admin.list("/v1/mcp-servers").await, json!([]));
    provider.state().metadata["registration_endpoint"] = offered;

    let page = admin.submit(step, &typed).await.body;
    let link = page.split('"').find(|part| part.contains("/authorize?")).unwrap();
    let callback = provider.consent(&json!({"authorization_url": link.replace("&amp;", "&")}));
    let query = serde_urlencoded::to_string(&callback).unwrap();
    let arriving = admin.with("sec-fetch-site", "cross-site");
    let back = arriving.get(&format!("/oauth/callback?{query}")).await;
    assert_eq!(back.header("location"), "/tools/connect/verify?connector=store");
    assert_eq!(world.admin.list("/v1/connections").await.each("health"), ["connected"]);
    assert_eq!(arriving.get(&format!("/oauth/callback?{query}")).await.status, 410);
}

#[tokio::test]
async fn a_token_that_moved_to_a_new_secret_key_is_not_taken_for_a_fresh_one() {
    let (scene, agent) = Scene::working().await;
    scene.world.data.rotate_beside(&scene.world.gateway).await;
    // A change that this instance has not heard of, so that it reads the token anew after the 401.
    scene.world.admin.at(&scene.world.another_instance().await.0).agent(&["*"]).await;

    scene.provider.state().access_token = None;
    agent.call("store.get", json!({})).await.ok();
    assert_eq!(scene.provider.refreshes(), 1);
}

#[tokio::test]
async fn a_provider_need_not_list_s256_and_may_add_to_the_callback() {
    let scene = Scene::start().await;
    scene.provider.state().metadata["code_challenge_methods_supported"].take();
    let callback = amended(scene.consented().await, json!({"session_state": "anything"}));
    assert_eq!(scene.provider.state().asked["code_challenge_method"], "S256");
    assert_eq!(scene.finish(callback).await, Value::Null);
}

#[tokio::test]
async fn client_credentials_get_a_token_and_another_when_it_runs_out() {
    let scene = Scene::start().await;
    let (admin, client) =
        (&scene.world.admin, json!({"client_id": "ours", "client_secret": "planted-secret"}));
    admin.post(&format!("{}/client-credentials", scene.path()), client).await.ok();
    admin.activate(&scene.connector()).await;
    let agent = admin.agent(&["store.*"]).await;
    scene.world.skip(601);
    agent.call("store.get", json!({})).await.ok();
    assert_eq!(scene.provider.state().token_requests.len(), 2);
}

#[tokio::test]
async fn entra_is_sent_no_resource_and_no_prompt_and_others_are_sent_both() {
    let scene = Scene::start().await;
    let sent = async || {
        scene.consented().await;
        ["access_type", "resource", "prompt"]
            .map(|it| scene.provider.state().asked.contains_key(it))
    };
    assert_eq!(sent().await, [true, true, true]);
    scene.provider.state().metadata["cloud_instance_name"] = json!("example.com");
    assert_eq!(sent().await, [true, false, false]);
}

#[tokio::test]
async fn a_server_may_name_its_resource_in_a_list() {
    let scene = Scene::start().await;
    let endpoint = scene.provider.state().endpoint.clone();
    scene.provider.state().resource["resource"] = json!([format!("{endpoint}/other"), endpoint]);
    scene.sign_in(json!({})).await;
}

#[tokio::test]
async fn a_removed_connections_token_is_deleted_at_github() {
    let scene = Scene::start().await;
    let issuer = scene.provider.state().issuer.clone();
    scene.provider.state().metadata["token_endpoint"] =
        json!(format!("{issuer}/login/oauth/access_token"));
    scene.sign_in(json!({"client_id": "ours", "client_secret": "planted-secret"})).await;
    scene.world.admin.delete(&scene.path()).await.ok();
    scene.world.pass(1).await;
    let revoked = async || scene.provider.state().access_token.is_none().then_some(());
    eventually("the token to be revoked", revoked).await;
}
