//! Suggestions towards least privilege: their evidence, and what applying each does.

use crate::support::*;

const MONTH: i64 = 31 * 86_400;

async fn suggested(admin: &Client, kind: &str) -> Value {
    admin.list(&format!("/v1/suggestions?kind={kind}")).await
}

/// Answers with the only suggestion of a kind, once it has applied it.
async fn apply(admin: &Client, kind: &str) -> Value {
    let mut all = suggested(admin, kind).await;
    assert_eq!(all.as_array().unwrap().len(), 1, "{all}");
    for change in all[0]["changes"].as_array().unwrap() {
        let body = change["body"].as_object().map_or_else(String::new, |it| json!(it).to_string());
        admin.send(&change.text("method"), &change.text("path"), body).await.ok();
    }
    assert_eq!(suggested(admin, kind).await, json!([]));
    all[0].take()
}

#[tokio::test]
async fn calls_that_are_always_approved_become_a_standing_approval_within_the_bounds_seen() {
    let it = Refunds::start().await;
    let admin = &it.world.admin;
    for amount in 81..=90 {
        assert_eq!(suggested(admin, "always_approved").await, json!([]));
        let arguments = json!({"amount": amount, "password": "sesame77"});
        let approval = it.agent.call("shop.refund", arguments).await.held();
        admin.approve(&approval).await.ok();
        admin.settled(&approval).await;
    }
    let large = it.refund(5000, "a").await.held();
    admin.decide(&large, json!({"decision": "reject", "comment": "Too much"})).await.ok();

    let suggestion = apply(admin, "always_approved").await;
    let evidence = &suggestion["evidence"];
    assert_eq!(json!([evidence["approved"], evidence["rejected_outside"]]), json!([10, 1]));
    assert_eq!(suggestion["simulation"]["newly_allowed"], 10);
    assert!(!suggestion.to_string().contains("sesame77"));
    it.agent.call("shop.refund", json!({"amount": 85})).await.ok();
    it.agent.call("shop.refund", json!({"amount": 101})).await.held();
}

#[tokio::test]
async fn a_wide_grant_narrows_to_the_tools_that_were_used_and_refuses_no_past_call() {
    let names = ["get", "get_a", "get_b", "get_c", "get_d", "get_e", "get_f", "get_g"];
    let (world, shop) = (World::start().await, Upstream::start(names.map(tool)).await);
    world.admin.connect("shop", &shop).await;
    let agent = world.admin.agent(&["shop.*"]).await;
    world.skip(MONTH);
    agent.call("shop.get", json!({})).await.ok();
    agent.call("shop.get_a", json!({})).await.ok();

    let suggestion = apply(&world.admin, "wide_grant").await;
    assert_eq!(suggestion["evidence"]["tools_matched"], 8);
    assert_eq!(suggestion["evidence"]["tools_used"], json!(["shop.get", "shop.get_a"]));
    let simulation = &suggestion["simulation"];
    assert_eq!(json!([simulation["calls"], simulation["newly_refused"]]), json!([2, 0]));
    let tools = agent.tools().await.into_iter().filter(|name| name.starts_with("shop."));
    assert_eq!(Vec::from_iter(tools), ["shop.get", "shop.get_a"]);
}

#[tokio::test]
async fn a_grant_and_a_token_are_suggested_after_30_days_without_use_and_not_before() {
    let (world, _shop, busy) = World::with_shop().await;
    let (admin, idle) = (&world.admin, world.admin.agent(&["shop.get"]).await);
    idle.call("shop.get", json!({})).await.ok();
    let grant = admin.list("/v1/calls").await[0].clone();
    let path = format!("/v1/tool-grants/{}", grant.text("grant_id"));
    assert_eq!(admin.list("/v1/suggestions").await, json!([]));
    assert_eq!(admin.get(&path).await.ok()["last_used_at"], grant["started_at"]);

    world.skip(MONTH);
    busy.call("shop.get", json!({})).await.ok();
    let member = world.person("member@example.com", &["member"]).await;
    member.get("/v1/suggestions").await.refused("FORBIDDEN");
    let unused = apply(admin, "unused_grant").await;
    assert_eq!(unused["evidence"]["last_used_at"], grant["started_at"]);
    admin.get(&path).await.refused("NOT_FOUND");
    assert_eq!(apply(admin, "unused_token").await["evidence"]["token"]["id"], idle.token_id);
    assert_eq!(idle.get("/v1/tools").await.status, 401);
    busy.call("shop.get", json!({})).await.ok();
}

#[tokio::test]
async fn an_account_that_sent_nothing_for_30_days_is_suggested() {
    let (office, _desk, _) = Office::with_personal_desk().await;
    let (layla, omar) = (office.at_the_desk("layla").await, office.at_the_desk("omar").await);
    office.world.skip(MONTH / 2);
    layla.agent.call("desk.get", json!({})).await.ok();
    office.world.skip(MONTH / 2);
    let unused = apply(&office.world.admin, "unused_account").await;
    assert_eq!(unused["evidence"]["user_id"], omar.id);
}

#[tokio::test]
async fn a_refusal_that_keeps_coming_is_shown_with_what_allowing_it_would_do() {
    let (world, _shop, _) = World::with_shop().await;
    let agent = world.admin.agent(&[]).await;
    for n in 0..5 {
        assert_eq!(suggested(&world.admin, "repeated_refusal").await, json!([]));
        assert_eq!(agent.call("shop.get", json!({"n": n})).await.status, 403);
    }
    let suggestion = apply(&world.admin, "repeated_refusal").await;
    let evidence = &suggestion["evidence"];
    assert_eq!(json!([evidence["tool"], evidence["refused"]]), json!(["shop.get", 5]));
    agent.call("shop.get", json!({})).await.ok();
}

#[tokio::test]
async fn narrowing_a_grant_keeps_its_other_fields_and_happens_whole_or_not_at_all() {
    let (world, _shop, agent) = World::with_shop().await;
    let admin = &world.admin;
    let mut new = json!({"agent_id": agent.id, "tool_pattern": "shop.*", "effect": "allow", "role": "finance"});
    let wide = admin.post("/v1/tool-grants", new.clone()).await.ok().id();
    let narrow = async |id: &str, tools: Value| {
        admin.post(&format!("/v1/tool-grants/{id}/narrow"), json!({"tools": tools})).await
    };
    let deny = json!({"agent_id": agent.id, "tool_pattern": "refund", "effect": "deny"});
    let deny = admin.post("/v1/tool-grants", deny).await.ok().id();
    narrow(&wide, json!(["shop.refund"])).await.invalid("tools[0]");
    admin.delete(&format!("/v1/tool-grants/{deny}")).await.ok();
    let before = admin.list("/v1/tool-grants").await;
    narrow(&wide, json!([])).await.invalid("tools");
    for wrong in ["shop.gte", "run.note", "*"] {
        narrow(&wide, json!(["shop.get", wrong])).await.invalid("tools[1]");
    }
    assert_eq!(admin.list("/v1/tool-grants").await, before);

    let made = narrow(&wide, json!(["shop.get", "shop.refund", "shop.get"])).await.ok();
    assert_eq!(made["data"].each("tool_pattern"), ["shop.get", "shop.refund"]);
    assert_eq!(made["data"].each("role"), ["finance"; 2]);
    narrow(&wide, json!(["shop.get"])).await.refused("NOT_FOUND");
    new["effect"] = json!("deny");
    let deny = admin.post("/v1/tool-grants", new).await.ok().id();
    narrow(&deny, json!(["shop.get"])).await.refused("WRONG_STATUS");
}

#[tokio::test]
async fn no_allow_is_suggested_for_a_tool_that_is_blocked_or_does_not_exist() {
    let it = Refunds::start().await;
    let (admin, agent) = (&it.world.admin, it.world.admin.agent(&[]).await);
    admin.review(&it.connector, "refund", json!({"policy": "block"})).await.ok();
    for tool in ["shop.refund", "shop.refnd"].repeat(5) {
        agent.call(tool, json!({})).await.refused("NOT_GRANTED");
    }
    let all = suggested(admin, "repeated_refusal").await;
    let shown =
        |it: &Value| json!([it["evidence"]["tool"], it["evidence"]["tool_exists"], it["changes"]]);
    let shown = Value::from_iter(all.as_array().unwrap().iter().map(shown));
    assert_eq!(shown, json!([["shop.refnd", false, []], ["shop.refund", true, []]]));
}
