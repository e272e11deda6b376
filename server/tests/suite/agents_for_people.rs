//! One agent that acts for many people, each of whom has their own.

use crate::support::*;

#[tokio::test]
async fn an_agent_for_people_never_acts_without_a_person_who_has_its_role() {
    let office = Office::start().await;
    let (admin, of_agent) = (&office.world.admin, json!({"agent_id": office.agent_id}));
    admin
        .post(&format!("/v1/agents/{}/tokens", office.agent_id), json!({}))
        .await
        .refused("INVALID_INPUT");
    admin.post("/v1/me/tokens", of_agent.clone()).await.refused("FORBIDDEN");
    let outsider = office.world.person("omar@example.com", &[]).await;
    outsider.post("/v1/me/tokens", of_agent).await.refused("FORBIDDEN");
    assert_eq!(outsider.get("/v1/me").await.ok()["agents"], json!([]));
}

#[tokio::test]
async fn a_grant_with_a_role_applies_to_those_who_have_it() {
    let office = Office::start().await;
    let (admin, layla) = (&office.world.admin, office.developer("layla").await);
    let intern = office.world.person("omar@example.com", &["developer", "intern"]).await;
    let omar = office.colleague(intern).await;
    let deny = json!({"agent_id": office.agent_id, "tool_pattern": "shop.get", "effect": "deny", "role": "intern"});
    admin.grant(deny).await;
    layla.agent.call("shop.get", json!({})).await.ok();
    assert_eq!(omar.agent.call("shop.get", json!({})).await.status, 403);
    assert_eq!(omar.agent.tools().await, ["approval.wait", "shop.refund"]);
    assert_eq!(office.shop.state().calls.len(), 1);
}

#[tokio::test]
async fn runs_and_held_calls_are_each_persons_own() {
    let office = Office::start().await;
    let (admin, layla, omar) =
        (&office.world.admin, office.developer("layla").await, office.developer("omar").await);
    let hers = layla.agent.call("shop.refund", json!({"order": 7})).await.held();
    let his = omar.agent.call("shop.refund", json!({"order": 7})).await.held();
    assert_ne!(hers, his);
    assert_eq!(admin.approval(&hers).await["user_id"], layla.id);
    for path in ["/v1/approvals?limit=1", "/v1/approvals?limit=1&status=pending"] {
        assert_eq!(layla.browser.list(path).await.each("id"), [hers.as_str()]);
    }
    admin.approve(&hers).await.ok();
    layla.agent.collect(&hers).await.ok();
    omar.agent.collect(&hers).await.refused("NOT_FOUND");
    omar.browser.get(&format!("/v1/approvals/{hers}")).await.refused("NOT_FOUND");

    let runs = layla.browser.list("/v1/runs").await;
    assert_eq!(runs.each("user_id"), [layla.id]);
    omar.browser.get(&format!("/v1/runs/{}/steps", runs[0].id())).await.refused("NOT_FOUND");
    assert_eq!(admin.list("/v1/runs").await.each("id").len(), 2);
}

#[tokio::test]
async fn a_stop_can_name_one_person() {
    let office = Office::start().await;
    let (layla, omar) = (office.developer("layla").await, office.developer("omar").await);
    office
        .world
        .admin
        .post("/v1/stops", json!({"user_id": layla.id, "reason": "A lost laptop"}))
        .await
        .ok();
    layla.agent.call("shop.get", json!({})).await.refused("STOPPED");
    assert_eq!(layla.browser.list("/v1/stops").await.each("reason"), ["A lost laptop"]);
    assert_eq!(omar.browser.list("/v1/stops").await, json!([]));
    assert_eq!(omar.browser.get("/v1/session").await.ok()["stops"], 0);
    omar.agent.call("shop.get", json!({})).await.ok();
}

#[tokio::test]
async fn each_way_of_leaving_ends_a_persons_tokens_clients_and_unstarted_calls() {
    let office = Office::start().await;
    let (admin, editor) = (&office.world.admin, office.editor().await);
    let stays = office.developer("omar").await;
    for way in ["suspended", "demoted", "deleted"] {
        let person = office.developer(way).await;
        let (path, tokens) =
            (format!("/v1/users/{}", person.id), editor.sign_in(&person.browser).await);
        let held = person.agent.call("shop.refund", json!({})).await.held();
        match way {
            "suspended" => admin.patch(&path, json!({"status": "suspended"})).await.ok(),
            "demoted" => admin.patch(&path, json!({"roles": []})).await.ok(),
            _ => admin.delete(&path).await.ok(),
        };
        person.agent.call("shop.get", json!({})).await.refused("UNAUTHENTICATED");
        assert_eq!(editor.holding(&tokens).list_tools_at("/mcp").await.status, 401, "{way}");
        editor.refresh(&tokens).await.oauth_error("invalid_grant");
        assert_eq!(admin.approval(&held).await["status"], "cancelled", "{way}");
    }
    stays.agent.call("shop.get", json!({})).await.ok();
}

#[tokio::test]
async fn a_token_of_ones_own_shows_its_prefix_and_expires() {
    let office = Office::start().await;
    let layla = office.developer("layla").await;
    let new = json!({"agent_id": office.agent_id, "name": "Laptop"});
    let token = layla.browser.post("/v1/me/tokens", new).await.ok().text("token");
    let listed = layla.browser.list("/v1/me/tokens").await;
    let laptop = listed.as_array().unwrap().iter().find(|it| it["name"] == "Laptop").unwrap();
    assert!(token.starts_with(&laptop.text("prefix")) && !listed.to_string().contains(&token));
    layla.agent.call("shop.get", json!({})).await.ok();
    office.world.skip(31 * 24 * 3600);
    layla.agent.call("shop.get", json!({})).await.refused("UNAUTHENTICATED");
}
