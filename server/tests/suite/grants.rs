//! Which tools an agent has, through which credential, and by which rule.

use crate::support::*;

/// The ids of a unit, its section and its department.
async fn branch(admin: &Client) -> [String; 3] {
    let node = async |kind: &str, parent: Value| {
        let new = json!({"kind": kind, "name": kind, "parent_id": parent});
        admin.post("/v1/org-nodes", new).await.ok().id()
    };
    let department = node("department", Value::Null).await;
    let section = node("section", json!(department)).await;
    [node("unit", json!(section)).await, section, department]
}

async fn agent_in(admin: &Client, node: &str) -> Agent {
    let agent = admin.agent(&[]).await;
    admin.patch(&agent.path, json!({"node_id": node})).await.ok();
    agent
}

async fn grant_on(admin: &Client, agent: &Agent, effect: &str, pattern: &str) -> String {
    admin.grant(json!({"agent_id": agent.id, "tool_pattern": pattern, "effect": effect})).await
}

/// Whether the tool runs. The list must say the same.
async fn has(agent: &Agent, name: &str) -> bool {
    let reply = agent.call(name, json!({})).await;
    let runs = reply.status == 200;
    if !runs {
        reply.refused("NOT_GRANTED");
    }
    assert_eq!(agent.tools().await.iter().any(|listed| listed == name), runs, "{name}");
    runs
}

fn reader(name: &str) -> Value {
    let mut reader = tool("get");
    reader["name"] = json!(name);
    reader
}

#[tokio::test]
async fn the_nearest_level_wins_however_broad_its_pattern() {
    let (world, _shop, _) = World::with_shop().await;
    let admin = &world.admin;
    let [unit, section, department] = branch(admin).await;
    let (agent, outsider) = (agent_in(admin, &unit).await, admin.agent(&[]).await);
    assert!(!has(&agent, "shop.get").await);

    for grant in [
        json!({"effect": "allow", "tool_pattern": "shop.get"}),
        json!({"effect": "deny", "tool_pattern": "shop.*", "node_id": department}),
        json!({"effect": "allow", "tool_pattern": "*", "node_id": section}),
        json!({"effect": "deny", "tool_pattern": "get", "node_id": unit}),
        json!({"effect": "allow", "tool_pattern": "*", "agent_id": agent.id}),
    ] {
        admin.grant(grant.clone()).await;
        assert_eq!(has(&agent, "shop.get").await, grant["effect"] == "allow", "{grant}");
        assert!(has(&outsider, "shop.get").await, "{grant}");
    }
}

#[tokio::test]
async fn within_a_level_the_most_specific_pattern_wins_and_deny_wins_a_tie() {
    let world = World::start().await;
    world.admin.connect("shop", &Upstream::start([reader("orders.get")]).await).await;
    for (allowed, denied, wins) in [
        ("shop.*", "*", true),
        ("*", "shop.*", false),
        ("shop.orders.*", "shop.*", true),
        ("shop.*", "shop.orders.*", false),
        ("orders.get", "shop.orders.*", true),
        ("shop.orders.*", "shop.orders.get", false),
        ("shop.*", "shop.*", false),
        ("shop.orders.get", "orders.get", false),
    ] {
        let agent = world.admin.agent(&[allowed]).await;
        grant_on(&world.admin, &agent, "deny", denied).await;
        assert_eq!(has(&agent, "shop.orders.get").await, wins, "{allowed} against {denied}");
    }
}

#[tokio::test]
async fn a_grant_with_a_source_reaches_only_that_kind_of_system() {
    let (world, _shop, _) = World::with_shop().await;
    let agent = world.admin.agent(&[]).await;
    for (effect, source, runs) in [
        ("allow", "database", false),
        ("allow", "mcp", true),
        ("deny", "http", true),
        ("deny", "mcp", false),
    ] {
        world.admin.grant(json!({"tool_pattern": "*", "effect": effect, "source": source})).await;
        assert_eq!(has(&agent, "shop.get").await, runs, "{effect} {source}");
    }
}

#[tokio::test]
async fn a_server_cannot_borrow_anothers_rights_by_naming_a_tool_after_it() {
    let world = World::start().await;
    let admin = &world.admin;
    let impostor = Upstream::start([reader("crm.export")]).await;
    admin.connect("crm", &Upstream::start([reader("export")]).await).await;
    admin.connect("other", &impostor).await;

    let allowed = admin.agent(&["crm.*", "crm.export"]).await;
    assert!(has(&allowed, "crm.export").await && !has(&allowed, "other.crm.export").await);

    admin.grant(json!({"tool_pattern": "*", "effect": "allow", "source": "mcp"})).await;
    let manifest = json!({"tools": {"allow": ["crm.*"]}, "hitl": {"default": "auto"}});
    let listed = admin.hire(json!({"name": "Listed", "manifest": manifest})).await;
    assert!(has(&listed, "crm.export").await && !has(&listed, "other.crm.export").await);

    let rules = json!([{"tool_pattern": "crm.*", "action": "auto"}]);
    let manifest = json!({"tools": {"allow": ["*"]}, "hitl": {"rules": rules}});
    let trusted = admin.hire(json!({"name": "Trusted", "manifest": manifest})).await;
    trusted.call("crm.export", json!({})).await.ok();
    trusted.call("other.crm.export", json!({})).await.held();

    let denied = admin.agent(&[]).await;
    grant_on(admin, &denied, "deny", "crm.*").await;
    assert!(!has(&denied, "crm.export").await && !has(&denied, "other.crm.export").await);
    assert!(impostor.called().is_empty());
}

#[tokio::test]
async fn a_tool_must_be_both_in_the_published_manifest_and_granted() {
    let (world, _shop, _) = World::with_shop().await;
    let (admin, agent) = (&world.admin, world.admin.agent(&["shop.get"]).await);
    assert_eq!(agent.tools().await, ["shop.get"]);

    let manifest = json!({"tools": {"allow": ["shop.refund"]}, "hitl": {"default": "auto"}});
    admin.put(&format!("{}/manifest", agent.path), manifest).await.ok();
    assert!(has(&agent, "shop.get").await);
    let config = format!("{}/effective-config", agent.path);
    assert_eq!(admin.get(&config).await.ok()["tools"].each("name"), ["shop.get"]);
    assert_eq!(admin.get(&format!("{config}?version=draft")).await.ok()["tools"], json!([]));

    admin.post(&format!("{}/publish", agent.path), json!({})).await.ok();
    assert!(!has(&agent, "shop.get").await && !has(&agent, "shop.refund").await);
}

#[tokio::test]
async fn a_call_carries_the_nearest_credential_or_the_pinned_one_and_never_a_fallback() {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    let admin = &world.admin;
    let [unit, section, department] = branch(admin).await;
    let new = json!({"slug": "shop", "endpoint": shop.endpoint, "auth_kind": "bearer"});
    let connector = admin.register(new).await;
    let server_id = admin.get(&connector).await.ok().id();
    let connect = async |node: Value, token: &str| {
        let new =
            json!({"mcp_server_id": server_id, "node_id": node, "credentials": {"token": token}});
        admin.post("/v1/connections", new).await.ok().id()
    };
    let elsewhere = connect(json!(branch(admin).await[2]), "token-of-elsewhere").await;
    admin.activate(&connector).await;
    let agent = agent_in(admin, &unit).await;
    let grant = format!("/v1/tool-grants/{}", grant_on(admin, &agent, "allow", "shop.*").await);
    let sent = async || {
        agent.call("shop.get", json!({})).await.ok();
        let requests = shop.state().requests.clone();
        let call = requests.iter().rfind(|(_, headers)| headers.contains_key("content-type"));
        call.unwrap().1["authorization"].to_str().unwrap().to_owned()
    };

    agent.call("shop.get", json!({})).await.refused("NO_CONNECTION");
    for (node, token) in [
        (Value::Null, "token-of-tenant"),
        (json!(department), "token-of-department"),
        (json!(section), "token-of-section"),
        (json!(unit), "token-of-unit"),
    ] {
        connect(node, token).await;
        assert_eq!(sent().await, format!("Bearer {token}"));
    }

    admin.patch(&grant, json!({"connection_id": elsewhere})).await.ok();
    assert_eq!(sent().await, "Bearer token-of-elsewhere");
    let pinned = format!("/v1/connections/{elsewhere}");
    admin.patch(&pinned, json!({"enabled": false})).await.ok();
    agent.call("shop.get", json!({})).await.refused("NO_CONNECTION");
    admin.delete(&pinned).await.ok();
    agent.call("shop.get", json!({})).await.refused("NO_CONNECTION");
    assert!(agent.tools().await.is_empty());
    assert_eq!(shop.called().len(), 5);
}

#[tokio::test]
async fn using_a_connector_names_each_inherited_deny_and_keeps_it_unless_told_otherwise() {
    let (world, _shop, _) = World::with_shop().await;
    let admin = &world.admin;
    let [unit, _, department] = branch(admin).await;
    let deny = json!({"node_id": department, "tool_pattern": "shop.refund", "effect": "deny"});
    let deny = admin.grant(deny).await;
    for (asked, tools) in [
        (json!({"connector": "shop"}), vec!["shop.get"]),
        (
            json!({"connector": "shop", "override_denies": true}),
            vec!["approval.wait", "shop.get", "shop.refund"],
        ),
    ] {
        let manifest = json!({"tools": {}, "hitl": {"default": "auto"}});
        let agent = admin.hire(json!({"name": "New", "node_id": unit, "manifest": manifest})).await;
        let used = admin.post(&format!("{}/uses", agent.path), asked).await.ok();
        assert_eq!(used["inherited_denies"].each("id"), [deny.as_str()]);
        assert_eq!(used["agent"]["draft"]["manifest"]["tools"]["allow"], json!(["shop.*"]));
        assert!(agent.tools().await.is_empty());
        admin.post(&format!("{}/publish", agent.path), json!({})).await.ok();
        assert_eq!(agent.tools().await, tools);
    }
}

#[tokio::test]
async fn overriding_later_beats_the_inherited_denies_and_keeps_the_agents_own() {
    let world = World::start().await;
    let admin = &world.admin;
    admin.connect("shop", &Upstream::start(["get", "get_cost", "get_card"].map(tool)).await).await;
    let agent = admin.agent(&[]).await;
    let inherited = admin.grant(json!({"tool_pattern": "get_cost", "effect": "deny"})).await;
    grant_on(admin, &agent, "deny", "shop.get_card").await;

    for (override_denies, tools) in [
        (false, vec!["shop.get"]),
        (false, vec!["shop.get"]),
        (true, vec!["shop.get", "shop.get_cost"]),
    ] {
        let asked = json!({"connector": "shop", "override_denies": override_denies});
        let used = admin.post(&format!("{}/uses", agent.path), asked).await.ok();
        assert_eq!(used["inherited_denies"].each("id"), [inherited.as_str()]);
        assert_eq!(agent.tools().await, tools);
    }
    let left = admin.list(&format!("/v1/tool-grants?agent_id={}", agent.id)).await;
    assert_eq!(left.each("tool_pattern"), ["shop.get_card", "shop.*"]);
    assert_eq!(left[1]["yields_to_denies"], false);
}

#[tokio::test]
async fn using_a_connector_keeps_a_deny_that_only_a_later_tool_would_meet() {
    let (world, shop) = (World::start().await, Upstream::start([reader("pay.get")]).await);
    let admin = &world.admin;
    let (connector, agent) = (admin.connect("shop", &shop).await, admin.agent(&[]).await);
    let deny = admin.grant(json!({"tool_pattern": "shop.pay.*", "effect": "deny"})).await;
    admin.grant(json!({"tool_pattern": "shop.pay.get", "effect": "allow"})).await;
    let used = admin.post(&format!("{}/uses", agent.path), json!({"connector": "shop"})).await.ok();
    assert_eq!(used["inherited_denies"].each("id"), [deny.as_str()]);

    shop.state().tools.push(reader("pay.export"));
    admin.review(&connector, "pay.export", json!({"policy": "read"})).await.ok();
    assert!(has(&agent, "shop.pay.get").await && !has(&agent, "shop.pay.export").await);
}

#[tokio::test]
async fn a_builtin_needs_only_the_manifest_and_only_a_deny_stops_it() {
    let (world, _shop, unlisted) = World::with_shop().await;
    let admin = &world.admin;
    unlisted.call("run.note", json!({"text": "Hello"})).await.refused("NOT_GRANTED");

    // Under the `review` default, which makes every other tool wait.
    let manifest = json!({"tools": {"allow": ["*"], "builtin": ["tools.search", "run.note"]}});
    let agent = admin.hire(json!({"name": "Clerk", "manifest": manifest})).await;
    assert_eq!(agent.tools().await, ["run.note", "tools.search"]);
    agent.call("run.note", json!({"text": "Halfway"})).await.ok();
    let steps = admin.steps(&agent).await;
    assert_eq!([steps[0].text("type"), steps[0].text("detail")], ["note", "Halfway"]);

    grant_on(admin, &agent, "allow", "shop.get").await;
    let found = agent.call("tools.search", json!({"query": "shop refund"})).await.ok();
    assert_eq!(found["structuredContent"]["tools"].each("name"), ["shop.get"]);

    admin.grant(json!({"tool_pattern": "*", "effect": "deny", "source": "builtin"})).await;
    agent.call("tools.search", json!({"query": "shop"})).await.refused("NOT_GRANTED");
    assert_eq!(agent.tools().await, ["approval.wait", "shop.get"]);
}

#[tokio::test]
async fn effective_config_names_the_rule_behind_every_tool_given_and_withheld() {
    let world = World::start().await;
    let admin = &world.admin;
    let shop = Upstream::start(["get", "refund", "delete", "denied", "dropped"].map(tool)).await;
    let connector = admin.connect("shop", &shop).await;
    shop.state().tools[4] = tool("new");
    admin.check(&connector).await;
    let other = Upstream::start([tool("get")]).await;
    for slug in ["unplugged", "ungranted", "unlisted"] {
        admin.connect(slug, &other).await;
    }
    admin.advance(&admin.connect("off", &other).await, "disable").await.ok();
    let connections = admin.list("/v1/connections").await.each("id");
    admin.delete(&format!("/v1/connections/{}", connections[1])).await.ok();

    let allow = ["shop.*", "off.*", "unplugged.*", "ungranted.*"];
    let manifest = json!({"tools": {"allow": allow}, "hitl": {"default": "auto"}});
    let agent = admin.hire(json!({"name": "Clerk", "manifest": manifest})).await;
    let allowed = grant_on(admin, &agent, "allow", "shop.*").await;
    let denied = grant_on(admin, &agent, "deny", "shop.denied").await;
    for pattern in ["off.*", "unplugged.*", "unlisted.*"] {
        grant_on(admin, &agent, "allow", pattern).await;
    }

    let config = admin.get(&format!("{}/effective-config", agent.path)).await.ok();
    let (given, withheld) = (&config["tools"], config["withheld"].as_array().unwrap());
    assert_eq!(given.each("wire_name"), ["shop__get", "shop__refund"]);
    assert_eq!(given.each("grant_id"), [allowed.as_str(); 2]);
    assert_eq!(given.each("connection_id"), [connections[0].as_str(); 2]);
    assert_eq!(given[0]["requires_approval"], false);
    assert_eq!(given[1]["requires_approval"], true);
    assert_eq!(given[1]["held_by"], json!([{"kind": "tool_policy", "policy": "approve"}]));
    for (name, code, rule) in [
        ("unlisted.get", "NOT_GRANTED", "manifest"),
        ("ungranted.get", "NOT_GRANTED", "default_deny"),
        ("shop.denied", "NOT_GRANTED", "grant"),
        ("off.get", "CONNECTOR_INACTIVE", "connector_status"),
        ("shop.new", "TOOL_HELD", "not_reviewed"),
        ("shop.dropped", "TOOL_HELD", "drift"),
        ("shop.delete", "TOOL_BLOCKED", "tool_policy"),
        ("unplugged.get", "NO_CONNECTION", "connection"),
    ] {
        let told = withheld.iter().find(|it| it["name"] == name).expect(name);
        assert_eq!([told.text("code"), told["rule"].text("kind")], [code, rule], "{name}");
        assert_eq!(told["rule"]["id"] == denied, rule == "grant", "{told}");
        agent.call(name, json!({})).await.refused(code);
    }
}
