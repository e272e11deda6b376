//! The record: runs, their steps, who may read them, and the audit chain.

use bawwab_store::Break;

use crate::support::*;

/// Makes a call, and answers with the run that it joined.
async fn run_joined_by(agent: &Client) -> String {
    let reply = agent.call("shop.get", json!({})).await;
    reply.ok();
    reply.header("bawwab-run").to_owned()
}

#[tokio::test]
async fn a_runs_own_token_joins_that_run_and_ends_with_the_token_that_opened_it() {
    let (world, _shop, agent) = World::with_shop().await;
    let by_admin = world.admin.post("/v1/runs", json!({"agent_id": agent.id})).await.ok();
    let by_agent = agent.post("/v1/runs", json!({})).await.ok();

    for run in [&by_admin, &by_agent] {
        let holder = world.stranger().bearing(&run.text("token"));
        assert_eq!(run_joined_by(&holder).await, run.id());
        let steps = world.admin.list(&format!("/v1/runs/{}/steps", run.id())).await;
        assert_eq!(steps.each("type"), ["tool.called", "tool.result"]);
        assert_eq!(steps.each("tool"), ["shop.get"; 2]);
    }
    world.admin.delete(&format!("{}/tokens/{}", agent.path, agent.token_id)).await.ok();
    let holder = world.stranger().bearing(&by_agent.text("token"));
    holder.call("shop.get", json!({})).await.refused("UNAUTHENTICATED");
}

#[tokio::test]
async fn the_run_header_joins_only_the_agents_own_run() {
    let (world, shop, agent) = World::with_shop().await;
    let run = agent.post("/v1/runs", json!({})).await.ok().id();

    let naming = agent.with("bawwab-run", &run);
    assert_eq!(run_joined_by(&naming).await, run);
    naming.mcp("tools/call", json!({"name": "shop__get"})).await;
    assert_ne!(run_joined_by(&agent).await, run);

    let colleague = world.admin.agent(&["shop.*"]).await;
    colleague.with("bawwab-run", &run).call("shop.get", json!({})).await.invalid("Bawwab-Run");
    colleague.post("/v1/runs", json!({"agent_id": agent.id})).await.refused("FORBIDDEN");
    let steps = world.admin.list(&format!("/v1/runs/{run}/steps")).await;
    assert_eq!(steps.each("type"), ["tool.called", "tool.result"].repeat(2));
    assert_eq!(shop.called(), ["get"; 3]);
}

#[tokio::test]
async fn a_tokens_run_outlives_a_restart_and_ends_after_thirty_idle_minutes() {
    let (world, _shop, agent) = World::with_shop().await;
    let run = run_joined_by(&agent).await;
    for _ in 0..2 {
        world.skip(25 * 60);
        assert_eq!(run_joined_by(&agent).await, run);
    }
    let (url, _) = world.another_instance().await;
    assert_eq!(run_joined_by(&Client::stranger(&url).bearing(&agent.token)).await, run);

    world.skip(30 * 60);
    assert_ne!(run_joined_by(&agent).await, run);
}

#[tokio::test]
async fn what_the_schema_or_the_reviewer_marks_reaches_the_system_and_not_the_record() {
    let mut pay = tool("pay");
    pay["inputSchema"] = json!({"type": "object", "properties": {
        "pin": {"writeOnly": true},
        "password": {"format": "password"},
        "iban": {"x-sensitive": true},
        "amount": {"type": "integer"},
    }});
    let (world, shop) = (World::start().await, Upstream::start([pay]).await);
    let connector = world.admin.connect("shop", &shop).await;
    let marked = json!({"policy": "approve", "redact": ["card.number"]});
    world.admin.review(&connector, "pay", marked).await.ok();
    let agent = world.admin.agent(&["shop.*"]).await;
    let mut arguments = json!({
        "pin": "private-pin",
        "password": "private-password",
        "iban": "private-iban",
        "card": {"number": "private-number", "holder": "Layla"},
        "amount": 5,
    });

    let approval = agent.call("shop.pay", arguments.clone()).await.held();
    world.admin.approve(&approval).await.ok();
    assert_eq!(agent.collect(&approval).await.ok()["structuredContent"]["arguments"], arguments);
    arguments["amount"] = json!("five");
    agent.call("shop.pay", arguments).await.refused("INVALID_ARGUMENTS");

    for kept in [world.admin.steps(&agent).await, world.admin.approval(&approval).await] {
        let kept = kept.to_string();
        assert!(kept.contains("Layla") && !kept.contains("private-"), "{kept}");
    }
}

#[tokio::test]
async fn a_large_result_reaches_the_agent_whole_and_the_record_cut() {
    let (world, shop, agent) = World::with_shop().await;
    let text = "باب".repeat(50_000);
    shop.state().result = Some(json!({"content": [{"type": "text", "text": text}]}));

    assert_eq!(agent.call("shop.get", json!({})).await.ok()["content"][0]["text"], text);
    let steps = world.admin.steps(&agent).await;
    assert_eq!(steps[1]["truncated"], true);
    assert!(steps[1]["result"].to_string().len() <= 64 * 1024);
    assert!(steps[1]["result"]["content"][0].text("text").ends_with('…'));
}

#[tokio::test]
async fn padding_pushes_no_field_out_of_the_record() {
    let (world, _shop, agent) = World::with_shop().await;
    let many_keys: Value = (0..8000).map(|n| (format!("key{n}"), n)).collect();
    for padding in [json!("x".repeat(200_000)), json!(vec![0; 50_000]), many_keys] {
        for tool in ["shop.get", "shop.refund", "shop.delete"] {
            agent.call(tool, json!({"a": padding, "payee": "Layla", "z": padding})).await;
        }
    }
    let steps = world.admin.steps(&agent).await;
    let asked = steps.as_array().unwrap().iter().filter(|step| step["type"] != "tool.result");
    let payees: Vec<&Value> = asked.map(|step| &step["arguments"]["payee"]).collect();
    assert_eq!(payees, ["Layla"; 9]);
}

#[tokio::test]
async fn only_admins_the_supervisor_and_that_calls_approvers_see_arguments_and_results() {
    let (world, _shop, agent) = World::with_shop().await;
    let supervisor = world.person("samir@example.com", &["member"]).await;
    let supervisor_id = supervisor.get("/v1/session").await.ok()["user"].id();
    world.admin.patch(&agent.path, json!({"supervisor_id": supervisor_id})).await.ok();
    let approver = world.person("layla@example.com", &["approver"]).await;
    let member = world.person("omar@example.com", &["member"]).await;

    agent.call("shop.get", json!({"note": "of-the-read"})).await.ok();
    let approval = agent.call("shop.refund", json!({"note": "of-the-refund"})).await.held();
    approver.approve(&approval).await.ok();
    agent.collect(&approval).await.ok();

    for (who, reader, sees_read, sees_refund) in [
        ("admin", &world.admin, true, true),
        ("supervisor", &supervisor, true, true),
        ("approver", &approver, false, true),
        ("member", &member, false, false),
    ] {
        let steps = reader.steps(&agent).await.to_string();
        assert_eq!(steps.contains("of-the-read"), sees_read, "{who}");
        assert_eq!(steps.contains("of-the-refund"), sees_refund, "{who}");
        for call in reader.steps(&agent).await.each("call_id") {
            let shown = reader.get(&format!("/v1/calls/{call}")).await.ok();
            let may_see = if shown["tool"] == "shop.get" { sees_read } else { sees_refund };
            assert_eq!(shown.to_string().contains("of-the-"), may_see, "{who}");
        }
        for path in ["/v1/approvals".to_owned(), format!("/v1/approvals/{approval}")] {
            let shown = reader.get(&path).await.ok().to_string();
            assert_eq!(shown.contains("of-the-refund"), sees_refund, "{who} at {path}");
        }
    }
    assert!(!member.list("/v1/audit-log?limit=200").await.to_string().contains("of-the-"));
}

#[tokio::test]
async fn the_use_of_a_credential_is_audited_once_per_run_and_connection() {
    let (world, server) = (World::start().await, Upstream::shop().await);
    let admin = &world.admin;
    admin.put("/v1/secrets/token", json!({"value": "s3cret-token"})).await.ok();
    for slug in ["shop", "bank"] {
        let new = json!({
            "slug": slug, "endpoint": server.endpoint, "auth_kind": "bearer", "default_secret": "token",
        });
        admin.activate(&admin.register(new).await).await;
    }
    admin.connect("open", &server).await;
    let agent = admin.agent(&["*"]).await;
    let accesses = async || admin.list("/v1/audit-log?action=credential.access").await;

    for name in ["shop.get", "shop.get", "bank.get", "open.get", "shop.get"] {
        agent.call(name, json!({})).await.ok();
    }
    let connections = admin.list("/v1/connections").await.each("id");
    let (shop, bank) = (connections[0].as_str(), connections[1].as_str());
    assert_eq!(accesses().await.each("target"), [bank, shop]);

    world.skip(30 * 60);
    let run = run_joined_by(&agent).await;
    let audited = accesses().await;
    assert_eq!(audited.each("target"), [shop, bank, shop]);
    assert_eq!(audited[0]["after"]["run_id"], run);
    assert_eq!(audited[0]["actor"]["id"], agent.id);
}

#[tokio::test]
async fn the_audit_chain_shows_an_edit_a_gap_and_a_cut_end() {
    for (sql, found) in [
        ("UPDATE audit_log SET target = 'another' WHERE sequence = 3", Break::Altered(3)),
        ("UPDATE audit_log SET at = at + 1 WHERE sequence = 2", Break::Altered(2)),
        ("DELETE FROM audit_log WHERE sequence = 3", Break::Missing(3)),
        ("DELETE FROM audit_log WHERE sequence > 3", Break::Cut(3)),
        (
            "DELETE FROM audit_log WHERE sequence > 3; UPDATE tenants SET audit_sequence = 3,
                audit_hash = (SELECT hash FROM audit_log WHERE sequence = 3)",
            Break::Cut(3),
        ),
    ] {
        let world = World::start().await;
        world.admin.agent(&["*"]).await;
        let (store, tenant) = (&world.gateway.store, world.tenant_id.parse().unwrap());
        let newest = world.admin.list("/v1/audit-log").await[0]["sequence"].as_i64().unwrap();
        assert_eq!(store.verify_audit_log(tenant).await.unwrap(), Ok(newest));

        tamper(&world, sql).await;
        assert_eq!(store.verify_audit_log(tenant).await.unwrap(), Err(found), "{sql}");
    }
}

#[tokio::test]
async fn the_next_entry_does_not_hide_a_cut_end() {
    for (sql, missing) in [
        (
            "DELETE FROM audit_log WHERE sequence > 3; UPDATE tenants SET audit_sequence = 3,
                audit_hash = (SELECT hash FROM audit_log WHERE sequence = 3)",
            4,
        ),
        ("DELETE FROM audit_log; UPDATE tenants SET audit_sequence = 0, audit_hash = ''", 1),
    ] {
        let world = World::start().await;
        world.admin.agent(&["*"]).await;
        tamper(&world, sql).await;
        world.admin.agent(&["*"]).await;
        let verified = world.gateway.store.verify_audit_log(world.tenant_id.parse().unwrap()).await;
        assert_eq!(verified.unwrap(), Err(Break::Missing(missing)), "{sql}");
    }
}

#[tokio::test]
async fn no_call_starts_while_the_record_cannot_be_written() {
    let (world, shop, agent) = World::with_shop().await;
    tamper(&world, "ALTER TABLE calls RENAME TO mislaid").await;
    for name in ["shop.get", "shop.refund"] {
        agent.call(name, json!({})).await.refused("STORE_UNAVAILABLE");
    }
    assert!(shop.called().is_empty());
    assert_eq!(world.admin.list("/v1/approvals").await, json!([]));

    tamper(&world, "ALTER TABLE mislaid RENAME TO calls").await;
    agent.call("shop.get", json!({})).await.ok();
}

#[tokio::test]
async fn what_nests_very_deep_leaves_the_record_readable() {
    let (world, shop, agent) = World::with_shop().await;
    let deep = (0..120).fold(json!(1), |inner, _| json!({"a": inner}));
    agent.call("shop.refund", deep.clone()).await.refused("INVALID_ARGUMENTS");
    shop.state().result = Some(json!({"content": [], "structuredContent": deep}));
    assert_eq!(agent.call("shop.get", json!({})).await.ok()["structuredContent"], deep);

    let steps = world.admin.steps(&agent).await;
    assert_eq!(steps[0]["arguments"], deep.to_string());
    assert!(steps[2].text("result").contains(&deep.to_string()));
}
