//! Who decides a held call, how many of them, and what time does to it.

use futures::future::join_all;

use crate::support::*;

const DAY: i64 = 86_400;

/// A refund that is held by these approval policies and by nothing else.
async fn held_by(policies: Value) -> (World, Upstream, Agent, String) {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    let connector = world.admin.connect("shop", &shop).await;
    world.admin.review(&connector, "refund", json!({"policy": "read"})).await.ok();
    for mut policy in policies.as_array().unwrap().iter().cloned() {
        policy["tool_pattern"] = json!("shop.refund");
        world.admin.post("/v1/approval-policies", policy).await.ok();
    }
    let agent = world.admin.agent(&["shop.*"]).await;
    let approval = refund(&agent).await.held();
    (world, shop, agent, approval)
}

async fn refund(agent: &Client) -> Reply {
    agent.call("shop.refund", json!({"id": 7})).await
}

async fn key(admin: &Client, new: Value) -> Client {
    admin.bearing(&admin.post("/v1/api-keys", new).await.ok().text("key"))
}

#[tokio::test]
async fn a_quorum_takes_different_people_and_two_keys_are_one_person() {
    let (world, shop, agent, id) = held_by(json!([{"min_approvers": 2}])).await;
    assert_eq!(world.admin.approve(&id).await.ok()["approvals_needed"], 1);
    world.admin.approve(&id).await.refused("ALREADY_DECIDED");
    key(&world.admin, json!({"name": "Spare"})).await.approve(&id).await.refused("ALREADY_DECIDED");
    world.person("omar@example.com", &["member"]).await.approve(&id).await.refused("FORBIDDEN");
    assert_eq!(world.admin.approval(&id).await["status"], "pending");
    assert!(shop.called().is_empty());

    world.person("layla@example.com", &["approver"]).await.approve(&id).await.ok();
    agent.collect(&id).await.ok();
    assert_eq!(shop.called(), ["refund"]);
}

#[tokio::test]
async fn every_requirement_is_met_by_people_of_its_own_role() {
    let policies =
        json!([{"approver_role": "finance", "min_approvers": 2}, {"approver_role": "legal"}]);
    let (world, shop, agent, id) = held_by(policies).await;
    world.admin.approve(&id).await.refused("FORBIDDEN");
    for email in ["layla@example.com", "omar@example.com"] {
        let decided = world.person(email, &["finance"]).await.approve(&id).await.ok();
        assert_eq!(decided["status"], "pending");
    }
    world.person("huda@example.com", &["legal"]).await.approve(&id).await.ok();
    agent.collect(&id).await.ok();
    assert_eq!(shop.called(), ["refund"]);
}

#[tokio::test]
async fn only_a_key_made_to_act_for_users_names_who_decided() {
    let policies = json!([{"approver_role": "finance", "min_approvers": 2}]);
    let (world, _shop, agent, id) = held_by(policies).await;
    let admin = &world.admin;
    let approval_of = async |email: &str, role: &str| {
        let user = admin.post("/v1/users", json!({"email": email, "roles": [role]})).await.ok();
        json!({"decision": "approve", "user_id": user.id()})
    };
    let layla = approval_of("layla@example.com", "finance").await;
    admin.decide(&id, layla.clone()).await.refused("FORBIDDEN");

    let screen = key(admin, json!({"name": "Our screen", "may_act_for_users": true})).await;
    screen.decide(&id, approval_of("huda@example.com", "member").await).await.refused("FORBIDDEN");
    screen.decide(&id, layla.clone()).await.ok();
    screen.decide(&id, layla).await.refused("ALREADY_DECIDED");
    let decided = screen.decide(&id, approval_of("omar@example.com", "finance").await).await.ok();
    assert_eq!(decided["decisions"].each("email"), ["layla@example.com", "omar@example.com"]);
    agent.collect(&id).await.ok();
}

#[tokio::test]
async fn one_rejection_ends_it_and_no_later_decision_changes_that() {
    let (world, shop, agent, id) = held_by(json!([{"min_approvers": 2}])).await;
    world.admin.approve(&id).await.ok();
    let rejection = json!({"decision": "reject", "comment": "Refunded last week"});
    world.person("layla@example.com", &["approver"]).await.decide(&id, rejection).await.ok();
    let problem = agent.collect(&id).await.refused("APPROVAL_REJECTED");
    assert!(problem.text("detail").contains("Refunded last week"), "{problem}");

    let ended = world.admin.approval(&id).await;
    let late = world.person("omar@example.com", &["approver"]).await;
    assert_eq!(late.approve(&id).await.refused("APPROVAL_FINISHED")["status"], 409);
    let cancel = format!("/v1/approvals/{id}/cancel");
    world.admin.post(&cancel, json!({})).await.refused("APPROVAL_FINISHED");
    assert_eq!(world.admin.approval(&id).await, ended);
    assert!(shop.called().is_empty());
}

#[tokio::test]
async fn the_agents_supervisor_may_cancel_a_call_and_it_never_runs() {
    let (world, shop, agent, id) = held_by(json!([{}])).await;
    let cancel = format!("/v1/approvals/{id}/cancel");
    let omar = world.person("omar@example.com", &["member"]).await;
    omar.post(&cancel, json!({})).await.refused("FORBIDDEN");
    let supervisor = omar.get("/v1/session").await.ok()["user"].id();
    world.admin.patch(&agent.path, json!({"supervisor_id": supervisor})).await.ok();
    assert_eq!(omar.post(&cancel, json!({})).await.ok()["status"], "cancelled");

    agent.collect(&id).await.refused("APPROVAL_CANCELLED");
    world.admin.approve(&id).await.refused("APPROVAL_FINISHED");
    assert_ne!(refund(&agent).await.held(), id);
    assert!(shop.called().is_empty());
}

#[tokio::test]
async fn time_never_approves_and_a_call_expires_at_its_earliest_deadline() {
    for (policies, seconds) in [
        (json!([{"sla_seconds": 600}]), 600),
        (json!([{"sla_seconds": 3600}, {"sla_seconds": 600}, {}]), 600),
        (json!([{}]), 7 * DAY),
        (json!([{"sla_seconds": 600, "escalate_to_role": "director"}]), 600 + 7 * DAY),
    ] {
        let (world, shop, agent, id) = held_by(policies.clone()).await;
        world.pass(seconds - 60).await;
        assert_eq!(world.admin.approval(&id).await["status"], "pending", "{policies}");
        world.pass(60).await;
        assert_eq!(world.admin.approval(&id).await["status"], "expired", "{policies}");
        agent.collect(&id).await.refused("APPROVAL_EXPIRED");
        assert!(shop.called().is_empty());
    }
}

#[tokio::test]
async fn a_decision_after_the_deadline_is_too_late_even_before_the_timer_has_noticed() {
    let (world, _shop, agent, id) = held_by(json!([{"sla_seconds": 600}])).await;
    world.skip(600);
    world.admin.approve(&id).await.refused("APPROVAL_FINISHED");
    agent.collect(&id).await.refused("APPROVAL_EXPIRED");
}

#[tokio::test]
async fn past_its_sla_a_second_role_may_decide_too_and_the_quorum_stays() {
    let policy = json!({
        "approver_role": "finance", "min_approvers": 2,
        "sla_seconds": 600, "escalate_to_role": "director",
    });
    let (world, shop, agent, id) = held_by(json!([policy])).await;
    let director = world.person("huda@example.com", &["director"]).await;
    world.pass(500).await;
    director.approve(&id).await.refused("FORBIDDEN");
    world.pass(100).await;
    assert_eq!(director.approve(&id).await.ok()["status"], "pending");
    world.person("layla@example.com", &["finance"]).await.approve(&id).await.ok();
    agent.collect(&id).await.ok();
    assert_eq!(shop.called(), ["refund"]);
}

#[tokio::test]
async fn a_rule_that_times_out_escalates_to_admins_only_if_it_says_so() {
    let (world, _shop, agent) = World::with_shop().await;
    for (on_timeout, status) in [("reject", "expired"), ("escalate", "succeeded")] {
        let rule = json!({
            "tool_pattern": "shop.get", "action": "require_approval",
            "approver_role": "finance", "sla_seconds": 600, "on_timeout": on_timeout,
        });
        world.admin.patch("/v1/settings", json!({"hitl_rules": [rule]})).await.ok();
        let id = agent.call("shop.get", json!({})).await.held();
        world.admin.approve(&id).await.refused("FORBIDDEN");
        world.pass(600).await;
        world.admin.approve(&id).await;
        assert_eq!(world.admin.settled(&id).await["status"], status);
    }
}

#[tokio::test]
async fn with_two_person_review_whoever_submitted_a_connector_cannot_approve_it() {
    let world = World::start().await;
    let admin = &world.admin;
    let connector = admin.connect("shop", &Upstream::shop().await).await;
    admin.patch("/v1/settings", json!({"two_person_review": true})).await.ok();
    admin.advance(&connector, "rework").await.ok();
    admin.advance(&connector, "submit").await.ok();
    for submitter in [admin, &key(admin, json!({"name": "Spare"})).await] {
        submitter.advance(&connector, "approve").await.refused("SECOND_REVIEWER_NEEDED");
    }
    admin.advance(&connector, "enable").await.refused("WRONG_STATUS");
    let layla = world.person("layla@example.com", &["admin"]).await;
    assert_eq!(layla.advance(&connector, "approve").await.ok()["status"], "active");
}

#[tokio::test(flavor = "multi_thread")]
async fn fifty_racing_retries_and_decisions_cause_one_call_on_one_instance_or_two() {
    for nodes in [1, 2] {
        let (world, shop, agent) = World::with_shop().await;
        let (other_url, other) = world.another_instance().await;
        let urls = [world.url.clone(), other_url];
        let spread = |client: &Client, turn: usize| {
            let mut client = client.clone();
            client.url.clone_from(&urls[turn % nodes]);
            client
        };
        let layla = world.person("layla@example.com", &["approver"]).await;
        let people = [&world.admin, &layla, &layla];
        let agents: Vec<Client> = (0..50).map(|turn| spread(&agent, turn)).collect();
        let deciders: Vec<Client> = (0..50).map(|turn| spread(people[turn % 3], turn)).collect();

        let asked = join_all(agents.iter().map(refund)).await;
        let id = asked[0].held();
        assert!(asked.iter().all(|reply| reply.held() == id));

        // A timer that finds a call approved runs it too.
        let timers = async {
            while world.admin.approval(&id).await["finished_at"].is_null() {
                world.pass(0).await;
                other.do_due_work().await.unwrap();
            }
        };
        let deciding = async {
            let decisions = join_all(deciders.iter().map(|person| person.approve(&id))).await;
            let count = |status: u16| decisions.iter().filter(|it| it.status == status).count();
            assert_eq!((count(201), count(409)), (1, 49));
            world.admin.settled(&id).await
        };
        let (retries, ended, ()) =
            tokio::join!(join_all(agents.iter().map(refund)), deciding, timers);
        assert!(retries.iter().all(|reply| reply.status == 200 || reply.held() == id));
        assert_eq!(ended["status"], "succeeded");
        assert_eq!(world.admin.list("/v1/approvals").await.each("id"), [id]);
        assert_eq!(shop.called(), ["refund"]);
    }
}

#[tokio::test]
async fn a_requirement_that_is_met_or_has_no_sla_does_not_cut_the_others_short() {
    let quick = json!({"approver_role": "legal", "sla_seconds": 60});
    let slow = json!({"approver_role": "finance", "sla_seconds": 14 * DAY});
    let (world, _shop, _agent, id) = held_by(json!([quick, slow, {}])).await;
    world.person("layla@example.com", &["legal"]).await.approve(&id).await.ok();

    world.pass(13 * DAY).await;
    assert_eq!(world.admin.approval(&id).await["status"], "pending");
    world.pass(DAY).await;
    assert_eq!(world.admin.approval(&id).await["status"], "expired");
}

#[tokio::test]
async fn a_key_stops_acting_for_users_when_its_owner_stops_being_an_admin() {
    let (world, _shop, _agent, id) = held_by(json!([{}])).await;
    let layla = world.person("layla@example.com", &["admin"]).await;
    let new = json!({"name": "Our screen", "may_act_for_users": true});
    let screen = world.admin.bearing(&layla.post("/v1/api-keys", new).await.ok().text("key"));
    let user_id = async |of: &Client| of.get("/v1/session").await.ok()["user"].id();

    let path = format!("/v1/users/{}", user_id(&layla).await);
    world.admin.patch(&path, json!({"roles": ["member"]})).await.ok();
    let as_admin = json!({"decision": "approve", "user_id": user_id(&world.admin).await});
    screen.decide(&id, as_admin).await.refused("FORBIDDEN");
}

#[tokio::test]
async fn a_rule_that_escalates_must_say_when() {
    let world = World::start().await;
    let admin = &world.admin;
    let rules =
        json!([{"tool_pattern": "*", "action": "require_approval", "on_timeout": "escalate"}]);
    let refused = admin.patch("/v1/settings", json!({"hitl_rules": rules})).await;
    refused.invalid("hitl_rules[0].sla_seconds");
    let new = json!({"name": "Assistant", "manifest": {"tools": {}, "hitl": {"rules": rules}}});
    admin.post("/v1/agents", new).await.invalid("manifest.hitl.rules[0].sla_seconds");
}
