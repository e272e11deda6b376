//! SQL Server. It has no read-only transaction, so a query's is only rolled back.

mod values;

use std::io::ErrorKind;

use async_trait::async_trait;
use bawwab_model::{Fault, TlsMode};
use futures::TryStreamExt;
use tiberius::{AuthMethod, Client, Config, EncryptionLevel, Query, error::Error as TdsError};
use tokio::net::TcpStream;
use tokio_util::compat::{Compat, TokioAsyncWriteCompatExt};

use super::{
    login::Dial,
    page::Page,
    session::{Access, Catalogue, Error, Session, Statement},
};

pub const CATALOGUE: Catalogue = Catalogue {
    superuser: "SELECT 1 WHERE IS_SRVROLEMEMBER('sysadmin') = 1 OR IS_ROLEMEMBER('db_owner') = 1",
    schemas: "SELECT name FROM sys.schemas WHERE LOWER(name) = LOWER(@P1)",
    tables: "SELECT TABLE_SCHEMA, TABLE_NAME FROM INFORMATION_SCHEMA.TABLES
        WHERE LOWER(TABLE_SCHEMA) = LOWER(@P1) ORDER BY 2",
    columns: "SELECT COLUMN_NAME,
            CONCAT(DATA_TYPE, CASE
                WHEN DATA_TYPE IN ('decimal', 'numeric')
                    THEN CONCAT('(', NUMERIC_PRECISION, ',', NUMERIC_SCALE, ')')
                WHEN DATA_TYPE LIKE '%char' OR DATA_TYPE LIKE '%binary'
                    THEN REPLACE(CONCAT('(', CHARACTER_MAXIMUM_LENGTH, ')'), '-1', 'max') END),
            IS_NULLABLE
        FROM INFORMATION_SCHEMA.COLUMNS
        WHERE TABLE_SCHEMA = @P1 AND TABLE_NAME = @P2 ORDER BY ORDINAL_POSITION",
    keys: "SELECT k.CONSTRAINT_NAME,
            CASE k.CONSTRAINT_TYPE WHEN 'PRIMARY KEY' THEN 'primary'
                WHEN 'UNIQUE' THEN 'unique' ELSE 'foreign' END,
            c.COLUMN_NAME, f.TABLE_SCHEMA, f.TABLE_NAME, f.COLUMN_NAME
        FROM INFORMATION_SCHEMA.TABLE_CONSTRAINTS k
        JOIN INFORMATION_SCHEMA.KEY_COLUMN_USAGE c
            ON c.CONSTRAINT_SCHEMA = k.CONSTRAINT_SCHEMA AND c.CONSTRAINT_NAME = k.CONSTRAINT_NAME
        LEFT JOIN INFORMATION_SCHEMA.REFERENTIAL_CONSTRAINTS r
            ON r.CONSTRAINT_SCHEMA = k.CONSTRAINT_SCHEMA AND r.CONSTRAINT_NAME = k.CONSTRAINT_NAME
        LEFT JOIN INFORMATION_SCHEMA.KEY_COLUMN_USAGE f
            ON f.CONSTRAINT_SCHEMA = r.UNIQUE_CONSTRAINT_SCHEMA
            AND f.CONSTRAINT_NAME = r.UNIQUE_CONSTRAINT_NAME
            AND f.ORDINAL_POSITION = c.ORDINAL_POSITION
        WHERE k.TABLE_SCHEMA = @P1 AND k.TABLE_NAME = @P2 ORDER BY 1, c.ORDINAL_POSITION",
};

const SETTINGS: &str = "SET QUOTED_IDENTIFIER ON; SET XACT_ABORT ON; SET IMPLICIT_TRANSACTIONS OFF";

/// A session with SQL Server.
pub struct Mssql(Client<Compat<TcpStream>>);

impl Mssql {
    pub async fn connect(dial: &Dial<'_>) -> Result<Self, Error> {
        let mut config = Config::new();
        config.host(dial.host);
        config.port(dial.address.port());
        config.database(&dial.system.database);
        config.application_name("bawwab");
        config.authentication(AuthMethod::sql_server(&dial.login.username, dial.login.password()));
        config.command_timeout(Some(dial.statement_timeout));
        config.encryption(match dial.system.tls {
            TlsMode::Verify | TlsMode::Require => EncryptionLevel::Required,
            TlsMode::Off => EncryptionLevel::NotSupported,
        });
        match (dial.system.tls, &dial.private_ca) {
            (TlsMode::Verify, Some(pem)) => config.trust_cert_ca_bundle(pem.to_vec()),
            (TlsMode::Verify, None) => {}
            (TlsMode::Require | TlsMode::Off, _) => config.trust_cert(),
        }
        let stream = TcpStream::connect(dial.address).await.map_err(TdsError::from)?;
        stream.set_nodelay(true).map_err(TdsError::from)?;
        let mut session = Self(Client::connect(config, stream.compat_write()).await?);
        session.run(SETTINGS).await?;
        Ok(session)
    }

    async fn run(&mut self, sql: &'static str) -> Result<(), Error> {
        self.0.simple_query(sql).await?.into_results().await?;
        Ok(())
    }
}

#[async_trait]
impl Session for Mssql {
    async fn begin(&mut self, _: Access) -> Result<(), Error> {
        self.run("BEGIN TRANSACTION").await
    }

    async fn rows(&mut self, statement: Statement<'_>, max_rows: usize) -> Result<Page, Error> {
        let mut stream = bound(statement.sql().to_owned(), statement).query(&mut self.0).await?;
        let columns = stream.columns().await?.unwrap_or_default();
        let mut page = Page::new(columns.iter().map(|it| it.name().to_owned()).collect(), max_rows);
        let mut rows = stream.into_row_stream();
        while !page.truncated
            && let Some(row) = rows.try_next().await?
        {
            page.offer(
                row.cells()
                    .map(|(column, data)| values::cell(column.column_type(), data))
                    .collect::<Result<_, _>>()?,
            );
        }
        Ok(page)
    }

    async fn change(&mut self, statement: Statement<'_>) -> Result<u64, Error> {
        // The driver's own count includes the rows that triggers change.
        let sql = format!("{}\n; SELECT ROWCOUNT_BIG()", statement.sql());
        let rows = bound(sql, statement).query(&mut self.0).await?.into_row_stream();
        // A trigger may send rows first.
        let last = rows.try_fold(None, |_, row| std::future::ready(Ok(Some(row)))).await?;
        let count = last.and_then(|row| row.try_get::<i64, _>(0).ok().flatten());
        count
            .map(i64::unsigned_abs)
            .ok_or_else(|| Error::fault(Fault::Malformed, "it gave no count"))
    }

    async fn commit(&mut self) -> Result<(), Error> {
        self.run("COMMIT").await
    }

    async fn roll_back(&mut self) -> Result<(), Error> {
        self.run("ROLLBACK").await
    }

    async fn stop(&mut self) -> Result<(), Error> {
        Ok(self.0.cancel_query().await?)
    }
}

fn bound(sql: String, statement: Statement<'_>) -> Query<'static> {
    let mut query = Query::new(sql);
    statement.params.iter().for_each(|param| query.bind(values::Param::from(param)));
    query
}

impl From<TdsError> for Error {
    fn from(error: TdsError) -> Self {
        match error {
            TdsError::Server(said) => match (said.code(), said.message()) {
                // The login failed, or is disabled, locked or expired.
                (18452 | 18456 | 18470 | 18486..=18488, message) => {
                    Self::fault(Fault::CredentialRejected, message)
                }
                // From class 20, an error ends the session.
                (_, message) if said.class() >= 20 => Self::fault(Fault::ServerError, message),
                (code, message) => Self::Refused(format!("{message} (error {code})")),
            },
            TdsError::Io { kind: ErrorKind::TimedOut, .. } => Self::TimedOut,
            TdsError::Io { message, .. } => Self::fault(Fault::Unreachable, message),
            TdsError::Tls(why) => Self::tls(why),
            TdsError::Protocol(why) if why.contains("encryption level") => Self::tls(why),
            TdsError::Routing { host, port } => {
                // An instance's name may follow the host, and the port says the same.
                Self::Redirected {
                    host: host.split('\\').next().unwrap_or_default().to_owned(),
                    port,
                }
            }
            other => Self::fault(Fault::Malformed, other),
        }
    }
}
