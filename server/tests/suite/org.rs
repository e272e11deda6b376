//! The org tree, and the changes that are refused with nothing changed.

use crate::support::*;

async fn node(admin: &Client, kind: &str, parent: Option<&str>) -> String {
    let new = json!({"kind": kind, "name": kind, "parent_id": parent});
    admin.post("/v1/org-nodes", new).await.ok().id()
}

/// Answers with the new thing's path.
async fn create(admin: &Client, collection: &str, new: Value) -> String {
    format!("{collection}/{}", admin.post(collection, new).await.ok().id())
}

/// The whole configuration, and the end of the audit log.
async fn everything(admin: &Client) -> Vec<Value> {
    let mut all = Vec::new();
    for collection in [
        "org-nodes",
        "agents",
        "tool-grants",
        "approval-policies",
        "mcp-servers",
        "connections",
        "secrets",
        "users",
        "settings",
        "audit-log?limit=1",
    ] {
        all.push(admin.get(&format!("/v1/{collection}")).await.ok());
    }
    all
}

/// `path` cannot be deleted until `user` is, and the refusal names `user`.
async fn is_kept_by(admin: &Client, path: &str, user: &str) {
    let before = everything(admin).await;
    let problem = admin.delete(path).await.refused("IN_USE");
    assert_eq!(problem["status"], 409);
    assert!(problem.text("detail").contains(user.rsplit('/').next().unwrap()), "{problem}");
    assert_eq!(everything(admin).await, before, "{user}");
    admin.delete(user).await.ok();
}

#[tokio::test]
async fn a_moved_section_takes_its_units_and_their_agents_under_the_new_departments_rules() {
    let (world, _shop, _) = World::with_shop().await;
    let admin = &world.admin;
    let (sales, legal) =
        (node(admin, "department", None).await, node(admin, "department", None).await);
    let section = node(admin, "section", Some(&sales)).await;
    let unit = node(admin, "unit", Some(&section)).await;
    admin.grant(json!({"node_id": sales, "tool_pattern": "shop.get", "effect": "allow"})).await;
    let agent = admin.agent(&[]).await;
    admin.patch(&agent.path, json!({"node_id": unit})).await.ok();
    agent.call("shop.get", json!({})).await.ok();

    admin.patch(&format!("/v1/org-nodes/{section}"), json!({"parent_id": legal})).await.ok();
    agent.call("shop.get", json!({})).await.refused("NOT_GRANTED");
    admin.patch(&agent.path, json!({"node_id": sales})).await.ok();
    agent.call("shop.get", json!({})).await.ok();
    admin.patch(&agent.path, json!({"node_id": null})).await.ok();
    agent.call("shop.get", json!({})).await.refused("NOT_GRANTED");
}

#[tokio::test]
async fn an_org_unit_sits_only_where_its_kind_belongs() {
    let world = World::start().await;
    let admin = &world.admin;
    let department = node(admin, "department", None).await;
    let section = node(admin, "section", Some(&department)).await;
    let unit = node(admin, "unit", Some(&section)).await;
    let foreign = node(&world.another_tenant("Globex").await, "department", None).await;
    let before = everything(admin).await;

    for (kind, parent) in [
        ("section", None),
        ("section", Some(&section)),
        ("section", Some(&foreign)),
        ("unit", None),
        ("unit", Some(&department)),
        ("department", Some(&department)),
    ] {
        let new = json!({"kind": kind, "name": "Misplaced", "parent_id": parent});
        admin.post("/v1/org-nodes", new).await.invalid("parent_id");
    }
    for (moved, parent) in [
        (&department, Some(&department)),
        (&department, Some(&unit)),
        (&section, Some(&section)),
        (&section, Some(&unit)),
        (&section, None),
    ] {
        let patch = json!({"name": "Moved", "parent_id": parent});
        admin.patch(&format!("/v1/org-nodes/{moved}"), patch).await.invalid("parent_id");
    }
    assert_eq!(everything(admin).await, before);
}

#[tokio::test]
async fn a_star_inside_a_pattern_is_refused_wherever_a_pattern_is_written() {
    let world = World::start().await;
    let (admin, agent) = (&world.admin, world.admin.agent(&[]).await);
    let allow = json!({"tool_pattern": "*", "effect": "allow"});
    let grant = create(admin, "/v1/tool-grants", allow).await;
    let manifest = format!("{}/manifest", agent.path);
    let rules = json!([{"tool_pattern": "a*b", "action": "block"}]);
    let department = json!({"kind": "department", "name": "Sales", "hitl_rules": rules});
    let with_rules = json!({"tools": {}, "hitl": {"rules": rules}});
    let deny = json!({"tool_pattern": "a*b", "effect": "deny"});
    let before = everything(admin).await;

    for (method, path, body, field) in [
        ("POST", "/v1/tool-grants", deny, "tool_pattern"),
        ("PATCH", grant.as_str(), json!({"tool_pattern": "a*b"}), "tool_pattern"),
        ("POST", "/v1/approval-policies", json!({"tool_pattern": "a*b"}), "tool_pattern"),
        ("PUT", manifest.as_str(), json!({"tools": {"allow": ["*", "a*b"]}}), "tools.allow[1]"),
        ("PUT", manifest.as_str(), with_rules, "hitl.rules[0].tool_pattern"),
        ("POST", "/v1/org-nodes", department, "hitl_rules[0].tool_pattern"),
        ("PATCH", "/v1/settings", json!({"hitl_rules": rules}), "hitl_rules[0].tool_pattern"),
    ] {
        let error = admin.send(method, path, body.to_string()).await.invalid(field);
        assert_eq!(error["code"], "not_a_pattern", "{method} {path}");
    }
    assert_eq!(everything(admin).await, before);
}

#[tokio::test]
async fn a_rule_that_makes_no_sense_is_refused_by_its_field() {
    let (world, shop, agent) = World::with_shop().await;
    let admin = &world.admin;
    let of_shop = admin.list("/v1/connections").await[0].id();
    admin.connect("crm", &shop).await;
    let department = node(admin, "department", None).await;
    let (grants, policies) = ("/v1/tool-grants", "/v1/approval-policies");
    let pinning = |pattern: &str| json!({"tool_pattern": pattern, "effect": "allow", "connection_id": of_shop});
    let grant = create(admin, grants, pinning("shop.*")).await;
    let policy = create(admin, policies, json!({"tool_pattern": "*"})).await;
    let on_both = json!({"tool_pattern": "*", "agent_id": agent.id, "node_id": department});
    let never_due = json!({"tool_pattern": "*", "escalate_to_role": "admin"});
    let before = everything(admin).await;

    for (method, path, body, field) in [
        ("POST", policies, json!({"tool_pattern": "*", "min_approvers": 0}), "min_approvers"),
        ("PATCH", policy.as_str(), json!({"min_approvers": 0}), "min_approvers"),
        ("POST", policies, json!({"tool_pattern": "*", "sla_seconds": 0}), "sla_seconds"),
        ("POST", policies, never_due, "escalate_to_role"),
        ("POST", policies, on_both, "node_id"),
        ("POST", grants, pinning("crm.*"), "connection_id"),
        ("PATCH", grant.as_str(), json!({"tool_pattern": "crm.get"}), "connection_id"),
        ("POST", grants, json!({"tool_pattern": "*", "effect": "denny"}), "effect"),
        ("POST", grants, json!({"tool_pattern": "*", "efect": "deny"}), "efect"),
    ] {
        admin.send(method, path, body.to_string()).await.invalid(field);
    }
    assert_eq!(everything(admin).await, before);
}

#[tokio::test]
async fn a_connection_cannot_be_pinned_on_every_tool() {
    let (world, _shop, _) = World::with_shop().await;
    let admin = &world.admin;
    let pinned = admin.list("/v1/connections").await[0].id();
    let mut new = json!({"tool_pattern": "shop.*", "effect": "allow", "connection_id": pinned});
    let grant = create(admin, "/v1/tool-grants", new.clone()).await;
    let before = everything(admin).await;

    new["tool_pattern"] = json!("*");
    admin.post("/v1/tool-grants", new).await.invalid("connection_id");
    admin.patch(&grant, json!({"tool_pattern": "*"})).await.invalid("connection_id");
    assert_eq!(everything(admin).await, before);
    admin.patch(&grant, json!({"tool_pattern": "*", "connection_id": null})).await.ok();
}

#[tokio::test]
async fn an_org_unit_is_deleted_only_once_nothing_sits_on_it() {
    let (world, _shop, _) = World::with_shop().await;
    let admin = &world.admin;
    let server_id = admin.list("/v1/mcp-servers").await[0].id();
    let id = node(admin, "department", None).await;
    let path = format!("/v1/org-nodes/{id}");
    for (collection, new) in [
        ("/v1/org-nodes", json!({"parent_id": id, "kind": "section", "name": "Returns"})),
        ("/v1/agents", json!({"node_id": id, "name": "Clerk"})),
        ("/v1/tool-grants", json!({"node_id": id, "tool_pattern": "*", "effect": "deny"})),
        ("/v1/approval-policies", json!({"node_id": id, "tool_pattern": "*"})),
        ("/v1/connections", json!({"node_id": id, "mcp_server_id": server_id})),
    ] {
        is_kept_by(admin, &path, &create(admin, collection, new).await).await;
    }
    admin.delete(&path).await.ok();
    admin.get(&path).await.refused("NOT_FOUND");
}

#[tokio::test]
async fn a_connector_is_deleted_only_once_no_rule_names_it() {
    let world = World::start().await;
    let admin = &world.admin;
    let connector = admin.connect("shop", &Upstream::shop().await).await;
    let pinned = admin.list("/v1/connections").await[0].id();
    let rules = json!([{"tool_pattern": "shop.refund", "action": "block"}]);
    let mentions = format!("{connector}/mentions");
    let pinning = json!({"tool_pattern": "get", "effect": "allow", "connection_id": pinned});
    let agent = admin.post("/v1/agents", json!({"name": "Porter"})).await.ok().id();
    let own_pin = json!({"agent_id": agent, "tool_pattern": "orders.*", "effect": "allow", "connection_id": pinned});
    for (collection, new) in [
        ("/v1/tool-grants", json!({"tool_pattern": "shop.*", "effect": "deny"})),
        ("/v1/tool-grants", pinning),
        ("/v1/tool-grants", own_pin),
        (
            "/v1/tool-grants",
            json!({"agent_id": agent, "tool_pattern": "shop.get", "effect": "deny"}),
        ),
        ("/v1/approval-policies", json!({"agent_id": agent, "tool_pattern": "shop.*"})),
        ("/v1/approval-policies", json!({"tool_pattern": "shop.refund"})),
        ("/v1/agents", json!({"name": "Clerk", "manifest": {"tools": {"allow": ["shop.*"]}}})),
        ("/v1/org-nodes", json!({"kind": "department", "name": "Sales", "hitl_rules": rules})),
    ] {
        let path = create(admin, collection, new).await;
        let id = path.rsplit('/').next().unwrap();
        assert!(admin.get(&mentions).await.ok().to_string().contains(id), "{path}");
        is_kept_by(admin, &connector, &path).await;
    }
    admin.patch("/v1/settings", json!({"hitl_rules": rules})).await.ok();
    let only_settings = json!({"grants": [], "approval_policies": [], "agent_ids": [],
        "node_ids": [], "project_ids": [], "in_settings": true});
    assert_eq!(admin.get(&mentions).await.ok(), only_settings);
    admin.delete(&connector).await.refused("IN_USE");
    admin.patch("/v1/settings", json!({"hitl_rules": []})).await.ok();
    admin.delete(&connector).await.ok();
    assert_eq!(admin.list("/v1/connections").await, json!([]));
}

#[tokio::test]
async fn a_secret_in_use_and_a_supervisor_cannot_be_deleted() {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    let admin = &world.admin;
    admin.put("/v1/secrets/shop", json!({"value": "token-of-the-shop"})).await.ok();
    let new = json!({"slug": "shop", "endpoint": shop.endpoint, "auth_kind": "bearer"});
    let server_id = admin.post("/v1/mcp-servers", new).await.ok().id();
    let new = json!({"mcp_server_id": server_id, "secret": "shop"});
    is_kept_by(admin, "/v1/secrets/shop", &create(admin, "/v1/connections", new).await).await;
    admin.delete("/v1/secrets/shop").await.ok();

    let new = json!({"email": "layla@example.com", "roles": ["member"]});
    let id = admin.post("/v1/users", new).await.ok().id();
    let agent = create(admin, "/v1/agents", json!({"name": "Clerk", "supervisor_id": id})).await;
    is_kept_by(admin, &format!("/v1/users/{id}"), &agent).await;
    admin.delete(&format!("/v1/users/{id}")).await.ok();
}

#[tokio::test]
async fn a_policy_that_asks_for_more_people_than_its_role_has_is_saved_with_a_warning() {
    let world = World::start().await;
    let admin = &world.admin;
    let join_finance = async |email: &str| {
        admin.post("/v1/users", json!({"email": email, "roles": ["finance"]})).await.ok()
    };
    join_finance("layla@example.com").await;
    let new = json!({"tool_pattern": "*", "min_approvers": 2, "approver_role": "finance"});
    let policy = admin.post("/v1/approval-policies", new).await.ok();
    assert_eq!(policy["warnings"].each("code"), ["too_few_approvers"]);

    join_finance("omar@example.com").await;
    let path = format!("/v1/approval-policies/{}", policy.id());
    assert_eq!(admin.get(&path).await.ok()["warnings"], json!([]));
    let raised = admin.patch(&path, json!({"min_approvers": 3})).await.ok();
    assert_eq!(raised["warnings"].each("code"), ["too_few_approvers"]);
}
