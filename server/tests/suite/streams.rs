//! Streams: every call and audit entry reaches a SIEM, whatever its outages.

use crate::support::*;

struct Siem {
    inbox: Inbox,
    created: Value,
    path: String,
}

impl Siem {
    async fn subscribe(world: &World, mut new: Value) -> Self {
        let inbox = Inbox::start().await;
        (new["url"], new["format"]) = (json!(inbox.url), json!("signed"));
        let created = world.admin.post("/v1/streams", new).await.ok();
        Self { inbox, path: format!("/v1/streams/{}", created.id()), created }
    }

    /// The `data` of the calls and of the audit entries that have come since it was last asked.
    async fn news(&self, world: &World) -> [Value; 2] {
        world.pass(60).await;
        let batches = self.inbox.take_verified(&self.created.text("signing_secret"));
        let events = || batches.iter().flat_map(|it| it["events"].as_array().unwrap());
        ["call", "audit"].map(|kind| {
            events().filter(|it| it["type"] == kind).map(|it| it["data"].clone()).collect()
        })
    }
}

#[tokio::test]
async fn an_outage_only_delays_the_record_and_another_instance_goes_on_from_the_cursor() {
    let (world, _shop, agent) = World::with_shop().await;
    agent.call("shop.get", json!({})).await.ok();
    let siem = Siem::subscribe(&world, json!({})).await;
    assert_eq!(siem.news(&world).await[0], json!([]));

    siem.inbox.answer_with(503);
    for _ in 0..3 {
        agent.call("shop.get", json!({})).await.ok();
        siem.news(&world).await;
    }
    world.admin.patch("/v1/settings", json!({"retention_days": 9})).await.ok();
    let report = world.admin.get(&siem.path).await.ok();
    assert_eq!(report["behind"], 4);
    assert!(report.text("last_error").contains("503"), "{report}");

    siem.inbox.answer_with(200);
    world.skip(60);
    world.another_instance().await.1.do_due_work().await.unwrap();
    let [calls, entries] = siem.news(&world).await;
    let mut made = world.admin.list("/v1/calls").await.each("id");
    made.reverse();
    assert_eq!(calls.each("id"), made[1..]);
    assert_eq!(entries.each("action"), ["settings.update"]);
    assert_eq!(siem.news(&world).await, [json!([]), json!([])]);
    let report = world.admin.get(&siem.path).await.ok();
    assert_eq!(json!([report["behind"], report["last_error"]]), json!([0, null]));
}

#[tokio::test]
async fn a_purge_keeps_what_a_failing_stream_has_yet_to_send_until_it_is_sent_or_paused() {
    for is_paused in [false, true] {
        let (world, _shop, agent) = World::with_shop().await;
        let stored_after_a_purge = async || {
            world.skip(2 * 86_400);
            world.gateway.store.purge().await.unwrap();
            world.data.rows("calls").await
        };
        let siem = Siem::subscribe(&world, json!({})).await;
        world.admin.patch("/v1/settings", json!({"retention_days": 1})).await.ok();
        agent.call("shop.get", json!({})).await.ok();
        siem.news(&world).await;
        siem.inbox.answer_with(503);
        agent.call("shop.get", json!({})).await.ok();
        siem.news(&world).await;
        assert_eq!(stored_after_a_purge().await, 1);

        if is_paused {
            world.admin.patch(&siem.path, json!({"enabled": false})).await.ok();
        } else {
            siem.inbox.answer_with(200);
            assert_eq!(siem.news(&world).await[0].each("tool"), ["shop.get"]);
        }
        assert_eq!(stored_after_a_purge().await, 0);
    }
}

#[tokio::test]
async fn payloads_leave_only_if_an_admin_asks_and_then_redacted() {
    let (world, _shop, agent) = World::with_shop().await;
    agent.call("shop.get", json!({"customer": "zubaydah", "password": "sesame77"})).await.ok();
    agent.call("shop.zubaydah", json!({})).await.refused("NOT_GRANTED");
    world.admin.agent(&[]).await.call("shop.refund", json!({})).await.refused("NOT_GRANTED");
    let plain = Siem::subscribe(&world, json!({"from_start": true})).await;
    let full = Siem::subscribe(&world, json!({"from_start": true, "include_payloads": true})).await;

    let [calls, entries] = plain.news(&world).await;
    assert_eq!(calls.each("tool"), ["shop.get", "", "shop.refund"]);
    assert!(!format!("{calls}{entries}").contains("zubaydah"));
    assert_eq!(entries[0]["sequence"], 1);
    let [calls, _] = full.news(&world).await;
    assert_eq!(calls[0]["arguments"], json!({"customer": "zubaydah", "password": "[redacted]"}));

    let member = world.person("member@example.com", &["member"]).await;
    member.patch(&plain.path, json!({"include_payloads": true})).await.refused("FORBIDDEN");
}

#[tokio::test]
async fn a_held_call_is_sent_when_it_is_held_and_again_when_it_ends() {
    let (world, _shop, agent) = World::with_shop().await;
    let siem = Siem::subscribe(&world, json!({})).await;
    let approval = agent.call("shop.refund", json!({})).await.held();
    assert_eq!(siem.news(&world).await[0].each("outcome"), ["held"]);
    world.admin.approve(&approval).await.ok();
    world.admin.settled(&approval).await;
    assert_eq!(siem.news(&world).await[0].each("outcome"), ["succeeded"]);
}

#[tokio::test]
async fn its_credential_goes_to_its_receiver_and_nowhere_else() {
    let world = World::start().await;
    let new = json!({"auth_header": "x-siem-key", "auth_value": "sesame77", "from_start": true});
    let siem = Siem::subscribe(&world, new).await;
    world.pass(0).await;
    assert_eq!(siem.inbox.headers("x-siem-key"), ["sesame77"]);
    let elsewhere = Inbox::start().await;
    world.admin.patch(&siem.path, json!({"url": elsewhere.url})).await.invalid("auth_value");
    let dump = world.data.dump().await;
    assert!(!dump.contains("sesame77") && !dump.contains(SECRET_PATH));
}
