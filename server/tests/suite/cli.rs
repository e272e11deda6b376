//! An operator at the command line, with the built binary.

use std::{fs, os::unix::fs::PermissionsExt};

use tokio::net::TcpListener;

use crate::support::*;

const SERVE: &str = "serve --listen 127.0.0.1:0";

#[tokio::test]
async fn a_running_server_honours_init_at_once_for_each_tenant() {
    let data = Data::empty().await;
    let server = data.serve("").await;
    for name in ["Acme", "Globex"] {
        let made = data.init(name).await;
        let admin = server.admin(&made);
        assert_eq!(admin.get("/v1/settings").await.ok()["name"], name);
        assert_eq!(admin.list("/v1/agents").await, json!([]));
        assert!(admin.agent(&["*"]).await.tools().await.is_empty());

        let link = made.text("setup_url");
        let accepted = json!({"token": link.rsplit('/').next(), "password": PASSWORD});
        let session = server.stranger().post("/v1/invitations/accept", accepted).await.ok();
        assert_eq!(session["tenant_id"], made["tenant_id"]);
    }
}

#[tokio::test]
async fn init_refuses_a_name_that_is_taken() {
    let data = Data::empty().await;
    data.init("Acme").await;
    let before = data.run("audit verify").await.succeeded();

    let again = data.run("init --tenant Acme --admin layla@example.com").await;
    again.failed_with("already a tenant called \"Acme\"");
    assert_eq!(data.run("audit verify").await.succeeded(), before);
}

#[tokio::test]
async fn a_command_finishes_when_nobody_reads_its_output() {
    let data = Data::empty().await;
    data.init("Acme").await;
    for command in ["keys rotate", "recover --email admin@example.com", "audit verify"] {
        data.run_unread(command).await.succeeded();
    }
}

#[tokio::test]
async fn a_port_in_use_is_named_and_nothing_is_made() {
    let taken = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (data, address) = (Data::empty().await, taken.local_addr().unwrap().to_string());

    let exit = data.run(&format!("serve --listen {address}")).await;
    exit.failed_with(&address);
    exit.failed_with("in use");
    assert_eq!(fs::read_dir(data.folder.path()).unwrap().count(), 0);
    data.run("audit verify").await.failed_with("no Bawwab data");
}

#[tokio::test]
async fn a_malformed_key_in_the_environment_leaves_nothing_behind() {
    let data = Data::empty().await;
    let exit = data.run_with(&[("BAWWAB_SECRET_KEY", "abc")], SERVE).await;
    exit.failed_with("64 hexadecimal digits");
    assert_eq!(fs::read_dir(data.folder.path()).unwrap().count(), 0);
}

#[tokio::test]
async fn an_empty_variable_counts_as_unset() {
    let data = Data::empty().await;
    let empty = ["BAWWAB_PUBLIC_URL", "BAWWAB_LOG_LEVEL", "BAWWAB_SECRET_KEY"].map(|it| (it, ""));
    let exit = data.run_with(&empty, "init --tenant Acme --admin admin@example.com").await;
    assert!(exit.succeeded().contains("http://127.0.0.1:8080/invite/"));
}

#[tokio::test]
async fn a_wrong_or_missing_key_stops_the_start_and_no_new_one_is_made() {
    let data = Data::empty().await;
    let made = data.init("Acme").await;
    let file = data.folder.path().join("secret_key");
    let key = fs::read_to_string(&file).unwrap();

    for (content, cause) in [
        (Some("ab".repeat(32)), "secret_key is not the one"),
        (Some("not a key".to_owned()), "64 hexadecimal digits"),
        (Some(String::new()), "64 hexadecimal digits"),
        (None, "secret_key is missing"),
    ] {
        match &content {
            Some(content) => fs::write(&file, content).unwrap(),
            None => fs::remove_file(&file).unwrap(),
        }
        for command in [SERVE, "init --tenant Globex --admin a@example.com", "audit verify"] {
            data.run(command).await.failed_with(cause);
            assert_eq!(fs::read_to_string(&file).ok(), content);
        }
    }
    fs::write(&file, key).unwrap();
    let server = data.serve("").await;
    server.admin(&made).get("/v1/settings").await.ok();
}

#[tokio::test]
async fn a_damaged_sqlite_file_is_named_as_the_cause_and_left_as_it_is() {
    let data = Data { database_url: None, ..Data::empty().await };
    let (file, damage) = (data.folder.path().join("bawwab.db"), "no database ".repeat(100));
    fs::write(&file, &damage).unwrap();
    for command in [SERVE, "audit verify"] {
        data.run(command).await.failed_with("file is not a database");
    }
    assert_eq!(fs::read_to_string(&file).unwrap(), damage);
}

#[tokio::test]
async fn a_fault_of_the_database_is_told_once() {
    let data = Data::empty().await;
    data.init("Acme").await;
    let rename = sqlx::raw_sql("ALTER TABLE audit_log RENAME TO mislaid");
    rename.execute(&mut data.connect().await).await.unwrap();
    let exit = data.run("audit verify").await;
    exit.failed_with("database");
    assert_eq!(exit.stderr.matches("audit_log").count(), 1, "{exit:?}");
}

#[tokio::test]
async fn the_key_file_is_private_and_survives_an_editor() {
    let data = Data::empty().await;
    data.init("Acme").await;
    let file = data.folder.path().join("secret_key");
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);

    let key = fs::read_to_string(&file).unwrap().trim().to_owned();
    for saved in [format!("{key}\r\n"), format!("\u{feff}{key}\n"), key] {
        fs::write(&file, saved).unwrap();
        data.run("audit verify").await.succeeded();
    }
}

#[tokio::test]
async fn audit_verify_passes_beside_a_server_and_fails_after_an_edit() {
    let data = Data::empty().await;
    data.init("Acme").await;
    let _server = data.serve("").await;
    assert!(data.run("audit verify").await.succeeded().contains("intact"));

    let mut database = data.connect().await;
    let edit = sqlx::raw_sql("UPDATE audit_log SET action = 'user.read' WHERE sequence = 2");
    edit.execute(&mut database).await.unwrap();
    let exit = data.run("audit verify").await;
    exit.failed_with("the record is not as it was written");
    assert!(exit.stdout.contains("Acme: entry 2 was altered"), "{exit:?}");
}

#[tokio::test]
async fn sigterm_answers_a_waiting_agent_and_its_call_runs_after_the_restart() {
    let (data, shop) = (Data::empty().await, Upstream::shop().await);
    let made = data.init("Acme").await;
    let flags = "--allow-egress 127.0.0.1 --hold-seconds 600";
    let server = data.serve(flags).await;
    let admin = server.admin(&made);
    admin.put("/v1/secrets/token", json!({"value": "s3cret-value"})).await.ok();
    let new = json!({
        "slug": "shop", "endpoint": shop.endpoint, "auth_kind": "bearer", "default_secret": "token",
    });
    admin.activate(&admin.register(new).await).await;
    let agent = admin.agent(&["shop.*"]).await;

    let stop = async {
        eventually("a held call", async || admin.list("/v1/approvals").await.each("id").pop())
            .await;
        server.stop().await
    };
    let (reply, exit) = tokio::join!(agent.call("shop.refund", json!({"id": 7})), stop);
    let approval = reply.held();
    assert!(exit.stderr.lines().all(|line| line.contains(" INFO ")), "{exit:?}");
    exit.succeeded();

    let server = data.serve(flags).await;
    server.admin(&made).approve(&approval).await.ok();
    let result = server.stranger().bearing(&agent.token).collect(&approval).await.ok();
    assert_eq!(result["structuredContent"]["arguments"], json!({"id": 7}));
    assert_eq!(shop.called(), ["refund"]);
}

/// The agent and the admin, as a start of the demo prints them.
async fn from_the_welcome(demo: &mut Serving) -> (Client, Client) {
    assert!(demo.printed_after("Sign in: ").await.starts_with(&demo.url));
    let token = demo.printed_after("\"Authorization\": \"Bearer ").await;
    let api_key = demo.printed_after("Authorization: Bearer ").await;
    let tenant_id = demo.printed_after("X-Tenant-Id: ").await;
    let admin = demo.admin(&json!({"api_key": api_key, "tenant_id": tenant_id}));
    (demo.stranger().bearing(token.trim_end_matches('"')), admin)
}

#[tokio::test]
async fn the_demo_has_something_for_each_page_and_its_waiting_calls_outlive_a_restart() {
    let data = Data::empty().await;
    let mut demo = data.serve("--demo").await;
    let (agent, admin) = from_the_welcome(&mut demo).await;
    let connectors = admin.list("/v1/mcp-servers").await;
    assert_eq!(connectors.each("health"), ["connected", "needs_reauth", "connected"]);
    assert_eq!(
        admin.list("/v1/org-nodes").await.each("name"),
        ["Customer care", "Support", "Finance"]
    );
    let shop = format!("/v1/mcp-servers/{}", connectors[0].id());
    let drift = admin.get(&format!("{shop}/drift")).await.ok();
    assert_eq!(drift["changed"].each("name"), ["customers.notify"]);
    let order = json!({"order_id": "ORD-20418"});
    agent.call("shop.orders.get", order.clone()).await.ok();
    agent.call("shop.orders.delete", order).await.refused("TOOL_BLOCKED");
    let waiting = admin.list("/v1/approvals?status=pending").await;
    assert_eq!(waiting.each("tool"), ["shop.suppliers.pay", "shop.orders.refund"]);
    assert_eq!(waiting[0]["approvals_needed"], 2);
    demo.stop().await.succeeded();

    let mut demo = data.serve("--demo").await;
    let (agent, admin) = from_the_welcome(&mut demo).await;
    assert_eq!(admin.list("/v1/approvals?status=pending").await.each("id"), waiting.each("id"));
    assert_eq!(
        admin.list("/v1/agents").await.each("name"),
        ["Support agent", "Your own assistant", "Billing agent", "Claims agent"]
    );
    let question = admin.list("/v1/scope-questions?status=pending").await[0].id();
    let found = admin.get(&format!("/v1/scope-questions/{question}/options")).await.ok();
    assert_eq!(found["options"], json!(["ORD-20417", "ORD-20418", "ORD-20419"]));
    admin.check(&shop).await;
    assert_eq!(admin.get(&format!("{shop}/drift")).await.ok(), drift);
    assert_eq!(admin.approve(&waiting[0].id()).await.ok()["approvals_needed"], 1);
    admin.approve(&waiting[1].id()).await.ok();
    let order = agent.collect(&waiting[1].id()).await.ok();
    assert_eq!(order["structuredContent"]["refunded"].as_f64(), Some(1250.0));
}

#[tokio::test]
async fn the_demo_refuses_data_that_is_not_a_demos() {
    let (real, once_a_demo) = (Data::empty().await, Data::empty().await);
    once_a_demo.serve("--demo").await.stop().await.succeeded();
    for data in [real, once_a_demo] {
        data.init("Acme").await;
        let before = data.run("audit verify").await.succeeded();
        data.run(&format!("{SERVE} --demo")).await.failed_with("not a demo's");
        assert_eq!(data.run("audit verify").await.succeeded(), before);
    }
}
