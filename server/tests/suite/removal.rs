//! Removing a user or a role ends what rested on it, at once and on every instance.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    middleware::{Next, from_fn_with_state},
    response::Response,
};
use bawwab_gateway::{Identity, admin};
use bawwab_model::{Code, SecretValue};
use serde_json::from_value;
use tokio::sync::RwLock;

use crate::support::*;

#[derive(Clone, Copy, Debug)]
enum Removal {
    Roles,
    Suspension,
    Deletion,
}

const REMOVALS: [Removal; 3] = [Removal::Roles, Removal::Suspension, Removal::Deletion];

impl Removal {
    async fn of(self, user: &str, admin: &Client) {
        let path = format!("/v1/users/{user}");
        let reply = match self {
            Self::Roles => admin.patch(&path, json!({"roles": []})).await,
            Self::Suspension => admin.patch(&path, json!({"status": "suspended"})).await,
            Self::Deletion => admin.delete(&path).await,
        };
        reply.ok();
    }

    fn refusal(self) -> Code {
        if matches!(self, Self::Roles) { Code::Forbidden } else { Code::Unauthenticated }
    }
}

async fn id_of(person: &Client) -> String {
    person.get("/v1/session").await.ok()["user"].id()
}

async fn screen_key(admin: &Client) -> String {
    let new = json!({"name": "Our screen", "may_act_for_users": true});
    admin.post("/v1/api-keys", new).await.ok().text("key")
}

async fn refund_for_two() -> (World, Upstream, Agent, String) {
    let (world, shop, agent) = World::with_shop().await;
    let policy = json!({"tool_pattern": "*", "min_approvers": 2});
    world.admin.post("/v1/approval-policies", policy).await.ok();
    let id = agent.call("shop.refund", json!({})).await.held();
    (world, shop, agent, id)
}

#[tokio::test]
async fn sessions_and_keys_lose_their_power_on_another_instance_too() {
    for removal in REMOVALS {
        let (world, _shop, _agent, id) = refund_for_two().await;
        let mut layla = world.person("layla@example.com", &["admin"]).await;
        let mut key = world.admin.bearing(&screen_key(&layla).await);
        let (elsewhere, _node) = world.another_instance().await;
        (layla.url, key.url) = (elsewhere.clone(), elsewhere);

        removal.of(&id_of(&key).await, &world.admin).await;
        let code = removal.refusal().to_string();
        for caller in [&layla, &key] {
            caller.approve(&id).await.refused(&code);
            caller.post("/v1/agents", json!({"name": "New"})).await.refused(&code);
        }
    }
}

#[tokio::test]
async fn a_request_that_was_already_open_changes_nothing() {
    for removal in REMOVALS {
        let (world, _shop, _agent, id) = refund_for_two().await;
        let layla = world.person("layla@example.com", &["admin"]).await;
        let key = SecretValue::try_from(screen_key(&layla).await).unwrap();
        // A request is identified before its body has arrived, which can take any time.
        let gateway = &world.gateway;
        let Identity::Person(open) = gateway.auth.identify(&key).await.unwrap() else { panic!() };
        let open = open.into_admin().unwrap();

        removal.of(&id_of(&layla).await, &world.admin).await;
        let decision = from_value(json!({"decision": "approve"})).unwrap();
        let decided = gateway.approvals.decide(&open, id.parse().unwrap(), decision).await;
        assert_eq!(decided.unwrap_err().code, removal.refusal());
        let spare = from_value(json!({"email": "spare@example.com", "roles": ["admin"]})).unwrap();
        assert_eq!(
            admin::create_user(&gateway.config, &gateway.outbox, &open, spare)
                .await
                .unwrap_err()
                .code,
            removal.refusal()
        );
    }
}

#[tokio::test]
async fn an_approval_of_a_call_that_still_waits_no_longer_counts() {
    for removal in REMOVALS {
        let (world, shop, agent, id) = refund_for_two().await;
        let layla = world.person("layla@example.com", &["approver"]).await;
        layla.approve(&id).await.ok();
        removal.of(&id_of(&layla).await, &world.admin).await;
        let rows = world.admin.list("/v1/audit-log?action=approval.withdraw").await;
        assert_eq!(rows.each("target"), [id.as_str()], "{removal:?}");

        assert_eq!(world.admin.approve(&id).await.ok()["approvals_needed"], 1, "{removal:?}");
        world.person("omar@example.com", &["approver"]).await.approve(&id).await.ok();
        agent.collect(&id).await.ok();
        assert_eq!(shop.called(), ["refund"]);
    }
}

async fn at_gate(State(gate): State<Arc<RwLock<()>>>, request: Request, next: Next) -> Response {
    drop(gate.read().await);
    next.run(request).await
}

#[tokio::test]
async fn an_approved_call_that_has_not_started_waits_again_and_a_finished_one_is_left_alone() {
    let (shop, gate) = (Upstream::shop().await, Arc::new(RwLock::new(())));
    let (url, _) = serve(shop.router().layer(from_fn_with_state(gate.clone(), at_gate))).await;
    let (world, _, agent) = World::in_front_of(&format!("{url}/mcp")).await;
    let layla = world.person("layla@example.com", &["approver"]).await;
    let finished = agent.call("shop.refund", json!({"id": 1})).await.held();
    layla.approve(&finished).await.ok();
    let before = world.admin.settled(&finished).await;
    let id = agent.call("shop.refund", json!({"id": 2})).await.held();

    // The server's tools are checked before the call starts, and that check now waits.
    let closed = gate.write().await;
    assert_eq!(layla.approve(&id).await.ok()["status"], "approved");
    Removal::Roles.of(&id_of(&layla).await, &world.admin).await;
    drop(closed);
    world.pass(60).await;
    assert_eq!(world.admin.settled(&id).await["status"], "pending");
    assert_eq!(shop.called(), ["refund"]);
    assert_eq!(world.admin.approval(&finished).await, before);
}

#[tokio::test]
async fn an_approval_outlives_a_role_that_it_did_not_need_but_no_longer_counts_for_that_role() {
    let (world, shop, _agent, id) = refund_for_two().await;
    let admin = &world.admin;
    let layla = world.person("layla@example.com", &["approver", "finance"]).await;
    layla.approve(&id).await.ok();
    let path = format!("/v1/users/{}", id_of(&layla).await);
    admin.patch(&path, json!({"roles": ["approver"]})).await.ok();
    assert_eq!(admin.approval(&id).await["approvals_needed"], 1);

    let policy = json!({"tool_pattern": "*", "approver_role": "finance"});
    admin.post("/v1/approval-policies", policy).await.ok();
    admin.approve(&id).await.ok();
    assert_eq!(admin.settled(&id).await["status"], "pending");
    assert!(shop.called().is_empty());
}

#[tokio::test]
async fn a_decision_in_a_users_name_needs_both_that_user_and_the_keys_owner() {
    for removal in REMOVALS {
        let (world, _shop, _agent, id) = refund_for_two().await;
        let admin = &world.admin;
        let layla = world.person("layla@example.com", &["admin"]).await;
        let screen = admin.bearing(&screen_key(&layla).await);
        let approver = async |email: &str| {
            let new = json!({"email": email, "roles": ["approver"]});
            admin.post("/v1/users", new).await.ok().id()
        };
        let (omar, huda) = (approver("omar@example.com").await, approver("huda@example.com").await);
        let approve_as = async |user: &str| {
            screen.decide(&id, json!({"decision": "approve", "user_id": user})).await
        };

        for (named, removed) in [(&omar, omar.clone()), (&huda, id_of(&layla).await)] {
            approve_as(named).await.ok();
            removal.of(&removed, admin).await;
            let again = approve_as(named).await;
            assert!((400..500).contains(&again.status), "{removal:?}: {}", again.body);
            assert_eq!(admin.approval(&id).await["decisions"], json!([]), "{removal:?}");
        }
    }
}

#[tokio::test]
async fn a_supervisor_and_lead_can_be_suspended_and_comes_back_with_nothing() {
    let (world, _shop, agent) = World::with_shop().await;
    let admin = &world.admin;
    let layla = world.person("layla@example.com", &["admin"]).await;
    let (id, key) = (id_of(&layla).await, screen_key(&layla).await);
    let path = format!("/v1/users/{id}");
    admin.patch(&agent.path, json!({"supervisor_id": id})).await.ok();
    admin.post("/v1/projects", json!({"name": "Web", "lead_id": id})).await.ok();
    let link = admin.post(&format!("{path}/invite"), json!({})).await.ok().text("invite_url");

    Removal::Suspension.of(&id, admin).await;
    agent.call("shop.get", json!({})).await.ok();
    admin.post(&format!("{path}/invite"), json!({})).await.refused("WRONG_STATUS");
    admin.patch(&path, json!({"roles": ["admin"]})).await.invalid("roles");
    let own = format!("/v1/users/{}", id_of(admin).await);
    admin.patch(&own, json!({"status": "suspended"})).await.refused("LAST_ADMIN");

    assert_eq!(admin.patch(&path, json!({"status": "active"})).await.ok()["roles"], json!([]));
    for ended in [&layla, &admin.bearing(&key)] {
        ended.get("/v1/session").await.refused("UNAUTHENTICATED");
    }
    let typed = json!({"email": "layla@example.com", "password": PASSWORD});
    world.stranger().post("/v1/session", typed).await.refused("WRONG_PASSWORD");
    let accepted = json!({"token": link.rsplit('/').next(), "password": PASSWORD});
    world.stranger().post("/v1/invitations/accept", accepted).await.refused("LINK_INVALID");
}
