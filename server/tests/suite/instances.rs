//! Several instances on one database. `end2end/postgres/instances.test.js` has real processes behind nginx.

use bawwab_model::TriggerId;
use bawwab_store::{Clock, Signal};
use chrono::TimeDelta;
use futures::{FutureExt, StreamExt, future::join_all, stream::FuturesUnordered};
use parking_lot::Mutex;

use crate::support::*;

const SWEEP: i64 = 15 * 60;

/// The agent, at an instance that follows the others.
async fn elsewhere(world: &World, agent: &Agent) -> Client {
    let (url, instance) = world.another_instance().await;
    instance.config.start_following().await;
    Client::stranger(&url).bearing(&agent.token)
}

#[tokio::test]
async fn processes_that_start_together_on_nothing_share_one_key_and_one_set_up_link() {
    let data = Data::empty().await;
    let mut servers = join_all((0..3).map(|_| data.serve(""))).await;
    let mut tokens = Vec::new();
    for server in &mut servers {
        tokens.push(server.printed_after("/setup/").await);
    }
    assert!(tokens.iter().all(|token| *token == tokens[0]), "{tokens:?}");

    let setup = json!({
        "token": tokens[0], "tenant": "Acme", "email": "layla@example.com", "password": PASSWORD,
    });
    servers[1].stranger().post("/v1/setup", setup).await.ok();
    data.run("audit verify").await.succeeded();
}

#[tokio::test]
async fn a_later_start_replaces_the_set_up_link() {
    let data = Data::empty().await;
    let store = data.open_to_serve(Clock::default()).await;
    let first = store.offer_setup().await.unwrap().unwrap();
    store.clock.advance(TimeDelta::minutes(1));
    let second = store.offer_setup().await.unwrap().unwrap();
    for (token, works) in [(first, false), (second, true)] {
        assert_eq!(store.is_setup_token(&token.try_into().unwrap()).await.unwrap(), works);
    }
}

#[tokio::test]
async fn a_change_reaches_an_instance_that_runs_no_timer() {
    let (world, _shop, agent) = World::with_shop().await;
    let there = elsewhere(&world, &agent).await;
    there.call("shop.get", json!({})).await.ok();

    let deny = json!({"agent_id": agent.id, "tool_pattern": "shop.*", "effect": "deny"});
    world.admin.grant(deny).await;
    eventually("the deny", async || there.tools().await.is_empty().then_some(())).await;
    there.call("shop.get", json!({})).await.refused("NOT_GRANTED");
}

#[tokio::test]
async fn postgresql_signals_even_after_a_lost_connection_and_sqlite_has_nothing_to_listen_to() {
    let (world, _shop, agent) = World::with_shop().await;
    let heard = Mutex::new(Vec::<Signal>::new());
    let hear = |signal: Signal| heard.lock().push(signal);
    let signalled = async {
        // Nothing says when the listening has begun.
        let first = eventually("a signal", async || {
            world.admin.patch(&agent.path, json!({"name": "Renamed"})).await.ok();
            heard.lock().pop()
        })
        .await;

        let cut = "SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity
            WHERE datname = current_database() AND query LIKE 'LISTEN%'";
        let mut database = world.data.connect().await;
        assert_eq!(sqlx::query(cut).fetch_all(&mut database).await.unwrap().len(), 1);
        eventually("a later signal", async || {
            world.gateway.store.signal_cancelled("later".to_owned()).await.unwrap();
            heard.lock().contains(&Signal::Cancelled("later".to_owned())).then_some(())
        })
        .await;
        first
    };
    let signal = tokio::select! {
        signal = signalled => Some(signal),
        () = world.gateway.store.listen(&hear) => None,
    };
    assert_eq!(signal, world.data.database_url.is_some().then_some(Signal::Changed));
}

#[tokio::test]
async fn an_instance_that_cannot_confirm_its_snapshot_refuses_every_way_in_until_it_can() {
    let (world, shop, agent) = World::with_shop().await;
    let there = elsewhere(&world, &agent).await;
    there.call("shop.get", json!({})).await.ok();

    tamper(&world, "ALTER TABLE tenants RENAME COLUMN version TO mislaid").await;
    world.skip(5);
    for reply in [
        there.call("shop.get", json!({})).await,
        there.speaking(NOVEMBER).send("tools/call", json!({"name": "shop__get"})).await,
        there.get("/git/shop/acme/site.git/info/refs?service=git-upload-pack").await,
        there.post(&format!("/hooks/{}", TriggerId::generate()), json!({})).await,
        there.get("/readyz").await,
    ] {
        assert_eq!(reply.status, 503, "{reply:?}");
        assert!(reply.body.contains("cannot confirm"), "{reply:?}");
    }
    there.get("/healthz").await.ok();
    assert_eq!(shop.called(), ["get"]);

    tamper(&world, "ALTER TABLE tenants RENAME COLUMN mislaid TO version").await;
    eventually("recovery", async || (there.get("/readyz").await.status == 200).then_some(())).await;
    there.call("shop.get", json!({})).await.ok();
}

#[tokio::test]
async fn a_tenant_whose_configuration_will_not_load_is_refused_alone_until_it_does() {
    let (world, shop, agent) = World::with_shop().await;
    let other = world.another_tenant("Other").await;
    other.connect("shop", &shop).await;
    let neighbour = other.agent(&["shop.*"]).await;
    let there = elsewhere(&world, &agent).await;
    let status = async || there.call("shop.get", json!({})).await.status;
    assert_eq!(status().await, 200);

    let damage = "UPDATE agents SET draft = '{'
            WHERE tenant_id IN (SELECT id FROM tenants WHERE name = 'Acme');
        UPDATE tenants SET version = version + 1 WHERE name = 'Acme'";
    tamper(&world, damage).await;
    world.skip(5);
    eventually("a look", async || (there.get("/readyz").await.status == 200).then_some(())).await;
    assert_eq!(status().await, 503);
    there.bearing(&neighbour.token).call("shop.get", json!({})).await.ok();
    world.another_instance().await.1.load_snapshots().await.unwrap();

    tamper(&world, "UPDATE agents SET draft = NULL").await;
    eventually("recovery", async || (status().await == 200).then_some(())).await;
}

#[tokio::test]
async fn an_instance_that_cannot_confirm_its_snapshot_takes_a_decision_and_leaves_the_call_to_another()
 {
    let (world, shop, agent) = World::with_shop().await;
    let approval = agent.call("shop.refund", json!({})).await.held();
    let (url, stale) = world.another_instance().await;
    // Its first look never ends, though its database answers everything else.
    assert!(stale.config.start_following().now_or_never().is_none());
    let mut there = world.admin.clone();
    there.url = url;

    there.approve(&approval).await.ok();
    world.skip(5);
    eventually("its refusal", async || stale.do_due_work().await.err()).await;
    assert_eq!(there.approval(&approval).await["status"], "approved");
    assert!(shop.called().is_empty());

    world.pass(0).await;
    agent.collect(&approval).await.ok();
    assert_eq!(shop.called(), ["refund"]);
}

#[tokio::test]
async fn a_decision_wakes_those_who_wait_for_that_call_on_any_instance_and_nobody_else() {
    let (world, _shop, agent) = World::with_shop().await;
    let decided = agent.call("shop.refund", json!({"id": 1})).await.held();
    let undecided = agent.call("shop.refund", json!({"id": 2})).await.held();
    let (_, other) = world.another_instance().await;
    other.config.start_following().await;
    let waits = [&world.gateway, &other].map(|instance| {
        (
            instance.store.subscribe(vec![decided.clone()]),
            instance.store.subscribe(vec![undecided.clone()]),
        )
    });

    world.admin.decide(&decided, json!({"decision": "reject"})).await.ok();
    for (woken, left_alone) in waits {
        eventually("the news", async || woken.changed().now_or_never()).await;
        assert_eq!(left_alone.changed().now_or_never(), None);
    }
}

#[tokio::test]
async fn waits_and_streams_end_when_another_instance_revokes_the_token_that_opened_their_run() {
    let (world, _shop, agent) = World::with_shop().await;
    let run = agent.post("/v1/runs", json!({})).await.ok();
    let there = elsewhere(&world, &agent).await.bearing(&run.text("token"));
    let task = json!({"taskId": there.call("shop.refund", json!({})).await.held()});
    let speaker = there.speaking(NOVEMBER);
    let mut stream = speaker.listen().await;
    let mut waits: FuturesUnordered<_> =
        (0..33).map(|_| speaker.send("tasks/result", task.clone())).collect();
    // One too many, so the others are waiting.
    assert_eq!(waits.next().await.unwrap().ok()["error"]["data"]["code"], "RATE_LIMITED");

    world.admin.delete(&format!("{}/tokens/{}", agent.path, agent.token_id)).await.ok();
    while let Some(reply) = waits.next().await {
        assert_eq!(reply.ok()["error"]["data"]["code"], "UNAUTHENTICATED");
    }
    assert_eq!(stream.next().await, None);
}

#[tokio::test]
async fn a_tokens_first_calls_join_one_run_though_they_come_to_two_instances_at_once() {
    let (world, _shop, agent) = World::with_shop().await;
    let (url, _) = world.another_instance().await;
    let there = Client::stranger(&url).bearing(&agent.token);
    for runs in 1..=3 {
        let (one, other) =
            tokio::join!(agent.call("shop.get", json!({})), there.call("shop.get", json!({})));
        assert_eq!(one.header("bawwab-run"), other.header("bawwab-run"));
        assert_eq!(world.admin.list("/v1/runs").await.each("id").len(), runs);
        world.skip(31 * 60);
    }
}

#[tokio::test]
async fn one_instance_sweeps_a_connection_and_another_takes_over_if_it_dies() {
    let (world, shop, _agent) = World::with_shop().await;
    let (_, other) = world.another_instance().await;
    shop.state().lists = 0;
    let both_pass = async |seconds: i64| {
        world.skip(seconds);
        let (ours, theirs) = tokio::join!(world.gateway.do_due_work(), other.do_due_work());
        ours.and(theirs).unwrap();
        shop.state().lists
    };
    assert_eq!(both_pass(SWEEP).await, 1);

    // An instance claims the next one, and dies.
    world.skip(SWEEP);
    let connection = world.admin.list("/v1/connections").await[0].id().parse().unwrap();
    let (tenant, now) = (world.tenant_id.parse().unwrap(), other.store.clock.now());
    assert!(other.store.claim_sweep(tenant, connection, now, TimeDelta::zero()).await.unwrap());
    assert_eq!(both_pass(0).await, 1);
    assert_eq!(both_pass(29).await, 2);
}

#[tokio::test]
async fn a_slow_server_does_not_delay_the_takeover_of_another_connections_sweep() {
    let (world, slow, _agent) = World::with_shop().await;
    let wiki = Upstream::shop().await;
    let connector = world.admin.get(&world.admin.connect("wiki", &wiki).await).await.ok().id();
    let connections = world.admin.list(&format!("/v1/connections?connector_id={connector}")).await;
    slow.state().lists = 0;
    wiki.state().lists = 0;

    // An instance claims the wiki's sweep, and dies.
    world.skip(SWEEP);
    let (store, tenant) = (&world.gateway.store, world.tenant_id.parse().unwrap());
    let (connection, now) = (connections[0].id().parse().unwrap(), store.clock.now());
    assert!(store.claim_sweep(tenant, connection, now, TimeDelta::zero()).await.unwrap());

    let closed = slow.list_gate.write().await;
    let meanwhile = async {
        eventually("the slow check", async || (slow.state().lists == 1).then_some(())).await;
        world.pass(10).await;
        eventually("the takeover", async || (wiki.state().lists == 1).then_some(())).await;
        drop(closed);
    };
    tokio::join!(world.pass(19), meanwhile);
    assert_eq!(slow.state().lists, 1);
}
