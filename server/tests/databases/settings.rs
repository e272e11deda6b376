//! A statement means what it means in the database's own client, and leaves nothing behind.
//! `.ci/with-postgres` and `.ci/with-mysql` set their servers to +03:00.

use bawwab_model::Driver;

use crate::{engine::*, support::*};

/// Those whose set-up scripts have the tables for these tests.
async fn local() -> impl Iterator<Item = &'static Engine> {
    engines().await.iter().filter(|it| matches!(it.driver, Driver::Postgres | Driver::Mysql))
}

#[tokio::test]
async fn a_date_is_read_in_the_servers_own_time_zone() {
    for engine in local().await {
        let (_world, _, agent) = engine.behind_the_door(json!({})).await;
        let found =
            select(&agent, "SELECT total FROM sales WHERE at >= '2026-03-01' ORDER BY total").await;
        assert_eq!(found["rows"], json!([[5], [100]]), "{}", engine.driver);
    }
}

#[tokio::test]
async fn a_lock_does_not_outlast_the_statement_that_took_it() {
    for engine in local().await {
        let (_first_world, _, first) = engine.behind_the_door(json!({})).await;
        let (_second_world, _, second) = engine.behind_the_door(json!({})).await;
        for agent in [&first, &second] {
            let takes_it = async || {
                (select(agent, "SELECT got FROM locker").await["rows"] == json!([[1]]))
                    .then_some(())
            };
            eventually("the lock to be free", takes_it).await;
        }
    }
}

#[tokio::test]
async fn postgres_keeps_its_order_of_day_and_month_and_its_errors_are_cut() {
    let engine = local().await.find(|it| it.driver == Driver::Postgres).unwrap();
    let (_world, _, agent) = engine.behind_the_door(json!({})).await;
    assert_eq!(select(&agent, "SELECT '01/02/2026'::date").await["rows"], json!([["2026-02-01"]]));

    let failed =
        agent.call("db.query.select", json!({"sql": "SELECT body::int FROM huge"})).await.ok();
    let said = failed["content"][0].text("text");
    assert!(
        said.len() < 5000 && said.starts_with("invalid input syntax") && said.contains("22P02"),
        "{said:.200}"
    );
}

#[tokio::test]
async fn mysql_refuses_a_zero_date_that_its_mode_forbids() {
    let engine = local().await.find(|it| it.driver == Driver::Mysql).unwrap();
    let (world, _, agent) = engine.behind_the_door(json!({})).await;
    let sql = "INSERT INTO sales (at, total) VALUES ('0000-00-00', 1)";
    let held = agent.call("db.query.execute", json!({"sql": sql})).await.held();
    world.admin.approve(&held).await.ok();
    assert!(agent.collect(&held).await.ok()["content"][0].text("text").contains("error 1292"));
}
