//! Personal accounts: a call goes with its person's credential, and with no other.

use crate::support::*;

const ACCOUNT: &str = "/v1/me/accounts/desk";

#[tokio::test]
async fn each_persons_call_arrives_under_their_own_account_in_their_own_session() {
    let (office, desk, _) = Office::with_personal_desk().await;
    let mut sessions = Vec::new();
    for name in ["layla", "omar"] {
        let person = office.at_the_desk(name).await;
        desk.state().requests.clear();
        person.agent.call("desk.get", json!({})).await.ok();
        let requests = desk.state().requests.clone();
        let theirs = format!("Bearer token-of-{name}");
        let last =
            requests.iter().rfind(|(_, headers)| headers["authorization"] == theirs).unwrap();
        sessions.push(last.1["mcp-session-id"].clone());
        let report = person.browser.get(ACCOUNT).await;
        assert_eq!(report.ok()["status"], "connected");
        assert!(!report.body.contains("token-of"));
    }
    assert_ne!(sessions[0], sessions[1]);
    assert!(!office.world.admin.get("/v1/audit-log").await.body.contains("token-of"));
}

#[tokio::test]
async fn without_an_account_nothing_is_sent_or_held_and_the_link_is_that_persons_alone() {
    let (office, desk, _) = Office::with_personal_desk().await;
    let (layla, omar) = (office.developer("layla").await, office.at_the_desk("omar").await);
    layla.agent.call("desk.refund", json!({})).await.refused("ACCOUNT_NEEDED");
    let url = layla.agent.call("desk.get", json!({})).await.refused("ACCOUNT_NEEDED").text("url");
    let page = url.trim_start_matches(&office.world.url);
    assert_eq!(layla.browser.get(page).await.status, 200);
    assert_eq!(omar.browser.get(page).await.status, 403);
    let result = layla.agent.mcp("tools/call", json!({"name": "desk__get"})).await;
    assert!(
        result["isError"] == true && result["content"][0].text("text").contains(&url),
        "{result}"
    );

    omar.browser.delete(ACCOUNT).await.ok();
    omar.agent.call("desk.get", json!({})).await.refused("ACCOUNT_NEEDED");
    let service = office.world.admin.agent(&["desk.*"]).await;
    service.call("desk.get", json!({})).await.refused("NO_CONNECTION");
    assert_eq!(desk.state().calls, []);
}

#[tokio::test]
async fn a_client_that_can_open_urls_is_asked_to_open_the_link() {
    let (office, _desk, _) = Office::with_personal_desk().await;
    let agent = office.developer("layla").await.agent.speaking_mcp();
    let request = |method: &str, params: Value| json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    let greeting = json!({
        "protocolVersion": "2025-11-25", "capabilities": {"elicitation": {"url": {}}},
        "clientInfo": {"name": "Editor", "version": "1"},
    });
    let greeted = agent.post("/mcp", request("initialize", greeting)).await;
    let agent = agent.with("mcp-session-id", greeted.header("mcp-session-id"));
    let error = agent
        .post("/mcp", request("tools/call", json!({"name": "desk__get"})))
        .await
        .json()["error"]
        .take();
    assert_eq!(error["code"], -32042, "{error}");
    assert!(error["data"]["elicitations"][0].text("url").contains("/me/accounts/desk"));

    let mut newer = office.developer("omar").await.agent.speaking(JULY);
    newer.capabilities = json!({"elicitation": {"url": {}}});
    let asked = newer.call("desk__get", json!({})).await;
    assert_eq!(asked["inputRequests"]["account"]["params"]["mode"], "url", "{asked}");
    let answered =
        json!({"name": "desk__get", "inputResponses": {"account": {"action": "accept"}}});
    assert_eq!(newer.ask("tools/call", answered).await["isError"], true);
}

#[tokio::test]
async fn a_rejected_account_lapses_and_leaves_the_connector_healthy() {
    let (office, desk, connector) = Office::with_personal_desk().await;
    let layla = office.at_the_desk("layla").await;
    desk.state().failing = Some(401);
    layla.agent.call("desk.get", json!({})).await.refused("ACCOUNT_NEEDED");
    assert_eq!(layla.browser.get(ACCOUNT).await.ok()["status"], "lapsed");
    assert_eq!(office.world.admin.get(&connector).await.ok()["health"], "connected");
}

#[tokio::test]
async fn what_an_account_returned_is_hidden_from_approvers_and_an_admins_reading_is_audited() {
    let (office, desk, _) = Office::with_personal_desk().await;
    let (world, layla) = (&office.world, office.at_the_desk("layla").await);
    desk.state().result = Some(json!({"content": [{"type": "text", "text": "her private mail"}]}));
    let approver = world.person("omar@example.com", &["approver"]).await;
    let held = layla.agent.call("desk.refund", json!({})).await.held();
    approver.approve(&held).await.ok();
    layla.agent.collect(&held).await.ok();
    let sees =
        async |who: &Client| who.approval(&held).await.to_string().contains("her private mail");
    let is_audited =
        async || world.admin.get("/v1/audit-log").await.body.contains("account.read_results");
    assert!(sees(&layla.browser).await && !sees(&approver).await && !is_audited().await);
    assert!(sees(&world.admin).await && is_audited().await);
}

#[tokio::test]
async fn a_sign_in_link_that_an_admin_makes_ends_the_persons_accounts_and_tokens() {
    let (office, _desk, _) = Office::with_personal_desk().await;
    let (admin, layla) = (&office.world.admin, office.at_the_desk("layla").await);
    admin.get(ACCOUNT).await.refused("FORBIDDEN");
    let link = admin
        .post(&format!("/v1/users/{}/invite", layla.id), json!({}))
        .await
        .ok()
        .text("invite_url");
    layla.agent.call("desk.get", json!({})).await.refused("UNAUTHENTICATED");
    let accepted = json!({"token": link.rsplit('/').next(), "password": PASSWORD});
    let stranger = office.world.stranger();
    let as_her = stranger
        .keeping("bawwab_session", &stranger.post("/v1/invitations/accept", accepted).await);
    assert_eq!(as_her.get(ACCOUNT).await.ok()["status"], "missing");
}

#[tokio::test]
async fn an_account_is_connected_by_oauth_only_by_who_began_and_is_kept_fresh() {
    let (office, provider) = (Office::start().await, Provider::start().await);
    office.connect_personally(&provider).await;
    let (layla, omar) = (office.developer("layla").await, office.developer("omar").await);
    let begun = layla.browser.post("/v1/me/accounts/store/oauth", json!({})).await.ok();
    let callback = provider.consent(&begun);
    assert_eq!(omar.browser.post("/v1/me/oauth/callback", callback.clone()).await.status / 100, 4);
    layla.browser.post("/v1/me/oauth/callback", callback).await.ok();
    layla.agent.call("store.get", json!({})).await.ok();
    omar.agent.call("store.get", json!({})).await.refused("ACCOUNT_NEEDED");
    office.world.skip(601);
    layla.agent.call("store.get", json!({})).await.ok();
    assert_eq!(provider.refreshes(), 1);

    // Neither another instance's refresh nor a client secret that has expired ends the account.
    let there = layla.agent.at(&office.world.another_instance().await.0);
    for agent in [&there, &layla.agent] {
        office.world.skip(601);
        agent.call("store.get", json!({})).await.ok();
    }
    assert_eq!(provider.refreshes(), 3);
    office.world.skip(3600);
    provider.state().failing = Some((401, json!({"error": "incorrect_client_credentials"})));
    layla.agent.call("store.get", json!({})).await.refused("UPSTREAM_ERROR");
    provider.state().failing = None;
    layla.agent.call("store.get", json!({})).await.ok();
}

#[tokio::test]
async fn the_playground_gives_only_verdicts_for_another_person() {
    let (office, desk, _) = Office::with_personal_desk().await;
    let (layla, boss) = (
        office.at_the_desk("layla").await,
        office.world.person("omar@example.com", &["admin"]).await,
    );
    let (path, call) = (
        format!("/v1/agents/{}/playground", office.agent_id),
        json!({"tool": "desk.get", "user_id": layla.id}),
    );
    for admin in [&office.world.admin, &boss] {
        let trial = admin.post(&path, call.clone()).await.ok();
        assert_eq!(
            (&trial["verdicts"][1]["passed"], &trial["result"]),
            (&json!(true), &Value::Null)
        );
    }
    assert_eq!(desk.state().calls, []);
}

#[tokio::test]
async fn git_takes_a_persons_token_and_sends_their_own_account() {
    let (office, forge) = (Office::start().await, Forge::start("Bearer token-of-layla").await);
    let (admin, git) = (&office.world.admin, Git::isolated());
    admin.put("/v1/secrets/desk-token", json!({"value": "the-tenants-token"})).await.ok();
    let new = json!({
        "slug": "desk", "endpoint": office.shop.endpoint, "account": "personal", "auth_kind": "bearer",
        "default_secret": "desk-token", "scope": {"arguments": ["owner/repo"]},
        "git": {"remote": format!("{}/{{repo}}.git", forge.url), "credential_style": "bearer"},
    });
    admin.activate(&admin.register(new).await).await;
    admin
        .grant(json!({"agent_id": office.agent_id, "tool_pattern": "desk.*", "effect": "allow"}))
        .await;
    let project = admin.post("/v1/projects", json!({"name": "Web"})).await.ok().id();
    let hired = json!({"agent_id": office.agent_id, "connectors": [{"slug": "desk", "scope": ["acme/web"]}]});
    admin.post(&format!("/v1/projects/{project}/engagements"), hired).await.ok();
    let clone = async |person: Colleague| {
        let new = json!({"agent_id": office.agent_id, "project_id": project});
        let token = person.browser.post("/v1/me/tokens", new).await.ok().text("token");
        format!(
            "clone {}/git/desk/acme/web.git",
            office.world.url.replace("://", &format!("://me:{token}@"))
        )
    };
    git.refused(&clone(office.developer("omar").await).await, "/me/accounts/desk").await;
    assert!(forge.requests.lock().is_empty());
    git.ok(&clone(office.at_the_desk("layla").await).await).await;

    let huda = office.at_the_desk("huda").await;
    let browser = huda.browser.clone();
    git.refused(&format!("{} hers", clone(huda).await), "ACCOUNT_NEEDED").await;
    assert_eq!(browser.get(ACCOUNT).await.ok()["status"], "untried");
}

#[tokio::test]
async fn a_missing_scope_is_asked_for_at_the_next_sign_in() {
    let (office, provider) = (Office::start().await, Provider::start().await);
    office.connect_personally(&provider).await;
    let layla = office.developer("layla").await;
    let sign_in = async || {
        let begun = layla.browser.post("/v1/me/accounts/store/oauth", json!({})).await.ok();
        layla.browser.post("/v1/me/oauth/callback", provider.consent(&begun)).await.ok();
    };
    sign_in().await;
    provider.state().lacking = Some("refunds");
    layla.agent.call("store.get", json!({})).await.refused("ACCOUNT_NEEDED");
    provider.state().lacking = None;
    sign_in().await;
    let asked = provider.state().asked["scope"].clone();
    assert!(asked.contains("orders") && asked.contains("refunds"), "{asked}");
    layla.agent.call("store.get", json!({})).await.ok();
}
