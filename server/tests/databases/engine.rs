//! The databases under test. Each has the schema `shop`, from `server/tests/sql`.

use std::{env, fs};

use bawwab_model::Driver;
use sqlx::{AnyConnection, AssertSqlSafe, Connection};
use tokio::sync::OnceCell;
use url::Url;

use crate::support::*;

pub struct Engine {
    pub driver: Driver,
    pub url: Url,
}

/// The address of a server that `make test-databases` has started.
pub fn address_of(server: &str) -> Url {
    let variable = format!("BAWWAB_TEST_{server}_URL");
    let url = env::var(&variable)
        .unwrap_or_else(|_| panic!("set {variable}, or run `make test-databases`"));
    url.parse().unwrap()
}

/// Makes an empty database in PostgreSQL, and gives its own address and its address at PgBouncer.
pub async fn pooled_database(name: &str) -> [Url; 2] {
    sqlx::any::install_default_drivers();
    let mut connection = AnyConnection::connect(address_of("POSTGRES").as_str()).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(format!("CREATE DATABASE {name}")))
        .execute(&mut connection)
        .await
        .unwrap();
    ["POSTGRES", "PGBOUNCER"].map(|server| address_of(server).join(name).unwrap())
}

/// PostgreSQL directly and through PgBouncer in both its modes, MySQL, MariaDB, and any other that is named.
pub async fn engines() -> &'static [Engine] {
    static ENGINES: OnceCell<Vec<Engine>> = OnceCell::const_new();
    let named = |driver: Driver| {
        let url = env::var(format!("BAWWAB_TEST_{driver}_URL").to_uppercase()).ok()?;
        Some(Engine { driver, url: url.parse().unwrap() })
    };
    let find = || async {
        let mut engines = Vec::new();
        for (driver, server) in
            [(Driver::Postgres, "POSTGRES"), (Driver::Mysql, "MYSQL"), (Driver::Mysql, "MARIADB")]
        {
            let url = address_of(server);
            fill(driver, &url).await;
            engines.push(Engine { driver, url });
        }
        for name in ["by_session", "by_transaction"] {
            let [direct, url] = pooled_database(name).await;
            fill(Driver::Postgres, &direct).await;
            engines.push(Engine { driver: Driver::Postgres, url });
        }
        engines.extend([Driver::Mssql, Driver::Oracle].into_iter().filter_map(named));
        engines
    };
    ENGINES.get_or_init(find).await.as_slice()
}

async fn fill(driver: Driver, url: &Url) {
    sqlx::any::install_default_drivers();
    let mut connection = AnyConnection::connect(url.as_str()).await.unwrap();
    let sql = script(&format!("{driver}.tables")) + script("common.rows").as_str();
    sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut connection).await.unwrap();
}

fn script(name: &str) -> String {
    fs::read_to_string(format!("{}/tests/sql/{name}.sql", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

impl Engine {
    /// Its `honest` or its `refused` statements.
    pub fn cases(&self, kind: &str) -> Vec<String> {
        let all = [script(&format!("common.{kind}")), script(&format!("{}.{kind}", self.driver))];
        let lines = all.iter().flat_map(|script| script.lines());
        lines.filter(|line| !line.starts_with("--")).map(str::to_owned).collect()
    }

    pub fn placeholder(&self) -> &'static str {
        match self.driver {
            Driver::Postgres => "$1",
            Driver::Mysql => "?",
            Driver::Mssql => "@P1",
            Driver::Oracle => ":1",
        }
    }

    pub fn credentials(&self) -> Value {
        json!({"username": self.url.username(), "password": self.url.password()})
    }

    /// The body that makes the connector `db`, with `changes` to it.
    pub fn definition(&self, changes: &Value) -> Value {
        let mut new = json!({
            "slug": "db", "driver": self.driver, "host": self.url.host_str(),
            "port": self.url.port(), "database": self.url.path().trim_start_matches('/'),
            "tls": "off", "credentials": self.credentials(), "allowed_schemas": ["shop"],
        });
        new.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        new
    }

    /// Makes that connector and activates it. Answers with its path.
    pub async fn connect(&self, admin: &Client, changes: Value) -> String {
        let made = admin.post("/v1/connectors", self.definition(&changes)).await.ok();
        let path = format!("/v1/connectors/{}", made.id());
        admin.activate(&path).await;
        path
    }

    /// A Bawwab in front of it, the connector's path, and an agent that is granted everything.
    pub async fn behind_the_door(&self, changes: Value) -> (World, String, Agent) {
        let world = World::start().await;
        let connector = self.connect(&world.admin, changes).await;
        let agent = world.admin.agent(&["*"]).await;
        (world, connector, agent)
    }
}

/// What a call that must succeed gives.
pub async fn answer(agent: &Agent, tool: &str, arguments: Value) -> Value {
    let mut result = agent.call(tool, arguments.clone()).await.ok();
    assert_ne!(result["isError"], true, "{arguments}: {result}");
    result["structuredContent"].take()
}

pub async fn select(agent: &Agent, sql: &str) -> Value {
    answer(agent, "db.query.select", json!({"sql": sql})).await
}
