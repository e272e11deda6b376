//! Data that earlier formats wrote, opened by today's code. Each folder of `tests/formats` has a
//! backup, its key, and the facts that `end2end/make-format.js` noted while it made them.

use std::{
    fs,
    path::{Path, PathBuf},
};

use bawwab_connectors::{EgressOptions, StdioServers};
use bawwab_store::{Clock, RestoreMode};

use crate::support::*;

fn formats() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats");
    let found: Vec<_> = fs::read_dir(&folder).unwrap().map(|it| it.unwrap().path()).collect();
    assert!(found.contains(&folder.join("0001")));
    found
}

/// A fixture at work, with the clock put back to when it was made.
struct Revived {
    world: World,
    shop: Upstream,
    facts: Value,
}

impl Revived {
    async fn open(format: &Path) -> Self {
        println!("Opening {}", format.display());
        let read = |name: &str| fs::read_to_string(format.join(name)).unwrap();
        let facts: Value = serde_json::from_str(&read("facts.json")).unwrap();
        let (data, clock) = (Data::empty().await, Clock::default());
        data.put_key(&read("secret_key"));
        let restored = data
            .location()
            .restore(&format.join("backup.jsonl"), RestoreMode::Resume)
            .await
            .unwrap();

        assert!(data.run("audit verify").await.succeeded().contains("intact"));
        clock.advance(restored.made_at - clock.now());

        // Its servers' ports are long gone, so a proxy takes every request to this one.
        let shop = Upstream::start(facts["tools"].as_array().unwrap().clone()).await;
        let proxy = Some(Proxy::leading_to(&shop.endpoint).await.url);
        let egress = EgressOptions { proxy, ..loopback_only() };
        let (url, gateway) = instance(&data, clock, egress, StdioServers::default()).await;
        let (tenant_id, api_key) = (facts.text("tenant_id"), facts.text("api_key"));
        let admin = Client::stranger(&url).bearing(&api_key).with("x-tenant-id", &tenant_id);
        Self { world: World { url, data, gateway, tenant_id, admin }, shop, facts }
    }

    async fn assert_that_all_works(&self) {
        let Self { world, shop, facts } = self;
        let browser = world.stranger().with("cookie", &facts.text("cookie"));
        browser.get("/v1/settings").await.ok();
        world.stranger().post("/v1/session", facts["sign_in"].clone()).await.ok();
        let (once, unit) = (world.admin.with("idempotency-key", "once"), &facts["org_node"]);
        let replayed = once.post("/v1/org-nodes", unit["asked"].clone()).await.ok();
        assert_eq!(replayed["id"], unit["id"]);

        let found = world.admin.list("/v1/calls?q=A-1").await;
        assert_eq!(found.each("tool"), ["shop.refund", "shop.lookup"]);
        if let Some(then) = facts["receipt"].as_object() {
            let now = world.admin.get(&format!("/v1/calls/{}/receipt", found[0].id())).await.ok();
            assert_eq!([&now["statement"], &now["result"]], [&then["statement"], &then["result"]]);
        }

        let agent = world.stranger().bearing(&facts.text("token"));
        agent.call("shop.lookup", json!({"order": "A-1"})).await.ok();
        assert!(shop.was_just_sent(&facts.text("shop_token")));
        agent.call("shop.erase", json!({})).await.refused("NOT_GRANTED");
        let result = agent.collect(&facts.text("finished")).await.ok();
        assert_eq!(result["content"][0]["text"], "Did refund.");

        let (pending, arguments) = (facts["pending"].id(), &facts["pending"]["arguments"]);
        assert_eq!(agent.call("shop.refund", arguments.clone()).await.held(), pending);
        browser.approve(&pending).await.ok();
        assert_eq!(
            agent.collect(&pending).await.ok()["structuredContent"]["arguments"],
            *arguments
        );
        let is_delivered = || shop.state().requests.iter().any(|(url, _)| url.ends_with("/news"));
        eventually("the webhook's delivery", async || {
            world.pass(0).await;
            is_delivered().then_some(())
        })
        .await;

        if let Some(token) = facts["personal_token"].as_str() {
            world.stranger().bearing(token).call("own.lookup", json!({})).await.ok();
            assert!(shop.was_just_sent(&facts.text("shop_token")));
        }
        if facts["trigger"].is_object() {
            let flow = Flow { path: facts.text("workflow"), trigger: facts["trigger"].clone() };
            let now = world.gateway.store.clock.now().timestamp();
            let sent =
                flow.signer(&world.url, "evt-1", now, "{}").post(&flow.hook(), json!({})).await;
            assert_eq!(sent.status, 202, "{sent:?}");
            world.admin.execution_when(&flow, "succeeded").await;
        }
        assert!(world.data.run("audit verify").await.succeeded().contains("intact"));
    }
}

/// An answer may have gained fields since.
fn includes(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (_, Value::Object(fields)) => fields.iter().all(|(name, it)| includes(&now[name], it)),
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| includes(now, then))
        }
        _ => now == then,
    }
}

#[tokio::test]
async fn everything_that_an_earlier_format_wrote_is_found_and_works() {
    for format in formats() {
        let revived = Revived::open(&format).await;
        for (path, then) in revived.facts["lists"].as_object().unwrap() {
            let mut now = revived.world.admin.list(path).await;
            // Restoring is audited, and so is reading these very lists.
            let last = then[0]["sequence"].as_i64().filter(|_| path.contains("audit-log"));
            let is_expected = |row: &Value| {
                let expected = ["tenant.restore", "call_log.start", "account.read_results"];
                last.is_some()
                    && row["sequence"].as_i64() > last
                    && expected.contains(&&*row.text("action"))
            };
            now.as_array_mut().unwrap().retain(|row| !is_expected(row));
            assert!(includes(&now, then), "{path} was {then} and is {now}");
        }
        let sign_on = &revived.world.admin.get("/v1/sign-on").await.ok()["sign_on"];
        assert!(includes(sign_on, &revived.facts["sign_on"]), "The sign-on is {sign_on}");
        revived.assert_that_all_works().await;
    }
}

#[tokio::test]
async fn a_rotation_moves_all_that_an_earlier_format_sealed() {
    for format in formats() {
        let revived = Revived::open(&format).await;
        let World { data, gateway, .. } = &revived.world;
        let rotated = data.rotate_beside(gateway).await;
        assert!(data.sealed_under(&rotated.new_id).await > 0);
        revived.assert_that_all_works().await;
    }
}
