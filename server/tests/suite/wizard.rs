//! The wizard's pages, and publishing: each does only what the admin was shown.

use crate::{
    attach::{attach, choosing, idle_agent, with_active_shop},
    support::*,
};

const GRANT: &str = "/tools/connect/grant";
const VERIFY: &str = "/tools/connect/verify";

/// An admin with a session, as a browser has.
async fn layla(world: &World) -> Client {
    world.person("layla@example.com", &["admin"]).await
}

/// How the wizard's answers name `get`.
async fn key_of_get(admin: &Client, connector: &str) -> String {
    let asked = choosing(admin, connector, &[("get", false)], json!({})).await;
    format!("{:.32}", asked["tools"][0].text("fingerprint"))
}

/// What a page's field sends.
#[track_caller]
fn value(page: &Reply, field: &str) -> String {
    let (_, rest) = page.body.split_once(&format!(r#"name="{field}" value=""#)).unwrap();
    rest.split('"').next().unwrap().replace("&quot;", "\"")
}

#[tokio::test]
async fn only_the_draft_that_was_seen_is_published() {
    let world = World::start().await;
    let (admin, agent) = (&layla(&world).await, idle_agent(&world.admin, None).await);
    let (draft, publish) = (format!("{}/manifest", agent.path), format!("{}/publish", agent.path));
    let [seen, edited] = ["shop.get", "*"].map(|it| json!({"tools": {"allow": [it]}}));
    admin.put(&draft, seen.clone()).await.ok();
    let tab = format!("/agents/{}?tab=manifest", agent.id);
    let shown = value(&admin.get(&tab).await, "manifest");
    admin.put(&draft, edited.clone()).await.ok();

    admin.post(&publish, json!({"manifest": seen})).await.refused("DRAFT_CHANGED");
    let action = format!("/agents/{}/publish", agent.id);
    let typed = [("_page", tab.as_str()), ("manifest", shown.as_str())];
    assert_eq!(admin.submit(&action, &typed).await.status, 409);
    assert_eq!(admin.get(&agent.path).await.ok()["published"]["version"], 1);

    let published = admin.post(&publish, json!({"manifest": edited})).await.ok();
    assert_eq!(published["published"]["manifest"]["tools"]["allow"], json!(["*"]));
    admin.put(&draft, seen).await.ok();
    assert_eq!(admin.send("POST", &publish, "").await.ok()["published"]["version"], 3);
}

#[tokio::test]
async fn the_last_step_does_not_publish_a_colleague_s_changes() {
    let (world, connector) = with_active_shop().await;
    let (admin, agent) = (&layla(&world).await, idle_agent(&world.admin, None).await);
    let rest = json!({"agent_ids": [agent.id]});
    attach(admin, &choosing(admin, &connector, &[("get", false)], rest).await).await.ok();
    let key = key_of_get(admin, &connector).await;
    let done = format!("/tools/connect/done?connector=shop&tool={key}&agent_ids={}", agent.id);
    let action = format!("/tools/connect/publish/{}", agent.id);
    let page = admin.get(&done).await;
    assert!(page.body.contains(&action));

    let wider = json!({"tools": {"allow": ["*"]}});
    world.admin.put(&format!("{}/manifest", agent.path), wider).await.ok();
    let seen = value(&page, "manifest");
    let typed = [("_page", done.as_str()), ("connector", "shop"), ("manifest", seen.as_str())];
    assert_eq!(admin.submit(&action, &typed).await.status, 409);
    assert!(agent.tools().await.is_empty());

    let page = admin.get(&done).await;
    assert!(page.body.contains("Review and publish") && !page.body.contains(&action));
}

#[tokio::test]
async fn consent_counts_only_for_the_agents_that_it_listed() {
    let (world, connector) = with_active_shop().await;
    let admin = &layla(&world).await;
    let (first, second) = (world.admin.agent(&[]).await, world.admin.agent(&[]).await);
    let key = key_of_get(admin, &connector).await;
    let step = format!("{GRANT}?connector=shop&tool={key}&agent_ids={}", first.id);
    let consent = value(&admin.get(&step).await, "allow_immediate");

    for (agent, status, tools) in [(&second, 422, vec![]), (&first, 303, vec!["shop.get"])] {
        let typed = [
            ("_page", step.as_str()),
            ("connector", "shop"),
            ("tool", key.as_str()),
            ("agent_ids", agent.id.as_str()),
            ("allow_immediate", consent.as_str()),
            ("intent", "draft"),
        ];
        assert_eq!(admin.submit(GRANT, &typed).await.status, status);
        assert_eq!(agent.tools().await, tools);
    }
}

#[tokio::test]
async fn consent_counts_only_for_the_denies_that_it_listed() {
    let (world, connector) = with_active_shop().await;
    let admin = &layla(&world).await;
    let (first, second) = (idle_agent(admin, None).await, idle_agent(admin, None).await);
    for agent in [&first, &second] {
        admin.grant(json!({"agent_id": agent.id, "tool_pattern": "*", "effect": "deny"})).await;
    }
    let key = key_of_get(admin, &connector).await;
    let step = format!("{GRANT}?connector=shop&tool={key}&agent_ids={}", first.id);
    let consent = value(&admin.get(&step).await, "override_denies");

    for (agent, tools) in [(&second, vec![]), (&first, vec!["shop.get"])] {
        let typed = [
            ("_page", step.as_str()),
            ("connector", "shop"),
            ("tool", key.as_str()),
            ("agent_ids", agent.id.as_str()),
            ("override_denies", consent.as_str()),
            ("intent", "publish"),
        ];
        let saved = admin.submit(GRANT, &typed).await;
        let done = admin.get(saved.header("location")).await;
        assert_eq!(done.body.contains("still cannot call"), tools.is_empty());
        assert_eq!(agent.tools().await, tools);
    }
}

#[tokio::test]
async fn connections_on_org_units_get_no_tenant_wide_one_beside_them() {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    let admin = &layla(&world).await;
    let new = json!({"slug": "shop", "endpoint": shop.endpoint, "auth_kind": "bearer"});
    let connector = admin.register(new).await;
    let sales = json!({"kind": "department", "name": "Sales"});
    let sales = admin.post("/v1/org-nodes", sales).await.ok().id();
    let id = admin.get(&connector).await.ok().id();
    let own = json!({"mcp_server_id": id, "node_id": sales, "credentials": {"token": "of-sales"}});
    let own = admin.post("/v1/connections", own).await.ok().id();
    for other in admin.list("/v1/connections").await.each("id").iter().filter(|it| **it != own) {
        admin.delete(&format!("/v1/connections/{other}")).await.ok();
    }
    admin.activate(&connector).await;

    let step = format!("{VERIFY}?connector=shop");
    let page = admin.get(&step).await.body;
    assert!(page.contains("/tools/shop?tab=connections") && !page.contains(r#"name="token""#));
    let typed = [("_page", step.as_str()), ("connector", "shop"), ("token", "for-everyone")];
    assert_eq!(admin.submit(VERIFY, &typed).await.status, 409);
    assert_eq!(admin.list("/v1/connections").await.each("id"), [own]);
}

#[tokio::test]
async fn back_keeps_the_answers_through_the_first_step() {
    let (world, _) = with_active_shop().await;
    let admin = layla(&world).await;
    let (query, in_a_link) =
        ("connector=shop&new_agent=Clerk", "connector=shop&amp;new_agent=Clerk");

    for (step, next) in [(VERIFY, "/tools/connect"), ("/tools/connect", "/tools/connect/tools")] {
        let page = admin.get(&format!("{step}?{query}")).await;
        assert!(page.body.contains(&format!(r#"href="{next}?{in_a_link}""#)), "{step}");
    }
}
