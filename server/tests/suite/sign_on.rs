//! Single sign-on: setting it up, and which answers of a provider are believed.

use bawwab_connectors::EgressOptions;
use jsonwebtoken::{Algorithm, EncodingKey, get_current_timestamp};

use crate::support::*;

const SETTINGS: &str = "/v1/sign-on";
const BEGIN: &str = "/v1/sign-on/begin";
const CALLBACK: &str = "/v1/sign-on/callback";

fn layla() -> Value {
    account("layla", &["leads"])
}

#[tokio::test]
async fn an_issuer_is_checked_on_saving_and_may_be_pasted_as_its_discovery_address() {
    let (world, issuer) = (World::start().await, Issuer::start().await);
    let admin = &world.admin;
    let save = async |it: Value| admin.put(SETTINGS, amended(issuer.settings(), it)).await;
    save(json!({"issuer": format!("{}/elsewhere", issuer.url)})).await.invalid("issuer");
    save(json!({"client_secret": null})).await.invalid("client_secret");
    issuer.state().metadata["issuer"] = json!(world.url);
    save(json!({})).await.invalid("issuer");
    assert_eq!(admin.get(SETTINGS).await.ok()["sign_on"], Value::Null);

    issuer.state().metadata["issuer"] = json!(issuer.url);
    let pasted = format!(" {}/.well-known/openid-configuration\n", issuer.url);
    let saved = save(json!({"issuer": pasted, "scopes": ["groups"]})).await.ok();
    assert_eq!(saved["redirect_uri"], format!("{}/sign-on/callback", world.url));
    assert_eq!(saved["sign_on"]["issuer"], issuer.url);
    issuer.sign_on(&world, layla()).await.ok();
    assert_eq!(issuer.state().asked["scope"], "openid groups");
}

#[tokio::test]
async fn the_provider_is_behind_the_egress_guard() {
    let (world, issuer) =
        (World::with_egress(EgressOptions::default()).await, Issuer::start().await);
    let error = world.admin.put(SETTINGS, issuer.settings()).await.invalid("issuer");
    assert!(error.text("detail").contains("--allow-egress"), "{error}");
}

#[tokio::test]
async fn the_client_secret_is_never_shown_and_goes_to_no_other_origin() {
    let ((world, issuer), other) = (World::with_sign_on().await, Issuer::start().await);
    let admin = &world.admin;
    for path in [SETTINGS, "/v1/secrets", "/v1/audit-log"] {
        assert!(!admin.get(path).await.ok().to_string().contains(CLIENT_SECRET), "{path}");
    }
    admin.delete(&format!("/v1/secrets/{}", world.tenant_id)).await.refused("IN_USE");
    let without_secret = |it: &Issuer| amended(it.settings(), json!({"client_secret": null}));
    admin.put(SETTINGS, without_secret(&other)).await.invalid("client_secret");
    admin.put(SETTINGS, without_secret(&issuer)).await.ok();
    issuer.sign_on(&world, layla()).await.ok();

    issuer.state().metadata["token_endpoint"] = json!(format!("{}/token", other.url));
    issuer.sign_on(&world, layla()).await.refused("SIGN_ON_FAILED");
    assert_eq!(other.state().token_requests, 0);
    admin.put(SETTINGS, other.settings()).await.ok();
    other.sign_on(&world, layla()).await.ok();
    admin.delete(SETTINGS).await.ok();
    assert_eq!(admin.list("/v1/secrets").await, json!([]));
}

#[tokio::test]
async fn a_stranger_must_name_one_of_several_tenants_and_is_told_of_none() {
    let (world, issuer) = (World::start().await, Issuer::start().await);
    let stranger = world.stranger();
    let offer = async || stranger.get("/v1/sign-on/offer").await.ok();
    assert_eq!(offer().await, json!({"offered": false, "needs_tenant": false}));
    world.admin.put(SETTINGS, issuer.settings()).await.ok();
    stranger.post(BEGIN, json!({})).await.ok();

    world.another_tenant("Globex").await;
    assert_eq!(offer().await, json!({"offered": true, "needs_tenant": true}));
    let begin = async |tenant: Option<&str>| stranger.post(BEGIN, json!({"tenant": tenant})).await;
    begin(None).await.invalid("tenant");
    let without = begin(Some("Globex")).await.refused("SIGN_ON_NOT_OFFERED");
    assert_eq!(begin(Some("Initech")).await.json(), without);
    assert!(begin(Some(" ACME ")).await.ok().text("authorization_url").starts_with(&issuer.url));

    world.another_tenant("ACME").await;
    begin(Some("Acme")).await.ok();
    for other_or_either in ["ACME", "acme"] {
        assert_eq!(begin(Some(other_or_either)).await.json(), without);
    }
}

#[tokio::test]
async fn a_callback_works_once_on_any_instance_for_its_own_browser_within_ten_minutes() {
    let (world, issuer) = World::with_sign_on().await;
    let stranger = world.stranger();
    let (late, expired) = issuer.visit(&stranger, layla()).await;
    world.skip(601);
    late.post(CALLBACK, expired).await.refused("SIGN_ON_STALE");
    let (another, _) = issuer.visit(&stranger, layla()).await;
    let (mut browser, callback) = issuer.visit(&stranger, layla()).await;
    for wrong in [&stranger, &another] {
        wrong.post(CALLBACK, callback.clone()).await.refused("SIGN_ON_STALE");
    }
    let denied = amended(callback.clone(), json!({"code": null, "error": "access_denied"}));
    browser.post(CALLBACK, denied).await.refused("SIGN_ON_DENIED");
    let mixed_up = amended(callback.clone(), json!({"iss": world.url}));
    browser.post(CALLBACK, mixed_up).await.refused("SIGN_ON_FAILED");
    assert_eq!(issuer.state().token_requests, 0);

    // Behind one public address, the instances give the same redirect URI.
    browser.url = world.another_instance().await.0;
    issuer.state().asked.insert("redirect_uri".into(), format!("{}/sign-on/callback", browser.url));
    let reply = browser.post(CALLBACK, callback.clone()).await;
    let session = stranger.keeping("bawwab_session", &reply).get("/v1/session").await.ok();
    assert_eq!(session["user"]["email"], "layla@example.com");
    browser.post(CALLBACK, callback).await.refused("SIGN_ON_FAILED");
}

#[tokio::test]
async fn an_id_token_must_be_the_providers_for_this_client_and_attempt_and_in_date() {
    let (world, issuer) = World::with_sign_on().await;
    let is_refused = async |changes: Value, why: &str| {
        let mut claims = layla();
        claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        let problem = issuer.sign_on(&world, claims).await.refused("SIGN_ON_FAILED");
        assert!(problem.text("detail").contains(why), "{changes}: {problem}");
    };
    let now = get_current_timestamp();
    for (changes, why) in [
        (json!({"iss": world.url}), "another issuer"),
        (json!({"iss": null}), "no `iss`"),
        (json!({"aud": "wiki"}), "meant for another client"),
        (json!({"aud": null}), "no `aud`"),
        (json!({"aud": ["wiki", "bawwab"], "azp": "wiki"}), "issued to another client"),
        (json!({"exp": now - 600}), "expired"),
        (json!({"exp": null}), "no `exp`"),
        (json!({"nbf": now + 3000}), "not valid yet"),
        (json!({"nonce": "an earlier one"}), "nonce"),
        (json!({"nonce": null}), "nonce"),
        (json!({"sub": null}), "no `sub`"),
    ] {
        is_refused(changes, why).await;
    }

    let shared = EncodingKey::from_secret(CLIENT_SECRET.as_bytes()).unwrap();
    issuer.state().keys.push(published(&shared, Algorithm::HS256));
    for forger in [(Algorithm::ES256, new_signing_key()), (Algorithm::HS256, shared)] {
        issuer.state().forger = Some(forger);
        is_refused(json!({}), "not signed with a key").await;
    }
    assert_eq!(world.admin.list("/v1/users").await.each("email"), ["admin@example.com"]);
}

#[tokio::test]
async fn what_the_id_token_lacks_comes_from_userinfo_about_the_same_subject() {
    let (world, issuer) = World::with_sign_on().await;
    let nested = amended(issuer.settings(), json!({"groups_claim": "realm.roles"}));
    world.admin.put(SETTINGS, nested).await.ok();
    let bare = json!({"sub": "id-of-layla"});
    let about = amended(layla(), json!({"name": "ليلى", "realm": {"roles": "Finance Team"}}));

    issuer.state().userinfo = Some(amended(about.clone(), json!({"sub": "id-of-omar"})));
    issuer.sign_on(&world, bare.clone()).await.refused("SIGN_ON_FAILED");
    issuer.state().userinfo = Some(about);
    let user = issuer.sign_on(&world, bare).await.ok()["session"]["user"].clone();
    assert_eq!((&user["name"], &user["roles"]), (&json!("ليلى"), &json!(["finance"])));
}

#[tokio::test]
async fn the_console_leads_back_to_the_page_that_was_asked_for_but_never_to_another_site() {
    let (world, issuer) = World::with_sign_on().await;
    let stranger = world.stranger().with("sec-fetch-site", "cross-site");
    for (next, reached) in [("/runs", "/runs"), ("//example.com", "/")] {
        let begun = stranger.get(&format!("/sign-on?next={next}")).await;
        let state = issuer.authorize(begun.header("location"), layla()).text("state");
        let back = format!("/sign-on/callback?code=a-planted-code&state={state}");
        let reply = stranger.keeping("bawwab_sign_on", &begun).get(&back).await;
        assert_eq!(reply.header("location"), reached);
    }
}
