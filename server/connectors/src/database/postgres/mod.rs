//! PostgreSQL. A statement is prepared with `PREPARE` and run with `EXECUTE`, so that the server
//! reads and writes every type as text. The driver is not sqlx, which forces a session into UTC.

mod tls;
mod values;
mod wire;

use std::{collections::HashMap, pin::pin};

use async_trait::async_trait;
use bawwab_model::Fault;
use futures::TryStreamExt;
use serde_json::Value;
use tokio_postgres::{
    Client, Config, NoTls, SimpleQueryMessage, SimpleQueryRow,
    config::SslMode,
    error::{DbError, Severity},
};
use tokio_util::task::AbortOnDropHandle;

use self::wire::LONGEST_ROW;
use super::{
    login::Dial,
    page::{MOST_BYTES, Page},
    session::{Access, Catalogue, Error, Session, Statement},
};

pub const CATALOGUE: Catalogue = Catalogue {
    superuser: "SELECT 1 FROM pg_roles WHERE rolname = current_user AND rolsuper",
    schemas: "SELECT nspname FROM pg_namespace WHERE lower(nspname) = lower($1)",
    tables: "SELECT n.nspname, c.relname
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE lower(n.nspname) = lower($1) AND c.relkind IN ('r', 'p', 'v', 'm', 'f')
        ORDER BY 2",
    columns: "SELECT a.attname, format_type(a.atttypid, a.atttypmod),
            CASE WHEN a.attnotnull THEN 'NO' ELSE 'YES' END
        FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid
        JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE n.nspname = $1 AND c.relname = $2 AND a.attnum > 0 AND NOT a.attisdropped
        ORDER BY a.attnum",
    keys: "SELECT k.conname,
            CASE k.contype WHEN 'p' THEN 'primary' WHEN 'u' THEN 'unique' ELSE 'foreign' END,
            a.attname, fn.nspname, f.relname, fa.attname
        FROM pg_constraint k JOIN pg_class c ON c.oid = k.conrelid
        JOIN pg_namespace n ON n.oid = c.relnamespace
        CROSS JOIN unnest(k.conkey, k.confkey) WITH ORDINALITY AS part (own, far, place)
        JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = part.own
        LEFT JOIN pg_class f ON f.oid = k.confrelid
        LEFT JOIN pg_namespace fn ON fn.oid = f.relnamespace
        LEFT JOIN pg_attribute fa ON fa.attrelid = f.oid AND fa.attnum = part.far
        WHERE n.nspname = $1 AND c.relname = $2 AND k.contype IN ('p', 'u', 'f')
        ORDER BY k.conname, part.place",
};

/// Goes with a transaction's end, after which a pooler gives its backend to someone else.
const TIDY: &str = "SELECT pg_advisory_unlock_all(); DEALLOCATE ALL";
const QUOTING: &str =
    "A name with capitals needs double quotes, as in table.describe's `sql_name`.";
const PARAMETERS: &str =
    "SELECT unnest(parameter_types)::text FROM pg_prepared_statements WHERE name = 'bawwab'";
/// Each array type and its element type, leaving out the one that every table has.
const ARRAYS: &str = "SELECT typarray, CASE typtype WHEN 'd' THEN typbasetype ELSE oid END
    FROM pg_type WHERE typarray <> 0 AND typtype <> 'c' AND typdelim = ','";

/// A session with PostgreSQL.
pub struct Postgres {
    client: Client,
    columns: wire::Columns,
    /// Ended with the session, or it would go on reading a result that nobody wants.
    _connection: AbortOnDropHandle<()>,
    /// Set in each transaction, since a pooler may give each a different backend.
    settings: String,
}

impl Postgres {
    pub async fn connect(dial: &Dial<'_>) -> Result<Self, Error> {
        let columns = wire::Columns::default();
        let (client, connection) = Config::new()
            .user(&dial.login.username)
            .password(dial.login.password())
            .dbname(dial.system.database.to_string())
            .application_name("bawwab")
            // The stream is under TLS already, if it is to be.
            .ssl_mode(SslMode::Disable)
            .connect_raw(wire::open(dial, columns.clone()).await?, NoTls)
            .await?;
        // Without the schema, an extension's operators are lost: `citext` would compare as text.
        let settings = format!(
            "SET LOCAL search_path = pg_catalog, \"{}\", pg_temp; SET LOCAL statement_timeout = {};
             SET LOCAL standard_conforming_strings = on; SET LOCAL bytea_output = hex;
             SET LOCAL datestyle = ISO; DEALLOCATE ALL",
            dial.schema.replace('"', "\"\""),
            dial.statement_timeout.as_millis(),
        );
        let _connection = AbortOnDropHandle::new(tokio::spawn(async { drop(connection.await) }));
        Ok(Self { client, columns, _connection, settings })
    }

    /// Prepares `sql` for the statement's parameters, and returns the command that runs it.
    async fn prepare(&mut self, sql: &str, statement: Statement<'_>) -> Result<String, Error> {
        // This uses the extended protocol, in which the server takes only one statement.
        self.client.query_typed(&format!("PREPARE bawwab AS {sql}"), &[]).await?;
        let types = self.fetch(PARAMETERS).await?;
        statement.expect_params(types.len())?;
        let mut literals = Vec::new();
        for (param, kind) in statement.params.iter().zip(&types) {
            literals.push(values::literal(param, kind.try_get(0)?.unwrap_or_default())?);
        }
        Ok(match literals.as_slice() {
            [] => "EXECUTE bawwab".to_owned(),
            _ => format!("EXECUTE bawwab ({})", literals.join(", ")),
        })
    }

    async fn run(&mut self, sql: String) -> Result<u64, Error> {
        match self.client.simple_query(&sql).await?.pop() {
            Some(SimpleQueryMessage::CommandComplete(rows)) => Ok(rows),
            _ => {
                Err(Error::fault(Fault::Malformed, "it did not say that the command was complete"))
            }
        }
    }

    async fn fetch(&mut self, sql: &str) -> Result<Vec<SimpleQueryRow>, Error> {
        Ok(self.client.simple_query(sql).await?.into_iter().filter_map(row_in).collect())
    }
}

#[async_trait]
impl Session for Postgres {
    async fn begin(&mut self, access: Access) -> Result<(), Error> {
        let begin = match access {
            Access::Read => format!("BEGIN READ ONLY; {}", self.settings),
            Access::Write => format!("BEGIN; {}", self.settings),
        };
        self.run(begin).await.map(drop)
    }

    async fn rows(&mut self, statement: Statement<'_>, max_rows: usize) -> Result<Page, Error> {
        let execute = self.prepare(&limited(statement.sql(), max_rows), statement).await?;
        let mut arrays = HashMap::new();
        for row in self.fetch(ARRAYS).await? {
            let oid = |place: usize| row.get(place)?.parse::<u32>().ok();
            arrays.extend(oid(0).zip(oid(1)));
        }
        let mut page = Page::new(Vec::new(), max_rows);
        let mut messages = pin!(self.client.simple_query_raw(&execute).await?);
        while !page.truncated
            && let Some(message) = messages.try_next().await?
        {
            let Some(row) = row_in(message) else { continue };
            let mut cells = read(&row, &self.columns.lock(), &arrays)?;
            match cells.pop() {
                Some(Value::Bool(true)) => page.offer(cells),
                _ => page.truncated = true,
            }
        }
        page.columns = self.columns.lock().iter().map(|(name, _)| name.clone()).collect();
        // It is the one that `limited` added.
        page.columns.pop();
        Ok(page)
    }

    async fn change(&mut self, statement: Statement<'_>) -> Result<u64, Error> {
        let execute = self.prepare(statement.sql(), statement).await?;
        self.run(execute).await
    }

    async fn commit(&mut self) -> Result<(), Error> {
        self.run(format!("{TIDY}; COMMIT")).await.map(drop)
    }

    async fn roll_back(&mut self) -> Result<(), Error> {
        self.run(format!("ROLLBACK; {TIDY}")).await.map(drop)
    }

    async fn reset(&mut self) -> Result<bool, Error> {
        self.run("DISCARD ALL".to_owned()).await.map(|_| true)
    }
}

/// Wraps a query in a `LIMIT`, since `EXECUTE` computes its whole result before it sends a row, and
/// no cursor can be declared for it. One extra row shows that the page is truncated.
///
/// The driver buffers a whole row, and an aggregate can put a table in one. So a last column says
/// whether the row is short enough, and one that is not comes as nulls.
fn limited(query: &str, max_rows: usize) -> String {
    let limit = max_rows.min(MOST_BYTES) + 1;
    format!(
        "SELECT kept.*, size.fits FROM (SELECT * FROM ({query}) AS page LIMIT {limit}) AS page
         CROSS JOIN LATERAL (SELECT octet_length(ROW(page.*)::text) <= {LONGEST_ROW}) AS size (fits)
         LEFT JOIN LATERAL (SELECT page.* WHERE size.fits) AS kept ON true"
    )
}

fn row_in(message: SimpleQueryMessage) -> Option<SimpleQueryRow> {
    if let SimpleQueryMessage::Row(row) = message { Some(row) } else { None }
}

fn read(
    row: &SimpleQueryRow,
    columns: &[(String, u32)],
    arrays: &HashMap<u32, u32>,
) -> Result<Vec<Value>, Error> {
    let mut cells = Vec::new();
    for (place, &(_, kind)) in columns.iter().enumerate() {
        let text = row.try_get(place)?;
        let cell = text.map(|text| match arrays.get(&kind) {
            Some(&element) => values::array(text, element),
            None => values::scalar(text, kind),
        });
        cells.push(cell.unwrap_or_default());
    }
    Ok(cells)
}

impl From<tokio_postgres::Error> for Error {
    fn from(error: tokio_postgres::Error) -> Self {
        match (error.as_db_error(), std::error::Error::source(&error)) {
            (Some(said), _) => refusal(said),
            (None, Some(cause)) => Self::fault(Fault::Unreachable, format!("{error}: {cause}")),
            (None, None) => Self::fault(Fault::Unreachable, error),
        }
    }
}

fn refusal(said: &DbError) -> Error {
    let (code, message) = (said.code().code(), said.message());
    match said.parsed_severity() {
        // PgBouncer gives every error of its own the same code.
        _ if code.starts_with("28")
            || code == "08P01" && message.contains("authentication failed") =>
        {
            Error::fault(Fault::CredentialRejected, message)
        }
        Some(Severity::Fatal | Severity::Panic) => Error::fault(Fault::ServerError, message),
        // The error's detail is left out: it can quote a row of a table that is not allowed.
        _ => Error::Refused(
            match said.hint().or(matches!(code, "42P01" | "42703").then_some(QUOTING)) {
                Some(hint) => format!("{message} (SQLSTATE {code}). {hint}"),
                None => format!("{message} (SQLSTATE {code})"),
            },
        ),
    }
}
