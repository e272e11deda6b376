//! Who makes a call wait, and the limits on what an agent may ask.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::*;

/// What the door does with a call. The list must have foretold it.
async fn fate(agent: &Agent, name: &str) -> &'static str {
    // Each call differs, or it would join one that an earlier rule held.
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let reply = agent.call(name, json!({"n": CALLS.fetch_add(1, Ordering::Relaxed)})).await;
    let (fate, foretold) = match reply.status {
        200 => ("runs", Some(false)),
        202 => ("waits", Some(true)),
        _ => {
            reply.refused("TOOL_BLOCKED");
            ("blocked", None)
        }
    };
    let tools = agent.list("/v1/tools").await;
    let listed = tools.as_array().unwrap().iter().find(|it| it["name"] == name);
    assert_eq!(listed.map(|it| it["requires_approval"] == true), foretold, "{name} {fate}");
    fate
}

async fn agent_with(admin: &Client, hitl: Value) -> Agent {
    let manifest = json!({"tools": {"allow": ["*"]}, "hitl": hitl});
    let agent = admin.hire(json!({"name": "Clerk", "manifest": manifest})).await;
    admin.grant(json!({"agent_id": agent.id, "tool_pattern": "*", "effect": "allow"})).await;
    agent
}

fn rule(pattern: &str, action: &str) -> Value {
    json!({"tool_pattern": pattern, "action": action})
}

#[tokio::test]
async fn every_source_speaks_and_the_strictest_wins() {
    const ASK: &str = "require_approval";
    let (world, shop, _) = World::with_shop().await;
    let admin = &world.admin;
    for case in [
        // The tool, then the manifest's, the org unit's and the tenant's rule, then an approval policy.
        ("shop.get", ["auto", "auto", "auto"], false, "runs"),
        ("shop.refund", ["auto", "auto", "auto"], false, "waits"),
        ("shop.get", [ASK, "auto", "auto"], false, "waits"),
        ("shop.get", ["auto", ASK, "auto"], false, "waits"),
        ("shop.get", ["auto", "auto", ASK], false, "waits"),
        ("shop.get", ["auto", "auto", "auto"], true, "waits"),
        ("shop.delete", ["auto", ASK, "auto"], true, "blocked"),
        ("shop.get", ["block", ASK, "auto"], true, "blocked"),
        ("shop.get", [ASK, "block", "auto"], false, "blocked"),
        ("shop.refund", ["auto", ASK, "block"], false, "blocked"),
    ] {
        let (name, [own, node, tenant], has_policy, expected) = case;
        admin.patch("/v1/settings", json!({"hitl_rules": [rule("*", tenant)]})).await.ok();
        let new =
            json!({"kind": "department", "name": "Sales", "hitl_rules": [rule("shop.*", node)]});
        let department = admin.post("/v1/org-nodes", new).await.ok().id();
        let agent = agent_with(admin, json!({"rules": [rule(name, own)]})).await;
        admin.patch(&agent.path, json!({"node_id": department})).await.ok();
        if has_policy {
            let policy = json!({"agent_id": agent.id, "tool_pattern": name});
            admin.post("/v1/approval-policies", policy).await.ok();
        }
        assert_eq!(fate(&agent, name).await, expected, "{case:?}");
    }
    assert_eq!(shop.called(), ["get"]);
}

#[tokio::test]
async fn the_most_specific_rule_of_a_level_counts_and_with_none_everything_waits() {
    let (world, _shop, _) = World::with_shop().await;
    for (hitl, expected) in [
        (json!({}), "waits"),
        (json!({"default": "review"}), "waits"),
        (json!({"default": "auto"}), "runs"),
        (json!({"rules": [rule("shop.refund", "auto")]}), "waits"),
        (json!({"rules": [rule("get", "auto")]}), "runs"),
        (json!({"rules": [rule("shop.*", "block"), rule("shop.get", "auto")]}), "runs"),
        (json!({"rules": [rule("shop.*", "require_approval"), rule("*", "block")]}), "waits"),
        (json!({"rules": [rule("shop.get", "auto"), rule("get", "block")]}), "blocked"),
    ] {
        let agent = agent_with(&world.admin, hitl.clone()).await;
        assert_eq!(fate(&agent, "shop.get").await, expected, "{hitl}");
    }

    let silent = json!({"name": "Silent", "manifest": {"tools": {"allow": ["*"]}}});
    let silent = world.admin.hire(silent).await;
    world.admin.grant(json!({"tool_pattern": "*", "effect": "allow"})).await;
    let approval = world.admin.approval(&silent.call("shop.get", json!({})).await.held()).await;
    assert_eq!(approval["requirements"][0]["rule"], json!({"kind": "hitl_default"}));
}

#[tokio::test]
async fn an_approval_policy_holds_only_the_agents_and_tools_that_it_reaches() {
    let (world, _shop, outsider) = World::with_shop().await;
    let admin = &world.admin;
    let new = json!({"kind": "department", "name": "Sales"});
    let department = admin.post("/v1/org-nodes", new).await.ok().id();
    let new = json!({"kind": "section", "name": "Returns", "parent_id": department});
    let section = admin.post("/v1/org-nodes", new).await.ok().id();
    let agent = admin.agent(&["shop.*"]).await;
    admin.patch(&agent.path, json!({"node_id": section})).await.ok();

    for (policy, expected) in [
        (json!({"tool_pattern": "shop.*", "agent_id": agent.id}), ["waits", "runs"]),
        (json!({"tool_pattern": "get", "node_id": department}), ["waits", "runs"]),
        (json!({"tool_pattern": "*", "source": "mcp"}), ["waits", "waits"]),
        (json!({"tool_pattern": "*", "source": "database"}), ["runs", "runs"]),
        (json!({"tool_pattern": "shop.refund"}), ["runs", "runs"]),
    ] {
        let id = admin.post("/v1/approval-policies", policy.clone()).await.ok().id();
        let fates = [fate(&agent, "shop.get").await, fate(&outsider, "shop.get").await];
        assert_eq!(fates, expected, "{policy}");
        admin.delete(&format!("/v1/approval-policies/{id}")).await.ok();
    }
}

#[tokio::test]
async fn the_queue_puts_the_highest_risk_first_and_then_the_oldest() {
    let world = World::start().await;
    let admin = &world.admin;
    let tiers = ["low", "medium", "high", "critical"];
    admin.connect("shop", &Upstream::start(tiers.map(tool)).await).await;
    admin
        .post("/v1/approval-policies", json!({"tool_pattern": "*", "risk_tier": "low"}))
        .await
        .ok();
    for tier in tiers {
        let policy = json!({"tool_pattern": tier, "risk_tier": tier});
        admin.post("/v1/approval-policies", policy).await.ok();
    }
    let agent = admin.agent(&["shop.*"]).await;
    let mut asked = Vec::new();
    for tier in ["medium", "critical", "low", "high", "critical"] {
        asked.push(agent.call(&format!("shop.{tier}"), json!({"n": asked.len()})).await.held());
    }

    let in_order = [1, 4, 3, 0, 2].map(|place: usize| asked[place].as_str());
    let queue = admin.list("/v1/approvals?status=pending").await;
    assert_eq!(queue.each("risk_tier"), ["critical", "critical", "high", "medium", "low"]);
    assert_eq!(queue.each("id"), in_order);

    let first = admin.get("/v1/approvals?status=pending&limit=3").await.ok();
    let rest = format!("/v1/approvals?status=pending&cursor={}", first.text("next_cursor"));
    assert_eq!([first["data"].each("id"), admin.list(&rest).await.each("id")].concat(), in_order);
}

#[tokio::test]
async fn a_call_outside_the_reviewers_limits_is_refused_before_anyone_is_asked() {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    let admin = &world.admin;
    let connector = admin.connect("shop", &shop).await;
    let agent = admin.agent(&["shop.*"]).await;
    let amount = json!({"type": "number", "maximum": 500});
    let limits = json!({"properties": {"amount": amount}, "required": ["amount"]});
    admin.review(&connector, "refund", json!({"policy": "approve", "limits": limits})).await.ok();

    for outside in [json!({"amount": 500.01}), json!({"amount": "9000"}), json!({})] {
        let problem = agent.call("shop.refund", outside).await.refused("OUTSIDE_LIMITS");
        assert!(problem.text("detail").contains("amount"), "{problem}");
    }
    assert_eq!(admin.list("/v1/approvals").await, json!([]));
    agent.call("shop.refund", json!({"amount": 500})).await.held();

    let nonsense = json!({"policy": "read", "limits": {"type": 7}});
    admin.review(&connector, "refund", nonsense).await.invalid("tools[0].limits");
    // A review that says nothing of the limits must not lift them.
    admin.review(&connector, "refund", json!({"policy": "read"})).await.ok();
    agent.call("shop.refund", json!({"amount": 501})).await.refused("OUTSIDE_LIMITS");
    assert!(shop.called().is_empty());
    admin.review(&connector, "refund", json!({"policy": "read", "limits": null})).await.ok();
    agent.call("shop.refund", json!({"amount": 501})).await.ok();
}

#[tokio::test]
async fn an_agent_over_its_rate_is_refused_until_a_minute_has_passed() {
    let (world, shop, agent) = World::with_shop().await;
    let other = world.admin.agent(&["shop.*"]).await;
    world.admin.patch(&agent.path, json!({"calls_per_minute": 2})).await.ok();
    for minute in 0..2 {
        agent.call("shop.delete", json!({})).await.refused("TOOL_BLOCKED");
        agent.call("shop.get", json!({})).await.ok();
        agent.call("shop.refund", json!({"minute": minute})).await.held();
        let problem = agent.call("shop.get", json!({})).await.refused("RATE_LIMITED");
        assert_eq!(problem["status"], 429);
        assert_eq!(problem["rule"]["kind"], "rate_limit");
        other.call("shop.get", json!({})).await.ok();
        world.skip(60);
    }

    world.admin.patch(&agent.path, json!({"calls_per_minute": null})).await.ok();
    for _ in 0..5 {
        agent.call("shop.get", json!({})).await.ok();
    }
    assert_eq!(shop.called().len(), 9);
}

#[tokio::test]
async fn no_minute_holds_more_calls_than_the_limit_wherever_it_starts() {
    let (world, shop, agent) = World::with_shop().await;
    world.admin.patch(&agent.path, json!({"calls_per_minute": 3})).await.ok();
    agent.call("shop.get", json!({})).await.ok();
    // Each round has room only for as many as were made a minute before it.
    for room in [2, 1, 2] {
        world.skip(30);
        for _ in 0..room {
            agent.call("shop.get", json!({})).await.ok();
        }
        agent.call("shop.get", json!({})).await.refused("RATE_LIMITED");
    }
    assert_eq!(shop.called().len(), 6);
}

#[tokio::test]
async fn a_looping_agent_can_keep_only_a_hundred_calls_waiting() {
    let (world, _shop, agent) = World::with_shop().await;
    let mut pending = Vec::new();
    for id in 0..100 {
        pending.push(agent.call("shop.refund", json!({"id": id})).await.held());
    }
    let problem = agent.call("shop.refund", json!({"id": 100})).await.refused("RATE_LIMITED");
    assert_eq!(problem["rule"]["kind"], "pending_limit");
    let queue = world.admin.list("/v1/approvals?status=pending&limit=200").await;
    assert_eq!(queue.each("id"), pending);

    // None of these adds to what this agent has waiting.
    agent.call("shop.get", json!({})).await.ok();
    assert_eq!(agent.call("shop.refund", json!({"id": 0})).await.held(), pending[0]);
    world.admin.agent(&["shop.*"]).await.call("shop.refund", json!({"id": 100})).await.held();

    world.admin.decide(&pending[0], json!({"decision": "reject"})).await.ok();
    agent.call("shop.refund", json!({"id": 100})).await.held();
    agent.call("shop.refund", json!({"id": 101})).await.refused("RATE_LIMITED");
}
