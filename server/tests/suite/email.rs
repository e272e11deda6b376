//! Email: to those who can decide, and for invitations and lost passwords.

use crate::support::*;

/// With the invitations of these people sent and read.
async fn with_people(people: &[(&str, &[&str])]) -> (Refunds, MailServer, Vec<Client>) {
    let (world, mail) = World::with_mail().await;
    let mut signed_in = Vec::new();
    for (name, roles) in people {
        signed_in.push(world.person(&format!("{name}@example.com"), roles).await);
    }
    world.pass(0).await;
    assert_eq!(mail.take().len(), people.len());
    (Refunds::of(world).await, mail, signed_in)
}

fn token_in(mail: &Mail) -> String {
    mail.text.split("/invite/").nth(1).unwrap().lines().next().unwrap().to_owned()
}

async fn choose_password(world: &World, token: &str) -> Reply {
    world
        .stranger()
        .post(
            "/v1/invitations/accept",
            json!({"token": token, "password": "a new password, at last"}),
        )
        .await
}

async fn ask_for_link(world: &World, mail: &MailServer, email: &str) -> Mail {
    world.stranger().post("/v1/password-reset", json!({"email": email})).await.ok();
    eventually("the email", async || {
        world.pass(0).await;
        mail.take().pop()
    })
    .await
}

#[tokio::test]
async fn a_burst_is_one_email_to_each_who_can_decide_in_their_language_and_without_arguments() {
    let (it, mail, people) =
        with_people(&[("huda", &["legal"]), ("layla", &["finance"]), ("omar", &["finance"])]).await;
    people[1].patch("/v1/session", json!({"language": "ar"})).await.ok();
    people[2].patch("/v1/session", json!({"language": "en"})).await.ok();
    it.policy(json!({"approver_role": "finance"})).await.ok();
    let first = it.refund(1, "Haddad").await.held();
    for amount in 2..=12 {
        it.refund(amount, "Haddad").await.held();
    }

    it.world.pass(5).await;

    let [layla, omar] = <[Mail; 2]>::try_from(mail.take()).unwrap();
    assert_eq!([&layla.to, &omar.to], ["layla@example.com", "omar@example.com"]);
    assert!(layla.text.contains("يطلب") && !layla.text.contains("wants"), "{}", layla.text);
    assert!(
        omar.text.starts_with(&format!(
            "Assistant wants to run shop.refund.\n{}/approvals/{first}\n",
            it.world.url
        )),
        "{}",
        omar.text
    );
    assert!(omar.text.contains("The others are in the queue") && !omar.text.contains("Haddad"));
    assert!(!format!("{layla:?}{omar:?}").contains('⟦'));
}

#[tokio::test]
async fn the_next_email_waits_five_minutes_and_leaves_out_what_has_been_decided() {
    let (it, mail, _) = with_people(&[]).await;
    it.refund(1, "a").await.held();
    it.world.pass(5).await;
    assert_eq!(mail.take().len(), 1);
    let (decided, waiting) = (it.refund(2, "a").await.held(), it.refund(3, "a").await.held());
    it.world.pass(60).await;
    assert!(mail.take().is_empty());
    it.world.admin.decide(&decided, json!({"decision": "reject"})).await.ok();

    it.world.pass(240).await;

    let text = mail.take().remove(0).text;
    assert!(text.contains(&waiting) && !text.contains(&decided), "{text}");
}

#[tokio::test]
async fn arguments_appear_redacted_if_an_admin_asks_and_a_covered_call_is_no_news() {
    let (it, mail, _) = with_people(&[]).await;
    it.world.admin.patch("/v1/settings", json!({"arguments_in_email": true})).await.ok();
    it.give(&it.world.admin, json!({"when": when("amount", "<", 100)})).await.ok();
    it.refund(5, "Small").await.ok();
    it.agent
        .call("shop.refund", json!({"customer": "Haddad", "password": "hunter22"}))
        .await
        .held();

    it.world.pass(5).await;

    let text = mail.take().remove(0).text;
    assert!(
        text.contains(r#"{"customer":"Haddad","password":"[redacted]"}"#)
            && !text.contains("Small"),
        "{text}"
    );
}

#[tokio::test]
async fn a_scope_question_is_emailed_to_those_who_can_answer_it() {
    let (it, mail, _) = with_people(&[("layla", &["approver"])]).await;
    let question = it.world.staff(&[], None).await.ask(&it.world.admin).await;
    it.world.pass(5).await;
    let [only] = <[Mail; 1]>::try_from(mail.take()).unwrap();
    assert!(only.to == "admin@example.com" && only.text.contains(&question), "{only:?}");
}

#[tokio::test]
async fn an_invitation_is_emailed_once_the_mail_server_is_back() {
    let (world, mail) = World::with_mail().await;
    *mail.is_down.lock() = true;
    let invited =
        world.admin.post("/v1/users", json!({"email": "omar@example.com", "roles": []})).await.ok();
    assert_eq!(invited["emailed"], true);
    world.pass(0).await;
    *mail.is_down.lock() = false;

    world.pass(5).await;
    world.pass(60).await;

    let [only] = <[Mail; 1]>::try_from(mail.take()).unwrap();
    assert!(
        only.text.contains(&invited.text("invite_url")) && !only.text.contains('⟦'),
        "{only:?}"
    );
    choose_password(&world, &token_in(&only)).await.ok();
}

#[tokio::test]
async fn a_link_for_a_lost_password_works_once_within_an_hour_and_ends_the_old_sessions() {
    let (it, mail, people) = with_people(&[("layla", &[])]).await;
    let world = &it.world;
    let late = ask_for_link(world, &mail, " Layla@Example.com").await;
    world.skip(3601);
    choose_password(world, &token_in(&late)).await.refused("LINK_INVALID");

    let token = token_in(&ask_for_link(world, &mail, "layla@example.com").await);
    people[0].get("/v1/session").await.ok();
    choose_password(world, &token).await.ok();

    people[0].get("/v1/session").await.refused("UNAUTHENTICATED");
    choose_password(world, &token).await.refused("LINK_INVALID");
    assert_eq!(
        world.admin.list("/v1/audit-log?action=user.send_password_link").await.each("id").len(),
        2
    );
}

#[tokio::test]
async fn a_stranger_learns_nothing_from_asking_and_someone_without_a_password_gets_no_link() {
    let (it, mail, _) = with_people(&[("layla", &[])]).await;
    let ask = async |email: &str| {
        it.world.stranger().post("/v1/password-reset", json!({"email": email})).await
    };
    for email in ["nobody@example.com", "admin@example.com"] {
        for _ in 0..3 {
            assert_eq!(ask(email).await.status, 204);
        }
        ask(email).await.refused("TOO_MANY_ATTEMPTS");
    }
    assert_eq!(ask_for_link(&it.world, &mail, "layla@example.com").await.to, "layla@example.com");
    assert_eq!(
        it.world.admin.list("/v1/audit-log?action=user.send_password_link").await.each("id").len(),
        1
    );
}

#[tokio::test]
async fn changing_an_address_through_scim_ends_an_open_link_and_gets_no_new_one() {
    let (it, mail, people) = with_people(&[("layla", &["admin"]), ("omar", &[])]).await;
    let token = token_in(&ask_for_link(&it.world, &mail, "layla@example.com").await);
    let path = format!("/scim/v2/Users/{}", people[0].get("/v1/session").await.ok()["user"].id());
    let moved = json!({
        "schemas": ["urn:ietf:params:scim:schemas:core:2.0:User"], "userName": "other@example.com",
    });
    it.world.admin.put(&path, moved).await.ok();

    choose_password(&it.world, &token).await.refused("LINK_INVALID");
    it.world
        .stranger()
        .post("/v1/password-reset", json!({"email": "other@example.com"}))
        .await
        .ok();
    ask_for_link(&it.world, &mail, "omar@example.com").await;
    assert_eq!(
        it.world.admin.list("/v1/audit-log?action=user.send_password_link").await.each("id").len(),
        2
    );
}

#[tokio::test]
async fn someone_whom_the_provider_refuses_gets_no_link() {
    let (it, mail, _) = with_people(&[("layla", &["admin"]), ("omar", &["admin"])]).await;
    let (world, issuer) = (&it.world, Issuer::start().await);
    world.admin.put("/v1/sign-on", issuer.settings()).await.ok();
    let expiry = json!({"exp": jsonwebtoken::get_current_timestamp() + 9000});
    let claims = amended(account("layla", &["it"]), expiry);
    issuer.state().vouching = Some(claims.clone());
    issuer.person(world, claims).await;
    issuer.state().vouching = Some(Value::Null);
    world.pass(3601).await;

    world.stranger().post("/v1/password-reset", json!({"email": "layla@example.com"})).await.ok();

    assert_eq!(ask_for_link(world, &mail, "omar@example.com").await.to, "omar@example.com");
    let sent = world.admin.list("/v1/audit-log?action=user.send_password_link").await;
    assert_eq!(sent.each("id").len(), 1);
}

#[tokio::test]
async fn without_a_mail_server_nothing_claims_to_be_sent() {
    let world = World::start().await;
    let invited =
        world.admin.post("/v1/users", json!({"email": "omar@example.com", "roles": []})).await.ok();
    assert_eq!(invited["emailed"], false);
    world
        .stranger()
        .post("/v1/password-reset", json!({"email": "omar@example.com"}))
        .await
        .refused("NO_MAIL_SERVER");
    assert!(!world.stranger().get("/sign-in").await.body.contains("/lost-password"));
}
