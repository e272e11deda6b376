//! Oracle. Its driver blocks, so each step runs on a thread that may.

mod values;

use std::{fs, io, sync::Arc};

use async_trait::async_trait;
use bawwab_model::{Fault, TlsMode};
use oracledb::{Config, Connection, ErrorKind};
use parking_lot::Mutex;
use tempfile::TempDir;
use tokio::{runtime::Handle, task::spawn_blocking};

use super::{
    login::{Dial, LONGEST_CONNECT},
    page::Page,
    session::{Access, Catalogue, Error, Session, Statement},
};

pub const CATALOGUE: Catalogue = Catalogue {
    superuser: "SELECT 1 FROM session_roles WHERE role = 'DBA'",
    schemas: "SELECT username FROM all_users WHERE UPPER(username) = UPPER(:1)",
    tables: "SELECT DISTINCT owner, object_name FROM all_objects
        WHERE UPPER(owner) = UPPER(:1) AND object_type IN ('TABLE', 'VIEW') ORDER BY 2",
    columns: "SELECT column_name,
            data_type || CASE
                WHEN data_type = 'NUMBER' AND data_precision IS NOT NULL
                    THEN '(' || data_precision || ',' || data_scale || ')'
                WHEN char_length > 0 THEN '(' || char_length || ')' END,
            CASE nullable WHEN 'Y' THEN 'YES' ELSE 'NO' END
        FROM all_tab_columns WHERE owner = :1 AND table_name = :2 ORDER BY column_id",
    keys: "SELECT k.constraint_name,
            CASE k.constraint_type WHEN 'P' THEN 'primary' WHEN 'U' THEN 'unique' ELSE 'foreign' END,
            c.column_name, f.owner, f.table_name, f.column_name
        FROM all_constraints k
        JOIN all_cons_columns c ON c.owner = k.owner AND c.constraint_name = k.constraint_name
        LEFT JOIN all_cons_columns f ON f.owner = k.r_owner
            AND f.constraint_name = k.r_constraint_name AND f.position = c.position
        WHERE k.owner = :1 AND k.table_name = :2 AND k.constraint_type IN ('P', 'U', 'R')
        ORDER BY 1, c.position",
};

/// With these, a parameter in ISO 8601 converts to a date or a timestamp.
const SETTINGS: &str = r#"ALTER SESSION SET NLS_NUMERIC_CHARACTERS = '.,'
    NLS_DATE_FORMAT = 'YYYY-MM-DD"T"HH24:MI:SS'
    NLS_TIMESTAMP_FORMAT = 'YYYY-MM-DD"T"HH24:MI:SS.FF'
    NLS_TIMESTAMP_TZ_FORMAT = 'YYYY-MM-DD"T"HH24:MI:SS.FFTZH:TZM'"#;

/// A session with Oracle.
pub struct Oracle(Arc<Mutex<Connection>>);

impl Oracle {
    pub async fn connect(dial: &Dial<'_>) -> Result<Self, Error> {
        let mut config = Config::default()
            .set_connect_string(&descriptor(dial)?)?
            .set_credentials(&dial.login.username, dial.login.password())
            .set_transport_connect_timeout(Some(LONGEST_CONNECT));
        let (private_ca, timeout) = (dial.private_ca.clone(), dial.statement_timeout);
        let connecting = spawn_blocking(move || {
            let wallet = private_ca.as_deref().map(wallet).transpose();
            let wallet = wallet.map_err(|why| Error::fault(Fault::Tls, why))?;
            if let Some(wallet) = &wallet {
                config = config.set_wallet_location(wallet.path().to_string_lossy());
            }
            let connection = oracledb::connect(config)?;
            // Past it, the driver tells the server to stop.
            connection.set_call_timeout(Some(timeout))?;
            connection.execute(SETTINGS, &[])?;
            Ok(Self(Arc::new(Mutex::new(connection))))
        });
        // The driver panics on these two, and on nothing else that a server says before the login.
        let why = "it requires Oracle's native network encryption, which Bawwab does not speak, or it is not Oracle. Let it accept a connection without that, and use TLS";
        connecting.await.map_err(|_| Error::fault(Fault::Tls, why))?
    }

    async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T, oracledb::Error> + Send + 'static,
    ) -> Result<T, Error> {
        let connection = self.0.clone();
        blocking(move || work(&connection.lock()).map_err(Error::from)).await
    }
}

#[async_trait]
impl Session for Oracle {
    async fn begin(&mut self, access: Access) -> Result<(), Error> {
        let begin = match access {
            Access::Read => "SET TRANSACTION READ ONLY",
            Access::Write => "SET TRANSACTION READ WRITE",
        };
        self.with(move |connection| connection.execute(begin, &[]).map(drop)).await
    }

    async fn rows(&mut self, statement: Statement<'_>, max_rows: usize) -> Result<Page, Error> {
        let (sql, params) = (statement.sql().to_owned(), statement.params.to_vec());
        self.with(move |connection| {
            let mut rows = values::bound(&params, |params| connection.query_named(&sql, params))?;
            let columns = rows.columns().iter().map(|column| column.name().to_owned());
            let mut page = Page::new(columns.collect(), max_rows);
            while !page.truncated
                && let Some(row) = rows.next()
            {
                page.offer(values::read(&row?)?);
            }
            Ok(page)
        })
        .await
    }

    async fn change(&mut self, statement: Statement<'_>) -> Result<u64, Error> {
        let (sql, params) = (statement.sql().to_owned(), statement.params.to_vec());
        self.with(move |connection| {
            Ok(values::bound(&params, |params| connection.execute_named(&sql, params))?
                .rows_affected())
        })
        .await
    }

    async fn commit(&mut self) -> Result<(), Error> {
        self.with(Connection::commit).await
    }

    async fn roll_back(&mut self) -> Result<(), Error> {
        self.with(Connection::rollback).await
    }
}

impl Drop for Oracle {
    /// Closing rolls back and signs off, which blocks too.
    fn drop(&mut self) {
        let connection = self.0.clone();
        if let Ok(runtime) = Handle::try_current() {
            runtime.spawn_blocking(move || connection.lock().close().is_ok());
        }
    }
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let unreadable =
        |_| Error::fault(Fault::Malformed, "its answer has a form that Bawwab cannot read");
    spawn_blocking(work).await.map_err(unreadable)?
}

/// Builds the connect string. The driver always validates the certificate against the host that it
/// dials. So with TLS it must be given the name, which it resolves again.
fn descriptor(dial: &Dial<'_>) -> Result<String, Error> {
    let (service, port) = (&dial.system.database, dial.address.port());
    if !service.chars().all(|c| c.is_ascii_alphanumeric() || "._-$#".contains(c)) {
        return Err(Error::Refused(format!("`{service}` is not the name of a service")));
    }
    let (protocol, host) = match dial.system.tls {
        TlsMode::Verify | TlsMode::Require => ("tcps", dial.system.host.to_string()),
        TlsMode::Off => ("tcp", dial.address.ip().to_string()),
    };
    Ok(format!(
        "(DESCRIPTION=(ADDRESS=(PROTOCOL={protocol})(HOST={host})(PORT={port}))\
         (CONNECT_DATA=(SERVICE_NAME={service})))"
    ))
}

/// The driver reads a private CA only from a wallet's directory.
fn wallet(pem: &[u8]) -> io::Result<TempDir> {
    let wallet = tempfile::tempdir()?;
    fs::write(wallet.path().join("ewallet.pem"), pem)?;
    Ok(wallet)
}

impl From<oracledb::Error> for Error {
    fn from(error: oracledb::Error) -> Self {
        match error.kind() {
            ErrorKind::DbError(said) => match said.code() {
                // The login is wrong, may not sign in, or is locked or expired.
                1005 | 1017 | 1045 | 28000 | 28001 => {
                    Self::fault(Fault::CredentialRejected, said.message())
                }
                // The session was killed or lost, or the server is stopping.
                28 | 600 | 603 | 1012 | 1089 | 1092 | 3113 | 3114 | 3135 => {
                    Self::fault(Fault::ServerError, said.message())
                }
                _ => Self::refused(said.message()),
            },
            ErrorKind::CallTimeoutExceeded => Self::TimedOut,
            ErrorKind::NoCredentials => Self::fault(Fault::CredentialUnusable, &error),
            ErrorKind::TlsOperation => Self::tls(&error),
            ErrorKind::MissingBindValue(_)
            | ErrorKind::InvalidBindName(_)
            | ErrorKind::WrongNumPositionalBinds(..) => Self::refused(&error),
            ErrorKind::UnsupportedConversion(..) | ErrorKind::UnsupportedDbType(_) => {
                Self::Refused(format!("{error}: convert that column to text in the query"))
            }
            _ => Self::fault(Fault::Unreachable, &error),
        }
    }
}
