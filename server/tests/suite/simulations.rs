//! Trying changes of rules on past calls.

use chrono::TimeDelta;
use fastrand::Rng;

use crate::support::*;

const COUNTS: [&str; 4] = ["newly_refused", "newly_held", "newly_allowed", "undecidable"];

fn change(method: &str, path: &str, body: Value) -> Value {
    json!({"method": method, "path": path, "body": body})
}

fn refund_policy(when: Value) -> Value {
    change("POST", "/v1/approval-policies", json!({"tool_pattern": "shop.refund", "when": when}))
}

async fn simulate(person: &Client, changes: Value) -> Reply {
    person.post("/v1/simulations", json!({"changes": changes, "wait_seconds": 50})).await
}

fn counts(simulation: &Value) -> [u64; 4] {
    COUNTS.map(|name| simulation[name].as_u64().unwrap())
}

/// A shop whose refunds need nobody, and whose `note` is kept out of the record.
async fn free_refunds() -> Refunds {
    let it = Refunds::start().await;
    let choice = json!({"policy": "read", "redact": ["note"]});
    it.world.admin.review(&it.connector, "refund", choice).await.ok();
    it
}

#[tokio::test]
async fn it_counts_what_would_change_with_examples_and_saves_and_sends_nothing() {
    let it = free_refunds().await;
    let admin = &it.world.admin;
    it.refund(900, "long ago").await.ok();
    it.world.skip(TimeDelta::days(31).num_seconds());
    for amount in [50, 150, 250] {
        it.refund(amount, "a").await.ok();
    }
    it.agent.call("shop.get", json!({})).await.ok();
    // As during an incident.
    admin.post("/v1/stops", json!({"reason": "It refunds everything"})).await.ok();
    admin.patch(&it.agent.path, json!({"status": "paused"})).await.ok();
    let state = async || {
        let lists = ["/v1/audit-log", "/v1/approval-policies", "/v1/tool-grants", "/v1/calls"];
        let lists = futures::future::join_all(lists.map(|path| admin.list(path))).await;
        (lists, it.shop.state().requests.len())
    };
    it.world.pass(0).await;
    let before = state().await;

    let deny = json!({"agent_id": it.agent.id, "tool_pattern": "shop.get", "effect": "deny"});
    let changes =
        json!([refund_policy(when("amount", ">", 100)), change("POST", "/v1/tool-grants", deny)]);
    let answer = simulate(admin, changes.clone()).await.ok();
    assert_eq!(json!([answer["status"], answer["calls"]]), json!(["done", 4]));
    assert_eq!([counts(&answer), counts(&answer["agents"][0])], [[1, 2, 0, 0]; 2]);
    assert_eq!(answer["agents"].each("id"), [it.agent.id.as_str()]);
    let mut examples = answer["examples"].each("after");
    examples.sort();
    assert_eq!(examples, ["held", "held", "refused"]);
    assert_eq!(state().await, before);

    let all = json!({"changes": changes, "since": "2020-01-01T00:00:00Z"});
    assert_eq!(counts(&admin.post("/v1/simulations", all).await.ok()), [1, 3, 0, 0]);
}

#[tokio::test]
async fn a_rule_on_a_redacted_value_is_undecidable_whatever_it_asks() {
    let it = free_refunds().await;
    it.agent.call("shop.refund", json!({"amount": 5, "note": "sesame"})).await.ok();
    for guess in ["sesame", "barley", "[redacted]"] {
        let changes = json!([refund_policy(when("note", "=", guess))]);
        assert_eq!(counts(&simulate(&it.world.admin, changes).await.ok()), [0, 0, 0, 1], "{guess}");
    }
    let changes = json!([refund_policy(when("amount", ">", 1))]);
    assert_eq!(counts(&simulate(&it.world.admin, changes).await.ok()), [0, 1, 0, 0]);
}

#[tokio::test]
async fn a_change_that_its_route_would_refuse_is_refused_and_named() {
    let it = Refunds::start().await;
    let admin = &it.world.admin;
    let good = refund_policy(json!([]));
    for (wrong, field) in [
        (change("POST", "/v1/users", json!({})), "changes[1].path"),
        (change("DELETE", "/v1/tool-grants/7", json!({})), "changes[1].path"),
        (change("POST", "/v1/tool-grants", json!({"effect": "maybe"})), "changes[1].body.effect"),
    ] {
        simulate(admin, json!([good, wrong])).await.invalid(field);
    }
    simulate(admin, json!([])).await.invalid("changes");
    let member = it.world.person("member@example.com", &["member"]).await;
    simulate(&member, json!([good])).await.refused("FORBIDDEN");
}

#[tokio::test]
async fn an_approver_tries_a_standing_approval_only_on_calls_that_they_may_read() {
    let it = Refunds::start().await;
    let layla = it.world.person("layla@example.com", &["approver"]).await;
    for amount in [1, 2, 3, 500] {
        it.refund(amount, "a").await.held();
    }
    it.agent.call("shop.get", json!({})).await.ok();
    let standing = json!({
        "tool": "shop.refund", "agent_id": it.agent.id, "budget": {"max": 2},
        "when": when("amount", "<", 100),
        "expires_at": it.world.gateway.store.now() + TimeDelta::days(1),
    });
    let changes = json!([change("POST", "/v1/standing-approvals", standing)]);
    let answer = simulate(&layla, changes).await.ok();
    assert_eq!(counts(&answer), [0, 0, 2, 0]);
    assert_eq!(json!([answer["calls"], answer["only_readable"]]), json!([4, true]));
    assert_eq!(layla.list("/v1/standing-approvals").await, json!([]));
}

#[tokio::test]
async fn a_long_one_goes_on_in_the_background_for_its_person_alone_until_it_is_cancelled() {
    let it = free_refunds().await;
    let admin = &it.world.admin;
    it.world.record_notes(&it.agent, 3000).await;
    let start = async || {
        let new = json!({"changes": [refund_policy(json!([]))], "wait_seconds": 0});
        let reply = admin.post("/v1/simulations", new).await;
        assert_eq!((reply.status, reply.json()["status"].take()), (202, json!("running")));
        format!("/v1/simulations/{}", reply.json().id())
    };
    let ended = async |path: &str| {
        let read =
            async || Some(admin.get(path).await.json()).filter(|it| it["status"] != "running");
        eventually("its end", read).await
    };

    let path = start().await;
    let other = it.world.person("member@example.com", &["member"]).await;
    other.get(&path).await.refused("NOT_FOUND");
    let done = ended(&path).await;
    assert_eq!(json!([done["status"], done["calls"], done["total"]]), json!(["done", 3000, 3000]));

    // One may end before it can be cancelled.
    let cancelled = async || {
        let path = start().await;
        (admin.delete(&path).await.ok()["status"] == "cancelled").then_some(path)
    };
    let last = ended(&eventually("a cancellation", cancelled).await).await;
    assert!(last["status"] == "cancelled" && last["calls"] != 3000, "{last}");
}

#[tokio::test]
async fn a_tenant_runs_two_at_once_and_keeps_no_other_from_its_own() {
    let it = free_refunds().await;
    it.world.record_notes(&it.agent, 3000).await;
    let rival = it.world.another_tenant("Rival").await;
    let deny = change("POST", "/v1/tool-grants", json!({"tool_pattern": "*", "effect": "deny"}));
    let changes = json!([deny]);
    let own = || simulate(&it.world.admin, changes.clone());
    let (first, second, third, other) =
        tokio::join!(own(), own(), own(), simulate(&rival, changes.clone()));
    let mut statuses = [first.status, second.status, third.status];
    statuses.sort();
    assert_eq!((statuses, other.status), ([200, 200, 503], 200));
}

/// One change of any kind. It may be one that its route refuses.
async fn any_change(it: &Refunds, agents: &[&Agent], random: &mut Rng) -> Vec<Value> {
    let admin = &it.world.admin;
    let agent = random.choice(agents).unwrap();
    let pattern = random.choice(["*", "shop.*", "shop.get", "shop.refund"]).unwrap();
    let condition = match random.u8(..3) {
        0 => json!([]),
        1 => when("amount", random.choice(["<", ">", "<=", "="]).unwrap(), random.u8(1..4) * 50),
        _ => when("customer", "=", random.choice(["a", "b"]).unwrap()),
    };
    let list =
        random.choice(["/v1/tool-grants", "/v1/approval-policies", "/v1/standing-approvals"]);
    let list = list.unwrap();
    let one = match random.u8(..8) {
        0 | 1 => {
            let effect = random.choice(["allow", "allow", "deny"]);
            let grant = json!({"agent_id": agent.id, "tool_pattern": pattern, "effect": effect});
            change("POST", "/v1/tool-grants", grant)
        }
        2 => refund_policy(condition),
        3 => {
            let standing = json!({
                "tool": "shop.refund", "agent_id": agent.id, "when": condition,
                "budget": {"max": 1000},
                "expires_at": it.world.gateway.store.now() + TimeDelta::days(30),
            });
            change("POST", "/v1/standing-approvals", standing)
        }
        4 => {
            let default = random.choice(["auto", "auto", "approve"]);
            let manifest = json!({"tools": {"allow": [pattern]}, "hitl": {"default": default}});
            return vec![
                change("PUT", &format!("{}/manifest", agent.path), manifest),
                change("POST", &format!("{}/publish", agent.path), json!({})),
            ];
        }
        5 => {
            let tool = random
                .choice(admin.check(&it.connector).await["tools"].as_array().unwrap())
                .cloned()
                .unwrap();
            let policy = random.choice(["read", "read", "approve", "block"]);
            let choice =
                json!({"name": tool["name"], "fingerprint": tool["fingerprint"], "policy": policy});
            change("PUT", &format!("{}/tool-policy", it.connector), json!({"tools": [choice]}))
        }
        _ => match random.choice(admin.list(list).await.each("id")) {
            Some(id) => change("DELETE", &format!("{list}/{id}"), json!({})),
            None => return Vec::new(),
        },
    };
    vec![one]
}

/// Makes the same calls through the door each time, and answers with the index in `COUNTS` of how
/// each fared.
async fn at_the_door(it: &Refunds, agents: &[&Agent]) -> Vec<usize> {
    let refund = |amount: u32, customer: &str| json!({"amount": amount, "customer": customer});
    let mut rulings = Vec::new();
    for agent in agents {
        for (tool, mut arguments) in [
            ("shop.get", json!({})),
            ("shop.refund", refund(50, "a")),
            ("shop.refund", refund(120, "b")),
            ("shop.refund", json!({"customer": "a"})),
        ] {
            // Otherwise it would be taken for a repeat.
            arguments["note"] = json!(it.world.gateway.store.now());
            let reply = agent.call(tool, arguments).await;
            if reply.status == 202 {
                it.world.admin.decide(&reply.held(), json!({"decision": "reject"})).await.ok();
            }
            rulings.push(
                [403, 202, 200].iter().position(|it| *it == reply.status).expect(&reply.body),
            );
        }
    }
    it.world.skip(1);
    rulings
}

#[tokio::test]
async fn its_answer_is_what_the_door_does_once_the_changes_are_saved() {
    let it = Refunds::start().await;
    let (admin, other) = (&it.world.admin, it.world.admin.agent(&["shop.refund"]).await);
    let (agents, mut random) = ([&it.agent, &other], Rng::with_seed(3));
    let (mut since, mut seen) = (it.world.gateway.store.now(), [0; 3]);
    let mut before = at_the_door(&it, &agents).await;
    for _ in 0..40 {
        let changes = any_change(&it, &agents, &mut random).await;
        let new = json!({"changes": changes, "since": since, "wait_seconds": 50});
        let simulation = admin.post("/v1/simulations", new).await;
        let mut is_saved = !changes.is_empty();
        for change in &changes {
            let (method, path) = (change.text("method"), change.text("path"));
            is_saved &= admin.send(&method, &path, change["body"].to_string()).await.status < 300;
        }
        assert_eq!(simulation.status == 200, is_saved, "{changes:?}: {simulation:?}");
        if !is_saved {
            continue;
        }
        since = it.world.gateway.store.now();
        let (after, mut expected) = (at_the_door(&it, &agents).await, [0; 4]);
        for (_, now) in before.iter().zip(&after).filter(|(then, now)| then != now) {
            expected[*now] += 1;
            seen[*now] += 1;
        }
        assert_eq!(counts(&simulation.ok()), expected, "{changes:?}: {before:?} to {after:?}");
        before = after;
    }
    assert!(seen.iter().all(|count| *count >= 4), "{seen:?}");
}

#[tokio::test]
async fn a_running_call_shows_in_no_simulation_or_cursor_of_someone_who_may_not_know_of_it() {
    let office = Office::start().await;
    let (world, layla) = (&office.world, office.developer("layla").await);
    let (omar, service) = (
        world.person("omar@example.com", &["approver"]).await,
        world.admin.agent(&["shop.*"]).await,
    );
    service.call("shop.refund", json!({"n": 1})).await.held();
    let gate = office.shop.gate.write().await;
    tokio::join!(layla.agent.call("shop.get", json!({})), async {
        eventually("the call", async || office.shop.called().pop()).await;
        service.call("shop.refund", json!({"n": 2})).await.held();
        let page = omar.get("/v1/calls?limit=1").await.ok();
        assert!(page.text("next_cursor").ends_with(&page["data"][0].id()), "{page}");

        let standing = json!({
            "tool": "shop.refund", "agent_id": service.id, "budget": {"max": 9},
            "expires_at": world.gateway.store.now() + TimeDelta::days(1),
        });
        let changes = json!([change("POST", "/v1/standing-approvals", standing)]);
        assert_eq!(simulate(&omar, changes).await.ok()["calls"], 2);
        drop(gate);
    });
}
