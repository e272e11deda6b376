//! Which calls are synced to disk. No test can cut the power, so a trigger notes how each was written.

use crate::support::*;

const WATCH_SQLITE: &str = "
    CREATE TABLE unsynced (step TEXT);
    CREATE TRIGGER watch BEFORE INSERT ON calls BEGIN
        INSERT INTO unsynced SELECT NEW.outcome || ' ' || NEW.tool FROM pragma_synchronous
        WHERE synchronous < 2;
    END";

const WATCH_POSTGRES: &str = "
    CREATE TABLE unsynced (step TEXT);
    CREATE FUNCTION watch() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO unsynced SELECT NEW.outcome || ' ' || NEW.tool
        WHERE current_setting('synchronous_commit') = 'off';
        RETURN NULL;
    END $$;
    CREATE TRIGGER watch AFTER INSERT OR UPDATE ON calls FOR EACH ROW EXECUTE FUNCTION watch()";

#[tokio::test]
async fn of_the_calls_that_are_sent_only_a_plain_read_on_sqlite_is_not_synced() {
    let world = World::start().await;
    let admin = &world.admin;
    let shop = Upstream::start(["get", "get_payroll", "refund"].map(tool)).await;
    let connector = admin.connect("shop", &shop).await;
    admin.review(&connector, "refund", json!({"policy": "read"})).await.ok();
    admin.review(&connector, "get_payroll", json!({"policy": "approve"})).await.ok();
    let agent = admin.agent(&["shop.*"]).await;
    let (watch, expected) = match world.data.database_url {
        Some(_) => (WATCH_POSTGRES, vec![]),
        None => (WATCH_SQLITE, vec!["running shop.get", "succeeded shop.get"]),
    };
    tamper(&world, watch).await;

    agent.call("shop.get", json!({})).await.ok();
    agent.call("shop.refund", json!({})).await.ok();
    let approval = agent.call("shop.get_payroll", json!({})).await.held();
    admin.approve(&approval).await.ok();
    admin.settled(&approval).await;

    assert_eq!(shop.called(), ["get", "refund", "get_payroll"]);
    let mut database = world.data.connect().await;
    let unsynced = sqlx::query_scalar("SELECT step FROM unsynced ORDER BY step");
    let unsynced: Vec<String> = unsynced.fetch_all(&mut database).await.unwrap();
    assert_eq!(unsynced, expected);
}

#[tokio::test]
async fn on_sqlite_a_synced_commit_follows_a_read_unasked() {
    let (world, _, agent) = World::with_shop().await;
    agent.call("shop.get", json!({})).await.ok();
    let syncs = async || {
        let mut database = world.data.connect().await;
        sqlx::query_scalar::<_, i64>("SELECT syncs FROM installation")
            .fetch_one(&mut database)
            .await
            .unwrap()
    };
    let before = syncs().await;
    agent.call("shop.get", json!({})).await.ok();
    match world.data.database_url {
        Some(_) => assert_eq!(syncs().await, 0, "PostgreSQL syncs every commit itself"),
        None => eventually("the sync", async || (syncs().await > before).then_some(())).await,
    }
}

#[tokio::test]
async fn a_read_waits_for_another_process_that_is_writing() {
    let (world, shop, agent) = World::with_shop().await;
    agent.call("shop.get", json!({})).await.ok();
    let lock = match world.data.database_url {
        Some(_) => "BEGIN; LOCK TABLE calls",
        None => "BEGIN IMMEDIATE",
    };
    let mut other = world.data.connect().await;
    sqlx::raw_sql(lock).execute(&mut other).await.unwrap();
    let (answer, ()) = tokio::join!(agent.call("shop.get", json!({})), async {
        tokio::time::sleep(std::time::Duration::from_millis(300)).await;
        assert_eq!(shop.called().len(), 1);
        sqlx::raw_sql("COMMIT").execute(&mut other).await.unwrap();
    });
    answer.ok();
    assert_eq!(world.admin.list("/v1/calls?outcome=succeeded").await.each("tool"), ["shop.get"; 2]);
}
