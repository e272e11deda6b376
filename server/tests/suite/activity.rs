//! The last day's calls at a glance.

use bawwab_model::{Activity, PeriodOfCalls};
use chrono::TimeDelta;

use crate::support::*;

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;

async fn activity(person: &Client) -> Activity {
    let reply = person.get("/v1/activity").await;
    reply.ok();
    serde_json::from_str(&reply.body).unwrap()
}

/// Succeeded, failed, held and refused.
fn counts(hour: &PeriodOfCalls) -> [u32; 4] {
    [hour.succeeded, hour.failed, hour.held, hour.refused]
}

/// So that what follows falls in one hour, whenever the test runs.
fn begin_an_hour(world: &World) {
    world.skip(HOUR - world.gateway.store.clock.now().timestamp() % HOUR);
}

/// The server's proxy loses it in mid-call.
async fn lose_a_call(shop: &Upstream, agent: &Agent) {
    shop.state().failing = None;
    agent.call("shop.get", json!({})).await.ok();
    shop.state().failing = Some(504);
    agent.call("shop.get", json!({"id": 7})).await.refused("OUTCOME_UNKNOWN");
}

#[tokio::test]
async fn a_quiet_day_has_24_empty_hours_that_end_with_this_one() {
    let world = World::start().await;
    begin_an_hour(&world);
    let hours = activity(&world.admin).await.hours;

    assert_eq!(hours.iter().map(counts).collect::<Vec<_>>(), [[0; 4]; 24]);
    assert_eq!(hours[23].start - hours[0].start, TimeDelta::hours(23));
    assert_eq!(
        hours[23].start.timestamp(),
        world.gateway.store.clock.now().timestamp() / HOUR * HOUR
    );
}

#[tokio::test]
async fn each_call_counts_in_its_hour_by_how_it_ended_until_a_day_has_passed() {
    let (world, _shop, agent) = World::with_shop().await;
    begin_an_hour(&world);
    agent.call("shop.get", json!({})).await.ok();
    world.skip(2 * HOUR);
    agent.call("shop.refund", json!({})).await.held();
    agent.call("shop.delete", json!({})).await.refused("TOOL_BLOCKED");
    agent.call("shop.missing", json!({})).await.refused("NOT_GRANTED");

    let hours = activity(&world.admin).await.hours;
    let latest: Vec<_> = hours[21..].iter().map(counts).collect();
    assert_eq!(latest, [[1, 0, 0, 0], [0, 0, 0, 0], [0, 0, 1, 2]]);
    let elsewhere = activity(&world.another_tenant("Other").await).await.hours;
    assert!(elsewhere.iter().all(|hour| counts(hour) == [0; 4]));

    world.skip(23 * HOUR);
    let hours = activity(&world.admin).await.hours;
    assert_eq!(counts(&hours[0]), [0, 0, 1, 2]);
    assert!(hours[1..].iter().all(|hour| counts(hour) == [0; 4]));
}

#[tokio::test]
async fn the_tally_counts_each_call_once_and_then_needs_its_steps_no_more() {
    let (world, _shop, agent) = World::with_shop().await;
    let (_, other) = world.another_instance().await;
    begin_an_hour(&world);
    let this_hour = async || counts(&activity(&world.admin).await.hours[23]);
    for round in 1..=3 {
        agent.call("shop.get", json!({})).await.ok();
        agent.call("shop.refund", json!({"round": round})).await.held();
        world.skip(60);
        // This one is too young for the tally until the next round.
        agent.call("shop.delete", json!({})).await.refused("TOOL_BLOCKED");
        tokio::try_join!(world.gateway.store.tally_calls(), other.store.tally_calls()).unwrap();
        assert_eq!(this_hour().await, [round, 0, round, round]);
    }

    let mut database = world.data.connect().await;
    sqlx::raw_sql("DELETE FROM steps; DELETE FROM calls").execute(&mut database).await.unwrap();
    assert_eq!(this_hour().await, [3, 0, 3, 2]);
}

#[tokio::test]
async fn a_result_that_says_it_is_an_error_has_failed_however_long_it_is() {
    let (world, shop, agent) = World::with_shop().await;
    begin_an_hour(&world);
    for text in ["No such order.".to_owned(), "long ".repeat(20_000)] {
        shop.state().result =
            Some(json!({"content": [{"type": "text", "text": text}], "isError": true}));
        agent.call("shop.get", json!({})).await.ok();
    }
    shop.state().failing = Some(503);
    agent.call("shop.get", json!({})).await.refused("UPSTREAM_ERROR");

    let Activity { hours, unknown_outcomes } = activity(&world.admin).await;
    assert_eq!(counts(&hours[23]), [0, 3, 0, 0]);
    assert!(unknown_outcomes.is_empty());
}

#[tokio::test]
async fn a_call_that_may_have_run_is_shown_for_a_week_without_its_content() {
    let (world, shop, agent) = World::with_shop().await;
    lose_a_call(&shop, &agent).await;
    world.skip(6 * DAY);

    let member = world.person("member@example.com", &["member"]).await;
    let shown = member.get("/v1/activity").await.ok()["unknown_outcomes"].take();
    assert_eq!(shown.each("code"), ["OUTCOME_UNKNOWN"]);
    assert_eq!(shown[0]["tool"], "shop.get");
    assert_eq!(shown[0]["detail"], Value::Null);

    world.skip(DAY + 1);
    assert!(activity(&world.admin).await.unknown_outcomes.is_empty());
}

#[tokio::test]
async fn only_the_newest_twenty_unknown_outcomes_are_shown() {
    let (world, shop, agent) = World::with_shop().await;
    for _ in 0..21 {
        lose_a_call(&shop, &agent).await;
    }

    let steps = world.admin.steps(&agent).await;
    let lost = steps.as_array().unwrap().iter().filter(|step| step["code"] == "OUTCOME_UNKNOWN");
    let newest: Vec<String> = lost.rev().take(20).map(|step| step.id()).collect();
    assert_eq!(world.admin.get("/v1/activity").await.ok()["unknown_outcomes"].each("id"), newest);
}

#[tokio::test]
async fn each_request_of_git_s_counts_once() {
    let shop = Workshop::open().await;
    begin_an_hour(&shop.world);
    for repository in ["web", "web", "web-secrets"] {
        let refs = format!("/git/forge/acme/{repository}.git/info/refs?service=git-upload-pack");
        shop.by_hand().get(&refs).await;
        shop.forge.login.lock().clear();
    }
    assert_eq!(counts(&activity(&shop.world.admin).await.hours[23]), [1, 1, 0, 1]);
}
