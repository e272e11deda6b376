//! An instance reads again only what has changed, and decides as if it had read everything.

mod random;

use sqlx::Row;

use crate::support::*;

/// The admin, at an instance of its own.
async fn elsewhere(world: &World) -> Client {
    let mut admin = world.admin.clone();
    admin.url = world.another_instance().await.0;
    admin
}

async fn number(world: &World, sql: &'static str) -> i64 {
    let mut database = world.data.connect().await;
    sqlx::query(sql).fetch_one(&mut database).await.unwrap().get(0)
}

/// Asking brings the admin's instance up to date.
async fn given(admin: &Client, agent: &Agent) -> Vec<String> {
    admin.get(&format!("{}/effective-config", agent.path)).await.ok()["tools"].each("name")
}

/// Only an instance that reads these rows again can tell.
async fn lose_the_grants_of(world: &World, agent: &Agent) {
    tamper(world, &format!("DELETE FROM grants WHERE agent_id = '{}'", agent.id)).await;
}

#[tokio::test]
async fn a_grant_change_reads_no_other_agent_and_no_connector_on_any_instance() {
    let (world, _shop, bystander) = World::with_shop().await;
    let (here, there) = (&world.admin, &elsewhere(&world).await);
    let agent = here.agent(&[]).await;
    assert!(given(there, &agent).await.is_empty());
    bystander.call("shop.get", json!({})).await.ok();
    lose_the_grants_of(&world, &bystander).await;
    tamper(&world, "ALTER TABLE tools RENAME TO mislaid").await;
    tamper(&world, &format!("DELETE FROM tokens WHERE agent_id = '{}'", bystander.id)).await;

    here.grant(json!({"tool_pattern": "shop.*", "effect": "allow"})).await;
    here.grant(json!({"agent_id": agent.id, "tool_pattern": "refund", "effect": "deny"})).await;
    here.grant(json!({"tool_pattern": "shop.get", "effect": "deny"})).await;
    here.grant(json!({"agent_id": agent.id, "tool_pattern": "shop.get", "effect": "allow"})).await;

    for admin in [here, there] {
        assert_eq!(given(admin, &agent).await, ["shop.get"]);
        assert_eq!(given(admin, &bystander).await, ["shop.get", "shop.refund"]);
    }
    bystander.call("shop.get", json!({})).await.ok();
    tamper(&world, "ALTER TABLE mislaid RENAME TO tools").await;
    assert_eq!(given(&elsewhere(&world).await, &bystander).await, ["shop.refund"]);
}

#[tokio::test]
async fn an_instance_reads_everything_when_the_journal_cannot_say_what_changed() {
    let (world, _shop, _) = World::with_shop().await;
    let there = elsewhere(&world).await;
    for doubt in [
        "DELETE FROM journal",
        "UPDATE tenants SET version = version + 1",
        r#"INSERT INTO journal SELECT id, version, '"of_a_later_release"' FROM tenants"#,
    ] {
        let agent = world.admin.agent(&["shop.get"]).await;
        assert_eq!(given(&there, &agent).await, ["shop.get"]);
        lose_the_grants_of(&world, &agent).await;
        world.admin.agent(&[]).await;
        tamper(&world, doubt).await;
        assert!(given(&there, &agent).await.is_empty(), "{doubt}");
    }
}

#[tokio::test]
async fn the_journal_keeps_only_recent_versions() {
    let (world, _shop, agent) = World::with_shop().await;
    let versions = "SELECT COUNT(DISTINCT version) FROM journal";
    assert!(number(&world, versions).await > 1);
    tamper(&world, "UPDATE tenants SET version = version + 1000").await;
    world.admin.patch(&agent.path, json!({"name": "Renamed"})).await.ok();
    assert_eq!(number(&world, versions).await, 1);
}

#[tokio::test]
async fn a_revoked_token_and_those_of_its_runs_end_on_an_instance_that_remembers_them() {
    let (world, _shop, agent) = World::with_shop().await;
    let run = agent.post("/v1/runs", json!({})).await.ok();
    let (url, node) = world.another_instance().await;
    let holders =
        [agent.token.clone(), run.text("token")].map(|it| Client::stranger(&url).bearing(&it));
    for holder in &holders {
        holder.call("shop.get", json!({})).await.ok();
    }

    world.admin.delete(&format!("{}/tokens/{}", agent.path, agent.token_id)).await.ok();
    node.do_due_work().await.unwrap();
    for holder in &holders {
        holder.call("shop.get", json!({})).await.refused("UNAUTHENTICATED");
    }
}

#[tokio::test]
async fn tools_come_in_the_order_of_their_full_names_whichever_slug_starts_another() {
    let (world, shop, _) = World::with_shop().await;
    world.admin.connect("shop-2", &shop).await;
    let agent = world.admin.agent(&["shop.get", "shop-2.get"]).await;
    assert_eq!(given(&world.admin, &agent).await, ["shop-2.get", "shop.get"]);
    agent.call("shop-2__get", json!({})).await.ok();
}
