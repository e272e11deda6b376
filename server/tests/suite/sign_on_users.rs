//! Single sign-on: which user someone is, the roles that their groups give, and passwords.

use crate::support::*;

async fn user_of(issuer: &Issuer, world: &World, claims: Value) -> Value {
    issuer.sign_on(world, claims).await.ok()["session"]["user"].clone()
}

async fn sign_in(world: &World, email: &str) -> Reply {
    world.stranger().post("/v1/session", json!({"email": email, "password": PASSWORD})).await
}

#[tokio::test]
async fn roles_follow_the_groups_at_each_sign_on_and_in_the_sessions_that_are_open() {
    let (world, issuer) = World::with_sign_on().await;
    let layla = issuer.person(&world, account("layla", &["leads", "Finance Team", "choir"])).await;
    assert_eq!(layla.get("/v1/session").await.ok()["roles"], json!(["approver", "finance"]));

    for _ in 0..2 {
        issuer.sign_on(&world, account("layla", &["staff"])).await.ok();
    }
    assert_eq!(layla.get("/v1/session").await.ok()["roles"], json!([]));
    let rows = world.admin.list("/v1/audit-log?action=user.follow_groups").await;
    assert_eq!(rows.as_array().unwrap().len(), 1);
    assert_eq!(rows[0]["before"]["roles"], json!(["approver", "finance"]));
}

#[tokio::test]
async fn a_user_is_linked_by_a_verified_email_once_and_then_known_by_subject() {
    let (world, issuer) = World::with_sign_on().await;
    let new = json!({"email": "layla@example.com", "roles": []});
    let id = world.admin.post("/v1/users", new).await.ok().id();
    let layla = |changes: Value| amended(account("layla", &["leads"]), changes);
    for unverified in [json!(false), json!("false"), Value::Null] {
        let claims = layla(json!({"email_verified": unverified}));
        issuer.sign_on(&world, claims).await.refused("EMAIL_UNVERIFIED");
    }
    issuer.state().userinfo = Some(layla(json!({"email": "her.own@example.com"})));
    let vouched_for_another = layla(json!({"email_verified": null}));
    assert_ne!(user_of(&issuer, &world, vouched_for_another).await.id(), id);
    issuer.state().userinfo = None;

    let linked = layla(json!({"sub": "the-real-one", "email": "Layla@Example.com"}));
    assert_eq!(user_of(&issuer, &world, linked).await.id(), id);
    let renamed = layla(json!({"sub": "the-real-one", "email": "l.haddad@example.com"}));
    assert_eq!(user_of(&issuer, &world, renamed).await.id(), id);
    issuer.sign_on(&world, layla(json!({"sub": "a-namesake"}))).await.refused("EMAIL_TAKEN");
}

#[tokio::test]
async fn a_newcomer_needs_a_mapped_group_and_an_email_that_is_not_said_to_be_unverified() {
    let (world, issuer) = World::with_sign_on().await;
    let omar = |changes: Value| amended(account("omar", &["staff"]), changes);
    for (changes, code) in [
        (json!({"groups": ["choir", "Staff"]}), "NO_MAPPED_GROUP"),
        (json!({"groups": null}), "NO_MAPPED_GROUP"),
        (json!({"email": null}), "EMAIL_UNVERIFIED"),
        (json!({"email_verified": false}), "EMAIL_UNVERIFIED"),
    ] {
        issuer.sign_on(&world, omar(changes)).await.refused(code);
    }
    assert_eq!(world.admin.list("/v1/users").await.each("email"), ["admin@example.com"]);
    issuer.sign_on(&world, omar(json!({"email_verified": null}))).await.ok();
}

#[tokio::test]
async fn someone_who_has_left_the_groups_loses_everything_until_they_are_in_one_again() {
    let (world, issuer) = World::with_sign_on().await;
    let layla = world.person("layla@example.com", &["admin"]).await;
    let key = layla.post("/v1/api-keys", json!({"name": "Hers"})).await.ok().text("key");
    let too_many = json!({"groups": null, "_claim_names": {"groups": "src1"}});
    let left_out = amended(account("layla", &[]), too_many);
    issuer.sign_on(&world, left_out).await.refused("SIGN_ON_FAILED");
    layla.get("/v1/session").await.ok();

    issuer.sign_on(&world, account("layla", &["choir"])).await.refused("NO_MAPPED_GROUP");
    assert_eq!(world.admin.list("/v1/users").await.each("status"), ["active", "lapsed"]);
    assert_eq!(user_of(&issuer, &world, account("layla", &["it"])).await["status"], "active");
    for ended in [&layla, &world.admin.bearing(&key)] {
        ended.get("/v1/session").await.refused("UNAUTHENTICATED");
    }
    sign_in(&world, "layla@example.com").await.refused("WRONG_PASSWORD");
}

#[tokio::test]
async fn groups_never_take_the_last_admin_away() {
    let (world, issuer) = World::with_sign_on().await;
    issuer.sign_on(&world, account("admin", &[])).await.refused("NO_MAPPED_GROUP");
    assert_eq!(world.admin.get("/v1/session").await.ok()["roles"], json!(["admin"]));
    let demoted = account("admin", &["leads"]);
    let kept = user_of(&issuer, &world, demoted.clone()).await;
    assert_eq!(kept["roles"], json!(["admin", "approver"]));

    issuer.sign_on(&world, account("layla", &["it"])).await.ok();
    assert_eq!(user_of(&issuer, &world, demoted).await["roles"], json!(["approver"]));
}

#[tokio::test]
async fn no_group_lets_a_suspended_user_back_in() {
    let (world, issuer) = World::with_sign_on().await;
    let layla = account("layla", &["it"]);
    let path = format!("/v1/users/{}", user_of(&issuer, &world, layla.clone()).await.id());
    world.admin.patch(&path, json!({"status": "suspended"})).await.ok();
    issuer.sign_on(&world, layla.clone()).await.refused("USER_SUSPENDED");
    world.admin.patch(&path, json!({"status": "active"})).await.ok();
    assert_eq!(user_of(&issuer, &world, layla).await["roles"], json!(["admin"]));
}

#[tokio::test]
async fn passwords_go_off_once_an_admin_has_signed_on_and_an_invitation_still_admits_an_admin() {
    let (world, issuer) = World::with_sign_on().await;
    let admin = &world.admin;
    world.person("omar@example.com", &["approver"]).await;
    let off = amended(issuer.settings(), json!({"passwords": false}));
    issuer.sign_on(&world, account("huda", &["leads"])).await.ok();
    admin.put("/v1/sign-on", off.clone()).await.refused("SIGN_ON_UNTRIED");
    issuer.sign_on(&world, account("admin", &["it"])).await.ok();
    admin.put("/v1/sign-on", off).await.ok();
    admin.put("/v1/sign-on", issuer.settings()).await.ok();
    sign_in(&world, "omar@example.com").await.refused("PASSWORDS_OFF");

    let accept = async |email: &str, role: &str| {
        let invited = admin.post("/v1/users", json!({"email": email, "roles": [role]})).await.ok();
        let link = invited.text("invite_url");
        let accepted = json!({"token": link.rsplit('/').next(), "password": PASSWORD});
        world.stranger().post("/v1/invitations/accept", accepted).await
    };
    accept("samir@example.com", "approver").await.refused("PASSWORDS_OFF");
    let rescued = accept("layla@example.com", "admin").await;
    sign_in(&world, "layla@example.com").await.refused("PASSWORDS_OFF");
    world.stranger().keeping("bawwab_session", &rescued).delete("/v1/sign-on").await.ok();
    sign_in(&world, "omar@example.com").await.ok();
}

#[tokio::test]
async fn a_user_whose_email_the_provider_does_not_verify_links_their_identity_themselves() {
    let (world, issuer) = World::with_sign_on().await;
    let layla = world.person("layla@example.com", &["admin"]).await;
    let claims = amended(account("layla", &["it"]), json!({"email_verified": null}));
    issuer.sign_on(&world, claims.clone()).await.refused("EMAIL_UNVERIFIED");
    let begun = layla.post("/v1/me/identity", json!({})).await;
    let callback = issuer.authorize(&begun.ok().text("authorization_url"), claims.clone());
    layla.keeping("bawwab_sign_on", &begun).post("/v1/sign-on/callback", callback).await.ok();
    let session = issuer.person(&world, claims).await.get("/v1/session").await.ok();
    assert_eq!(session["user"]["email"], "layla@example.com");
}
