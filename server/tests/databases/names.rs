//! What one tool gives works as another's input, and a name that is wrong gets a plain reason.

use bawwab_model::Driver;

use crate::{engine::*, support::*};

#[tokio::test]
async fn each_listed_table_can_be_described_and_then_read() {
    for engine in engines().await {
        let (_world, _, agent) = engine.behind_the_door(json!({})).await;
        let listed = answer(&agent, "db.schema.list", json!({})).await;
        let mut tables = listed["schemas"][0]["tables"].as_array().unwrap().clone();
        tables.retain(|name| name.as_str().unwrap().to_lowercase().contains("account"));
        assert_eq!(tables.len(), 2, "{listed}");

        for name in tables {
            let described = answer(&agent, "db.table.describe", json!({"table": name})).await;
            assert_eq!(described["table"], name);
            let written = |it: &Value, key: &str| {
                it.get("sql_name").unwrap_or(&it[key]).as_str().unwrap().to_owned()
            };
            let (column, table) =
                (written(&described["columns"][0], "name"), written(&described, "table"));
            select(&agent, &format!("SELECT {column} FROM {table}")).await;
        }
    }
}

#[tokio::test]
async fn a_timestamp_that_was_read_finds_its_row() {
    for engine in
        engines().await.iter().filter(|it| matches!(it.driver, Driver::Postgres | Driver::Mysql))
    {
        let (world, _, agent) = engine.behind_the_door(json!({})).await;
        let at =
            select(&agent, "SELECT at FROM sales WHERE total = 100").await["rows"][0][0].take();
        let place = engine.placeholder();

        let query =
            json!({"sql": format!("SELECT total FROM sales WHERE at = {place}"), "params": [at]});
        assert_eq!(answer(&agent, "db.query.select", query).await["rows"], json!([[100]]));
        let write = json!({"sql": format!("UPDATE sales SET at = {place} WHERE total = 100"), "params": [at]});
        let held = agent.call("db.query.execute", write).await.held();
        world.admin.approve(&held).await.ok();
        let done = agent.collect(&held).await.ok();
        assert_eq!(done["structuredContent"]["rows_affected"], 1, "{done}");
    }
}

#[tokio::test]
async fn a_schema_that_does_not_exist_is_named() {
    for engine in engines().await {
        let (world, _, agent) =
            engine.behind_the_door(json!({"allowed_schemas": ["shop", "shpo"]})).await;
        let listed = answer(&agent, "db.schema.list", json!({})).await;
        assert!(listed["schemas"][1].text("error").contains("no schema `shpo`"), "{listed}");

        let new = engine.definition(&json!({"slug": "other", "allowed_schemas": ["shpo"]}));
        let id = world.admin.post("/v1/connectors", new).await.ok().id();
        let found = world.admin.check(&format!("/v1/connectors/{id}")).await;
        assert_eq!(found["health"], "broken");
        assert!(found.text("last_error").contains("no schema `shpo`"), "{found}");
    }
}
