//! Triggers: only a signed, fresh and new event starts a workflow.

use crate::support::*;

async fn looking_up(world: &World, agent: &Agent, scheme: &str) -> Flow {
    let node = tool_node("look", "shop.get", json!({"id": {"ref": "event.id"}}));
    world.admin.flow(agent, scheme, json!([node])).await
}

async fn health(world: &World) -> String {
    world.admin.list("/v1/triggers").await[0].text("health")
}

#[tokio::test]
async fn a_bad_signature_starts_nothing_and_the_trigger_still_awaits_its_first_event() {
    let (world, _shop, agent) = World::with_shop().await;
    let flow = looking_up(&world, &agent, "standard").await;
    let (body, now) = (r#"{"id":1}"#, world.gateway.store.clock.now().timestamp());
    let signer = |at: i64, body: &str| flow.signer(&world.url, "evt-1", at, body);
    for sender in [
        world.stranger(),
        world.admin.clone(),
        signer(now, r#"{"id":2}"#),
        signer(now, body).with("webhook-id", "evt-2"),
        signer(now, body).with("webhook-signature", "v1,"),
        signer(now - 600, body),
        signer(now + 600, body),
    ] {
        sender.send("POST", &flow.hook(), body).await.refused("BAD_SIGNATURE");
    }
    signer(now, "{").send("POST", &flow.hook(), "{").await.refused("MALFORMED_JSON");
    assert_eq!(world.admin.executions(&flow).await, json!([]));
    assert_eq!(health(&world).await, "awaiting_first_event");

    assert_eq!(signer(now, body).send("POST", &flow.hook(), body).await.status, 202);
    assert_eq!(health(&world).await, "connected");
}

#[tokio::test]
async fn a_delivery_that_comes_twice_at_once_starts_one_execution() {
    let (world, shop, agent) = World::with_shop().await;
    let (flow, event) = (looking_up(&world, &agent, "standard").await, json!({"id": 1}));
    let (other, _gateway) = world.another_instance().await;
    let (one, two) =
        tokio::join!(flow.send(&world.url, "evt-1", &event), flow.send(&other, "evt-1", &event));
    assert_eq!((one.status.min(two.status), one.status.max(two.status)), (200, 202));
    assert_eq!(one.json()["execution_id"], two.json()["execution_id"]);
    world.admin.execution_when(&flow, "succeeded").await;
    assert_eq!(shop.called(), ["get"]);
}

#[tokio::test]
async fn githubs_ping_starts_nothing_and_nor_does_its_event_under_a_new_delivery_id() {
    let (world, shop, agent) = World::with_shop().await;
    let flow = looking_up(&world, &agent, "github").await;
    let send = async |delivery: &str, body: &'static str| {
        let signature = hmac_of(flow.trigger.text("signing_secret").as_bytes(), body);
        let digits: String = signature.iter().map(|byte| format!("{byte:02x}")).collect();
        let github = world.stranger().with("x-hub-signature-256", &format!("sha256={digits}"));
        github.with("x-github-delivery", delivery).send("POST", &flow.hook(), body).await.status
    };
    assert_eq!(send("1", r#"{"zen": "Keep it simple.", "hook_id": 1}"#).await, 200);
    assert_eq!(health(&world).await, "connected");
    assert_eq!(send("2", "payload=%7B%22id%22%3A7%7D").await, 202);
    assert_eq!(send("3", "payload=%7B%22id%22%3A7%7D").await, 200);
    world.admin.execution_when(&flow, "succeeded").await;
    assert_eq!(shop.state().calls, [("get".to_owned(), json!({"id": 7}))]);
}

#[tokio::test]
async fn the_secret_is_shown_once_and_a_new_one_replaces_it() {
    let (world, _shop, agent) = World::with_shop().await;
    let (admin, mut flow) = (&world.admin, looking_up(&world, &agent, "standard").await);
    let (path, event) = (format!("/v1/triggers/{}", flow.trigger.id()), json!({"id": 1}));
    for read in [path.as_str(), "/v1/audit-log?action=trigger"] {
        let reply = admin.get(read).await;
        assert!(reply.body.contains("Returns") && !reply.body.contains("whsec_"), "{reply:?}");
    }

    let theirs = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";
    admin.patch(&path, json!({"signing_secret": "whsec_AAAA"})).await.invalid("signing_secret");
    admin.patch(&path, json!({"signing_secret": format!("{theirs}\n")})).await.ok();
    flow.send(&world.url, "evt-1", &event).await.refused("BAD_SIGNATURE");
    flow.trigger["signing_secret"] = json!(theirs);
    assert_eq!(flow.send(&world.url, "evt-1", &event).await.status, 202);

    assert_eq!(admin.patch(&path, json!({"enabled": false})).await.ok()["health"], "disabled");
    flow.send(&world.url, "evt-2", &event).await.refused("WRONG_STATUS");
}
