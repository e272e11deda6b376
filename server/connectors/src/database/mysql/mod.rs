//! MySQL and MariaDB.

mod values;

use async_trait::async_trait;
use bawwab_model::{Fault, TlsMode};
use futures::TryStreamExt;
use sqlx::{
    AssertSqlSafe, Column, ConnectOptions, Connection, Either, Executor, Row, SqlSafeStr,
    Statement as _,
    mysql::{MySqlConnectOptions, MySqlConnection, MySqlDatabaseError, MySqlSslMode},
};

use super::{
    login::Dial,
    page::Page,
    session::{Access, Catalogue, Error, Session, Statement},
};

pub const CATALOGUE: Catalogue = Catalogue {
    superuser: "SELECT 1 FROM information_schema.user_privileges
        WHERE privilege_type IN ('SUPER', 'FILE', 'CREATE USER')
            AND REPLACE(grantee, '''', '') = CURRENT_USER() LIMIT 1",
    schemas: "SELECT schema_name FROM information_schema.schemata
        WHERE LOWER(schema_name) = LOWER(?)",
    tables: "SELECT table_schema, table_name FROM information_schema.tables
        WHERE LOWER(table_schema) = LOWER(?) ORDER BY 2",
    columns: "SELECT column_name, column_type, is_nullable FROM information_schema.columns
        WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position",
    keys: "SELECT constraint_name,
            CASE WHEN referenced_table_name IS NOT NULL THEN 'foreign'
                WHEN constraint_name = 'PRIMARY' THEN 'primary' ELSE 'unique' END,
            column_name, referenced_table_schema, referenced_table_name, referenced_column_name
        FROM information_schema.key_column_usage
        WHERE table_schema = ? AND table_name = ? ORDER BY 1, 2, ordinal_position",
};

/// The modes that are not kept, since they would read a statement in another way than the guard.
const OTHER_GRAMMARS: [&str; 8] =
    ["ANSI_QUOTES", "ANSI", "DB2", "MAXDB", "MSSQL", "ORACLE", "POSTGRESQL", "IGNORE_SPACE"];

/// A session with MySQL or MariaDB.
pub struct Mysql {
    connection: MySqlConnection,
    id: u64,
    options: MySqlConnectOptions,
    /// The server's own client would take `"a"` for a name, and this session takes it for text.
    quotes_names: bool,
}

impl Mysql {
    pub async fn connect(dial: &Dial<'_>) -> Result<Self, Error> {
        let mut options = MySqlConnectOptions::new()
            .host(&dial.address.ip().to_string())
            .tls_sni_servername(&dial.system.host)
            .port(dial.address.port())
            .database(&dial.system.database)
            .username(&dial.login.username)
            .ssl_mode(match dial.system.tls {
                TlsMode::Verify => MySqlSslMode::VerifyIdentity,
                TlsMode::Require => MySqlSslMode::Required,
                TlsMode::Off => MySqlSslMode::Disabled,
            })
            .ssl_ca_from_pem(dial.private_ca.as_deref().unwrap_or_default().to_vec())
            .timezone(None)
            .pipes_as_concat(false)
            .no_engine_substitution(false)
            .statement_cache_capacity(0)
            .disable_statement_logging();
        if !dial.login.password().is_empty() {
            options = options.password(dial.login.password());
        }
        let mut connection = MySqlConnection::connect_with(&options).await?;
        let server =
            connection.fetch_one("SELECT CONNECTION_ID(), VERSION(), @@SESSION.sql_mode").await?;
        let timeout = if server.try_get_unchecked::<&str, _>(1)?.contains("MariaDB") {
            format!("max_statement_time = {}", dial.statement_timeout.as_secs_f64())
        } else {
            format!("max_execution_time = {}", dial.statement_timeout.as_millis())
        };
        let mut modes: Vec<&str> = server.try_get_unchecked::<&str, _>(2)?.split(',').collect();
        let quotes_names = modes.contains(&"ANSI_QUOTES");
        modes.retain(|mode| !OTHER_GRAMMARS.contains(mode) && !mode.contains(['\'', '\\']));
        let mut session =
            Self { connection, id: server.try_get_unchecked(0)?, options, quotes_names };
        session.run(format!("SET sql_mode = '{}', {timeout}", modes.join(","))).await?;
        Ok(session)
    }

    /// Validates the statement's parameters, and returns its columns.
    async fn describe(&mut self, statement: Statement<'_>) -> Result<Vec<String>, Error> {
        if self.quotes_names && statement.sql().contains('"') {
            return Err(Error::refused(
                "this server has `ANSI_QUOTES`, so `\"` is unclear: quote names with backticks, and pass such text in `params`",
            ));
        }
        let sql = AssertSqlSafe(statement.sql().to_owned()).into_sql_str();
        let described = self.connection.prepare(sql).await?;
        if let Some(Either::Right(placeholders)) = described.parameters() {
            statement.expect_params(placeholders)?;
        }
        Ok(described.columns().iter().map(|column| column.name().to_owned()).collect())
    }

    async fn run(&mut self, sql: String) -> Result<(), Error> {
        self.connection.execute(AssertSqlSafe(sql)).await?;
        Ok(())
    }
}

#[async_trait]
impl Session for Mysql {
    async fn begin(&mut self, access: Access) -> Result<(), Error> {
        let begin = match access {
            Access::Read => "START TRANSACTION READ ONLY",
            Access::Write => "START TRANSACTION",
        };
        self.run(begin.to_owned()).await
    }

    async fn rows(&mut self, statement: Statement<'_>, max_rows: usize) -> Result<Page, Error> {
        let mut page = Page::new(self.describe(statement).await?, max_rows);
        let mut rows = self.connection.fetch(values::bound(statement));
        while !page.truncated
            && let Some(row) = rows.try_next().await?
        {
            page.offer(values::read(&row)?);
        }
        Ok(page)
    }

    async fn change(&mut self, statement: Statement<'_>) -> Result<u64, Error> {
        self.describe(statement).await?;
        Ok(self.connection.execute(values::bound(statement)).await?.rows_affected())
    }

    async fn commit(&mut self) -> Result<(), Error> {
        self.run("COMMIT".to_owned()).await
    }

    async fn roll_back(&mut self) -> Result<(), Error> {
        self.run("ROLLBACK".to_owned()).await
    }

    /// Kills the session from another one, since MySQL's own timeout covers only queries.
    async fn stop(&mut self) -> Result<(), Error> {
        let mut other = MySqlConnection::connect_with(&self.options).await?;
        other.execute(AssertSqlSafe(format!("KILL {}", self.id))).await?;
        Ok(other.close().await?)
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        match error {
            sqlx::Error::Database(said) => {
                said.try_downcast_ref().map_or_else(|| Self::refused(said.message()), refusal)
            }
            sqlx::Error::Tls(why) => Self::tls(why),
            sqlx::Error::Io(why) => why.into(),
            other => Self::fault(Fault::Malformed, other),
        }
    }
}

fn refusal(said: &MySqlDatabaseError) -> Error {
    let (number, message) = (said.number(), said.message());
    match number {
        // The login is denied, barred from this host or database, expired or locked.
        1044 | 1045 | 1130 | 1698 | 1820 | 1862 | 3118 | 4151 => {
            Error::fault(Fault::CredentialRejected, message)
        }
        // The server is stopping, a commit failed midway, or the session was killed.
        1053 | 1180 | 1927 => Error::fault(Fault::ServerError, message),
        1969 | 3024 => Error::TimedOut,
        _ => Error::Refused(format!("{message} (error {number})")),
    }
}
