//! Webhooks tell another system of what needs a person.

use crate::support::*;

const DAY: i64 = 86_400;
/// How long a message to a chat waits for others to join it.
const GATHERING: i64 = 5;

/// A webhook, and the system that it tells.
struct Receiver {
    inbox: Inbox,
    created: Value,
    path: String,
}

impl Receiver {
    async fn subscribe(world: &World, mut new: Value) -> Self {
        let inbox = Inbox::start().await;
        new["url"] = json!(inbox.url);
        let created = world.admin.post("/v1/webhooks", new).await.ok();
        Self { inbox, path: format!("/v1/webhooks/{}", created.id()), created }
    }

    /// The bodies that have come since it was last asked, each with a good signature.
    async fn news(&self, world: &World) -> Value {
        world.pass(0).await;
        self.inbox.take_verified(&self.created.text("signing_secret")).into()
    }

    async fn last_delivery(&self, world: &World) -> Value {
        world.admin.list(&format!("{}/deliveries", self.path)).await[0].take()
    }
}

#[tokio::test]
async fn each_turn_of_a_held_call_is_told_with_a_link_and_without_its_arguments() {
    let (world, _shop, agent) = World::with_shop().await;
    let receiver = Receiver::subscribe(&world, json!({})).await;
    let policy =
        json!({"tool_pattern": "refund", "sla_seconds": 60, "escalate_to_role": "director"});
    world.admin.post("/v1/approval-policies", policy).await.ok();
    agent.call("shop.get", json!({})).await.ok();
    let arguments = json!({"customer": "Private name", "_reason": "Private reason"});
    let id = agent.call("shop.refund", arguments.clone()).await.held();
    agent.call("shop.refund", arguments).await.held();
    let told = async |event: &str, status: &str| {
        let mut news = receiver.news(&world).await;
        assert_eq!(news.each("type"), [event]);
        assert_eq!(news[0]["url"], format!("{}/approvals/{id}", world.url));
        assert!(!news.to_string().contains("Private"), "{news}");
        let data = news[0]["data"].take();
        assert_eq!([data.text("tool"), data.text("status")], ["shop.refund", status]);
        data
    };

    assert_eq!(told("approval.requested", "pending").await["roles"], json!(["approver"]));
    world.pass(60).await;
    let escalated = told("approval.escalated", "pending").await;
    assert_eq!(escalated["roles"], json!(["approver", "director"]));
    world.admin.approve(&id).await.ok();
    agent.collect(&id).await.ok();
    assert_eq!(told("approval.decided", "approved").await["approval_id"], id);
}

#[tokio::test]
async fn a_webhook_hears_only_its_own_events_and_every_end_of_a_wait_is_a_decision() {
    let (world, _shop, agent) = World::with_shop().await;
    let receiver = Receiver::subscribe(&world, json!({"events": ["approval.decided"]})).await;
    let off = Receiver::subscribe(&world, json!({"enabled": false})).await;
    for status in ["rejected", "cancelled", "expired"] {
        let id = agent.call("shop.refund", json!({"to be": status})).await.held();
        if status == "rejected" {
            world.admin.decide(&id, json!({"decision": "reject"})).await.ok();
        } else if status == "cancelled" {
            world.admin.post(&format!("/v1/approvals/{id}/cancel"), json!({})).await.ok();
        } else {
            world.pass(7 * DAY).await;
        }
        let news = receiver.news(&world).await;
        assert_eq!(news.each("type"), ["approval.decided"]);
        assert_eq!(news[0]["data"]["status"], status);
    }
    assert_eq!(off.news(&world).await, json!([]));
}

#[tokio::test]
async fn an_approved_call_that_the_door_then_refuses_is_told_as_cancelled() {
    let (world, _shop, agent) = World::with_shop().await;
    let receiver = Receiver::subscribe(&world, json!({"events": ["approval.decided"]})).await;
    let id = agent.call("shop.refund", json!({})).await.held();
    world.admin.patch(&agent.path, json!({"status": "paused"})).await.ok();
    world.admin.approve(&id).await.ok();
    world.admin.settled(&id).await;

    let news = receiver.news(&world).await;
    let mut told: Vec<String> =
        news.as_array().unwrap().iter().map(|it| it["data"].text("status")).collect();
    // Deliveries are sent side by side.
    told.sort();
    assert_eq!(told, ["approved", "cancelled"]);
}

#[tokio::test]
async fn drift_and_a_change_of_health_are_each_told_once() {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    let receiver = Receiver::subscribe(&world, json!({})).await;
    let connector = world.admin.connect("shop", &shop).await;
    assert_eq!(receiver.news(&world).await, json!([]));
    let told = async |event: &str| {
        world.admin.check(&connector).await;
        world.admin.check(&connector).await;
        let mut news = receiver.news(&world).await;
        assert_eq!(news.each("type"), [event]);
        assert!(news[0].text("url").starts_with(&world.url), "{news}");
        assert_eq!(news[0]["data"]["slug"], "shop");
        news[0]["data"].take()
    };

    shop.state().tools[0]["description"] = json!("Unreviewed");
    shop.state().tools[2] = tool("new");
    let drift = told("drift.detected").await;
    for (how, name) in [("added", "new"), ("changed", "get"), ("dropped", "delete")] {
        assert_eq!(drift[how], json!([name]));
    }
    for (failing, health) in [(Some(401), "needs_reauth"), (None, "connected")] {
        shop.state().failing = failing;
        assert_eq!(told("health.changed").await["health"], health);
    }
}

#[tokio::test]
async fn slack_gets_a_sentence_in_which_a_name_cannot_mention_or_link() {
    let (world, _shop, agent) = World::with_shop().await;
    let receiver = Receiver::subscribe(&world, json!({"format": "slack"})).await;
    world.admin.patch(&agent.path, json!({"name": "<!channel> & co"})).await.ok();
    let id = agent.call("shop.refund", json!({"customer": "Private name"})).await.held();

    world.skip(GATHERING);
    let text = receiver.news(&world).await[0].text("text");
    let link = format!("<{}/approvals/{id}|", world.url);
    for part in ["&lt;!channel&gt; &amp; co", "shop.refund", link.as_str()] {
        assert!(text.contains(part), "{text}");
    }
    assert!(text.matches('<').count() == 1 && !text.contains("Private"), "{text}");
}

#[tokio::test]
async fn a_burst_is_one_message_in_a_chat_and_the_next_waits_a_minute() {
    let (world, _shop, agent) = World::with_shop().await;
    let receiver = Receiver::subscribe(&world, json!({"format": "teams"})).await;
    let cards_after = async |seconds: i64| {
        world.skip(seconds);
        let news = receiver.news(&world).await;
        news.as_array()
            .unwrap()
            .iter()
            .map(|it| it["attachments"][0]["content"].clone())
            .collect::<Vec<_>>()
    };
    for order in 0..12 {
        agent.call("shop.refund", json!({"order": order})).await.held();
    }
    let [burst] = cards_after(GATHERING).await.try_into().unwrap();
    assert!(burst["body"][0]["inlines"][0].text("text").contains("12"), "{burst}");
    assert_eq!(burst["actions"][0]["url"], format!("{}/approvals", world.url));

    let id = agent.call("shop.refund", json!({"order": 12})).await.held();
    assert!(cards_after(GATHERING).await.is_empty());
    let [next] = cards_after(60).await.try_into().unwrap();
    assert_eq!(next["actions"][0]["url"], format!("{}/approvals/{id}", world.url));
}

#[tokio::test]
async fn a_webhook_for_a_role_hears_only_of_its_calls_and_gets_arguments_only_if_asked() {
    let it = Refunds::start().await;
    let asked = json!({"roles": ["finance"], "include_arguments": true});
    let receiver = Receiver::subscribe(&it.world, asked).await;
    let approvers = Receiver::subscribe(&it.world, json!({"roles": ["approver"]})).await;
    it.policy(json!({"when": when("amount", ">", 100), "approver_role": "finance"})).await.ok();
    let small = it.refund(1, "Small").await.held();
    let arguments = json!({"amount": 500, "customer": "Large", "password": "hunter2"});
    it.agent.call("shop.refund", arguments).await.held();

    let news = receiver.news(&it.world).await;
    let shown = json!({"amount": 500, "customer": "Large", "password": "[redacted]"});
    assert_eq!(news.each("type"), ["approval.requested"]);
    assert_eq!(news[0]["data"]["arguments"], shown);
    assert!(!receiver.last_delivery(&it.world).await.to_string().contains("Large"));
    assert_eq!(approvers.news(&it.world).await.each("type"), ["approval.requested"]);
    assert!(approvers.last_delivery(&it.world).await.to_string().contains(&small));
}

#[tokio::test]
async fn a_failed_delivery_is_retried_later_under_the_same_id_even_by_another_instance() {
    let (world, _shop, agent) = World::with_shop().await;
    let receiver = Receiver::subscribe(&world, json!({})).await;
    receiver.inbox.answer_with(503);
    agent.call("shop.refund", json!({})).await.held();
    for (seconds, attempts) in [(0, 1), (600, 2), (600, 3), (0, 3)] {
        world.pass(seconds).await;
        assert_eq!(receiver.inbox.headers("webhook-id").len(), attempts);
    }

    receiver.inbox.answer_with(204);
    world.skip(3600);
    world.another_instance().await.1.do_due_work().await.unwrap();
    // A receiver turns away an old timestamp, so each attempt must have its own.
    let signed_at: i64 = receiver.inbox.headers("webhook-timestamp")[3].parse().unwrap();
    assert!((0..300).contains(&(world.gateway.store.clock.now().timestamp() - signed_at)));

    world.pass(DAY).await;
    let delivery = receiver.last_delivery(&world).await;
    assert_eq!(delivery["status"], "delivered");
    assert_eq!(receiver.inbox.headers("webhook-id"), vec![delivery.id(); 4]);
    assert_eq!(receiver.news(&world).await.each("type"), ["approval.requested"; 4]);
}

#[tokio::test]
async fn a_delivery_that_never_gets_through_is_given_up_and_says_why() {
    let (world, _shop, agent) = World::with_shop().await;
    let receiver = Receiver::subscribe(&world, json!({"events": ["approval.requested"]})).await;
    receiver.inbox.answer_with(500);
    agent.call("shop.refund", json!({})).await.held();
    for _ in 0..12 {
        world.pass(DAY).await;
    }
    let delivery = receiver.last_delivery(&world).await;
    assert_eq!(delivery["status"], "failed");
    assert!(delivery.text("last_error").contains("500"), "{delivery}");
    assert_eq!(delivery["attempts"], receiver.news(&world).await.each("type").len());

    world.pass(DAY).await;
    assert_eq!(receiver.news(&world).await, json!([]));
}

#[tokio::test]
async fn a_webhooks_url_and_signing_secret_cannot_be_read_back() {
    let (world, _shop, agent) = World::with_shop().await;
    let receiver = Receiver::subscribe(&world, json!({})).await;
    assert!(!receiver.created.to_string().contains(SECRET_PATH));
    // It speaks no TLS, and the error of such a request quotes its URL.
    let origin = receiver.created.text("origin").replace("http:", "https:");
    let moved = json!({"url": format!("{origin}/{SECRET_PATH}")});
    assert_eq!(world.admin.patch(&receiver.path, moved).await.ok()["origin"], origin);
    agent.call("shop.refund", json!({})).await.held();
    world.pass(0).await;
    assert!(receiver.last_delivery(&world).await["last_error"].is_string());

    let secret = receiver.created.text("signing_secret").replace("whsec_", "");
    let deliveries = format!("{}/deliveries", receiver.path);
    for path in ["/v1/webhooks", &receiver.path, &deliveries, "/v1/secrets", "/v1/audit-log"] {
        let shown = world.admin.get(path).await.ok().to_string();
        assert!(!shown.contains(SECRET_PATH) && !shown.contains(&secret), "{shown}");
    }
}

#[tokio::test]
async fn an_admin_tests_a_webhook_sees_it_fail_and_retries_with_a_new_secret() {
    let world = World::start().await;
    let (admin, huda) = (&world.admin, world.person("huda@example.com", &["admin"]).await);
    let Receiver { inbox, path, created } =
        Receiver::subscribe(&world, json!({"events": []})).await;
    let badge = async |tone: &str| {
        huda.get("/admin?tab=webhooks").await.body.contains(&format!("badge {tone}"))
    };
    assert!(!badge("ok").await);

    inbox.answer_with(500);
    let failed = admin.post(&format!("{path}/test"), json!({})).await.ok();
    assert_eq!([failed.text("event"), failed.text("status")], ["webhook.test", "failed"]);
    assert_eq!(inbox.take_verified(&created.text("signing_secret")).len(), 1);
    assert!(badge("bad").await && !badge("ok").await);

    inbox.answer_with(200);
    let renewed = admin.post(&format!("{path}/signing-secret"), json!({})).await.ok();
    assert_ne!(renewed["signing_secret"], created["signing_secret"]);
    let retry = format!("{path}/deliveries/{}/retry", failed.id());
    assert_eq!(admin.post(&retry, json!({})).await.ok()["status"], "delivered");
    assert_eq!(inbox.take_verified(&renewed.text("signing_secret")).len(), 1);
    assert!(badge("ok").await);
    admin.post(&retry, json!({})).await.refused("WRONG_STATUS");
}
