//! Tests of what the SQL guard passes, refuses and sends, for each engine.

use bawwab_model::Driver::{self, Mssql, Mysql, Oracle, Postgres};
use strum::IntoEnumIterator;

use super::{
    Guard,
    refused::{MAX_TOKENS, Reason},
    text::Text,
};

/// Each engine's cases of one kind, after those that they share. The database suite runs them too.
macro_rules! cases {
    ($kind:literal) => {
        [
            (Postgres, cases!("postgres", $kind)),
            (Mysql, cases!("mysql", $kind)),
            (Mssql, cases!("mssql", $kind)),
            (Oracle, cases!("oracle", $kind)),
        ]
    };
    ($engine:literal, $kind:literal) => {
        concat!(
            include_str!(concat!("../../../tests/sql/common.", $kind, ".sql")),
            include_str!(concat!("../../../tests/sql/", $engine, ".", $kind, ".sql")),
        )
    };
}

fn names(names: &[&str]) -> &'static [String] {
    names.iter().map(|&name| name.to_owned()).collect::<Vec<_>>().leak()
}

fn shop(driver: Driver) -> Guard<'static> {
    let tables = names(&["shop.customers", "shop.orders"]);
    Guard { driver, schemas: names(&["shop"]), tables, functions: &[] }
}

fn sent(driver: Driver, sql: &str) -> String {
    shop(driver).select(sql).unwrap().sql().to_owned()
}

fn refusal(driver: Driver, sql: &str) -> String {
    shop(driver).select(sql).unwrap_err().to_string()
}

#[test]
fn honest_queries_pass() {
    let mut wrong = Vec::new();
    for (driver, cases) in cases!("honest") {
        let queries: Vec<&str> = cases.lines().filter(|line| !line.starts_with("--")).collect();
        assert!(queries.len() >= 30);
        for sql in queries {
            if let Err(refused) = shop(driver).select(sql) {
                wrong.push(format!("{driver}: {sql}: {refused}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn what_could_write_or_reach_further_is_refused_with_its_reason() {
    let mut wrong = Vec::new();
    for (driver, cases) in cases!("refused") {
        let mut says = "";
        for line in cases.lines() {
            if line.starts_with("--") {
                says = line.split_once(", says: ").map_or("", |(_, words)| words);
                continue;
            }
            match shop(driver).select(line) {
                Err(refused) if refused.to_string().contains(says) => {}
                outcome => wrong.push(format!("{driver}: {line}: {outcome:?}")),
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn tables_are_sent_in_full_and_comments_are_not_sent() {
    let sql = "\u{feff}SELECT /*+ hint */ 'ع', o.id\r\nFROM -- all\r\n orders o;\n";
    for (driver, table) in [
        (Postgres, r#""shop"."orders""#),
        (Mysql, "`shop`.`orders`"),
        (Mssql, "[shop].[orders]"),
        (Oracle, r#""SHOP"."ORDERS""#),
    ] {
        assert_eq!(sent(driver, sql), format!("SELECT 'ع', o.id FROM {table} o"));
    }
}

#[test]
fn a_with_name_is_never_sent_where_a_table_could_answer_to_it() {
    assert_eq!(
        sent(Postgres, "WITH orders AS (SELECT * FROM orders) SELECT * FROM orders, orders b"),
        r#"WITH "with 1" AS (SELECT * FROM "shop"."orders") SELECT * FROM "with 1" "orders", "with 1" b"#
    );
    assert_eq!(
        sent(Mssql, "WITH salaries AS (SELECT * FROM salaries s) SELECT 1"),
        "WITH [with 1] AS (SELECT * FROM [with 1] s) SELECT 1"
    );
}

#[test]
fn what_is_sent_can_be_split_only_one_way() {
    assert_eq!(sent(Mysql, "SELECT 1--/**/1"), "SELECT 1 - - 1");
    assert_eq!(sent(Postgres, r"SELECT 'a\'"), r"SELECT E'a\\'");
    assert_eq!(sent(Postgres, r#"SELECT U&"a""#), r#"SELECT U & "a""#);
    for driver in Driver::iter() {
        assert!(refusal(driver, "SELECT 'a\0'").contains("NUL"));
    }
    assert!(refusal(Mssql, "SELECT 1 -- a\rFROM salaries").contains("carriage return"));
    assert!(refusal(Postgres, "SELECT 1 -- a\rFROM salaries").contains("The table salaries"));
}

#[test]
fn parameters_are_sent_as_written() {
    for (driver, parameter) in [(Postgres, "$1"), (Mysql, "?"), (Mssql, "@P1"), (Oracle, ":1")] {
        let sent = sent(driver, &format!("SELECT id FROM orders WHERE id = {parameter}"));
        assert!(sent.ends_with(&format!("id = {parameter}")), "{sent}");
    }
}

#[test]
fn size_and_depth_are_limited() {
    let sum = |terms: usize| format!("SELECT 1{}", " + 1".repeat(terms));
    let nested = format!("SELECT {}1{}", "(".repeat(200), ")".repeat(200));
    for driver in Driver::iter() {
        assert!(shop(driver).select(&sum(MAX_TOKENS / 2 - 1)).is_ok());
        assert!(refusal(driver, &sum(MAX_TOKENS / 2)).contains("too long"));
        assert!(refusal(driver, &format!("SELECT '{}'", "a".repeat(70_000))).contains("too long"));
        assert!(refusal(driver, &nested).contains("too deeply"));
    }
}

#[test]
fn no_depth_of_subqueries_overflows_the_stack() {
    let nested = |depth: usize| {
        format!("{}SELECT 1{}", "SELECT * FROM (".repeat(depth), ") t".repeat(depth))
    };
    let guard = shop(Postgres);
    let passing = (0..60).filter(|depth| guard.select(&nested(*depth)).is_ok()).count();
    assert!((20..50).contains(&passing), "{passing}");
}

#[test]
fn no_chain_overflows_the_stack() {
    for (driver, start, link, tokens, refusal) in [
        (Postgres, "SELECT 1 FROM orders", " JOIN orders", 2, None),
        (Postgres, "SELECT 1", " NOTNULL", 1, None),
        (Postgres, "SELECT 1::int", "[]", 2, None),
        (Mssql, "SELECT 1", " UNION SELECT 1", 3, None),
        (Oracle, "SELECT 1 FROM orders MATCH_RECOGNIZE(PATTERN", "(", 1, Some("EOF")),
        (Mysql, "SELECT 1 FROM JSON_TABLE('', '' COLUMNS(", "NESTED '' COLUMNS(", 4, Some("EOF")),
    ] {
        let longest = format!("{start}{}", link.repeat((MAX_TOKENS - 10) / tokens));
        match (shop(driver).select(&longest), refusal) {
            (Ok(_), None) => {}
            (Err(refused), Some(says)) if refused.to_string().contains(says) => {}
            (outcome, _) => panic!("{link}: {:?}", outcome.map(drop)),
        }
    }
}

#[test]
fn a_fuzzed_query_that_passes_is_sent_as_one_query() {
    for ((driver, honest), (_, refused)) in cases!("honest").into_iter().zip(cases!("refused")) {
        let cases = honest.lines().chain(refused.lines()).filter(|line| !line.starts_with("--"));
        let guard = shop(driver);
        bawwab_fuzz::texts(&cases.collect::<Vec<_>>(), |sql| {
            assert!(guard.execute(sql).is_err() || guard.select(sql).is_err());
            if let Ok(checked) = guard.select(sql) {
                let sent = Text::split(driver, checked.sql())
                    .and_then(|text| text.parse(|parser| parser.parse_query(), |_| Ok(())));
                // Full names make it longer.
                let is_query = matches!(sent, Ok(()) | Err(Reason::TooLong));
                assert!(is_query, "{driver}: {}", checked.sql());
            }
        });
    }
}

#[test]
fn one_write_to_allowed_tables_passes() {
    let merge = "MERGE INTO orders o USING customers c ON (o.customer_id = c.id) \
                 WHEN MATCHED THEN UPDATE SET status = c.city";
    for driver in Driver::iter() {
        for sql in [
            "INSERT INTO orders (id, status) VALUES (1, 'new');",
            "INSERT INTO shop.orders (id) SELECT id FROM customers",
            "UPDATE orders SET total = round(total * 2, 2) WHERE id = 1",
            "DELETE FROM orders WHERE customer_id IN (SELECT id FROM customers)",
            merge,
        ] {
            let checked = shop(driver).execute(sql).unwrap();
            assert!(!checked.sql().contains(" orders"), "{}", checked.sql());
        }
    }
    for (driver, sql) in [
        (Postgres, "INSERT INTO orders (id) VALUES (1) ON CONFLICT (id) DO NOTHING"),
        (Mysql, "INSERT INTO orders (id) VALUES (1) ON DUPLICATE KEY UPDATE id = VALUES(id)"),
        (Mysql, "DELETE o FROM orders o JOIN customers c ON c.id = o.customer_id"),
        (Mssql, "UPDATE o SET total = 0 FROM orders o JOIN customers c ON c.id = o.customer_id"),
    ] {
        shop(driver).execute(sql).unwrap();
    }
}

#[test]
fn a_write_that_reaches_further_is_refused() {
    for driver in Driver::iter() {
        for sql in [
            "SELECT * FROM orders",
            "DROP TABLE orders",
            "DELETE FROM orders; DELETE FROM customers",
            "INSERT INTO salaries (id) VALUES (1)",
            "INSERT INTO orders (id) SELECT amount FROM salaries",
            "REPLACE INTO orders (id) VALUES (1)",
            "UPDATE salaries SET amount = 0",
            "UPDATE salaries SET amount = 0 FROM orders",
            "UPDATE orders SET total = (SELECT max(amount) FROM salaries)",
            "UPDATE orders SET total = tidy(total)",
            "UPDATE orders SET total = 0 OUTPUT inserted.id INTO salaries",
            "DELETE FROM salaries",
            "DELETE salaries FROM orders",
            "DELETE FROM orders USING salaries",
            "MERGE INTO salaries s USING orders o ON (s.id = o.id) WHEN MATCHED THEN DELETE",
            "MERGE INTO orders o USING salaries s ON (s.id = o.id) WHEN MATCHED THEN DELETE",
            "WITH salaries AS (SELECT 1 AS id) DELETE FROM salaries",
        ] {
            assert!(shop(driver).execute(sql).is_err(), "{driver}: {sql}");
        }
    }
}

#[test]
fn an_admin_can_add_functions_and_types() {
    let guard = Guard { functions: names(&["shop.vat", "mood"]), ..shop(Postgres) };
    guard.select("SELECT Shop.VAT(total), 'glad'::mood FROM orders").unwrap();
    assert!(guard.select("SELECT other.vat(total) FROM orders").is_err());
    assert!(guard.select("SELECT other.mood(total) FROM orders").is_err());
}

#[test]
fn with_no_tables_listed_a_schema_is_allowed_whole() {
    let whole = |driver| Guard { schemas: names(&["shop", "hr"]), tables: &[], ..shop(driver) };
    let checked = whole(Postgres).select("SELECT * FROM pg_shadow, hr.staff").unwrap();
    assert_eq!(checked.sql(), r#"SELECT * FROM "shop"."pg_shadow", "hr"."staff""#);
    assert!(whole(Postgres).select("SELECT * FROM pg_catalog.pg_shadow").is_err());
    assert!(whole(Mssql).select("SELECT * FROM [#other]").is_err());
    assert!(whole(Mssql).select("SELECT * FROM [SysLogins ]").is_err());
    assert!(Guard { schemas: &[], ..whole(Mysql) }.select("SELECT * FROM orders").is_err());
}

#[test]
fn a_table_is_named_as_the_catalogue_spells_it() {
    for (driver, name, schema, table) in [
        (Postgres, " Orders\n", "shop", "orders"),
        (Mysql, "`shop`.orders", "shop", "orders"),
        (Mssql, "SHOP.[Orders]", "shop", "orders"),
        (Oracle, "shop.orders", "SHOP", "ORDERS"),
    ] {
        let guard = shop(driver);
        assert!(guard.tables(name).unwrap().contains(&(schema.to_owned(), table.to_owned())));
        assert!(guard.allows(schema, table));
        assert!(!guard.allows(schema, "salaries") && !guard.allows("other", table));
        for name in ["salaries", "orders o", "a.shop.orders", ""] {
            assert!(guard.tables(name).is_err(), "{driver}: {name}");
        }
    }
    assert!(!shop(Postgres).allows("shop", "Orders"));
}
