//! Bawwab as the authorization server of people's MCP clients.

use std::sync::{Arc, OnceLock};

use axum::{Json, Router, extract::State, routing::get};
use bawwab_connectors::EgressOptions;

use crate::support::*;

async fn scene() -> (Office, Client, Editor) {
    let office = Office::start().await;
    let (layla, editor) = (office.developer("layla").await, office.editor().await);
    (office, layla.browser, editor)
}

#[tokio::test]
async fn a_client_without_a_token_is_led_to_the_authorization_server() {
    let world = World::start().await;
    let (stranger, url) = (world.stranger(), &world.url);
    for path in ["/mcp", "/mcp/shop"] {
        let refused = stranger.list_tools_at(path).await;
        let about = format!("/.well-known/oauth-protected-resource{path}");
        assert_eq!(refused.status, 401);
        assert!(
            refused
                .header("www-authenticate")
                .contains(&format!(r#"resource_metadata="{url}{about}""#))
        );
        let resource = stranger.get(&about).await.ok();
        assert_eq!(resource["resource"], format!("{url}{path}"));
        assert_eq!(resource["authorization_servers"], json!([url]));
    }
    let page = stranger.with("origin", "https://editor.example.com");
    let metadata = page.get("/.well-known/oauth-authorization-server").await;
    assert_eq!(metadata.header("access-control-allow-origin"), "*");
    assert_eq!(metadata.ok()["issuer"], *url);
    assert_eq!(metadata.ok()["code_challenge_methods_supported"], json!(["S256"]));
}

#[tokio::test]
async fn an_access_token_opens_only_the_door_for_an_hour_on_any_instance() {
    let (office, layla, mut editor) = scene().await;
    let back = editor.consented(&layla, editor.request()).await;
    assert_eq!((&*back["state"], &back["iss"]), ("the state", &office.world.url));
    editor.stranger.url = office.world.another_instance().await.0;
    let tokens = editor.redeem(&back["code"], VERIFIER).await.ok();
    editor.stranger = office.world.stranger();
    let agent = editor.holding(&tokens);
    let called = agent.mcp("tools/call", json!({"name": "shop__get"})).await;
    assert_eq!(called["structuredContent"]["tool"], "get", "{called}");
    for path in ["/v1/tools", "/v1/me", "/v1/users"] {
        agent.get(path).await.refused("UNAUTHENTICATED");
    }
    office.world.skip(3601);
    assert_eq!(agent.list_tools_at("/mcp").await.status, 401);
    editor.holding(&editor.refresh(&tokens).await.ok()).list_tools_at("/mcp").await.ok();
}

#[tokio::test]
async fn a_wrong_foreign_replayed_or_expired_code_changes_nothing() {
    let (office, layla, editor) = scene().await;
    let code = &editor.consented(&layla, editor.request()).await["code"];
    editor.redeem("bwc_guessed", VERIFIER).await.oauth_error("invalid_grant");
    editor.redeem(code, &VERIFIER.to_uppercase()).await.oauth_error("invalid_grant");
    office.editor().await.redeem(code, VERIFIER).await.oauth_error("invalid_grant");
    let tokens = editor.redeem(code, VERIFIER).await.ok();
    editor.redeem(code, VERIFIER).await.oauth_error("invalid_grant");
    editor.holding(&tokens).list_tools_at("/mcp").await.ok();

    let late = &editor.consented(&layla, editor.request()).await["code"];
    office.world.skip(61);
    editor.redeem(late, VERIFIER).await.oauth_error("invalid_grant");
}

#[tokio::test]
async fn a_request_needs_pkce_its_clients_redirect_and_a_person_with_the_role() {
    let (office, layla, editor) = scene().await;
    for wrong in [
        json!({"code_challenge": null}),
        json!({"code_challenge_method": "plain"}),
        json!({"redirect_uri": "https://elsewhere.example.com/callback"}),
        json!({"resource": "https://elsewhere.example.com/mcp"}),
        json!({"client_id": "cli_unknown"}),
    ] {
        let request = amended(editor.request(), wrong);
        editor.ask(&layla, request.clone()).await.refused("CLIENT_INVALID");
        let query = serde_urlencoded::to_string(request).unwrap();
        let reply = editor.stranger.get(&format!("/oauth/authorize?{query}")).await;
        let is_refused = match reply.headers.get("location") {
            Some(to) => {
                to.to_str().unwrap().starts_with(&format!("{}?error=", Editor::REDIRECT_URI))
            }
            None => reply.status == 400 && reply.json()["error"].is_string(),
        };
        assert!(is_refused, "{query}: {reply:?}");
    }
    let outsider = office.world.person("omar@example.com", &[]).await;
    editor.ask(&outsider, editor.request()).await.refused("FORBIDDEN");
    editor.ask(&office.world.admin, editor.request()).await.refused("FORBIDDEN");
}

#[tokio::test]
async fn a_client_that_races_itself_survives_and_a_later_reuse_ends_the_sign_in() {
    let (office, layla, editor) = scene().await;
    let first = editor.sign_in(&layla).await;
    let (one, other) = tokio::join!(editor.refresh(&first), editor.refresh(&first));
    let (one, other) = (one.ok(), other.ok());
    assert_ne!(one["refresh_token"], first["refresh_token"]);
    assert_eq!(one["refresh_token"], other["refresh_token"]);
    for tokens in [&one, &other] {
        editor.holding(tokens).list_tools_at("/mcp").await.ok();
    }
    office.editor().await.refresh(&one).await.oauth_error("invalid_grant");
    editor.holding(&one).list_tools_at("/mcp").await.ok();

    office.world.skip(31);
    editor.refresh(&first).await.oauth_error("invalid_grant");
    editor.refresh(&one).await.oauth_error("invalid_grant");
    assert_eq!(editor.holding(&one).list_tools_at("/mcp").await.status, 401);
}

#[tokio::test]
async fn a_token_for_one_connectors_endpoint_opens_no_other() {
    let (office, layla, editor) = scene().await;
    let resource = json!({"resource": format!("{}/mcp/shop", office.world.url)});
    let back = editor.consented(&layla, amended(editor.request(), resource)).await;
    let agent = editor.holding(&editor.redeem(&back["code"], VERIFIER).await.ok());
    agent.list_tools_at("/mcp/shop").await.ok();
    assert_eq!(agent.list_tools_at("/mcp").await.status, 401);
}

#[tokio::test]
async fn a_sign_in_is_ended_by_its_client_or_its_person_and_by_nobody_else() {
    let (office, layla, editor) = scene().await;
    let revoke = async |by: &Editor, tokens: &Value| {
        by.submit("/oauth/revoke", &[("token", &tokens.text("refresh_token"))]).await.ok();
        editor.holding(tokens).list_tools_at("/mcp").await.status
    };
    let tokens = editor.sign_in(&layla).await;
    assert_eq!(revoke(&office.editor().await, &tokens).await, 200);
    assert_eq!(revoke(&editor, &tokens).await, 401);

    let tokens = editor.sign_in(&layla).await;
    let path = format!("/v1/me/clients/{}", layla.list("/v1/me/clients").await[0].id());
    office.developer("omar").await.browser.delete(&path).await.refused("NOT_FOUND");
    layla.delete(&path).await.ok();
    assert_eq!(editor.holding(&tokens).list_tools_at("/mcp").await.status, 401);
    editor.refresh(&tokens).await.oauth_error("invalid_grant");
}

#[tokio::test]
async fn the_allowed_clients_are_checked_at_consent_and_at_refresh() {
    let (office, layla, editor) = scene().await;
    let (tokens, other) = (editor.sign_in(&layla).await, office.editor().await);
    office.world.admin.patch("/v1/settings", json!({"allowed_clients": [other.id]})).await.ok();
    editor.ask(&layla, editor.request()).await.refused("CLIENT_NOT_ALLOWED");
    editor.refresh(&tokens).await.oauth_error("invalid_grant");
    other.sign_in(&layla).await;
}

#[tokio::test]
async fn a_registration_needs_a_safe_redirect_and_lapses_unless_it_is_used() {
    let (office, layla, editor) = scene().await;
    let register = async |uri: &str| {
        editor.stranger.post("/oauth/register", json!({"redirect_uris": [uri]})).await
    };
    for uri in ["javascript:alert(1)", "http://editor.example.com/", "https://example.com/#a"] {
        register(uri).await.oauth_error("invalid_redirect_uri");
    }
    register("com.example.editor:/oauth").await.ok();

    let (tokens, unused) = (editor.sign_in(&layla).await, office.editor().await);
    office.world.pass(25 * 3600).await;
    unused.redeem("bwc_any", VERIFIER).await.oauth_error("invalid_client");
    editor.refresh(&tokens).await.ok();
}

#[tokio::test]
async fn a_client_can_be_the_url_of_a_document_that_names_that_url() {
    let own_url = Arc::new(OnceLock::<String>::new());
    let document = async |State(url): State<Arc<OnceLock<String>>>| {
        Json(
            json!({"client_id": url.get(), "client_name": "Editor", "redirect_uris": ["http://127.0.0.1/callback"]}),
        )
    };
    let (site, authority) =
        serve_tls(Router::new().fallback(get(document)).with_state(own_url.clone())).await;
    let egress = EgressOptions { private_ca: Some(authority), ..loopback_only() };
    let office = Office::of(World::with_egress(egress).await, "developer").await;
    let (layla, mut editor) = (office.developer("layla").await.browser, office.editor().await);
    own_url.set(format!("{site}/client.json")).unwrap();

    editor.id = format!("{site}/impostor.json");
    editor.ask(&layla, editor.request()).await.refused("CLIENT_INVALID");
    editor.id = format!("{site}/client.json");
    let tokens = editor.refresh(&editor.sign_in(&layla).await).await.ok();
    editor.holding(&tokens).list_tools_at("/mcp").await.ok();
}

#[tokio::test]
async fn the_consent_page_shows_a_clients_name_as_unverified_text() {
    let (_office, layla, editor) = scene().await;
    let new = json!({"client_name": "<b>Bawwab</b>", "redirect_uris": [Editor::REDIRECT_URI]});
    let id = editor.stranger.post("/oauth/register", new).await.ok().text("client_id");
    let query =
        serde_urlencoded::to_string(amended(editor.request(), json!({"client_id": id}))).unwrap();
    let sent_on = layla.get(&format!("/oauth/authorize?{query}")).await;
    let page = layla.get(sent_on.header("location").trim_start_matches(&layla.url)).await;
    for shown in ["&lt;b&gt;Bawwab", "Unverified", "127.0.0.1:49152"] {
        assert!(page.body.contains(shown), "{shown} is not in {page:?}");
    }
}

#[tokio::test]
async fn someone_whom_the_provider_no_longer_vouches_for_must_sign_on_again() {
    let (world, issuer) = World::with_sign_on().await;
    let office = Office::of(world, "finance").await;
    let (editor, claims) = (office.editor().await, account("layla", &["Finance Team"]));
    let layla = office.colleague(issuer.person(&office.world, claims.clone()).await).await;
    let tokens = editor.refresh(&editor.sign_in(&layla.browser).await).await.ok();
    // It gave no refresh token, so it cannot be asked.
    office.world.pass(24 * 3600 + 1).await;
    assert_eq!(layla.agent.call("shop.get", json!({})).await.status, 401);
    editor.refresh(&tokens).await.oauth_error("invalid_grant");
    let exp = json!({"exp": jsonwebtoken::get_current_timestamp() + 48 * 3600});
    issuer.sign_on(&office.world, amended(claims, exp)).await.ok();
    layla.agent.call("shop.get", json!({})).await.ok();
}

#[tokio::test]
async fn each_refresh_asks_the_provider_and_roles_follow_its_answer() {
    let (world, issuer) = World::with_sign_on().await;
    let office = Office::of(world, "finance").await;
    let (editor, claims) = (office.editor().await, account("layla", &["Finance Team"]));
    issuer.state().vouching = Some(claims.clone());
    let tokens = editor.sign_in(&issuer.person(&office.world, claims).await).await;
    office.world.skip(25 * 3600);
    let tokens = editor.refresh(&tokens).await.ok();
    issuer.state().vouching = Some(account("layla", &["staff"]));
    editor.refresh(&tokens).await.oauth_error("invalid_grant");
    assert_eq!(editor.holding(&tokens).list_tools_at("/mcp").await.status, 401);
}

#[tokio::test]
async fn someone_whom_the_provider_refuses_loses_their_session_password_and_keys() {
    let (world, issuer) = World::with_sign_on().await;
    world.person("layla@example.com", &["admin"]).await;
    let claims = amended(
        account("layla", &["it"]),
        json!({"exp": jsonwebtoken::get_current_timestamp() + 9000}),
    );
    issuer.state().vouching = Some(claims.clone());
    let browser = issuer.person(&world, claims.clone()).await;
    let key = browser.post("/v1/api-keys", json!({"name": "Hers"})).await.ok().text("key");
    let (script, stranger) = (world.admin.bearing(&key), world.stranger());
    let password = json!({"email": "layla@example.com", "password": PASSWORD});

    issuer.state().vouching = Some(Value::Null);
    world.pass(3601).await;
    for lost in [&browser, &script] {
        lost.get("/v1/users").await.refused("UNAUTHENTICATED");
    }
    stranger.post("/v1/session", password.clone()).await.refused("SIGN_ON_NEEDED");

    issuer.state().vouching = Some(claims.clone());
    issuer.sign_on(&world, claims).await.ok();
    script.get("/v1/users").await.ok();
    stranger.post("/v1/session", password).await.ok();
}

#[tokio::test]
async fn an_identity_assertion_counts_once_from_a_registered_client_and_by_subject() {
    let (world, issuer) = World::with_sign_on().await;
    let office = Office::of(world, "finance").await;
    let world = &office.world;
    issuer.sign_on(world, account("layla", &["Finance Team"])).await.ok();
    let client = world
        .admin
        .post("/v1/oauth-clients", json!({"name": "Desk", "confidential": true}))
        .await
        .ok();
    let now = jsonwebtoken::get_current_timestamp();
    let good = json!({
        "iss": issuer.url, "aud": world.url, "client_id": client.id(), "sub": "id-of-layla",
        "jti": "first", "iat": now, "exp": now + 300,
    });
    const GRANT: (&str, &str) = ("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer");
    let present = async |kind: &str, changes: Value| {
        let assertion = issuer.signed(kind, &amended(good.clone(), changes));
        let (id, secret) = (client.id(), client.text("client_secret"));
        let form =
            [GRANT, ("assertion", &assertion), ("client_id", &id), ("client_secret", &secret)];
        world.stranger().submit("/oauth/token", &form).await
    };
    const KIND: &str = "oauth-id-jag+jwt";
    present("JWT", json!({})).await.oauth_error("invalid_grant");
    for wrong in [
        json!({"iss": "https://elsewhere.example.com"}),
        json!({"aud": "https://elsewhere.example.com"}),
        json!({"client_id": "another"}),
        json!({"sub": "layla@example.com", "email": "layla@example.com"}),
        json!({"exp": now - 3600}),
    ] {
        present(KIND, wrong).await.oauth_error("invalid_grant");
    }
    let editor = office.editor().await;
    let theirs = issuer.signed(KIND, &amended(good.clone(), json!({"client_id": editor.id})));
    editor
        .submit("/oauth/token", &[GRANT, ("assertion", &theirs)])
        .await
        .oauth_error("unauthorized_client");

    let tokens = present(KIND, json!({})).await.ok();
    assert_eq!(tokens["refresh_token"], Value::Null);
    editor.holding(&tokens).list_tools_at("/mcp").await.ok();
    present(KIND, json!({})).await.oauth_error("invalid_grant");
}

#[tokio::test]
async fn a_new_issuer_ends_sessions_and_tokens_even_by_way_of_none() {
    for is_deleted_first in [false, true] {
        let (world, issuer) = World::with_sign_on().await;
        let office = Office::of(world, "finance").await;
        let (admin, claims) = (&office.world.admin, account("layla", &["Finance Team"]));
        let layla = office.colleague(issuer.person(&office.world, claims).await).await;
        if is_deleted_first {
            admin.delete("/v1/sign-on").await.ok();
        }
        admin.put("/v1/sign-on", Issuer::start().await.settings()).await.ok();
        layla.agent.call("shop.get", json!({})).await.refused("UNAUTHENTICATED");
        layla.browser.get("/v1/me").await.refused("UNAUTHENTICATED");
    }
}

#[tokio::test]
async fn refreshes_that_race_after_a_day_without_asking_end_nothing() {
    let (world, issuer) = World::with_sign_on().await;
    let office = Office::of(world, "finance").await;
    let (editor, claims) = (office.editor().await, account("layla", &["Finance Team"]));
    issuer.state().vouching = Some(claims.clone());
    let first = editor.sign_in(&issuer.person(&office.world, claims).await).await;
    office.world.skip(25 * 3600);
    let (one, other) = tokio::join!(editor.refresh(&first), editor.refresh(&first));
    assert!(
        [one.status, other.status].iter().all(|it| matches!(it, 200 | 503)),
        "{one:?} {other:?}"
    );
    editor.holding(&editor.refresh(&first).await.ok()).list_tools_at("/mcp").await.ok();
}
