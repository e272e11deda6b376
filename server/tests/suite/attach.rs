//! An admin gives some of a connector's tools to agents, in one step.

use crate::support::*;

/// A shop that is discovered and still a draft, with its path.
async fn with_draft_shop() -> (World, Upstream, String) {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    let new = json!({"slug": "shop", "endpoint": shop.endpoint, "auth_kind": "none"});
    let connector = world.admin.register(new).await;
    (world, shop, connector)
}

pub async fn with_active_shop() -> (World, String) {
    let (world, _, connector) = with_draft_shop().await;
    world.admin.activate(&connector).await;
    (world, connector)
}

/// `rest`, with each tool and its switch as the server has it now.
pub async fn choosing(
    admin: &Client,
    connector: &str,
    tools: &[(&str, bool)],
    mut rest: Value,
) -> Value {
    let found = admin.check(connector).await;
    let choices = tools.iter().map(|(name, waits)| {
        let live =
            found["tools"].as_array().unwrap().iter().find(|it| it["name"] == *name).unwrap();
        json!({"name": name, "fingerprint": live["fingerprint"], "requires_approval": waits})
    });
    (rest["connector"], rest["tools"]) = (json!("shop"), choices.collect());
    rest
}

fn with(attachment: &Value, flag: &str) -> Value {
    let mut attachment = attachment.clone();
    attachment[flag] = json!(true);
    attachment
}

pub async fn attach(admin: &Client, attachment: &Value) -> Reply {
    admin.post("/v1/integrations/attach", attachment.clone()).await
}

/// Its manifest lists nothing, and holds whatever it comes to list.
pub async fn idle_agent(admin: &Client, node: Option<&str>) -> Agent {
    admin.hire(json!({"name": "Clerk", "node_id": node, "manifest": {"tools": {}}})).await
}

async fn audit_log(admin: &Client) -> Vec<String> {
    admin.list("/v1/audit-log?limit=200").await.each("action")
}

#[tokio::test]
async fn a_new_connector_is_reviewed_and_submitted_and_serves_nobody_yet() {
    let (world, _, connector) = with_draft_shop().await;
    let (admin, agent) = (&world.admin, idle_agent(&world.admin, None).await);
    let tools = [("get", false), ("refund", true)];
    let asked = choosing(admin, &connector, &tools, json!({"agent_ids": [agent.id]})).await;

    let attached = attach(admin, &asked).await.ok();
    assert_eq!(attached["connector_status"], "review");
    assert_eq!(attached["reviewed"], json!(["get", "refund", "delete"]));
    assert_eq!(attached["grants"].each("tool_pattern"), ["shop.get", "shop.refund"]);
    assert_eq!(attached["approval_policies"].each("tool_pattern"), ["shop.refund"]);
    let row = json!({
        "id": agent.id, "name": "Clerk", "version": 2, "published": false,
        "has_other_changes": false, "gains_at_once": false,
        "waiting_tools": ["refund"], "withheld_tools": [],
    });
    assert_eq!(attached["agents"], json!([row]));
    assert!(agent.tools().await.is_empty());

    let written = [
        "integration.attach",
        "agent.manifest.update",
        "approval_policy.create",
        "grant.create",
        "grant.create",
        "connector.submit",
        "tool_policy.review",
    ];
    assert_eq!(audit_log(admin).await[..7], written);
}

#[tokio::test]
async fn once_published_each_tool_does_as_its_switch_says() {
    let (world, shop, connector) = with_draft_shop().await;
    let (admin, agent) = (&world.admin, idle_agent(&world.admin, None).await);
    let rest = json!({"agent_ids": [agent.id], "publish": true});
    let asked = choosing(admin, &connector, &[("get", true), ("refund", false)], rest).await;

    assert_eq!(attach(admin, &asked).await.ok()["connector_status"], "active");
    agent.call("shop.get", json!({})).await.held();
    agent.call("shop.refund", json!({})).await.ok();
    agent.call("shop.delete", json!({})).await.refused("NOT_GRANTED");
    assert_eq!(shop.called(), ["refund"]);
    let reviewed = admin.get(&format!("{connector}/tool-policy")).await.ok();
    assert_eq!(reviewed["tools"].each("policy"), ["read", "read", "block"]);
}

#[tokio::test]
async fn two_person_review_leaves_the_connector_for_another_admin() {
    let (world, _, connector) = with_draft_shop().await;
    let admin = &world.admin;
    admin.patch("/v1/settings", json!({"two_person_review": true})).await.ok();
    let rest = json!({"new_agent": "Clerk", "publish": true});
    let asked = choosing(admin, &connector, &[("get", false)], rest).await;

    let attached = attach(admin, &asked).await.ok();
    assert_eq!(attached["connector_status"], "review");
    assert_eq!(attached["agents"][0]["published"], true);
    attach(admin, &asked).await.invalid("new_agent");
}

#[tokio::test]
async fn a_dry_run_and_an_outdated_fingerprint_change_nothing() {
    let (world, shop, connector) = with_draft_shop().await;
    let admin = &world.admin;
    let asked = choosing(admin, &connector, &[("get", false)], json!({"new_agent": "Clerk"})).await;
    let before = audit_log(admin).await;

    let foreseen = attach(admin, &with(&asked, "dry_run")).await.ok();
    assert_eq!(foreseen["agents"].each("name"), ["Clerk"]);
    assert_eq!(foreseen["may_publish"], true);
    shop.state().tools[0]["description"] = json!("Something else.");
    attach(admin, &asked).await.refused("FINGERPRINT_OUTDATED");

    assert_eq!(audit_log(admin).await, before);
    assert_eq!(admin.list("/v1/agents").await, json!([]));
    assert_eq!(admin.get(&connector).await.ok()["status"], "draft");
}

#[tokio::test]
async fn on_an_active_connector_the_reviewed_policy_is_a_floor() {
    let (world, connector) = with_active_shop().await;
    for choice in [("refund", false), ("delete", true)] {
        let rest = json!({"new_agent": "Clerk"});
        let asked = choosing(&world.admin, &connector, &[choice], rest).await;
        attach(&world.admin, &asked).await.invalid("tools");
    }
}

#[tokio::test]
async fn an_earlier_review_is_a_floor_on_a_draft_too() {
    let (world, connector) = with_active_shop().await;
    let (admin, other) = (&world.admin, world.admin.agent(&["shop.*"]).await);
    admin.advance(&connector, "rework").await.ok();
    let rest = json!({"new_agent": "Clerk", "publish": true});
    for choice in [("refund", false), ("delete", true)] {
        let asked = choosing(admin, &connector, &[choice], rest.clone()).await;
        attach(admin, &asked).await.invalid("tools");
    }

    let asked = choosing(admin, &connector, &[("refund", true)], rest).await;
    assert_eq!(attach(admin, &asked).await.ok()["immediate_gains"], json!([]));
    other.call("shop.refund", json!({"order": "7", "amount": 5})).await.held();
    other.call("shop.delete", json!({})).await.refused("TOOL_BLOCKED");
}

#[tokio::test]
async fn an_agent_that_nobody_chose_gains_a_new_connector_only_with_consent() {
    let (world, _, connector) = with_draft_shop().await;
    let (admin, other) = (&world.admin, world.admin.agent(&["*"]).await);
    let rest = json!({"new_agent": "Clerk", "publish": true});
    let asked = choosing(admin, &connector, &[("get", false)], rest).await;

    let gain = json!({"agent_id": other.id, "name": "Assistant", "tools": ["get", "refund"]});
    let foreseen = attach(admin, &with(&asked, "dry_run")).await.ok();
    assert_eq!(foreseen["immediate_gains"], json!([gain]));
    attach(admin, &asked).await.invalid("allow_immediate");
    assert!(other.tools().await.is_empty());

    attach(admin, &with(&asked, "allow_immediate")).await.ok();
    assert_eq!(other.tools().await, ["approval.wait", "shop.get", "shop.refund"]);
}

#[tokio::test]
async fn publishing_does_not_approve_what_someone_else_submitted() {
    let (world, _, connector) = with_draft_shop().await;
    let (admin, layla) = (&world.admin, world.person("layla@example.com", &["admin"]).await);
    let first = choosing(admin, &connector, &[("get", false)], json!({"new_agent": "One"})).await;
    attach(&layla, &first).await.ok();
    let asked = choosing(admin, &connector, &[("get", false)], json!({"new_agent": "Two"})).await;

    assert_eq!(attach(&layla, &with(&asked, "dry_run")).await.ok()["may_publish"], true);
    assert_eq!(attach(admin, &with(&asked, "dry_run")).await.ok()["may_publish"], false);
    attach(admin, &with(&asked, "publish")).await.refused("WRONG_STATUS");
    assert_eq!(admin.get(&connector).await.ok()["status"], "review");
}

#[tokio::test]
async fn a_deny_that_the_allow_cannot_beat_is_reported() {
    let (world, connector) = with_active_shop().await;
    let admin = &world.admin;
    let sales = json!({"kind": "department", "name": "Sales"});
    let sales = admin.post("/v1/org-nodes", sales).await.ok().id();
    let agent = idle_agent(admin, Some(&sales)).await;
    let deny = json!({"agent_id": agent.id, "tool_pattern": "shop.get", "effect": "deny"});
    let deny = admin.grant(deny).await;
    let rule = json!({"kind": "grant", "id": deny, "level": "agent", "tool_pattern": "shop.get"});

    for rest in [json!({"node_id": sales}), json!({"agent_ids": [agent.id]})] {
        let asked = choosing(admin, &connector, &[("get", false), ("refund", true)], rest).await;
        let row = attach(admin, &with(&asked, "override_denies")).await.ok()["agents"][0].take();
        let withheld = json!({"name": "get", "code": "NOT_GRANTED", "rule": rule});
        assert_eq!(row["withheld_tools"], json!([withheld]));
        assert_eq!(row["waiting_tools"], json!(["refund"]));
    }
}

#[tokio::test]
async fn a_repeat_makes_nothing_and_a_draft_is_not_published_unasked() {
    let (world, connector) = with_active_shop().await;
    let (admin, agent) = (&world.admin, idle_agent(&world.admin, None).await);
    let tools = [("get", false), ("refund", true)];
    let asked = choosing(admin, &connector, &tools, json!({"agent_ids": [agent.id]})).await;
    attach(admin, &asked).await.ok();
    let drafted = admin.get(&agent.path).await.ok();

    let again = attach(admin, &asked).await.ok();
    assert_eq!(again["grants"], json!([]));
    assert_eq!(again["approval_policies"], json!([]));
    assert_eq!(again["may_publish"], false);
    attach(admin, &with(&asked, "publish")).await.refused("WRONG_STATUS");
    assert_eq!(admin.get(&agent.path).await.ok(), drafted);
}

#[tokio::test]
async fn an_agent_gains_at_once_only_with_consent() {
    let (world, connector) = with_active_shop().await;
    let (admin, agent) = (&world.admin, world.admin.agent(&[]).await);
    let rest = json!({"agent_ids": [agent.id]});
    let asked = choosing(admin, &connector, &[("get", false)], rest).await;

    let foreseen = attach(admin, &with(&asked, "dry_run")).await.ok();
    assert_eq!(foreseen["agents"][0]["gains_at_once"], true);
    attach(admin, &asked).await.invalid("allow_immediate");
    assert!(agent.tools().await.is_empty());

    attach(admin, &with(&asked, "allow_immediate")).await.ok();
    assert_eq!(agent.tools().await, ["shop.get"]);
}

#[tokio::test]
async fn an_inherited_deny_is_named_and_stays_unless_it_is_overridden() {
    let (world, connector) = with_active_shop().await;
    let (admin, agent) = (&world.admin, idle_agent(&world.admin, None).await);
    let deny = admin.grant(json!({"tool_pattern": "get", "effect": "deny"})).await;
    let rest = json!({"agent_ids": [agent.id], "publish": true, "allow_immediate": true});
    let asked = choosing(admin, &connector, &[("get", false)], rest).await;

    assert_eq!(attach(admin, &asked).await.ok()["overridden_denies"].each("id"), [deny]);
    agent.call("shop.get", json!({})).await.refused("NOT_GRANTED");
    attach(admin, &with(&asked, "override_denies")).await.ok();
    agent.call("shop.get", json!({})).await.ok();
}

#[tokio::test]
async fn a_manifest_s_own_rules_stay_and_are_reported() {
    let world = World::start().await;
    let shop = Upstream::start(["get", "get_other", "get_blocked"].map(tool)).await;
    let (admin, connector) = (&world.admin, world.admin.connect("shop", &shop).await);
    let rules = json!([
        {"tool_pattern": "shop.*", "action": "require_approval"},
        {"tool_pattern": "shop.get", "action": "require_approval"},
        {"tool_pattern": "shop.get_blocked", "action": "block"},
    ]);
    let manifest = json!({"tools": {"allow": ["shop.*"]}, "hitl": {"rules": rules}});
    let agent = admin.hire(json!({"name": "Clerk", "manifest": manifest})).await;
    admin.grant(json!({"tool_pattern": "shop.*", "effect": "allow"})).await;
    let rest = json!({"agent_ids": [agent.id], "publish": true});
    let tools = [("get", false), ("get_other", false), ("get_blocked", false)];
    let asked = choosing(admin, &connector, &tools, rest).await;

    let row = attach(admin, &asked).await.ok()["agents"][0].take();
    assert_eq!(row["waiting_tools"], json!(["get", "get_other"]));
    assert_eq!(row["withheld_tools"].each("name"), ["get_blocked"]);
    assert_eq!(row["withheld_tools"][0]["rule"]["kind"], "hitl_rule");
    agent.call("shop.get", json!({})).await.held();
    agent.call("shop.get_other", json!({})).await.held();
    agent.call("shop.get_blocked", json!({})).await.refused("TOOL_BLOCKED");
}

#[tokio::test]
async fn an_org_unit_gives_the_tools_to_the_agents_under_it_who_are_then_listed() {
    let (world, connector) = with_active_shop().await;
    let admin = &world.admin;
    let sales = json!({"kind": "department", "name": "Sales"});
    let sales = admin.post("/v1/org-nodes", sales).await.ok().id();
    let retail = json!({"kind": "section", "name": "Retail", "parent_id": sales});
    let retail = admin.post("/v1/org-nodes", retail).await.ok().id();
    let first = idle_agent(admin, Some(&sales)).await;
    let outsider = idle_agent(admin, None).await;
    let second = idle_agent(admin, Some(&retail)).await;
    let rest = json!({"node_id": sales, "publish": true});
    let asked = choosing(admin, &connector, &[("get", false)], rest).await;

    assert_eq!(attach(admin, &asked).await.ok()["grants"].each("node_id"), [sales]);
    second.call("shop.get", json!({})).await.ok();
    assert!(outsider.tools().await.is_empty());

    let page = admin.get(&format!("{connector}/agents?limit=1")).await.ok();
    assert_eq!(
        page["data"],
        json!([{"agent_id": first.id, "name": "Clerk", "tools": ["get"], "restricted": []}])
    );
    let next = format!("{connector}/agents?cursor={}", page.text("next_cursor"));
    assert_eq!(admin.list(&next).await.each("agent_id"), [second.id.as_str()]);
}

#[tokio::test]
async fn a_tool_whose_name_reads_as_a_pattern_cannot_be_chosen() {
    let (world, shop, connector) = with_draft_shop().await;
    shop.state().tools.push(tool("*"));
    let rest = json!({"new_agent": "Clerk"});
    let asked = choosing(&world.admin, &connector, &[("*", true)], rest).await;
    attach(&world.admin, &asked).await.invalid("tools[0].name");
}
