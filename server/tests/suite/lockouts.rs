//! Nobody keeps a way in that should have ended, and nobody is locked out by a stranger.

use crate::support::*;

async fn accept(world: &World, invited: &Value) -> Reply {
    let accepted =
        json!({"token": invited.text("invite_url").rsplit('/').next(), "password": PASSWORD});
    world.stranger().post("/v1/invitations/accept", accepted).await
}

#[tokio::test]
async fn the_invitations_of_an_admin_end_with_their_role() {
    for ending in [json!({"status": "suspended"}), json!({"roles": []})] {
        let world = World::start().await;
        let omar = world.person("omar@example.com", &["admin"]).await;
        let invited = omar
            .post("/v1/users", json!({"email": "huda@example.com", "roles": ["admin"]}))
            .await
            .ok();
        let id = omar.get("/v1/session").await.ok()["user"].id();
        world.admin.patch(&format!("/v1/users/{id}"), ending).await.ok();
        accept(&world, &invited).await.refused("LINK_INVALID");
    }
}

#[tokio::test]
async fn an_admin_who_has_not_opened_their_invitation_is_not_counted() {
    let world = World::start().await;
    let admin = &world.admin;
    let own = format!("/v1/users/{}", admin.get("/v1/session").await.ok()["user"].id());
    let invited = admin
        .post("/v1/users", json!({"email": "huda@example.com", "roles": ["admin"]}))
        .await
        .ok();
    admin.patch(&own, json!({"roles": []})).await.refused("LAST_ADMIN");
    accept(&world, &invited).await.ok();
    admin.patch(&own, json!({"roles": []})).await.ok();
}

async fn sign_in(browser: &Client, email: &str, password: &str) -> Reply {
    browser.post("/v1/session", json!({"email": email, "password": password})).await
}

/// A browser in which this new user has signed in, and whose session is over.
async fn browser_of(world: &World, email: &str) -> Client {
    world.person(email, &[]).await;
    let reply = sign_in(&world.stranger(), email, PASSWORD).await;
    let mut cookies = reply.headers.get_all("set-cookie").iter().map(|it| it.to_str().unwrap());
    let cookie = cookies.find(|it| it.starts_with("bawwab_browser=")).unwrap();
    world.stranger().with("cookie", cookie.split(';').next().unwrap())
}

#[tokio::test]
async fn guesses_lock_out_only_unknown_browsers_and_leave_two_audit_entries() {
    let (world, omar) = (World::start().await, "omar@example.com");
    let (own, anothers) =
        (browser_of(&world, omar).await, browser_of(&world, "huda@example.com").await);
    for _ in 0..15 {
        sign_in(&world.stranger(), omar, "a guess").await;
    }
    sign_in(&own, omar, PASSWORD).await.ok();
    let refusal = sign_in(&anothers, omar, PASSWORD).await;
    refusal.refused("TOO_MANY_ATTEMPTS");
    assert_eq!(refusal.header("retry-after"), "900");
    for _ in 0..9 {
        sign_in(&own, omar, "a guess").await.refused("WRONG_PASSWORD");
    }
    sign_in(&own, omar, PASSWORD).await.refused("TOO_MANY_ATTEMPTS");
    for action in ["session.fail", "session.lock"] {
        assert_eq!(world.admin.entries(action).await.each("action"), [action]);
    }
}

#[tokio::test]
async fn guesses_that_name_another_tenant_are_audited_too() {
    let world = World::start().await;
    let guess = json!({"email": "omar@example.com", "password": "a guess", "tenant": "Nowhere"});
    world.person("omar@example.com", &[]).await;
    for _ in 0..11 {
        world.stranger().post("/v1/session", guess.clone()).await;
    }
    for action in ["session.fail", "session.lock"] {
        eventually(action, async || world.admin.entries(action).await.get(0).map(drop)).await;
    }
}
