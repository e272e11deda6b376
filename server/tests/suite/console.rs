//! The console as a browser without JavaScript meets it. `end2end` has the journeys.

use crate::support::*;

#[tokio::test]
async fn a_stranger_is_sent_to_sign_in_and_then_back_but_never_to_another_site() {
    let world = World::start().await;
    world.person("layla@example.com", &["approver"]).await;
    let stranger = world.stranger();
    let asked = stranger.get("/approvals?history=true").await;
    assert_eq!(asked.header("location"), "/sign-in?next=%2Fapprovals%3Fhistory%3Dtrue");

    for (next, reached) in [("/approvals", "/approvals"), ("//example.com", "/")] {
        let typed = [("email", " Layla@Example.com"), ("password", PASSWORD), ("next", next)];
        assert_eq!(stranger.submit("/sign-in", &typed).await.header("location"), reached);
    }
}

#[tokio::test]
async fn the_language_is_the_link_s_then_the_user_s_then_the_browser_s() {
    let world = World::start().await;
    let layla = world.person("layla@example.com", &[]).await.with("accept-language", "ar-AE, en");
    let is_arabic = |page: Reply| page.body.contains(r#"<html lang="ar" dir="rtl""#);

    assert!(is_arabic(layla.get("/").await));
    assert!(!is_arabic(layla.get("/?lang=en").await));
    assert!(!is_arabic(layla.get("/").await));
}

#[tokio::test]
async fn a_page_names_the_filter_that_it_cannot_use() {
    let world = World::start().await;
    let admin = world.person("layla@example.com", &["admin"]).await;

    let page = admin.get("/approvals?risk_tier=severe").await;

    assert_eq!(page.status, 422);
    assert!(page.body.contains("<li>Risk"), "{}", page.body);
    let in_arabic = admin.get("/approvals?risk_tier=severe&lang=ar").await;
    assert!(in_arabic.body.contains("critical"), "{}", in_arabic.body);
}

#[tokio::test]
async fn a_refused_form_keeps_what_was_typed_as_text_except_its_secret() {
    let world = World::start().await;
    let admin = world.person("layla@example.com", &["admin"]).await;
    let typed = [
        ("_page", "/tools/connect/verify"),
        ("auth_kind", "bearer"),
        ("endpoint", "not an address"),
        ("token", "a-planted-secret"),
        ("name", "\"><b>"),
        ("headers", "</textarea><script>"),
    ];
    let page = admin.submit("/tools/connect/verify", &typed).await;

    assert_eq!(page.status, 422);
    for kept in ["not an address", "&quot;&gt;&lt;b&gt;", "&lt;/textarea&gt;&lt;script&gt;"] {
        assert!(page.body.contains(kept), "{kept}");
    }
    assert!(!page.body.contains("a-planted-secret"));
    assert_eq!(world.admin.list("/v1/mcp-servers").await, json!([]));
}

#[tokio::test]
async fn a_form_from_another_site_decides_nothing() {
    let (world, _shop, agent) = World::with_shop().await;
    let held = agent.call("shop.refund", json!({"order": "7", "amount": 5})).await.held();
    let layla = world.person("layla@example.com", &["approver"]).await;
    let (action, approve) = (format!("/approvals/{held}/decide"), [("decision", "approve")]);

    let forged = layla.with("origin", "https://example.com").with("sec-fetch-site", "cross-site");
    assert_eq!(forged.submit(&action, &approve).await.status, 403);
    assert_eq!(world.admin.approval(&held).await["status"], "pending");
    assert_eq!(layla.submit(&action, &approve).await.status, 303);
    assert_eq!(world.admin.settled(&held).await["status"], "succeeded");
}

#[tokio::test]
async fn a_member_is_offered_no_action_and_sees_no_arguments() {
    let (world, _shop, agent) = World::with_shop().await;
    agent.call("shop.refund", json!({"order": "a-private-order", "amount": 5})).await.held();
    let member = world.person("omar@example.com", &[]).await;

    let shop = ["/tools/shop", "/tools/shop?tab=connections", "/tools?tab=grants"];
    let agent = format!("/agents/{}", agent.id);
    for path in ["/", "/approvals", "/agents", &agent, "/runs", "/workflows", "/audit"]
        .into_iter()
        .chain(shop)
    {
        let page = member.get(path).await;
        assert_eq!(page.status, 200, "{path}");
        // The one form is the one that signs out.
        assert_eq!(page.body.matches(r#"method="post""#).count(), 1, "{path}");
        assert!(!page.body.contains("a-private-order"), "{path}");
    }
    for path in ["/admin", "/tools/connect"] {
        assert_eq!(member.get(path).await.status, 403, "{path}");
    }
}

#[tokio::test]
async fn a_stale_form_undoes_nothing_and_keeps_what_was_typed() {
    let world = World::start().await;
    let layla = world.person("layla@example.com", &["admin"]).await;
    let omar = world.person("omar@example.com", &["approver"]).await;
    let id = omar.get("/v1/session").await.ok()["user"].id();
    let (users, action) = ("/admin?tab=users", format!("/admin/users/{id}"));
    let resource = format!("/v1/users/{id}");
    let opened = hidden(&layla.get(users).await, &action, "_version");
    world.admin.patch(&resource, json!({"roles": []})).await.ok();
    let before = world.admin.list("/v1/users").await;

    let typed = [("_page", users), ("name", "Omar Haddad"), ("roles", "approver")];
    let stale = [typed.as_slice(), &[("_version", opened.as_str())]].concat();
    let refused = layla.submit(&action, &stale).await;
    assert_eq!(refused.status, 409);
    assert!(refused.body.contains("Someone changed this since you opened it"));
    assert!(refused.body.contains(r#"value="Omar Haddad""#));
    let forged = layla.with("sec-fetch-site", "same-site").submit(&action, &stale).await;
    assert!(forged.status == 403 && !forged.body.contains("Omar Haddad"));
    assert_eq!(world.admin.list("/v1/users").await, before);

    let renewed = hidden(&refused, &action, "_version");
    let again = [typed.as_slice(), &[("_version", renewed.as_str())]].concat();
    assert_eq!(layla.submit(&action, &again).await.status, 303);
    assert_eq!(layla.submit(&action, &[("name", "By a script")]).await.status, 303);
}

#[tokio::test]
async fn the_forms_of_the_queue_return_to_the_call_that_was_open() {
    let (world, _shop, agent) = World::with_shop().await;
    let held = agent.call("shop.refund", json!({"order": "7"})).await.held();
    let layla = world.person("layla@example.com", &["admin"]).await;
    let (queue, call) = (layla.get("/approvals").await, format!("/approvals/{held}"));
    for action in ["decide", "cancel"] {
        assert_eq!(hidden(&queue, &format!("{call}/{action}"), "_page"), call);
    }
}

/// A connected server whose one tool, `get`, takes these arguments and is reviewed as `choice`.
async fn with_tool(world: &World, properties: Value, choice: Value) -> (Upstream, String) {
    let mut get = tool("get");
    get["inputSchema"]["properties"] = properties;
    let server = Upstream::start([get]).await;
    let connector = world.admin.connect("shop", &server).await;
    world.admin.review(&connector, "get", choice).await.ok();
    (server, connector)
}

#[tokio::test]
async fn saving_a_redaction_leaves_the_limits_as_they_are() {
    let world = World::start().await;
    let layla = world.person("layla@example.com", &["admin"]).await;
    let properties = json!({"never": {"type": "string"}, "size": {"type": "string"}});
    let limits = json!({"properties": {"never": {"enum": []}, "size": {"enum": [" S ", 1, "M"]}}});
    let choice = json!({"policy": "read", "limits": limits});
    let (_server, connector) = with_tool(&world, properties, choice).await;

    let (page, action) = ("/tools/shop/limits?tool=get", "/tools/shop/limits");
    let opened = layla.get(page).await;
    let [seen, fingerprint] = ["_version", "fingerprint"].map(|name| hidden(&opened, action, name));
    let typed = [
        ("_page", page),
        ("_version", seen.as_str()),
        ("tool", "get"),
        ("fingerprint", fingerprint.as_str()),
        ("enum:never", ""),
        ("enum:size", " S \r\nM"),
        ("redacted", "size"),
    ];
    assert_eq!(layla.submit(action, &typed).await.status, 303);
    let saved = world.admin.get(&format!("{connector}/tool-policy")).await.ok();
    assert_eq!(saved["tools"][0]["limits"], limits);
    assert_eq!(saved["tools"][0]["redact"], json!(["size"]));
}

#[tokio::test]
async fn a_new_rule_starts_from_the_filter_and_is_on_everyone_only_by_choice() {
    let world = World::start().await;
    let agent = world.admin.agent(&[]).await;
    let layla = world.person("layla@example.com", &["admin"]).await;
    for (tab, list) in [("grants", "/v1/tool-grants"), ("policies", "/v1/approval-policies")] {
        let action = format!("/{tab}");
        let page = layla.get(&format!("/tools?tab={tab}&subject={}", agent.id)).await;
        let (_, form) = page.body.split_once(&format!(r#"action="{action}""#)).unwrap();
        assert!(form.contains(&format!(r#"value="{}" selected"#, agent.id)), "{tab}");

        for (subject, status, made) in [("", 422, 0), ("tenant", 303, 1)] {
            let typed = [
                ("subject", subject),
                ("tool_pattern", "*"),
                ("effect", "allow"),
                ("risk_tier", "high"),
                ("min_approvers", "1"),
            ];
            assert_eq!(layla.submit(&action, &typed).await.status, status, "{tab}");
            assert_eq!(world.admin.list(list).await.as_array().unwrap().len(), made, "{tab}");
        }
    }
}

#[tokio::test]
async fn deleting_a_connector_is_offered_once_nothing_names_it() {
    let (world, _shop, agent) = World::with_shop().await;
    let layla = world.person("layla@example.com", &["admin"]).await;
    let named = layla.get("/tools/shop?tab=settings").await.body;
    assert!(named.contains(&format!("/tools?tab=grants&amp;subject={}", agent.id)));
    assert!(!named.contains("Delete this connector"));

    world.admin.delete(&agent.path).await.ok();
    assert!(layla.get("/tools/shop?tab=settings").await.body.contains("Delete this connector"));
}

#[tokio::test]
async fn rotating_to_a_credential_that_is_rejected_is_no_success() {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    let layla = world.person("layla@example.com", &["admin"]).await;
    let new = json!({"endpoint": shop.endpoint, "auth_kind": "bearer", "default_secret": "shop"});
    world.admin.register(new).await;
    let connection = format!("/connections/{}", world.admin.list("/v1/connections").await[0].id());
    let typed = [("auth_kind", "bearer"), ("enabled", "true"), ("token", "new"), ("value", "new")];

    for (failing, warns) in [(None, false), (Some(401), true)] {
        shop.state().failing = failing;
        for action in ["/admin/secrets/shop", connection.as_str()] {
            let saved = layla.submit(action, &typed).await;
            assert_eq!(saved.header("set-cookie").contains("done-but-failing"), warns, "{action}");
        }
    }
}

#[tokio::test]
async fn a_deadline_is_not_rounded_and_the_log_tells_of_it_and_filters_by_its_kind() {
    let world = World::start().await;
    let layla = world.person("layla@example.com", &["admin"]).await;
    let policy = json!({"tool_pattern": "*", "sla_seconds": 5400});
    world.admin.post("/v1/approval-policies", policy).await.ok();
    assert!(layla.get("/tools?tab=policies").await.body.contains("90 minutes"));

    let log = layla.get("/audit").await.body;
    assert!(log.contains(r#"<option value="approval_policy""#) && !log.contains("carried out"));
}

#[tokio::test]
async fn the_playground_puts_nothing_sensitive_back_into_a_field() {
    let world = World::start().await;
    let layla = world.person("layla@example.com", &["admin"]).await;
    let text = json!({"type": "string"});
    let properties = json!({
        "note": text,
        "card": text,
        "login": {"x-sensitive": true, "properties": {"user": text}},
        "pins": {"type": "array", "items": {"type": "string", "writeOnly": true}},
        "rows": {"type": "array", "items": {"properties": {"key": {"format": "password"}}}},
        "payees": {"type": "array"},
        "count": {"type": "number"},
    });
    let choice = json!({"policy": "read", "redact": ["card", "$.payees[*].iban"]});
    let _connected = with_tool(&world, properties, choice).await;
    let playground = format!("/agents/{}/playground", world.admin.agent(&["shop.*"]).await.id);

    let page = format!("{playground}?tool=shop.get");
    let typed = [
        ("_page", page.as_str()),
        ("tool", "shop.get"),
        ("/arguments/note", "an-ordinary-note"),
        ("/arguments/card", "planted"),
        ("/arguments/login/user", "planted"),
        ("/arguments/pins", "planted"),
        ("/arguments/rows", r#"[{"key": "planted"}]"#),
        ("/arguments/payees", r#"[{"iban": "planted"}]"#),
        ("/arguments/count", "many"),
    ];
    let refused = layla.submit(&format!("{playground}/call"), &typed).await;
    assert_eq!(refused.status, 422);
    assert!(refused.body.contains("an-ordinary-note") && !refused.body.contains("planted"));
}
