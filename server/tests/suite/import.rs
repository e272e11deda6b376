//! Importing an MCP client's `mcp.json`, with the command and in the wizard.

use std::fs;

use crate::{stdio::declared, support::*};

const TOKEN: &str = "shop-token-0123456789";

fn file(shop: &Upstream) -> String {
    format!(
        r#"{{
  // What I use.
  "servers": {{
    "My Shop": {{"url": "{0}", "headers": {{"Authorization": "Bearer {TOKEN}"}}}},
    "prompted": {{"url": "{0}", "headers": {{"X-Auth-Token": "${{input:key}}"}}}},
    "local": {{"command": "npx", "args": ["-y", "a-server"], "env": {{"A_TOKEN": "{TOKEN}"}}}},
    "socket": {{"url": "ws://127.0.0.1/mcp"}},
  }},
}}"#,
        shop.endpoint
    )
}

#[tokio::test]
async fn remote_servers_become_drafts_and_local_ones_a_file_with_no_token_in_either() {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    let (admin, mut shell) = (&world.admin, Shell::of(&world.admin).await);
    shell.set("UNUSED", TOKEN);
    let printed = shell.run_on("import", "mcp.json", &file(&shop), &[]).await.succeeded();
    assert!(printed.contains("the draft prompted, which needs a token"), "{printed}");
    assert!(printed.contains("! socket: its address must be an http"), "{printed}");

    let drafts = admin.list("/v1/mcp-servers").await;
    assert_eq!(drafts.each("slug"), ["my-shop", "prompted"]);
    assert_eq!(drafts.each("status"), ["draft", "draft"]);
    assert_eq!(drafts[1]["auth_header"], "X-Auth-Token");
    admin.check(&format!("/v1/mcp-servers/{}", drafts[0].id())).await;
    assert!(shop.was_just_sent(TOKEN));
    let local = fs::read_to_string(shell.path("stdio-servers.json")).unwrap();
    local.parse::<bawwab_connectors::StdioServers>().unwrap();
    assert!(local.contains("\"credential_env\": \"A_TOKEN\"") && !local.contains(TOKEN), "{local}");
    assert!(!world.data.dump().await.contains(TOKEN));

    let before = shell.last_audited().await;
    shell.run(&["import", "mcp.json"]).await.succeeded();
    assert_eq!(shell.last_audited().await, before);
    shell
        .run_on("import", "bad.json", "{\n\"servers\": [", &[])
        .await
        .failed_with("bad.json is not JSON at line 2");
}

#[tokio::test]
async fn a_file_never_gets_a_secret_that_someone_else_has_set() {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    world.admin.put("/v1/secrets/prompted-token", json!({"value": "not-yours"})).await.ok();
    let import =
        world.admin.post("/v1/mcp-servers/import", json!({"file": file(&shop)})).await.ok();
    assert_eq!(import["servers"][1]["secret"], "prompted-token-2");
    assert_eq!(world.admin.get("/v1/secrets/prompted-token").await.ok()["origins"], json!([]));
}

#[tokio::test]
async fn a_declared_server_is_imported_as_a_draft_or_picked_in_the_wizard() {
    let servers = declared("2025-11-25").to_string().parse().unwrap();
    let (world, shop) = (World::reaching(loopback_only(), servers).await, Upstream::shop().await);
    let huda = world.person("huda@example.com", &["admin"]).await;
    let import = huda.post("/v1/mcp-servers/import", json!({"file": file(&shop)})).await.ok();
    assert_eq!(
        (&import["servers"][2]["outcome"], &import["stdio_servers"]),
        (&json!("drafted"), &Value::Null)
    );

    assert!(huda.get("/tools/connect").await.body.contains("/tools/connect/verify?stdio=local"));
    let fields = [("stdio", "local"), ("slug", "picked"), ("token", TOKEN)];
    assert_eq!(huda.submit("/tools/connect/verify", &fields).await.status, 303);
    let picked = &huda.list("/v1/mcp-servers?slug=picked").await[0];
    assert_eq!(
        (picked.text("transport"), picked.text("health")),
        ("stdio".into(), "connected".into())
    );
}
