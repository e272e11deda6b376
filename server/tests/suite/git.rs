//! The real `git` clones, fetches and pushes through Bawwab, and never has the host's credential.

use std::{fs, io, os::unix::fs::PermissionsExt};

use async_compression::tokio::bufread::GzipEncoder;
use futures::channel::mpsc;
use sha2::{Digest, Sha256};
use tokio::io::AsyncReadExt;

use crate::support::*;

const PUSH: &str = "/git/forge/acme/web.git/git-receive-pack";

fn pushes_forwarded(forge: &Forge) -> usize {
    forge.requests.lock().iter().filter(|it| it.ends_with("/git-receive-pack")).count()
}

/// The commands and the pack of a push that makes `branch` where `main` is.
async fn branching(forge: &Forge, branch: &str) -> (Vec<u8>, Vec<u8>) {
    let main = forge.git.ok("-C acme/web.git rev-parse main").await;
    let command = format!("{} {} refs/heads/{branch}\0report-status", "0".repeat(40), main.trim());
    let empty_pack = "5041434b0000000200000000029d08823bd8a8eab510ad6ac75c823cfd3ed31e";
    (
        format!("{:04x}{command}0000", command.len() + 4).into_bytes(),
        hex::decode(empty_pack).unwrap(),
    )
}

#[tokio::test]
async fn an_agent_clones_pushes_5_mb_and_fetches() {
    let shop = Workshop::open().await;
    let (git, host, remote) = (&shop.git, &shop.forge.git, shop.remote("acme/web"));
    shop.begin_work().await;
    git.ok(&format!("-c protocol.version=0 clone {remote} colleague")).await;

    let noise = (0..5 * 32 * 1024_u32).flat_map(|n| Sha256::digest(n.to_be_bytes()).to_vec());
    let noise: Vec<u8> = noise.collect();
    fs::write(git.path("web/noise"), &noise).unwrap();
    git.ok("-C web add noise").await;
    git.ok("-C web commit -m noise").await;
    git.ok("-C web push origin HEAD:refs/heads/agent/x").await;
    let pushed = git.ok("-C web rev-parse HEAD").await;
    assert_eq!(host.ok("-C acme/web.git rev-parse agent/x").await, pushed);

    git.ok("-C colleague fetch").await;
    git.ok("-C colleague checkout agent/x").await;
    assert!(fs::read(git.path("colleague/noise")).unwrap() == noise);

    let update = json!({"ref": "refs/heads/agent/x", "old": "0".repeat(40), "new": pushed.trim(), "forced": false});
    let [push] = &shop.steps("git.push").await[..] else { panic!("not one push") };
    assert_eq!(push["tool"], "forge.git.push");
    assert_eq!(push["arguments"], json!({"repository": "acme/web", "refs": [update]}));
    assert_eq!(shop.steps("git.fetch").await.len() + 1, shop.forge.requests.lock().len());
}

#[tokio::test]
async fn a_shallow_clone_can_push() {
    let shop = Workshop::open().await;
    shop.git.ok(&format!("clone --depth 1 {}", shop.remote("acme/web"))).await;
    assert_eq!(shop.git.ok("-C web rev-list --count HEAD").await, "1\n");
    shop.git.ok("-C web commit --allow-empty -m work").await;
    shop.git.ok("-C web push origin HEAD:refs/heads/feature/a/b").await;
    assert!(shop.forge.refs().await.contains("refs/heads/feature/a/b"));
}

#[tokio::test]
async fn a_compressed_fetch_passes() {
    let shop = Workshop::open().await;
    // git compresses a request of over 1 KiB, and asks for each branch in a line of its own.
    for n in 0..30 {
        shop.forge.git.ok(&format!("-C acme/web.git branch b{n} main")).await;
    }
    shop.begin_work().await;
    assert!(shop.git.seen.lock().contains("Content-Encoding: gzip"));
}

#[tokio::test]
async fn a_push_outside_the_rules_is_refused_whole_and_says_why() {
    let shop = Workshop::open().await;
    let (git, before) = (&shop.git, shop.forge.refs().await);
    shop.begin_work().await;
    git.ok("-C web tag agent/v1").await;
    let elsewhere = format!("{} HEAD:refs/heads/agent/x", shop.remote("acme/web-secrets"));
    let refusals = [
        ("origin main", "`refs/heads/main` is not an allowed branch"),
        ("origin :agent/old", "`refs/heads/agent/old` may not be deleted"),
        ("origin agent/v1", "`refs/tags/agent/v1` is not a branch"),
        ("origin HEAD:refs/heads/agent/x main", "so nothing was pushed"),
        ("-o merge_request.create origin HEAD:refs/heads/agent/x", "Push options are not allowed"),
        (elsewhere.as_str(), "`acme/web-secrets` is out of scope"),
    ];
    for (push, reason) in refusals {
        git.refused(&format!("-C web push {push}"), reason).await;
    }
    git.refused(&format!("clone {}", shop.remote("acme/web-secrets")), "OUT_OF_SCOPE").await;

    assert_eq!(shop.forge.refs().await, before);
    assert_eq!(pushes_forwarded(&shop.forge), 0);
    let steps = shop.steps("git.refused").await;
    let rules: Vec<String> = steps.iter().map(|step| step["rule"].text("kind")).collect();
    assert_eq!(rules, [["push_rules"; 5].as_slice(), &["scope"; 2]].concat());
    assert_eq!(steps[0]["arguments"]["refs"].each("ref"), ["refs/heads/main"]);
}

#[tokio::test]
async fn the_credential_reaches_the_agent_in_no_header_message_or_error() {
    let shop = Workshop::open().await;
    shop.begin_work().await;
    // git relays what a hook prints in packets of 128 bytes, which cut some of these in two.
    let hook = shop.forge.hook("pre-receive");
    let echo = format!("echo \"$n {FORGE_KEY} $HTTP_AUTHORIZATION\"");
    fs::write(&hook, format!("#!/bin/sh\necho \"$(for n in 1 2 3 4 5 6; do {echo}; done)\"\n"))
        .unwrap();
    fs::set_permissions(&hook, fs::Permissions::from_mode(0o755)).unwrap();
    let printed = shop.git.ok("-C web push origin HEAD:refs/heads/agent/x").await;
    assert!(printed.contains("remote: 6 ****"), "{printed}");

    let login = std::mem::take(&mut *shop.forge.login.lock());
    shop.git.refused("-C web fetch", "UPSTREAM_ERROR").await;
    assert_eq!(shop.steps("tool.result").await[0]["code"], "UPSTREAM_ERROR");

    let config = fs::read_to_string(shop.git.path("web/.git/config")).unwrap();
    let steps = shop.world.admin.steps(&shop.agent).await;
    let seen = format!("{}{config}{steps}", shop.git.seen.lock());
    assert!(seen.contains("Recv header"));
    for secret in [FORGE_KEY, login.trim_start_matches("Basic ").trim_end_matches('=')] {
        assert!(!seen.contains(secret), "{seen}");
    }
}

#[tokio::test]
async fn commands_that_are_malformed_or_too_long_forward_nothing() {
    let shop = Workshop::open().await;
    let packet = |line: String| format!("{:04x}{line}", line.len() + 4);
    let ids = format!("{} {}", "0".repeat(40), "a".repeat(40));
    let good = packet(format!("{ids} refs/heads/agent/x\n"));
    let bodies = [
        ("zzzz".to_owned(), 422),
        (good.clone(), 422),
        (format!("{good}0001{good}0000"), 422),
        (packet(format!("{ids} refs/heads/agent/../main\n")) + "0000", 422),
        (good.repeat(1024 * 1024 / good.len() + 1), 413),
    ];
    for (body, status) in bodies {
        let reply = shop.by_hand().send("POST", PUSH, body).await;
        assert_eq!(reply.status, status, "{}", reply.body);
    }
    let compressed = shop.by_hand().with("content-encoding", "gzip");
    assert_eq!(compressed.send("POST", PUSH, good + "0000").await.status, 422);
    let probe = shop.by_hand().send("POST", PUSH, "0000").await;
    assert_eq!((probe.status, probe.body.as_str()), (200, ""));

    assert_eq!(shop.steps("git.refused").await.len(), 6);
    assert!(shop.forge.requests.lock().is_empty());
}

#[tokio::test]
async fn a_path_leads_to_its_repository_or_nowhere() {
    let shop = Workshop::open().await;
    for path in [
        "acme/web.git/..%2fweb-secrets",
        "acme%2fweb",
        "acme/web%3f",
        "/acme/web",
        "acme/web.git/x",
    ] {
        let path = format!("/git/forge/{path}.git/info/refs?service=git-upload-pack");
        assert_eq!(shop.by_hand().get(&path).await.status, 422, "{path}");
    }
    assert_eq!(shop.by_hand().get("/git/forge/acme/web.git/HEAD").await.status, 404);
    let lfs =
        shop.by_hand().post("/git/forge/acme/web.git/info/lfs/objects/batch", json!({})).await;
    assert_eq!(lfs.status, 403);
    assert!(lfs.json().text("message").contains("LFS"));
    assert!(shop.forge.requests.lock().is_empty());
}

#[tokio::test]
async fn a_push_under_way_breaks_off_when_the_engagement_ends_or_the_token_expires() {
    for expires in [false, true] {
        let shop = Workshop::open().await;
        shop.begin_work().await;
        let in_a_minute = shop.world.gateway.store.now() + chrono::TimeDelta::minutes(1);
        let new = json!({"project_id": shop.project, "expires_at": in_a_minute});
        let token = shop
            .world
            .admin
            .post(&format!("{}/tokens", shop.agent.path), new)
            .await
            .ok()
            .text("token");
        let (commands, pack) = branching(&shop.forge, "agent/late").await;
        let (sender, body) = mpsc::unbounded::<io::Result<Vec<u8>>>();
        sender.unbounded_send(Ok(commands)).unwrap();
        let push = shop.world.stranger().bearing(&token).request("POST", PUSH);
        let push = tokio::spawn(push.body(reqwest::Body::wrap_stream(body)).send());
        while shop.steps("git.push").await.is_empty() {
            assert!(!push.is_finished());
        }

        if expires {
            shop.world.skip(61);
        } else {
            shop.world.admin.delete(&shop.engagement).await.ok();
        }
        // Bawwab may hang up before it has read all of this.
        sender.unbounded_send(Ok(pack)).ok();
        drop(sender);
        push.await.unwrap().ok();
        assert!(!shop.forge.refs().await.contains("agent/late"));
    }
}

#[tokio::test]
async fn a_push_whose_client_hangs_up_is_recorded_as_ended() {
    let shop = Workshop::open().await;
    shop.begin_work().await;
    let (commands, _) = branching(&shop.forge, "agent/gone").await;
    let (sender, body) = mpsc::unbounded::<io::Result<Vec<u8>>>();
    sender.unbounded_send(Ok(commands)).unwrap();
    let push = shop.world.stranger().bearing(&shop.token).request("POST", PUSH);
    let push = tokio::spawn(push.body(reqwest::Body::wrap_stream(body)).send());
    let step = eventually("the push", async || shop.steps("git.push").await.pop()).await;

    push.abort();
    drop(sender);
    let path = format!("/v1/calls/{}", step.text("call_id"));
    let has_ended = async || shop.world.admin.get(&path).await.ok()["ended_at"].as_str().map(drop);
    eventually("its end", has_ended).await;
}

#[tokio::test]
async fn a_compressed_push_is_held_to_the_same_rules() {
    let shop = Workshop::open().await;
    let client = shop.by_hand().with("content-encoding", "gzip");
    for (branch, verdict) in [("agent/zipped", "ok"), ("release", "ng")] {
        let (commands, pack) = branching(&shop.forge, branch).await;
        let (plain, mut zipped) = ([commands, pack].concat(), Vec::new());
        GzipEncoder::new(plain.as_slice()).read_to_end(&mut zipped).await.unwrap();
        let report = client.send("POST", PUSH, zipped).await.body;
        assert!(report.contains(&format!("{verdict} refs/heads/{branch}")), "{report}");
    }
    assert_eq!(pushes_forwarded(&shop.forge), 1);
}
