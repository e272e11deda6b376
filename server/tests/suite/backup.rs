//! Backing up a live server, and restoring it.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
};

use bawwab_connectors::StdioServers;
use bawwab_store::Clock;
use sha2::{Digest, Sha256};
use tempfile::{NamedTempFile, TempDir};

use crate::support::*;

async fn restore(data: &Data, backup: impl AsRef<[u8]>) -> Exit {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, backup).unwrap();
    data.run(&format!("restore --resume {}", file.path().display())).await
}

fn files_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

/// Its tables and rows, in an order that does not depend on the database.
fn contents(backup: &str) -> Vec<&str> {
    // A restore leaves its mark in that table.
    let mut is_mark = false;
    let mut lines: Vec<&str> = backup.lines().skip(1).collect();
    lines.retain(|line| {
        is_mark =
            line.contains(r#"{"name":"restores""#) || is_mark && line.starts_with(r#"{"row""#);
        !is_mark
    });
    lines.pop();
    lines.sort_unstable();
    lines
}

/// Without the lines that have `text`, and with a checksum that fits.
fn without(backup: &str, text: &str) -> String {
    let is_kept = |line: &&str| !line.contains(text) && !line.starts_with("{\"sha256\"");
    let kept: String = backup.split_inclusive('\n').filter(is_kept).collect();
    format!("{kept}{}\n", json!({"sha256": hex::encode(Sha256::digest(&kept))}))
}

#[tokio::test]
async fn a_restored_backup_is_the_same_data_and_works_once_the_key_is_there() {
    let (world, shop, agent) = World::with_locked_shop().await;
    let arguments = json!({"id": 9_007_199_254_740_993_u64, "note": "سطر\n\"آخر\""});
    let approval = agent.call("shop.refund", arguments.clone()).await.held();
    world.data.rotate_beside(&world.gateway).await;

    let folder = TempDir::new().unwrap();
    let file = folder.path().join("monday");
    let command = format!("backup {}", file.display());
    let exit = world.data.run(&command).await;
    assert!(exit.stderr.contains("rows backed up: 0 of "), "{exit:?}");
    assert!(exit.succeeded().contains("Keep secret_key"));
    let backup = fs::read_to_string(&file).unwrap();
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
    for hidden in [world.data.key().trim(), SHOP_TOKEN, agent.token.as_str()] {
        assert!(!backup.contains(hidden), "{hidden} is in the backup");
    }
    world.data.run(&command).await.failed_with("exists already");
    assert_eq!(fs::read_to_string(&file).unwrap(), backup);
    assert_eq!(files_in(folder.path()), ["monday"]);

    // When the suite runs on PostgreSQL, this takes the data to SQLite and back.
    let sqlite = Data { folder: TempDir::new().unwrap(), database_url: None };
    sqlite.put_key(&world.data.key());
    restore(&sqlite, &backup).await.succeeded();
    let copy = Data::empty().await;
    assert!(restore(&copy, sqlite.dump().await).await.succeeded().contains("put the key"));
    copy.run("serve --listen 127.0.0.1:0").await.failed_with("secret_key is missing");
    copy.put_key(&world.data.key());
    assert_eq!(contents(&copy.dump().await), contents(&backup));

    let (url, _node) =
        instance(&copy, Clock::default(), loopback_only(), StdioServers::default()).await;
    shop.state().requests.clear();
    world.admin.at(&url).approve(&approval).await.ok();
    let result = agent.at(&url).collect(&approval).await.ok();
    assert_eq!(result["structuredContent"]["arguments"], arguments);
    assert!(shop.was_just_sent(SHOP_TOKEN));
    copy.run("audit verify").await.succeeded();
    let orphan = sqlx::raw_sql("UPDATE agents SET supervisor_id = 'nobody'");
    orphan.execute(&mut copy.connect().await).await.unwrap_err();
}

#[tokio::test]
async fn a_backup_of_a_busy_server_is_of_one_moment() {
    let (world, is_done) = (World::start().await, AtomicBool::new(false));
    let work = async {
        while !is_done.load(Ordering::Relaxed) {
            world.admin.post("/v1/agents", json!({"name": "Assistant"})).await.ok();
        }
    };
    let back_up = async {
        let backup = world.data.dump().await;
        is_done.store(true, Ordering::Relaxed);
        backup
    };
    let ((), backup) = tokio::join!(work, back_up);

    // The chain's end is in a table that is copied long after its entries.
    let copy = Data::empty().await;
    copy.put_key(&world.data.key());
    restore(&copy, backup).await.succeeded();
    assert!(copy.run("audit verify").await.succeeded().contains("intact"));
}

#[tokio::test]
async fn a_backup_that_an_editor_has_saved_is_the_same_backup() {
    let world = World::start().await;
    let backup = world.data.dump().await;
    let on_windows = format!("\u{feff}{backup}\n").replace('\n', "\r\n");
    for saved in [on_windows.as_str(), backup.trim_end()] {
        let copy = Data::empty().await;
        copy.put_key(&world.data.key());
        restore(&copy, saved).await.succeeded();
        assert_eq!(contents(&copy.dump().await), contents(&backup));
    }
}

#[tokio::test]
async fn a_restore_that_is_refused_names_the_cause_and_leaves_the_destination_empty() {
    let (world, _shop, _agent) = World::with_locked_shop().await;
    let (backup, copy) = (world.data.dump().await, Data::empty().await);
    let all_but_the_end = backup.rsplit_once("{\"sha256\"").unwrap().0;
    for (bad, cause) in [
        (String::new(), "not a Bawwab backup"),
        ("SQLite format 3\0".to_owned(), "not a Bawwab backup"),
        ("{\"action\": \"user.create\"}\n".to_owned(), "not a Bawwab backup"),
        (backup.split_at(backup.len() / 2).0.to_owned(), "truncated or damaged"),
        (all_but_the_end.to_owned(), "truncated or damaged"),
        (backup.replace("Acme", "Acne"), "truncated or damaged"),
        (backup.repeat(2), "truncated or damaged"),
        (backup.replacen("\"bawwab_backup\":1", "\"bawwab_backup\":2", 1), "newer release"),
        (backup.replacen("\"migration\":", "\"migration\":99", 1), "newer release"),
    ] {
        restore(&copy, bad).await.failed_with(cause);
        assert!(files_in(copy.folder.path()).is_empty(), "{cause}");
    }
    copy.run("restore /dev/null").await.failed_with("regular file");
    copy.put_key(&"a".repeat(64));
    restore(&copy, &backup).await.failed_with("secret_key is not the one");
    assert_eq!(files_in(copy.folder.path()), ["secret_key"]);

    // These two fail only when most of the rows are in.
    copy.put_key(&world.data.key());
    restore(&copy, without(&backup, "\"name\":\"workflows\"")).await.failed_with("`workflows`");
    let orphaned = restore(&copy, without(&backup, "\"Acme\"")).await;
    assert!(orphaned.stderr.to_lowercase().contains("foreign key"), "{orphaned:?}");
    copy.run("audit verify").await.failed_with("no Bawwab data");

    restore(&copy, &backup).await.succeeded();
    copy.init("Globex").await;
    restore(&copy, &backup).await.failed_with("has data already");
    assert!(copy.run("audit verify").await.succeeded().contains("Globex"));
}
