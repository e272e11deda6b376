//! A push rewrites history only on the branches that are open to that, and its step says so.

use std::io;

use crate::support::*;
use futures::{StreamExt, stream};

async fn forced(workshop: &Workshop) -> Value {
    workshop.steps("git.push").await.pop().unwrap()["arguments"]["refs"][0]["forced"].take()
}

#[tokio::test]
async fn a_forced_push_passes_only_to_a_force_branch() {
    let workshop = Workshop::open().await;
    let git = &workshop.git;
    workshop.begin_work().await;
    git.ok("-C web push origin HEAD:refs/heads/feature/x HEAD:refs/heads/agent/x").await;
    let before = git.ok("-C web ls-remote origin feature/x").await;
    // The first sends a new commit, and the second an empty pack.
    for rewrite in ["commit --amend --allow-empty -m other", "reset --hard HEAD~"] {
        git.ok(&format!("-C web {rewrite}")).await;
        git.refused("-C web push --force origin HEAD:feature/x", "would rewrite the history").await;
        git.ok("-C web push --force origin HEAD:agent/x").await;
        assert_eq!(forced(&workshop).await, true);
    }
    assert_eq!(git.ok("-C web ls-remote origin feature/x").await, before);
}

#[tokio::test]
async fn every_kind_of_fast_forward_passes_as_unforced() {
    let workshop = Workshop::open().await;
    let git = &workshop.git;
    let push = async || {
        git.ok("-C web push --force origin HEAD:refs/heads/feature/x").await;
        assert_eq!(forced(&workshop).await, false);
    };
    // Messages this alike are packed as deltas of each other.
    let commit = async |n: u8| {
        git.ok(&format!("-C web commit --allow-empty -m {}{n}", "long-".repeat(200))).await
    };
    workshop.begin_work().await;
    push().await;
    for n in 0..5 {
        commit(n).await;
    }
    push().await;

    // Onto commits that the host has already, with a new one on top and then without.
    for on_top in [true, false] {
        commit(5).await;
        git.ok("-C web push origin HEAD:refs/heads/agent/ahead").await;
        if on_top {
            commit(6).await;
        }
        push().await;
    }
}

#[tokio::test]
async fn a_push_that_stalls_before_its_commits_is_given_up() {
    let workshop = Workshop::open().await;
    workshop.world.admin.patch(&workshop.connector, json!({"timeout_seconds": 1})).await.ok();
    let command =
        format!("{} {} refs/heads/agent/x\0report-status\n", "1".repeat(40), "2".repeat(40));
    let start = format!("{:04x}{command}0000PACK", command.len() + 4);
    let body = stream::iter([io::Result::Ok(start)]).chain(stream::pending());
    let request = workshop.by_hand().request("POST", "/git/forge/acme/web.git/git-receive-pack");
    let report =
        request.body(reqwest::Body::wrap_stream(body)).send().await.unwrap().text().await.unwrap();
    assert!(report.contains("nothing of the push came for 1 s"), "{report}");
}
