//! Servers that Bawwab runs itself, from the operator's file.

use std::{fs, path::Path, process::Stdio};

use tokio::process::Command;

use crate::support::*;

const IDLE: i64 = 600;

/// The example server as `local`, and some programs that are no servers.
pub fn declared(revision: &str) -> Value {
    let server = Path::new(env!("CARGO_BIN_EXE_bawwab")).with_file_name("examples/stdio_server");
    assert!(server.exists(), "run `cargo build --example stdio_server`, as `cargo test` does");
    json!({
        "local": {"command": server, "env": {"REVISION": revision}, "credential_env": "TOKEN"},
        "chatter": {"command": "yes"},
        "endless": {"command": "cat", "args": ["/dev/zero"]},
        "missing": {"command": server.with_file_name("no-such-program")},
        "quitter": {"command": "sh", "args": ["-c", "echo no licence >&2; exit 7"]},
    })
}

async fn world_of(revision: &str) -> World {
    World::reaching(loopback_only(), declared(revision).to_string().parse().unwrap()).await
}

fn picking(name: &str, auth_kind: &str) -> Value {
    json!({"transport": "stdio", "endpoint": name, "auth_kind": auth_kind})
}

/// Activates `local` with a token. Answers with its path, and an agent that is granted everything.
pub async fn connect(admin: &Client) -> (String, Agent) {
    admin.put("/v1/secrets/local", json!({"value": "s3cret-value"})).await.ok();
    let mut new = picking("local", "bearer");
    new["default_secret"] = json!("local");
    let connector = admin.register(new).await;
    admin.activate(&connector).await;
    (connector, admin.agent(&["*"]).await)
}

pub async fn about(agent: &Agent) -> Value {
    agent.call("local.about", json!({})).await.ok()["structuredContent"].take()
}

/// The signal 0 only asks.
async fn is_running(pid: &Value) -> bool {
    let mut ask = Command::new("sh");
    ask.arg("-c").arg(format!("kill -0 {pid}")).stderr(Stdio::null());
    ask.status().await.unwrap().success()
}

pub async fn until_gone(pid: &Value) {
    eventually("the process to end", async || (!is_running(pid).await).then_some(())).await;
}

#[tokio::test]
async fn a_process_serves_every_call_with_its_credential_and_none_of_our_environment() {
    for revision in ["2025-03-26", "2025-11-25", "2026-07-28"] {
        let world = world_of(revision).await;
        let (_, agent) = connect(&world.admin).await;
        let seen = about(&agent).await;
        assert_eq!(seen["env"]["TOKEN"], "[redacted]");
        assert_eq!(seen["token_length"], "s3cret-value".len());
        for name in seen["env"].as_object().unwrap().keys() {
            assert!(
                ["HOME", "PATH", "REVISION", "TMPDIR", "TOKEN"].contains(&name.as_str()),
                "{name}"
            );
        }
        assert_eq!(about(&agent).await["pid"], seen["pid"]);
    }
}

#[tokio::test]
async fn another_credential_gets_another_process() {
    let world = world_of("2025-11-25").await;
    let (_, agent) = connect(&world.admin).await;
    let first = about(&agent).await;
    world.admin.put("/v1/secrets/local", json!({"value": "rotated"})).await.ok();
    assert_eq!(about(&agent).await["token_length"], "rotated".len());
    until_gone(&first["pid"]).await;
}

#[tokio::test]
async fn a_process_that_dies_leaves_its_call_unknown_and_is_started_again() {
    let world = world_of("2025-11-25").await;
    let (connector, agent) = connect(&world.admin).await;
    let first = about(&agent).await;

    let why = agent.call("local.crash", json!({})).await.refused("OUTCOME_UNKNOWN").text("detail");
    assert!(why.contains("cannot go on with [redacted]"), "{why}");
    assert_ne!(about(&agent).await["pid"], first["pid"]);
    assert_eq!(world.admin.get(&connector).await.ok()["health"], "connected");
}

#[tokio::test]
async fn a_call_that_times_out_is_cancelled_in_a_process_that_lives_on() {
    for revision in ["2025-11-25", "2026-07-28"] {
        let world = world_of(revision).await;
        let (connector, agent) = connect(&world.admin).await;
        world.admin.patch(&connector, json!({"timeout_seconds": 3})).await.ok();
        agent.call("local.hang", json!({})).await.refused("UPSTREAM_TIMEOUT");
        let heard = async || (about(&agent).await["cancelled"] == 1).then_some(());
        eventually("the cancellation", heard).await;
    }
}

#[tokio::test]
async fn an_idle_process_is_stopped_and_the_sweep_does_not_start_it() {
    let world = world_of("2025-11-25").await;
    let (connector, agent) = connect(&world.admin).await;
    let pid = about(&agent).await["pid"].take();
    let checked = world.admin.get(&connector).await.ok().text("last_checked_at");
    world.pass(0).await;
    world.pass(IDLE / 2).await;
    assert_eq!(about(&agent).await["pid"], pid);

    world.pass(0).await;
    world.pass(2 * IDLE).await;
    until_gone(&pid).await;
    assert_eq!(world.admin.get(&connector).await.ok()["last_checked_at"], checked);
    assert_ne!(about(&agent).await["pid"], pid);
}

#[tokio::test]
async fn a_process_that_is_silent_at_first_is_not_started_again() {
    // Each is silent until Bawwab has lost patience with its first request, and sent a second.
    let slow = r#"read -r a; read -r b; { printf '%s\n' "$a" "$b"; cat; } | "$0""#;
    let deaf = r#"read -r ignored; exec "$0""#;
    for (script, revision) in [(slow, "2025-11-25"), (slow, "2026-07-28"), (deaf, "2025-11-25")] {
        let mut servers = declared(revision);
        let server = std::mem::replace(&mut servers["local"]["command"], json!("sh"));
        servers["local"]["args"] = json!(["-c", script, server]);
        let world = World::reaching(loopback_only(), servers.to_string().parse().unwrap()).await;
        let mut new = picking("local", "none");
        new["timeout_seconds"] = json!(5);
        let found = world.admin.check(&world.admin.register(new).await).await;
        assert_eq!(found["health"], "connected", "{script} on {revision}: {found}");
    }
}

#[tokio::test]
async fn a_program_that_is_no_server_is_broken_with_its_reason() {
    let world = world_of("2025-11-25").await;
    for (name, cause) in [
        ("chatter", "not MCP"),
        ("endless", "32 MiB"),
        ("missing", "cannot be started"),
        ("quitter", "no licence"),
    ] {
        let found = world.admin.check(&world.admin.register(picking(name, "none")).await).await;
        assert_eq!(found["health"], "broken");
        assert!(found.text("last_error").contains(cause), "{found}");
    }
}

#[tokio::test]
async fn each_line_of_a_value_in_env_is_masked_in_what_a_process_says() {
    let servers = json!({"teller": {
        "command": "sh",
        "args": ["-c", r#"echo "$KEY" >&2; exit 7"#],
        "env": {"KEY": "planted-first\r\n  planted-last\r\n"},
    }});
    let world = World::reaching(loopback_only(), servers.to_string().parse().unwrap()).await;
    let found = world.admin.check(&world.admin.register(picking("teller", "none")).await).await;
    let why = found.text("last_error");
    assert!(why.contains("[redacted]") && !why.contains("planted"), "{why}");
}

#[tokio::test]
async fn the_api_picks_a_declared_name_and_cannot_give_a_command() {
    let world = world_of("2025-11-25").await;
    let listed = world.admin.list("/v1/stdio-servers").await;
    assert_eq!(listed.each("name"), ["chatter", "endless", "local", "missing", "quitter"]);
    assert_eq!(listed[2], json!({"name": "local", "takes_credential": true}));
    for (field, value) in [
        ("endpoint", json!("undeclared")),
        ("endpoint", json!("/bin/true")),
        ("endpoint", json!(world.url)),
        ("command", json!("true")),
        ("auth_kind", json!("bearer")),
        ("auth_kind", json!("url")),
        ("headers", json!({"X-Team": "sales"})),
    ] {
        let mut new = picking("quitter", "none");
        new[field] = value;
        world.admin.post("/v1/mcp-servers", new).await.invalid(field);
    }
    let over_http = json!({"endpoint": "local", "auth_kind": "none"});
    world.admin.post("/v1/mcp-servers", over_http).await.invalid("endpoint");
    assert_eq!(world.admin.list("/v1/mcp-servers").await, json!([]));
}

#[tokio::test]
async fn a_secret_that_is_bound_to_an_address_does_not_go_to_a_process() {
    let (world, shop) = (world_of("2025-11-25").await, Upstream::shop().await);
    let new = json!({"endpoint": shop.endpoint, "auth_kind": "bearer", "default_secret": "shop"});
    world.admin.register(new).await;
    let mut new = picking("local", "bearer");
    new["default_secret"] = json!("shop");
    world.admin.post("/v1/mcp-servers", new).await.refused("SECRET_BOUND_ELSEWHERE");
}

#[tokio::test]
async fn the_console_shows_it_as_checked_by_hand_and_gives_its_tools() {
    let world = world_of("2025-11-25").await;
    connect(&world.admin).await;
    let admin = world.person("layla@example.com", &["admin"]).await;
    for (page, shown) in [
        ("/tools/local", "Manual check only"),
        ("/tools/local?tab=settings", "Local server (stdio)"),
        ("/tools/connect/tools?connector=local", "crash"),
    ] {
        let reply = admin.get(page).await;
        assert!(reply.status == 200 && reply.body.contains(shown), "{page}: {reply:?}");
    }
}

#[tokio::test]
async fn the_file_may_have_a_byte_order_mark_and_crlf_and_its_processes_end_with_bawwab() {
    let data = Data::empty().await;
    let (file, made) = (data.folder.path().join("stdio.json"), data.init("Acme").await);
    fs::write(&file, format!("\u{feff}{:#}\n", declared("2025-11-25")).replace('\n', "\r\n"))
        .unwrap();
    let serving = data.serve(&format!("--stdio-servers {}", file.display())).await;
    let (_, agent) = connect(&serving.admin(&made)).await;
    let pid = about(&agent).await["pid"].take();

    assert!(is_running(&pid).await);
    serving.stop().await.succeeded();
    assert!(!is_running(&pid).await);
}

#[tokio::test]
async fn a_bad_file_stops_the_start_and_names_the_cause() {
    let data = Data::empty().await;
    let file = data.folder.path().join("stdio.json");
    let serve = format!("serve --listen 127.0.0.1:0 --stdio-servers {}", file.display());
    data.run(&serve).await.failed_with("cannot read `--stdio-servers`");
    for (text, cause) in [
        ("[]", "each server under its name"),
        (r#"{"mcpServers": {"a": {"command": "x"}}}"#, "without `mcpServers`"),
        (r#"{"a": {"args": []}}"#, "missing field `command`"),
        (r#"{"a": {"command": " "}}"#, "`command` is empty"),
        (r#"{"a": {"command": "x", "arg": []}}"#, "unknown field `arg`"),
        (r#"{"a b": {"command": "x"}}"#, "server `a b`: its name"),
        (r#"{"a": {"command": "x", "credential_env": "A=B"}}"#, "cannot name a variable"),
        (r#"{"a": {"command": "x"}, "a": {"command": "y"}}"#, "declared twice"),
    ] {
        fs::write(&file, text).unwrap();
        data.run(&serve).await.failed_with(cause);
    }
}

#[tokio::test]
async fn a_process_is_given_the_calls_trace_in_meta() {
    for revision in ["2025-11-25", "2026-07-28"] {
        let world = world_of(revision).await;
        let (_, agent) = connect(&world.admin).await;
        let reply = agent.with("traceparent", TRACEPARENT).call("local.about", json!({})).await;
        assert_eq!(reply.ok()["structuredContent"]["meta"]["traceparent"], TRACEPARENT);
    }
}
