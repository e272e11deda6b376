//! Replacing the secret key beside running instances.

use std::{fs, os::unix::fs::PermissionsExt, pin::pin, time::Duration};

use tokio::time::timeout;

use crate::support::*;

const WRONG_KEY: &str = "secret_key is not the one";

async fn verify_with(data: &Data, key: &str) -> Exit {
    data.run_with(&[("BAWWAB_SECRET_KEY", key)], "audit verify").await
}

#[tokio::test]
async fn after_each_rotation_only_the_new_key_opens_the_data_and_all_goes_on_as_before() {
    let (world, shop, agent) = World::with_locked_shop().await;
    let approver = world.person("layla@example.com", &["approver"]).await;
    let approval = agent.call("shop.refund", json!({"id": 7})).await.held();
    let once = world.admin.with("idempotency-key", "once");
    let new = json!({"email": "huda@example.com", "roles": []});
    let huda = once.post("/v1/users", new.clone()).await.ok().id();

    for rotations in 1..=2 {
        let old = world.data.key();
        let rotated = world.data.rotate_beside(&world.gateway).await;
        // The secret, the held call, the kept answer and the record's secret.
        assert_eq!((rotated.resealed, world.data.sealed_under(&rotated.new_id).await), (4, 4));
        verify_with(&world.data, &old).await.failed_with(WRONG_KEY);
        world.data.run("audit verify").await.succeeded();
        let entries = world.admin.entries("secret_key.rotate").await;
        assert_eq!(entries.as_array().unwrap().len(), rotations);
        assert_eq!(entries[0]["target"], rotated.new_id);
        assert_eq!(entries[0]["actor"]["kind"], "operator");

        let location = world.data.location();
        let retired = location.retired_key_file(&rotated.old_id);
        assert_eq!(fs::read_to_string(&retired).unwrap(), old);
        for file in [retired, location.key_file()] {
            assert_eq!(fs::metadata(file).unwrap().permissions().mode() & 0o777, 0o600);
        }
        for url in [world.url.clone(), world.another_instance().await.0] {
            agent.at(&url).call("shop.get", json!({})).await.ok();
            assert!(shop.was_just_sent(SHOP_TOKEN));
            assert_eq!(agent.at(&url).call("shop.refund", json!({"id": 7})).await.held(), approval);
            assert_eq!(once.at(&url).post("/v1/users", new.clone()).await.ok().id(), huda);
            approver.at(&url).get("/v1/settings").await.ok();
        }
    }
    world.admin.approve(&approval).await.ok();
    let result = agent.collect(&approval).await.ok();
    assert_eq!(result["structuredContent"]["arguments"], json!({"id": 7}));
}

#[tokio::test]
async fn a_rotation_that_stops_anywhere_leaves_both_keys_working_and_is_resumed() {
    for (has_switched, has_written_the_file) in [(false, false), (false, true), (true, true)] {
        let (world, shop, agent) = World::with_locked_shop().await;
        let (old, store) = (world.data.key(), world.data.open().await);
        let rotation = store.begin_rotation(None).await.unwrap();
        world.gateway.store.follow_keys().await.unwrap();
        if has_switched {
            rotation.switch().await.unwrap();
        }
        store.close().await;
        let new = world.data.key();

        for key in [&old, &new] {
            world.data.put_key(key);
            let (url, _node) = world.another_instance().await;
            let value = format!("token-{key:.8}");
            world.admin.at(&url).put("/v1/secrets/token", json!({"value": value})).await.ok();
            world.pass(0).await;
            agent.call("shop.get", json!({})).await.ok();
            assert!(shop.was_just_sent(&value));
        }
        if !has_written_the_file {
            world.data.put_key(&old);
        }
        let rotated = world.data.rotate_beside(&world.gateway).await;
        assert_eq!(world.data.key(), new);
        assert_eq!(world.data.sealed_under(&rotated.new_id).await, 2);
        verify_with(&world.data, &old).await.failed_with(WRONG_KEY);
    }
}

#[tokio::test]
async fn an_approved_call_that_outlasts_a_rotation_leaves_nothing_under_the_old_key() {
    let (world, shop, agent) = World::with_locked_shop().await;
    let approval = agent.call("shop.refund", json!({"id": 7})).await.held();
    let gate = shop.gate.write().await;
    let rotate = async {
        eventually("the call to arrive", async || shop.called().pop()).await;
        let rotated = world.data.rotate_beside(&world.gateway).await;
        drop(gate);
        rotated
    };
    let (approved, rotated) = tokio::join!(world.admin.approve(&approval), rotate);
    approved.ok();
    agent.collect(&approval).await.ok();
    // The secret, and the call's arguments and result.
    assert_eq!(world.data.sealed_under(&rotated.new_id).await, 4);
}

#[tokio::test]
async fn an_instance_that_missed_a_rotation_is_not_ready_and_changes_nothing_until_it_has_the_key()
{
    let (world, shop, agent) = World::with_locked_shop().await;
    let (url, other) = world.another_instance().await;
    let old = world.data.key();
    world.data.rotate_beside(&other).await;
    let new = world.data.key();
    // As on a machine with a key file of its own.
    world.data.put_key(&old);
    let problem = world.stranger().get("/readyz").await.refused("STORE_UNAVAILABLE");
    assert!(problem.text("detail").contains("secret_key"), "{problem}");

    let late = json!({"value": "written-late"});
    world.admin.put("/v1/secrets/token", late.clone()).await.refused("STORE_UNAVAILABLE");

    world.data.put_key(&new);
    world.admin.put("/v1/secrets/token", late).await.ok();
    world.stranger().get("/readyz").await.ok();
    other.do_due_work().await.unwrap();
    agent.at(&url).call("shop.get", json!({})).await.ok();
    assert!(shop.was_just_sent("written-late"));
    world.data.run("audit verify").await.succeeded();
}

#[tokio::test]
async fn instances_that_have_not_yet_heard_of_a_rotation_keep_the_audit_chains_whole() {
    let world = World::start().await;
    let (url, _node) = world.another_instance().await;
    let (old, store) = (world.data.key(), world.data.open().await);
    store.begin_rotation(None).await.unwrap();
    store.close().await;
    world.data.put_key(&old);

    world.another_tenant("Globex").await;
    world.admin.at(&url).post("/v1/agents", json!({"name": "Assistant"})).await.ok();
    assert_eq!(world.data.run("audit verify").await.succeeded().matches("intact").count(), 2);
}

#[tokio::test]
async fn a_chain_that_the_old_key_sealed_is_a_forgery_and_no_rotation_makes_it_good() {
    let world = World::start().await;
    let keep = "CREATE TABLE kept AS SELECT audit_sequence, audit_hash, audit_seal FROM tenants";
    tamper(&world, keep).await;
    world.data.rotate_beside(&world.gateway).await;

    let put_back = "DELETE FROM audit_log WHERE sequence > (SELECT audit_sequence FROM kept);
        UPDATE tenants SET (audit_sequence, audit_hash, audit_seal) = (SELECT * FROM kept)";
    tamper(&world, put_back).await;
    world.data.run("audit verify").await.failed_with("not as it was written");
    world.data.rotate_beside(&world.gateway).await;
    world.data.run("audit verify").await.failed_with("not as it was written");
}

#[tokio::test]
async fn a_sealed_value_is_found_in_a_table_that_is_added_later_and_a_lookalike_is_left() {
    let (world, _shop, _agent) = World::with_locked_shop().await;
    let later = "CREATE TABLE later (hidden TEXT, note TEXT);
        INSERT INTO later SELECT value, NULL FROM secrets";
    let mut database = world.data.connect().await;
    sqlx::raw_sql(later).execute(&mut database).await.unwrap();
    let rotated = world.data.rotate_beside(&world.gateway).await;
    assert_eq!(world.data.sealed_under(&rotated.new_id).await, 3);

    let names = ["v1.AAAA".to_owned(), format!("v2.{}.AAAA", rotated.new_id)];
    for name in &names {
        world.admin.post("/v1/agents", json!({"name": name})).await.ok();
    }
    assert_eq!(world.data.rotate_beside(&world.gateway).await.resealed, 3);
    assert_eq!(world.admin.list("/v1/agents").await.each("name")[1..], names);
}

#[tokio::test]
async fn the_command_is_killed_and_run_again_while_a_server_answers_every_call() {
    let (data, shop) = (Data::empty().await, Upstream::shop().await);
    data.run("keys rotate").await.failed_with("no Bawwab data");
    let made = data.init("Acme").await;
    let server = data.serve("--allow-egress 127.0.0.1 --hold-seconds 0").await;
    let (admin, old) = (server.admin(&made), data.key());
    let agent = admin.open_locked_shop(&shop).await;
    let approval = agent.call("shop.refund", json!({"id": 7})).await.held();

    // Dropping the command sends it SIGKILL.
    let replaced = eventually("a new key", async || Some(data.key()).filter(|key| *key != old));
    let new = tokio::select! {
        exit = data.run("keys rotate") => panic!("it ended too soon: {exit:?}"),
        new = replaced => new,
    };
    let mut again = pin!(data.run("keys rotate"));
    let exit = loop {
        admin.put("/v1/secrets/token", json!({"value": SHOP_TOKEN})).await.ok();
        agent.call("shop.get", json!({})).await.ok();
        if let Ok(exit) = timeout(Duration::from_millis(200), &mut again).await {
            break exit;
        }
    };
    assert!(exit.stderr.contains("values moved to the new key"), "{exit:?}");
    let printed = exit.succeeded();
    assert!(printed.contains("need the old key") && !printed.contains(new.trim()), "{printed}");
    assert_eq!(data.key(), new);
    admin.approve(&approval).await.ok();
    agent.collect(&approval).await.ok();
    let log = server.stop().await.stderr;
    assert!(!log.contains("cannot follow"), "{log}");
}

#[tokio::test]
async fn a_key_from_the_environment_is_replaced_only_by_another_from_there() {
    let (data, old, new) = (Data::empty().await, "a".repeat(64), "b".repeat(64));
    let in_use = ("BAWWAB_SECRET_KEY", old.as_str());
    data.run_with(&[in_use], "init --tenant Acme --admin admin@example.com").await.succeeded();
    for (given, cause) in [
        ("", "give it in BAWWAB_NEW_SECRET_KEY"),
        ("abc", "64 hexadecimal digits"),
        (old.as_str(), "has had already"),
    ] {
        let variables = [in_use, ("BAWWAB_NEW_SECRET_KEY", given)];
        data.run_with(&variables, "keys rotate").await.failed_with(cause);
    }
    let variables = [in_use, ("BAWWAB_NEW_SECRET_KEY", new.as_str())];
    let printed = data.run_with(&variables, "keys rotate").await.succeeded();
    assert!(printed.contains("Set BAWWAB_SECRET_KEY to the new key"), "{printed}");
    assert!(!data.location().key_file().exists());
    verify_with(&data, &old).await.failed_with(WRONG_KEY);
    verify_with(&data, &new).await.succeeded();
}
