//! A page says what would really happen.

use crate::support::*;

/// Signs an admin in to the console.
async fn console(world: &World) -> Client {
    world.person("huda@example.com", &["admin"]).await
}

#[track_caller]
fn says(page: &Reply, words: &str) {
    assert!(page.body.contains(words), "`{words}` is not in {}", page.body);
}

#[tokio::test]
async fn an_agents_page_shows_a_scoped_system_a_deny_a_pause_and_a_stop() {
    let world = World::start().await;
    let Staffed { agent, project_id, .. } = &world.staff(&["acme/web"], None).await;
    let (admin, huda) = (&world.admin, console(&world).await);
    let deny = admin
        .grant(json!({"agent_id": agent.id, "tool_pattern": "forge.merge", "effect": "deny"}))
        .await;
    let outside = huda.get(&format!("/agents/{}", agent.id)).await;
    says(&outside, "Only inside a project");
    says(&outside, r#"name="project_id""#);
    assert!(!outside.body.contains(r#"<option value="forge""#), "it can be added again");

    let inside = format!("/agents/{}?project_id={project_id}&tool=forge", agent.id);
    let page = huda.get(&inside).await;
    for text in ["Runs freely", "The deny for", &format!("tab=grants&amp;id={deny}")] {
        says(&page, text);
    }
    says(
        &huda.get(&format!("/tools?tab=grants&id={deny}")).await,
        &format!("/grants/{deny}/delete"),
    );

    admin.post("/v1/stops", json!({"reason": "Drill", "agent_id": agent.id})).await.ok();
    assert!(!huda.get(&inside).await.body.contains("Runs freely"));
    admin.patch(&agent.path, json!({"status": "paused"})).await.ok();
    says(&huda.get(&inside).await, "The agent is paused");
}

#[tokio::test]
async fn a_review_shows_who_gets_a_tool_and_for_whom_an_allowed_one_still_waits() {
    let (world, shop, _) = World::with_shop().await;
    let (admin, huda) = (&world.admin, console(&world).await);
    let connector = format!("/v1/mcp-servers/{}", admin.list("/v1/mcp-servers").await[0].id());
    assert!(!huda.get("/tools/shop").await.body.contains("A rule still holds"));
    admin.post("/v1/approval-policies", json!({"tool_pattern": "shop.get"})).await.ok();
    says(&huda.get("/tools/shop").await, "A rule still holds or blocks its calls");

    let heir = admin.agent(&["shop.get_old"]).await;
    shop.state().tools.extend(["get_new", "get_old"].map(tool));
    admin.check(&connector).await;
    let added = admin.get(&format!("{connector}/drift")).await.ok()["added"].take();
    assert!(!added[0]["given_to"].each("id").contains(&heir.id));
    assert!(added[1]["given_to"].each("id").contains(&heir.id));
    assert_eq!(
        huda.get("/tools/shop").await.body.matches("A grant already has this name").count(),
        1
    );
}

#[tokio::test]
async fn the_playground_leads_with_the_outcome_and_can_take_a_review_as_approved() {
    let (world, shop, agent) = World::with_shop().await;
    let (admin, huda) = (&world.admin, console(&world).await);
    let images = ["image/png", "image/svg+xml"]
        .map(|it| json!({"type": "image", "mimeType": it, "data": "AAAA"}));
    let rows = json!({"columns": ["total"], "rows": [[40]]});
    shop.state().result = Some(json!({"content": images, "structuredContent": rows}));
    let playground = format!("/agents/{}/playground", agent.id);
    let page = format!("{playground}?tool=shop.get");
    let fields = [("_page", &*page), ("tool", "shop.get"), ("version", "published")];
    let shown = huda.submit(&format!("{playground}/call"), &fields).await;
    let place = |words: &str| shown.body.find(words).expect(words);
    assert!(
        place(r#"<th scope="col">"#) < place("Passed") && place("data:image/png") < place("Passed")
    );
    assert!(!shown.body.contains("data:image/svg"));

    let connector = format!("/v1/mcp-servers/{}", admin.list("/v1/mcp-servers").await[0].id());
    for action in ["rework", "submit"] {
        admin.advance(&connector, action).await.ok();
    }
    let tried = async |approving: Value| {
        let call = json!({"tool": "shop.get", "approving": approving});
        admin.post(&format!("{}/playground", agent.path), call).await.ok()["problem"]["code"].take()
    };
    assert_eq!(tried(Value::Null).await, "CONNECTOR_INACTIVE");
    assert_eq!(tried(json!("shop")).await, Value::Null);
    assert_eq!(shop.called().len(), 1);
}

#[tokio::test]
async fn a_disabled_connector_shows_a_failed_check_and_a_way_on() {
    let (world, shop, _) = World::with_locked_shop().await;
    let (admin, huda) = (&world.admin, console(&world).await);
    let id = admin.list("/v1/mcp-servers").await[0].id();
    admin.advance(&format!("/v1/mcp-servers/{id}"), "disable").await.ok();
    let check = format!("/connectors/{id}/check");
    assert!(huda.submit(&check, &[]).await.header("set-cookie").contains("done-check-disabled"));

    shop.state().failing = Some(401);
    let connection = format!("/connections/{}", admin.list("/v1/connections").await[0].id());
    let wrong = [("auth_kind", "bearer"), ("token", "a-wrong-token"), ("enabled", "true")];
    assert!(
        huda.submit(&connection, &wrong).await.header("set-cookie").contains("done-but-failing")
    );
    let report = &admin.list("/v1/mcp-servers").await[0];
    assert_eq!(
        [report.text("health"), report.text("last_error_code")],
        ["disabled", "credential_rejected"]
    );
    says(
        &huda.get("/tools/connect/verify?connector=shop").await,
        &format!("/connectors/{id}/lifecycle/enable"),
    );
}

#[tokio::test]
async fn people_and_things_that_look_alike_are_told_apart() {
    let world = World::start().await;
    let (admin, huda) = (&world.admin, console(&world).await);
    let (one, _) = (admin.agent(&[]).await, admin.agent(&[]).await);
    says(&huda.get("/tools?tab=grants").await, &format!("Assistant · {}", one.id.split_at(30).1));

    let invited =
        admin.post("/v1/users", json!({"email": "omar@example.com", "roles": []})).await.ok();
    let waiting = admin.list("/v1/users?invited=true").await.each("email");
    assert!(
        waiting.contains(&invited.text("email")) && !waiting.contains(&"huda@example.com".into())
    );
    says(&huda.get("/admin?tab=users").await, "Invited, not signed in yet");

    let link = invited.text("invite_url").replace(&world.url, "");
    let from_email = world.stranger().with("sec-fetch-site", "cross-site");
    says(&from_email.get(&link).await, r#"type="password""#);
    admin.patch(&format!("/v1/users/{}", invited.id()), json!({"status": "suspended"})).await.ok();
    for used in [&*link, "/setup/used"] {
        let page = from_email.get(used).await;
        assert!(page.body.contains("no longer works") && !page.body.contains(r#"type="password""#));
    }
    says(&huda.get("/projects").await, "omar@example.com · Suspended");
}

#[tokio::test]
async fn the_api_reference_has_contents_a_search_and_each_routes_own_credential() {
    let reader = World::start().await;
    let page = async |query: &str| reader.stranger().get(&format!("/docs{query}")).await;
    says(&page("").await, "/docs?group=hooks");
    says(&page("?q=Held+CALL").await, "/docs?operation=collect_call");
    says(&page("?q=sla_seconds").await, "/docs?schema=NewApprovalPolicy");
    says(&page("?operation=create_grant").await, "X-Tenant-Id");
    says(&page("?operation=post_event").await, "webhook-signature");
    let for_agents = page("?operation=call_tool").await;
    assert!(for_agents.body.contains("AGENT_TOKEN") && !for_agents.body.contains("X-Tenant-Id"));
}

#[tokio::test]
async fn lists_narrow_to_what_a_page_shows() {
    let (world, shop, agent) = World::with_shop().await;
    let (admin, huda) = (&world.admin, console(&world).await);
    admin.connect("depot", &shop).await;
    let unit = async |new: Value| admin.post("/v1/org-nodes", new).await.ok().id();
    let sales = unit(json!({"kind": "department", "name": "Sales"})).await;
    let north = unit(json!({"kind": "section", "name": "North", "parent_id": sales})).await;
    let new = json!({"name": "Helper", "node_id": north, "people": {"roles": ["clerk"]}});
    let helper = admin.post("/v1/agents", new).await.ok().id();
    let deny = admin.grant(json!({"tool_pattern": "depot.refund", "effect": "deny"})).await;

    let ids = async |path: &str| admin.list(path).await.each("id");
    assert_eq!(ids(&format!("/v1/agents?node_id={north}")).await, [&*helper]);
    assert!(ids(&format!("/v1/agents?node_id={sales}")).await.is_empty());
    assert_eq!(ids("/v1/agents?for_people=true").await, [&*helper]);
    assert_eq!(ids("/v1/tool-grants?effect=deny").await, [deny]);
    let used = admin.list(&format!("/v1/integrations?agent_id={}", agent.id)).await;
    assert_eq!(used.each("slug"), ["shop"]);
    assert!(ids(&format!("/v1/integrations?agent_id={helper}")).await.is_empty());

    let summaries = admin.list(&format!("/v1/agent-summaries?under={sales}")).await;
    let supervisor = admin.get(&format!("/v1/agents/{helper}")).await.ok()["supervisor_id"].take();
    let summary = json!({"id": helper, "name": "Helper", "status": "active", "for_people": true,
        "node_id": north, "supervisor_id": supervisor, "draft": null, "published": null});
    assert_eq!(summaries, json!([summary]));
    let first = admin.post("/v1/agents", json!({"name": "aardvark"})).await.ok().id();
    let all = ids("/v1/agent-summaries").await;
    assert_eq!((all.len(), &all[0]), (3, &first));

    let tools = admin.list("/v1/tool-summaries").await.each("name");
    assert!(tools[0].starts_with("shop.") && tools.contains(&"depot.refund".to_owned()));
    admin.get("/v1/tool-summaries?slug=shop").await.invalid("slug");
    let reach = async |tool: &str| {
        let path = format!("/v1/agents/{}/effective-config?tool={tool}", agent.id);
        let config = admin.get(&path).await.ok();
        [config["tools"].each("name"), config["withheld"].each("name")]
    };
    assert_eq!(reach("shop.get").await, [vec!["shop.get"], vec![]]);
    assert_eq!(reach("depot.refund").await, [vec![], vec!["depot.refund"]]);
    assert!(reach("shop.nothing").await.concat().is_empty());

    let clerk = json!({"name": "Clerk", "manifest": {"tools": {"allow": ["shop.get"]}}});
    let page = format!("/agents/{}", admin.post("/v1/agents", clerk).await.ok().id());
    let own = huda.get(&page).await;
    assert!(own.body.contains("shop.refund") && !own.body.contains("tool=depot.get"));
    says(&huda.get(&format!("{page}?tool=depot")).await, "tool=depot.get");

    says(&huda.get(&format!("/agents/nodes/{sales}")).await, &format!("/agents/{helper}"));
    says(&huda.get("/tools/shop?tab=agents").await, &format!("/agents/{}", agent.id));
}

#[tokio::test]
async fn a_connectors_history_has_all_its_parts_in_order_on_pages_of_any_size() {
    let (world, shop, _) = World::with_shop().await;
    let admin = &world.admin;
    let (id, connection) =
        (admin.list("/v1/mcp-servers").await[0].id(), admin.list("/v1/connections").await[0].id());
    admin.connect("depot", &shop).await;
    for name in ["One", "Two", "Three"] {
        admin.patch(&format!("/v1/connections/{connection}"), json!({"label": name})).await.ok();
        admin.patch(&format!("/v1/mcp-servers/{id}"), json!({"name": name})).await.ok();
    }
    let history = format!("/v1/audit-log?connector_id={id}");
    let whole = admin.list(&history).await;
    assert_eq!(whole.each("target")[..6], [&*id, &*connection].repeat(3));

    for limit in [1, 2, 5] {
        let (mut seen, mut cursor) = (Vec::new(), Some(String::new()));
        while let Some(after) = cursor {
            let page = admin.get(&format!("{history}&limit={limit}{after}")).await.ok();
            seen.extend(page["data"].each("id"));
            cursor = page["next_cursor"].as_str().map(|next| format!("&cursor={next}"));
        }
        assert_eq!(seen, whole.each("id"));
    }
}
