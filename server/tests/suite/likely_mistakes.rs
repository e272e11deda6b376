//! A rule that names nothing is saved with a warning, and one that is saved twice exists once.

use crate::support::*;

#[tokio::test]
async fn a_misspelt_tool_or_role_is_named_wherever_a_rule_has_it() {
    let (world, _shop, agent) = World::with_shop().await;
    let admin = &world.admin;
    let rule = json!({"tool_pattern": "shop.refnd", "role": "finanse"});
    let deny = amended(rule.clone(), json!({"effect": "deny"}));
    for (path, new) in [("/v1/tool-grants", deny), ("/v1/approval-policies", rule)] {
        let warnings = &admin.post(path, new).await.ok()["warnings"];
        assert_eq!(warnings.each("value"), ["shop.refnd", "finanse"], "{path}");
    }

    let rules = json!([{"tool_pattern": "shop.refnd", "action": "require_approval", "approver_role": "finanse"}]);
    admin.patch("/v1/settings", json!({"hitl_rules": rules})).await.ok();
    let unit = json!({"kind": "department", "name": "Finance", "hitl_rules": rules});
    let unit = admin.post("/v1/org-nodes", unit).await.ok().id();
    let manifest = json!({"tools": {"allow": ["shop.*"]}, "hitl": {"rules": rules}});
    admin.put(&format!("{}/manifest", agent.path), manifest).await.ok();
    let huda = world.person("huda@example.com", &["admin"]).await;
    for (target, page) in [
        ("", "/admin?tab=settings".to_owned()),
        (&unit, format!("/agents/nodes/{unit}")),
        (&agent.id, format!("/agents/{}", agent.id)),
    ] {
        let warnings = admin.list(&format!("/v1/warnings?target={target}")).await;
        assert_eq!(warnings.each("code"), ["no_tool", "no_holder"], "{page}");
        assert!(huda.get(&page).await.body.contains("Nobody has the role"), "{page}");
    }

    world.person("omar@example.com", &["finanse"]).await;
    assert_eq!(admin.list("/v1/warnings").await.each("code"), ["no_tool"]);
    let stranger = world.another_tenant("Globex").await;
    stranger.get(&format!("/v1/warnings?target={unit}")).await.refused("NOT_FOUND");
}

#[tokio::test]
async fn deleting_a_grant_ends_its_access_however_often_it_was_saved() {
    let (world, _shop, _) = World::with_shop().await;
    let (admin, agent) = (&world.admin, world.admin.agent(&[]).await);
    let allow = json!({"agent_id": agent.id, "tool_pattern": "shop.get", "effect": "allow"});
    let id = admin.grant(allow.clone()).await;
    assert_eq!(admin.grant(allow.clone()).await, id);
    let other = admin.grant(amended(allow, json!({"tool_pattern": "shop.refund"}))).await;
    let twin = json!({"tool_pattern": "shop.get"});
    admin.patch(&format!("/v1/tool-grants/{other}"), twin).await.refused("ALREADY_EXISTS");

    // An earlier release stored such copies.
    tamper(&world, &format!("UPDATE grants SET tool_pattern = 'shop.get' WHERE id = '{other}'"))
        .await;
    admin.delete(&format!("/v1/tool-grants/{id}")).await.ok();
    assert_eq!(admin.list(&format!("/v1/tool-grants?agent_id={}", agent.id)).await, json!([]));
    agent.call("shop.get", json!({})).await.refused("NOT_GRANTED");
}
