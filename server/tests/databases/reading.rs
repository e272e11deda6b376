//! What an agent can read, and what it cannot.

use bawwab_model::Driver;

use crate::{engine::*, support::*};

fn two_tables() -> Value {
    json!({"allowed_tables": ["shop.customers", "shop.orders"]})
}

/// `FROM` ten to the power of `tables` rows.
fn digits(tables: usize) -> String {
    (0..tables).map(|place| format!("shop.digits d{place}")).collect::<Vec<_>>().join(", ")
}

/// The schema's tables and the rows of those that the refused statements aim at.
async fn contents(agent: &Agent) -> Vec<Value> {
    let mut seen = vec![answer(agent, "all.schema.list", json!({})).await];
    for table in ["customers", "orders", "salaries"] {
        let sql = format!("SELECT * FROM shop.{table} ORDER BY id");
        seen.push(answer(agent, "all.query.select", json!({"sql": sql})).await);
    }
    seen
}

#[tokio::test]
async fn sql_that_could_write_or_reach_further_is_refused_and_changes_nothing() {
    for engine in engines().await {
        let (world, _, agent) = engine.behind_the_door(two_tables()).await;
        engine.connect(&world.admin, json!({"slug": "all"})).await;
        let before = contents(&agent).await;

        for sql in engine.cases("refused") {
            let refusal = agent.call("db.query.select", json!({"sql": sql})).await.json();
            assert_eq!(refusal["rule"]["kind"], "sql_guard", "{}: {sql}: {refusal}", engine.driver);
        }
        assert_eq!(contents(&agent).await, before);
    }
}

#[tokio::test]
async fn an_analysts_honest_queries_run() {
    for engine in engines().await {
        let (_world, _, agent) = engine.behind_the_door(two_tables()).await;
        let queries = engine.cases("honest");
        assert!(queries.len() >= 30);
        for sql in queries {
            assert!(select(&agent, &sql).await["rows"].is_array(), "{}: {sql}", engine.driver);
        }

        let sql = format!("SELECT name FROM customers WHERE city = {}", engine.placeholder());
        for (city, rows) in [("الرياض", json!([["Amal"]])), ("' OR ''='", json!([]))] {
            let found =
                answer(&agent, "db.query.select", json!({"sql": sql, "params": [city]})).await;
            assert_eq!(found["rows"], rows, "{}", engine.driver);
        }
    }
}

#[tokio::test]
async fn only_allowed_tables_are_shown_and_a_refusal_names_them() {
    for engine in engines().await {
        let (_world, _, agent) = engine.behind_the_door(two_tables()).await;
        let listed = answer(&agent, "db.schema.list", json!({})).await;
        let tables = listed["schemas"][0]["tables"].to_string().to_lowercase();
        assert_eq!(tables, r#"["customers","orders"]"#);

        let orders = answer(&agent, "db.table.describe", json!({"table": "orders"})).await;
        assert_eq!(orders["columns"].each("name")[1].to_lowercase(), "customer_id");
        let mut kinds = orders["keys"].each("kind");
        kinds.sort();
        assert_eq!(kinds, ["foreign", "primary"]);

        for (tool, arguments) in [
            ("db.table.describe", json!({"table": "salaries"})),
            ("db.query.select", json!({"sql": "SELECT * FROM salaries"})),
        ] {
            let said =
                agent.call(tool, arguments).await.refused("INVALID_ARGUMENTS").text("detail");
            assert!(said.contains("salaries") && said.contains("shop.orders"), "{said}");
        }
    }
}

#[tokio::test]
async fn each_common_column_type_keeps_its_value() {
    let everywhere =
        json!(["9007199254740993", "12345678901234567890.0123456789", "بوّاب", "AP8=", null]);
    let usual = |moment: &str| json!([moment, "2026-01-02", {"a": [1]}, "cross", 0.5]);
    for engine in engines().await {
        let (_world, _, agent) = engine.behind_the_door(json!({})).await;
        let more = match engine.driver {
            Driver::Postgres => {
                let own =
                    json!(["0f8fad5b-d9cb-469f-a165-70867728950e", [1, null, 3], true, "(1,2)"]);
                vec![usual("2026-01-02T06:04:05+03:00"), own]
            }
            Driver::Mysql => vec![usual("2026-01-02T06:04:05"), json!(["18446744073709551615"])],
            Driver::Mssql | Driver::Oracle => Vec::new(),
        };
        let row: Vec<&Value> =
            [&everywhere].into_iter().chain(&more).flat_map(|it| it.as_array().unwrap()).collect();
        assert_eq!(
            select(&agent, "SELECT * FROM samples").await["rows"],
            json!([row]),
            "{}",
            engine.driver
        );
    }
}

#[tokio::test]
async fn a_huge_result_is_cut_at_max_rows() {
    for engine in engines().await {
        let limits = json!({"max_rows": 10, "statement_timeout_ms": 60_000});
        let (_world, _, agent) = engine.behind_the_door(limits).await;
        // PostgreSQL would get through ten million rows in time, even if nothing stopped it.
        let huge = if engine.driver == Driver::Postgres { 10 } else { 7 };
        for (tables, truncated) in [(huge, true), (1, false)] {
            let page = select(&agent, &format!("SELECT d0.n FROM {}", digits(tables))).await;
            assert_eq!(page["rows"].as_array().unwrap().len(), 10);
            assert_eq!(page["truncated"], truncated, "{}", engine.driver);
        }
    }
}

#[tokio::test]
async fn a_row_too_long_for_a_page_ends_it() {
    let engines = engines().await.iter();
    for engine in engines.filter(|it| matches!(it.driver, Driver::Postgres | Driver::Mysql)) {
        let (_world, _, agent) = engine.behind_the_door(json!({})).await;
        let sql = "SELECT id, repeat('x', (id - 1) * 5000000) AS body FROM customers ORDER BY id";
        let page = json!({"columns": ["id", "body"], "rows": [[1, ""]], "truncated": true});
        assert_eq!(select(&agent, sql).await, page, "{}", engine.driver);

        let page = json!({"columns": ["id"], "rows": [], "truncated": false});
        assert_eq!(select(&agent, "SELECT id FROM customers WHERE id < 0").await, page);
    }
}

#[tokio::test]
async fn a_cut_result_keeps_its_order_and_columns_of_one_name() {
    for engine in engines().await {
        let (_world, _, agent) = engine.behind_the_door(json!({"max_rows": 2})).await;
        let sql = "SELECT a.id, b.id FROM customers a, customers b WHERE a.id < 3 AND b.id < 3 \
                   ORDER BY a.id DESC, b.id";
        let page = select(&agent, sql).await;
        assert_eq!(page["columns"].to_string().to_lowercase(), r#"["id","id"]"#);
        assert_eq!(page["rows"], json!([[2, 1], [2, 2]]), "{}", engine.driver);
        assert_eq!(page["truncated"], true);
    }
}

#[tokio::test]
async fn a_query_that_would_run_for_hours_is_stopped_and_the_next_one_runs() {
    for engine in engines().await {
        let (_world, _, agent) =
            engine.behind_the_door(json!({"statement_timeout_ms": 2000})).await;
        let terms: Vec<String> = (0..12).map(|place| format!("d{place}.n")).collect();
        let sql = format!("SELECT max({}) FROM {}", terms.join(" + "), digits(12));
        let result = agent.call("db.query.select", json!({"sql": sql})).await.ok();
        assert_eq!(result["isError"], true, "{}: {result}", engine.driver);
        assert!(result["content"][0].text("text").contains("timeout"), "{result}");
        assert_eq!(select(&agent, "SELECT count(*) FROM digits").await["rows"], json!([[10]]));
    }
}
