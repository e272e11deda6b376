//! The log of calls: what `audit verify` finds, and what a receipt proves.

use std::fs;

use base64::{Engine, prelude::BASE64_STANDARD};
use tempfile::NamedTempFile;
use tlog_tiles::{Checkpoint, Hash, check_tree};

use crate::support::*;

const DAY: i64 = 86_400;

fn file_of(text: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    file
}

async fn checkpoint(admin: &Client) -> String {
    admin.get("/v1/call-log").await.ok().text("checkpoint")
}

async fn verify_against(data: &Data, checkpoint: &str) -> Exit {
    let file = file_of(checkpoint);
    data.run(&format!("audit verify --checkpoint {}", file.path().display())).await
}

/// Checks it on a machine that has no data.
async fn verify_receipt(receipt: &Value, keys: &str) -> Exit {
    let (receipt, keys) = (file_of(receipt.to_string()), file_of(keys));
    let (receipt, keys) = (receipt.path().display(), keys.path().display());
    let nothing = Data { folder: tempfile::tempdir().unwrap(), database_url: None };
    nothing.run(&format!("receipt verify {receipt} --key {keys}")).await
}

async fn published_keys(world: &World) -> String {
    let path = format!("/.well-known/bawwab-log-keys/{}", world.tenant_id);
    world.stranger().get(&path).await.body
}

/// Makes so many calls, and answers with the ids of all that there are, oldest first.
async fn calls(world: &World, agent: &Agent, count: usize) -> Vec<String> {
    for n in 0..count {
        agent.call("shop.get", json!({"n": n})).await.ok();
    }
    world.admin.list("/v1/calls").await.each("id").into_iter().rev().collect()
}

async fn purge_all(world: &World) {
    world.skip(2 * DAY);
    world.admin.patch("/v1/settings", json!({"retention_days": 1})).await.ok();
    world.gateway.store.purge().await.unwrap();
}

#[track_caller]
fn reports(exit: Exit, findings: &[String]) {
    exit.failed_with("the record is not as it was written");
    assert!(!exit.stdout.contains("intact"), "{exit:?}");
    for finding in findings {
        assert!(exit.stdout.contains(finding), "`{finding}` is not in {exit:?}");
    }
}

#[tokio::test]
async fn an_edited_an_added_and_a_removed_call_are_each_named() {
    let (world, _shop, agent) = World::with_shop().await;
    let ids = calls(&world, &agent, 6).await;
    agent.call("shop.refund", json!({})).await.held();
    agent.call("shop.refund", json!({"n": 1})).await.held();
    let [held, started] =
        world.admin.list("/v1/calls?outcome=held").await.each("id").try_into().unwrap();
    assert!(world.data.run("audit verify").await.succeeded().contains("8 calls match their log"));

    let added = bawwab_model::CallId::generate();
    let changes = format!(
        "UPDATE calls SET tool = 'shop.other' WHERE id IN ('{}', '{held}');
         UPDATE calls SET outcome = 'running' WHERE id = '{started}';
         UPDATE calls SET response = NULL WHERE id = '{}';
         UPDATE calls SET request = (SELECT request FROM calls WHERE id = '{}') WHERE id = '{}';
         DELETE FROM calls WHERE id = '{}';
         CREATE TABLE forged AS SELECT * FROM calls WHERE id = '{}';
         UPDATE forged SET id = '{added}';
         INSERT INTO calls SELECT * FROM forged;
         DROP TABLE forged",
        ids[0], ids[1], ids[5], ids[2], ids[3], ids[4],
    );
    tamper(&world, &changes).await;
    let edited =
        [&ids[0], &ids[1], &ids[2], &held, &started].map(|id| format!("call {id} was edited"));
    let others = [format!("call {} was removed", ids[3]), format!("call {added} was added")];
    reports(world.data.run("audit verify").await, &[&edited[..], &others].concat());
}

#[tokio::test]
async fn a_step_of_its_own_and_what_a_call_waited_for_are_covered_too() {
    let (world, _shop, agent) = World::with_shop().await;
    let mut calls = Vec::new();
    for n in 0..2 {
        let approval = agent.call("shop.refund", json!({"n": n})).await.held();
        world.admin.approve(&approval).await.ok();
        calls.push(world.admin.settled(&approval).await.text("call_id"));
    }
    let steps = world.admin.steps(&agent).await;
    let own = steps.as_array().unwrap().iter().filter(|it| it.text("type").starts_with("approval"));
    let [moved, emptied, removed, copied] =
        Value::from_iter(own.cloned()).each("id").try_into().unwrap();
    // Before they have joined the log, and after.
    world.data.run("audit verify").await.succeeded();
    checkpoint(&world.admin).await;
    world.data.run("audit verify").await.succeeded();

    let added = bawwab_model::StepId::generate();
    let changes = format!(
        "UPDATE steps SET at = at + 1 WHERE id = '{moved}';
         UPDATE steps SET content = NULL WHERE id = '{emptied}';
         DELETE FROM steps WHERE id = '{removed}';
         CREATE TABLE forged AS SELECT * FROM steps WHERE id = '{copied}';
         UPDATE forged SET id = '{added}', content = NULL;
         INSERT INTO steps SELECT * FROM forged;
         DROP TABLE forged;
         UPDATE approvals SET requirements = '[]' WHERE call_id = '{}'",
        calls[0]
    );
    tamper(&world, &changes).await;
    let findings = [
        format!("step {moved} was edited"),
        format!("step {emptied} was edited"),
        format!("step {removed} was removed"),
        format!("step {added} was added"),
        format!("call {} was edited", calls[0]),
    ];
    let exit = world.data.run("audit verify").await;
    assert!(!exit.stdout.contains(&copied) && !exit.stdout.contains(&calls[1]), "{exit:?}");
    reports(exit, &findings);
}

#[tokio::test]
async fn an_edit_of_a_call_that_was_cut_off_is_found_even_if_it_is_cut_off_again() {
    let (world, _shop, agent) = World::with_shop().await;
    agent.call("shop.get", json!({})).await.ok();
    let cut_off = async |edit: &str| {
        let running = "UPDATE calls SET outcome = 'running', code = NULL, ended_at = NULL,
            duration_ms = NULL, response = NULL, leased_until = 1";
        tamper(&world, &format!("DELETE FROM unlogged_calls; {running}{edit}")).await;
        world.gateway.store.renew_or_end_calls().await.unwrap();
        world.admin.list("/v1/calls?outcome=unknown").await[0].id()
    };
    let id = cut_off("").await;
    world.data.run("audit verify").await.succeeded();
    cut_off(", grant_id = NULL").await;
    reports(world.data.run("audit verify").await, &[format!("call {id} was edited")]);
}

#[tokio::test]
async fn removing_the_log_with_the_calls_does_not_hide_it() {
    for removal in ["DELETE FROM log_blocks", "DELETE FROM record_heads", "DROP TABLE record_heads"]
    {
        let (world, _shop, agent) = World::with_shop().await;
        calls(&world, &agent, 2).await;
        tamper(&world, &format!("DELETE FROM calls; {removal}")).await;
        reports(world.data.run("audit verify").await, &["the log's own".to_owned()]);
    }
}

#[tokio::test]
async fn a_purge_is_told_from_a_removal_and_a_receipt_outlives_it_and_a_new_key() {
    let (world, _shop, agent) = World::with_shop().await;
    let old = calls(&world, &agent, 2).await;
    let approval = agent.call("shop.refund", json!({})).await.held();
    world.admin.approve(&approval).await.ok();
    world.admin.settled(&approval).await;
    tamper(&world, "CREATE TABLE old_calls AS SELECT * FROM calls").await;
    let receipt = world.admin.get(&format!("/v1/calls/{}/receipt", old[1])).await.ok();
    let kept = checkpoint(&world.admin).await;

    purge_all(&world).await;
    world.data.rotate_beside(&world.gateway).await;
    let new = calls(&world, &agent, 1).await;
    let said = verify_against(&world.data, &kept).await.succeeded();
    assert!(said.contains("1 calls match their log, 3 were purged"), "{said}");
    let keys = published_keys(&world).await;
    assert_eq!(keys.lines().count(), 2);
    assert!(verify_receipt(&receipt, &keys).await.succeeded().contains(r#"arguments: {"n":1}"#));

    let forge = "DELETE FROM calls; UPDATE old_calls SET tool = 'shop.other';
        INSERT INTO calls SELECT * FROM old_calls WHERE approval_id IS NOT NULL";
    tamper(&world, forge).await;
    let findings = [format!("call {} was removed", new[0]), "was edited".to_owned()];
    reports(world.data.run("audit verify").await, &findings);
}

#[tokio::test]
async fn a_receipt_binds_who_what_and_who_approved_and_any_change_voids_it() {
    let office = Office::start().await;
    let (world, layla) = (&office.world, office.developer("layla").await);
    layla.agent.call("shop.get", json!({})).await.ok();
    let approval = layla.agent.call("shop.refund", json!({"amount": 90})).await.held();
    world.person("omar@example.com", &["approver"]).await.approve(&approval).await.ok();
    let path = format!("/v1/calls/{}", world.admin.settled(&approval).await.text("call_id"));
    let receipt = world.admin.get(&format!("{path}/receipt")).await.ok();
    let keys = published_keys(world).await;

    let said = verify_receipt(&receipt, &keys).await.succeeded();
    let definition = world.admin.get(&path).await.ok().text("fingerprint");
    for bound in [&layla.id, &office.agent_id, &definition, "omar@example.com", "\"amount\":90"] {
        assert!(said.contains(bound), "`{bound}` is not in {said}");
    }
    for (pointer, forged) in [
        ("/arguments/json", json!(r#"{"amount":9}"#)),
        ("/result", receipt["arguments"].clone()),
        ("/statement", json!(receipt.text("statement").replace("omar@", "huda@"))),
        ("/index", json!(0)),
        ("/proof", json!([])),
    ] {
        let mut changed = receipt.clone();
        *changed.pointer_mut(pointer).unwrap() = forged;
        verify_receipt(&changed, &keys).await.failed_with("is not valid");
    }
    for no_keys in ["", "{}"] {
        verify_receipt(&receipt, no_keys).await.failed_with("`--key` must be");
    }
    let rivals = world.another_tenant("Rival").await.get("/v1/call-log").await.ok();
    verify_receipt(&receipt, rivals["keys"][0].as_str().unwrap()).await.failed_with("is not valid");
}

#[tokio::test]
async fn a_receipt_shows_only_what_its_reader_may_read_and_equal_values_have_unequal_digests() {
    let (world, _shop, agent) = World::with_shop().await;
    calls(&world, &agent, 1).await;
    let member = world.person("member@example.com", &["member"]).await;
    let mut digests = Vec::new();
    for id in calls(&world, &agent, 1).await {
        let receipt = member.get(&format!("/v1/calls/{id}/receipt")).await.ok();
        assert_eq!([&receipt["arguments"], &receipt["result"]], [&Value::Null; 2]);
        let said = verify_receipt(&receipt, &published_keys(&world).await).await.succeeded();
        assert!(said.contains("arguments: not disclosed"), "{said}");
        digests.push(receipt.text("statement").parse::<Value>().unwrap().text("arguments"));
    }
    assert_ne!(digests[0], digests[1]);
}

#[tokio::test]
async fn a_later_checkpoint_is_proven_to_extend_an_earlier_one() {
    let (world, _shop, agent) = World::with_shop().await;
    let mut trees = Vec::new();
    for count in [3, 1, 7] {
        calls(&world, &agent, count).await;
        let note = checkpoint(&world.admin).await;
        let text = format!("{}\n", note.split_once("\n\n").unwrap().0);
        let tree = Checkpoint::from_bytes(text.as_bytes()).unwrap();
        trees.push((tree.size(), *tree.hash()));
    }
    let (size, root) = trees[2];
    assert_eq!(size, 11);
    for (from, old_root) in trees {
        let path = format!("/v1/call-log/consistency?from={from}&to={size}");
        let answer = world.admin.get(&path).await.ok();
        let hash = |it: &Value| BASE64_STANDARD.decode(it.as_str().unwrap()).unwrap().try_into();
        let proof = answer["proof"].as_array().unwrap().iter().map(|it| Hash(hash(it).unwrap()));
        check_tree(&proof.collect(), size, root, from, old_root).unwrap();
    }
    world.admin.get("/v1/call-log/consistency?from=3&to=12").await.invalid("to");
}

#[tokio::test]
async fn a_kept_checkpoint_shows_a_log_that_was_put_back_even_once_it_has_grown_again() {
    const TABLES: [&str; 5] = ["calls", "record_heads", "log_blocks", "log_hashes", "index_pages"];
    let (world, _shop, agent) = World::with_shop().await;
    let each_table = async |sql: &str| {
        tamper(&world, &TABLES.map(|table| sql.replace('%', table)).join(";")).await;
    };
    calls(&world, &agent, 2).await;
    each_table("CREATE TABLE old_% AS SELECT * FROM %").await;
    calls(&world, &agent, 2).await;
    let kept = checkpoint(&world.admin).await;
    // As a text editor on Windows saves it.
    verify_against(&world.data, &format!("\u{feff}{}", kept.replace('\n', "\r\n")))
        .await
        .succeeded();

    for other in ["", "{}", kept.split_once("\n\n").unwrap().0] {
        verify_against(&world.data, other).await.failed_with("is not a checkpoint, as");
    }
    each_table("DELETE FROM %; INSERT INTO % SELECT * FROM old_%; DROP TABLE old_%").await;
    world.data.run("audit verify").await.succeeded();
    let shorter = "put back: it has 2 entries, and the checkpoint has 4";
    reports(verify_against(&world.data, &kept).await, &[shorter.to_owned()]);
    calls(&world, &agent, 3).await;
    let other = "its first 4 entries are not the checkpoint's";
    reports(verify_against(&world.data, &kept).await, &[other.to_owned()]);
}

#[tokio::test]
async fn a_restore_starts_a_new_log_that_names_the_end_of_the_old() {
    let (world, _shop, agent) = World::with_shop().await;
    let ids = calls(&world, &agent, 2).await;
    let (before, backup) = (checkpoint(&world.admin).await, file_of(world.data.dump().await));
    calls(&world, &agent, 1).await;
    let lost = checkpoint(&world.admin).await;

    let data = Data::empty().await;
    data.put_key(&world.data.key());
    data.run(&format!("restore --resume {}", backup.path().display())).await.succeeded();
    let closed = "a restore closed the log at 2 entries, and the checkpoint has 3";
    reports(verify_against(&data, &lost).await, &[closed.to_owned()]);
    let (url, _gateway) =
        instance(&data, Default::default(), loopback_only(), Default::default()).await;
    let admin = world.admin.at(&url);
    let (after, old) = (checkpoint(&admin).await, Vec::from_iter(before.lines().take(3)));
    assert_ne!(after.lines().next(), Some(old[0]));
    assert!(after.contains(&format!("\nprevious {}\n", old.join(" "))), "{after}");

    let receipt = admin.get(&format!("/v1/calls/{}/receipt", ids[0])).await.ok();
    verify_receipt(&receipt, &published_keys(&world).await).await.succeeded();
    verify_against(&data, &before).await.succeeded();
    reports(verify_against(&data, &lost).await, &[closed.to_owned()]);
}
