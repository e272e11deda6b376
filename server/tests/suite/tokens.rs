//! Making and revoking tokens, which goes on beside a tenant's other changes.

use crate::support::*;

async fn version(world: &World) -> i64 {
    world.gateway.store.read(world.tenant_id.parse().unwrap()).version().await.unwrap()
}

/// Makes a token, opens a run with it, and revokes it.
async fn use_up_a_token(world: &World, agent: &Agent) -> String {
    let tokens = format!("{}/tokens", agent.path);
    let issued = world.admin.post(&tokens, json!({})).await.ok();
    let holder = world.stranger().bearing(&issued.text("token"));
    let in_run =
        world.stranger().bearing(&holder.post("/v1/runs", json!({})).await.ok().text("token"));
    in_run.get("/v1/tools").await.ok();
    world.admin.delete(&format!("{tokens}/{}", issued.id())).await.ok();
    for ended in [holder, in_run] {
        ended.get("/v1/tools").await.refused("UNAUTHENTICATED");
    }
    issued.id()
}

#[tokio::test]
async fn tokens_come_and_go_without_the_tenant_s_row_and_are_audited_all_the_same() {
    let (world, _shop, agent) = World::with_shop().await;
    let before = version(&world).await;
    // Taking the tenant's lock is an update of its row.
    let (forbid, allow) = match world.data.database_url {
        Some(_) => (
            "ALTER TABLE tenants ADD CONSTRAINT untouched CHECK (false) NOT VALID",
            "ALTER TABLE tenants DROP CONSTRAINT untouched",
        ),
        None => (
            "CREATE TRIGGER untouched BEFORE UPDATE ON tenants BEGIN SELECT RAISE(FAIL, 'no'); END",
            "DROP TRIGGER untouched",
        ),
    };
    tamper(&world, forbid).await;
    world.admin.post("/v1/projects", json!({"name": "Any"})).await.refused("STORE_UNAVAILABLE");
    let token = use_up_a_token(&world, &agent).await;
    tamper(&world, allow).await;

    assert_eq!(version(&world).await, before);
    let audited = world.admin.list(&format!("/v1/audit-log?target={token}")).await;
    assert_eq!(audited.each("action"), ["token.delete", "token.create"]);
    assert!(world.data.run("audit verify").await.succeeded().contains("intact"));
}

#[tokio::test]
async fn a_token_s_entries_come_before_the_changes_that_followed_them() {
    let (world, _shop, agent) = World::with_shop().await;
    use_up_a_token(&world, &agent).await;
    world.admin.patch(&agent.path, json!({"name": "Renamed"})).await.ok();
    let newest = world.admin.get("/v1/audit-log?limit=5").await.ok()["data"].each("action");
    assert_eq!(
        newest,
        ["agent.update", "token.delete", "token.create", "run.create", "token.create"]
    );
}

#[tokio::test]
async fn a_revocation_reaches_another_instance_whether_or_not_it_is_chained_yet() {
    for is_chained in [false, true] {
        let (world, _shop, agent) = World::with_shop().await;
        let (url, other) = world.another_instance().await;
        other.config.start_following().await;
        let there = Client::stranger(&url).bearing(&agent.token);
        there.get("/v1/tools").await.ok();

        world.admin.delete(&format!("{}/tokens/{}", agent.path, agent.token_id)).await.ok();
        if is_chained {
            world.pass(0).await;
        }
        let is_refused = async || (there.get("/v1/tools").await.status == 401).then_some(());
        eventually("the revocation", is_refused).await;
    }
}

#[tokio::test]
async fn a_pending_entry_that_was_altered_is_reported_and_blocks_no_change() {
    let (world, _shop, agent) = World::with_shop().await;
    world.pass(0).await;
    world.admin.post(&format!("{}/tokens", agent.path), json!({})).await.ok();
    tamper(&world, "UPDATE pending_audit SET entry = 'forged'").await;
    world.admin.patch(&agent.path, json!({"name": "Renamed"})).await.ok();
    let newest = world.admin.get("/v1/audit-log?limit=2").await.ok()["data"].each("action");
    assert_eq!(newest, ["agent.update", "audit.lose_entry"]);
}
