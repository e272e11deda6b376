//! The record at rest: no copy of the data shows an argument or a result.

use std::{fs, path::Path};

use bawwab_store::RestoreMode;

use crate::support::*;

/// The tables' rows, a backup, and SQLite's own files.
async fn copies(data: &Data) -> String {
    let (store, backup) = (data.open().await, tempfile::TempDir::new().unwrap());
    store.back_up(&backup.path().join("all")).await.unwrap();
    let folders = [data.folder.path(), backup.path()].map(|it| fs::read_dir(it).unwrap());
    let files = folders.into_iter().flatten().filter_map(|it| fs::read(it.unwrap().path()).ok());
    files.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect::<String>()
        + &data.dump().await
}

async fn payloads(world: &World) -> Vec<String> {
    let sql = "SELECT request FROM calls WHERE request IS NOT NULL
        UNION ALL SELECT content FROM steps WHERE content IS NOT NULL ORDER BY 1";
    sqlx::query_scalar(sql).fetch_all(&mut world.data.connect().await).await.unwrap()
}

/// Makes a call of each fate, each with a value that starts with `planted`.
async fn plant(world: &World, agent: &Agent) {
    let tools = json!({"allow": ["*"], "builtin": ["run.note"]});
    let manifest = json!({"tools": tools, "hitl": {"default": "auto"}});
    world.admin.put(&format!("{}/manifest", agent.path), manifest).await.ok();
    world.admin.post(&format!("{}/publish", agent.path), json!({})).await.ok();
    agent.call("shop.get", json!({"a": "planted-read"})).await.ok();
    agent.call("shop.delete", json!({"a": "planted-refusal"})).await.refused("TOOL_BLOCKED");
    agent.call("run.note", json!({"text": "planted-note"})).await.ok();
    let asked = json!({"tool": "shop.refund", "arguments": {"a": "planted-held"}, "reason": "planted-reason"});
    let held = agent.post("/v1/tool-calls", asked).await.held();
    world.admin.approve(&held).await.ok();
    agent.collect(&held).await.ok();
}

async fn assert_all_is_shown(world: &World, agent: &Agent) {
    let shown = json!([world.admin.steps(agent).await, world.admin.list("/v1/approvals").await]);
    for value in ["read", "refusal", "note", "held", "reason"] {
        assert!(shown.to_string().contains(&format!("planted-{value}")), "{value}");
    }
}

#[tokio::test]
async fn no_copy_of_the_data_shows_what_the_api_shows() {
    let (world, _shop, agent) = World::with_shop().await;
    plant(&world, &agent).await;
    assert_all_is_shown(&world, &agent).await;
    let copies = copies(&world.data).await;
    assert!(copies.contains("shop.refund") && !copies.contains("planted"));
}

#[tokio::test]
async fn a_rotation_rewrites_no_payload_and_all_still_open() {
    let (world, _shop, agent) = World::with_shop().await;
    plant(&world, &agent).await;
    let before = payloads(&world).await;
    world.data.rotate_beside(&world.gateway).await;
    assert_eq!(payloads(&world).await, before);

    agent.call("shop.get", json!({})).await.ok();
    assert_eq!(payloads(&world).await.iter().filter(|it| it.starts_with("1.")).count(), 1);
    let (url, _) = world.another_instance().await;
    let world = World { admin: world.admin.at(&url), ..world };
    assert_all_is_shown(&world, &agent).await;
}

#[tokio::test]
async fn a_payload_that_is_moved_to_another_call_does_not_open() {
    let (world, _shop, agent) = World::with_shop().await;
    for order in [1, 2] {
        agent.call("shop.get", json!({"order": order})).await.ok();
    }
    let calls = world.admin.steps(&agent).await.each("call_id");
    let (first, second) = (&calls[0], &calls[2]);
    let sql =
        format!("UPDATE calls SET request = (SELECT request FROM calls WHERE id = '{first}')");
    tamper(&world, &sql).await;
    world.admin.get(&format!("/v1/calls/{first}")).await.ok();
    world.admin.get(&format!("/v1/calls/{second}")).await.refused("INTERNAL");
}

#[tokio::test]
async fn a_purge_leaves_no_payload_even_sealed() {
    let (world, _shop, agent) = World::with_shop().await;
    plant(&world, &agent).await;
    let sealed = payloads(&world).await;
    world.admin.patch("/v1/settings", json!({"retention_days": 1})).await.ok();
    world.skip(2 * 24 * 3600);
    world.gateway.store.purge().await.unwrap();
    if world.data.database_url.is_none() {
        // SQLite overwrites its log as it goes on.
        tamper(&world, "PRAGMA wal_checkpoint(TRUNCATE)").await;
    }
    let copies = copies(&world.data).await;
    assert!(sealed.len() > 3 && sealed.iter().all(|payload| !copies.contains(payload)));
}

#[tokio::test]
async fn the_first_start_seals_a_release_s_record_and_gives_its_calls_ids() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/0016");
    let read = |name: &str| fs::read_to_string(folder.join(name)).unwrap();
    let facts: Value = serde_json::from_str(&read("facts.json")).unwrap();
    let data = Data::empty().await;
    data.put_key(&read("secret_key"));
    data.location().restore(&folder.join("backup.jsonl"), RestoreMode::Resume).await.unwrap();
    assert!(data.dump().await.contains("Did refund."));

    let start = || instance(&data, Default::default(), Default::default(), Default::default());
    let ((url, _one), _other) = tokio::join!(start(), start());
    assert!(!copies(&data).await.contains("Did refund."));

    let admin = Client::stranger(&url).bearing(&facts.text("api_key"));
    let admin = admin.with("x-tenant-id", &facts.text("tenant_id"));
    let mut results = 0;
    for run in admin.list("/v1/runs").await.each("id") {
        let steps = admin.list(&format!("/v1/runs/{run}/steps")).await;
        for step in steps.as_array().unwrap().iter().filter(|it| it["type"] == "tool.result") {
            let call = admin.get(&format!("/v1/calls/{}", step.text("call_id"))).await.ok();
            assert_eq!((&call["tool"], &call["result"]), (&step["tool"], &step["result"]));
            results += 1;
        }
    }
    assert!(results > 1);
}
