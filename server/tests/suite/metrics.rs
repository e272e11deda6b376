//! `/metrics`: who reads it, and what it counts. A real parser reads it end to end.

use crate::support::*;

async fn scrape(url: &str) -> String {
    let reply = Client::stranger(url).bearing(METRICS_TOKEN).get("/metrics").await;
    assert_eq!(reply.status, 200, "{}", reply.body);
    reply.body
}

/// Each of `samples` is a whole line, with `'` for `"` and without `bawwab_`.
#[track_caller]
fn assert_has(metrics: &str, samples: &[&str]) {
    for sample in samples {
        let sample = format!("bawwab_{}", sample.replace('\'', "\""));
        assert!(metrics.lines().any(|line| line == sample), "no {sample} in {metrics}");
    }
}

#[tokio::test]
async fn only_the_operators_token_reads_the_metrics() {
    let world = World::start().await;
    let agent = world.admin.agent(&[]).await;
    let browser = world.person("layla@example.com", &["admin"]).await;
    let guesser = world.stranger().bearing(&format!("{METRICS_TOKEN}s"));
    for client in [&world.stranger(), &guesser, &world.admin, &browser, &*agent] {
        client.get("/metrics").await.refused("UNAUTHENTICATED");
    }
    assert_has(
        &scrape(&world.url).await,
        &["http_requests_total{route='/metrics',status='401'} 5"],
    );
    world.stranger().bearing(METRICS_TOKEN).get("/v1/agents").await.refused("UNAUTHENTICATED");
}

#[tokio::test]
async fn the_metrics_are_off_without_a_token_and_a_short_one_is_refused() {
    let data = Data::empty().await;
    let short = [("BAWWAB_METRICS_TOKEN", "secret")];
    data.run_with(&short, "serve --listen 127.0.0.1:0").await.failed_with("16 characters");

    let server = data.serve("").await;
    let problem = server.stranger().get("/metrics").await.refused("NOT_FOUND");
    assert!(problem.text("detail").contains("BAWWAB_METRICS_TOKEN"), "{problem}");
    server.stop().await.succeeded();
}

#[tokio::test]
async fn each_call_is_counted_once_by_its_kind_and_outcome_on_its_own_instance() {
    let (world, shop, agent) = World::with_shop().await;
    let (other, _gateway) = world.another_instance().await;
    agent.call("shop.get", json!({})).await.ok();
    agent.mcp("tools/call", json!({"name": "shop__get"})).await;
    agent.call("shop.delete", json!({})).await.refused("TOOL_BLOCKED");
    agent.call("no.such", json!({})).await.refused("NOT_GRANTED");
    shop.state().result = Some(json!({"content": [], "isError": true}));
    agent.call("shop.get", json!({})).await.ok();

    let expected = [
        "calls_total{kind='mcp',code='OK'} 2",
        "calls_total{kind='mcp',code='TOOL_ERROR'} 1",
        "calls_total{kind='mcp',code='TOOL_BLOCKED'} 1",
        "calls_total{kind='mcp',code='OUTCOME_UNKNOWN'} 0",
        "calls_total{kind='none',code='NOT_GRANTED'} 1",
        "call_duration_seconds_count{kind='mcp'} 4",
        "upstream_duration_seconds_count{kind='mcp'} 3",
        "http_requests_total{route='/mcp',status='200'} 1",
        "http_requests_total{route='/v1/tool-calls',status='403'} 2",
    ];
    assert_has(&scrape(&world.url).await, &expected);
    assert!(!scrape(&other).await.contains("code=\"OK\""));
}

#[tokio::test]
async fn gits_requests_are_counted_as_calls() {
    let shop = Workshop::open().await;
    for repository in ["web", "web-secrets"] {
        let refs = format!("/git/forge/acme/{repository}.git/info/refs?service=git-upload-pack");
        shop.by_hand().get(&refs).await;
    }
    let expected = [
        "calls_total{kind='git',code='OK'} 1",
        "calls_total{kind='git',code='OUT_OF_SCOPE'} 1",
        "upstream_duration_seconds_count{kind='git'} 1",
    ];
    assert_has(&scrape(&shop.world.url).await, &expected);
}

#[tokio::test]
async fn held_calls_are_counted_as_they_wait_and_end() {
    let (world, _shop, agent) = World::with_shop().await;
    let mut approvals = Vec::new();
    for id in [1, 2, 3, 3] {
        approvals.push(agent.call("shop.refund", json!({"id": id})).await.held());
    }
    assert_has(&scrape(&world.url).await, &["approvals_held_total 3", "approvals_pending 3"]);

    world.admin.approve(&approvals[0]).await.ok();
    world.admin.decide(&approvals[1], json!({"decision": "reject"})).await.ok();
    let has_run =
        async || Some(scrape(&world.url).await).filter(|it| it.contains("\"succeeded\"} 1"));
    let expected = ["approvals_ended_total{status='rejected'} 1", "approvals_pending 1"];
    assert_has(&eventually("the approved call to end", has_run).await, &expected);
    assert_has(&scrape(&world.another_instance().await.0).await, &["approvals_pending 1"]);
}

#[tokio::test]
async fn connections_are_counted_by_their_health() {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    let connector = world.admin.connect("shop", &shop).await;
    assert_has(&scrape(&world.url).await, &["connections{kind='mcp',health='connected'} 1"]);

    shop.state().failing = Some(500);
    world.admin.check(&connector).await;
    let metrics = scrape(&world.url).await;
    assert_has(&metrics, &["connections{kind='mcp',health='broken'} 1"]);
    assert!(!metrics.contains("\"connected\""), "{metrics}");
}

#[tokio::test]
async fn the_metrics_are_served_while_the_database_fails() {
    let (world, _shop, agent) = World::with_shop().await;
    agent.call("shop.get", json!({})).await.ok();
    assert_has(&scrape(&world.url).await, &["record_failures_total 0", "store_up 1"]);

    for table in ["calls", "approvals"] {
        tamper(&world, &format!("ALTER TABLE {table} RENAME TO mislaid_{table}")).await;
    }
    agent.call("shop.get", json!({})).await.refused("STORE_UNAVAILABLE");
    let metrics = scrape(&world.url).await;
    assert_has(&metrics, &["record_failures_total 1", "store_up 0"]);
    assert!(!metrics.contains("approvals_pending"), "{metrics}");
}

#[tokio::test]
async fn a_tally_that_fails_is_counted_as_a_failed_job() {
    let world = World::start().await;
    assert_has(&scrape(&world.url).await, &["job_failures_total 0"]);

    tamper(&world, "ALTER TABLE tenants RENAME COLUMN tallied_until TO mislaid").await;
    world.gateway.start_timers();
    let is_counted =
        async || Some(scrape(&world.url).await).filter(|it| !it.contains("job_failures_total 0"));
    eventually("the tally to fail", is_counted).await;
    world.gateway.begin_stopping();
}

#[tokio::test]
async fn no_label_holds_a_name_an_id_or_anything_that_a_caller_chose() {
    let (world, _shop, agent) = World::with_shop().await;
    agent.call("shop.get", json!({"chosen": "chosen"})).await.ok();
    agent.call("chosen.chosen", json!({})).await.refused("NOT_GRANTED");
    for path in ["/chosen", "/v1/chosen", "/v1/runs/chosen?chosen", "/mcp/chosen", "/git/chosen"] {
        agent.get(path).await;
    }
    let metrics = scrape(&world.url).await;
    assert!(metrics.contains("route=\"/v1/runs/{id}\"") && metrics.contains("route=\"console\""));
    for hidden in ["chosen", "shop", "Acme", "Assistant", &world.tenant_id, &agent.id] {
        assert!(!metrics.contains(hidden), "{hidden} is in {metrics}");
    }
}
