//! What the migrations make of data that the release of format 0016 wrote. `tests/upgrades/0016` has
//! a backup of it, its key, and the names of what is in it.

use std::{fs, path::Path};

use bawwab_store::{Clock, RestoreMode};

use crate::support::*;

async fn upgraded() -> (World, Value) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/upgrades/0016");
    let read = |name: &str| fs::read_to_string(folder.join(name)).unwrap();
    let facts: Value = serde_json::from_str(&read("facts.json")).unwrap();
    let (data, clock) = (Data::empty().await, Clock::default());
    data.put_key(&read("secret_key"));
    let restored =
        data.location().restore(&folder.join("backup.jsonl"), RestoreMode::Resume).await.unwrap();
    clock.advance(restored.made_at - clock.now());
    // Its server is long gone, so nothing may be dialled.
    let (url, gateway) = instance(&data, clock, Default::default(), Default::default()).await;
    gateway.load_snapshots().await.unwrap();
    let tenant_id = facts.text("tenant_id");
    let admin =
        Client::stranger(&url).bearing(&facts.text("api_key")).with("x-tenant-id", &tenant_id);
    (World { url, data, gateway, tenant_id, admin }, facts)
}

#[tokio::test]
async fn stored_allows_yield_as_far_as_the_audit_log_tells_their_origin() {
    let (world, facts) = upgraded().await;
    for (agent, expected) in [
        ("direct", json!([["allow", false]])),
        ("uses", json!([["allow", true]])),
        ("wizard", json!([["allow", true]])),
        ("wizard_overriding", json!([["allow", false]])),
        ("uses_overriding", json!([["allow", false]])),
        ("uses_with_a_copy", json!([["allow", true]])),
        ("uses_with_an_orphan", json!([["allow", true], ["deny", false]])),
    ] {
        let grants = world
            .admin
            .list(&format!("/v1/tool-grants?agent_id={}", facts["agents"].text(agent)))
            .await;
        let found: Value = grants
            .as_array()
            .unwrap()
            .iter()
            .map(|it| json!([it["effect"], it["yields_to_denies"]]))
            .collect();
        assert_eq!(found, expected, "{agent}");
    }
}

#[tokio::test]
async fn a_credential_that_members_could_read_is_sealed_masked_and_marked_to_rotate() {
    let (world, _) = upgraded().await;
    let connector = world.admin.list("/v1/mcp-servers").await[0].take();
    assert_eq!(
        connector["credentials_to_rotate"],
        json!(["endpoint?api_key", "headers.PRIVATE-TOKEN"])
    );
    for path in ["/v1/mcp-servers", "/v1/audit-log?limit=200", "/v1/audit-log/export?format=csv"] {
        let shown = world.admin.get(path).await.body;
        assert!(shown.contains("********") && !shown.contains("planted"), "{path}");
    }
    assert!(world.data.run("audit verify").await.succeeded().contains("intact"));

    let rotated = json!({"headers": {"PRIVATE-TOKEN": "another"}});
    let connector =
        world.admin.patch(&format!("/v1/mcp-servers/{}", connector.id()), rotated).await.ok();
    assert_eq!(connector["credentials_to_rotate"], json!(["endpoint?api_key"]));
}

#[tokio::test]
async fn a_limit_that_had_lapsed_withholds_its_tool() {
    let (world, facts) = upgraded().await;
    let config = world
        .admin
        .get(&format!("/v1/agents/{}/effective-config", facts["agents"].text("direct")))
        .await
        .ok();
    let withheld =
        config["withheld"].as_array().unwrap().iter().find(|it| it["name"] == "shop.pay");
    assert_eq!(withheld.unwrap()["rule"]["kind"], "missing_argument");
}

#[tokio::test]
async fn only_the_invitations_of_a_suspended_admin_have_ended() {
    let (world, facts) = upgraded().await;
    for (maker, status) in [("suspended", 410), ("active", 201)] {
        let accepted = json!({"token": facts["invitations"][maker], "password": PASSWORD});
        assert_eq!(world.stranger().post("/v1/invitations/accept", accepted).await.status, status);
    }
}

#[tokio::test]
async fn a_call_that_was_stuck_with_enough_approvals_is_asked_afresh() {
    let (world, facts) = upgraded().await;
    world.pass(1).await;
    let call = world.admin.approval(&facts.text("stuck")).await;
    assert_eq!((&call["status"], &call["approvals_needed"]), (&json!("pending"), &json!(2)));
}
