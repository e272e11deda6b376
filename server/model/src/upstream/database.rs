//! Database connectors: where a database is, and which parts of it agents may use.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    ConcurrentCalls, Credentials, HostName, MaxRows, Name, Port, Slug, Source, StatementTimeoutMs,
    TimeoutSeconds, words,
};

/// The name of the database tool that lists the allowed schemas and tables.
pub const SCHEMA_LIST: &str = "schema.list";
/// The name of the database tool that describes a table's columns and keys.
pub const TABLE_DESCRIBE: &str = "table.describe";
/// The name of the database tool that runs a query which only reads.
pub const QUERY_SELECT: &str = "query.select";
/// The name of the database tool that runs a statement which writes.
pub const QUERY_EXECUTE: &str = "query.execute";

impl Source {
    /// Says whether calls to this tool wait for approval whatever is configured. This is the forced
    /// gate, and it applies only to a database's `query.execute`.
    pub fn always_holds(self, tool: &str) -> bool {
        self == Self::Database && tool == QUERY_EXECUTE
    }
}

words!(
    /// A database engine. `mysql` also covers MariaDB, and `mssql` is SQL Server.
    Driver { Postgres, Mysql, Mssql, Oracle }
);
words!(
    /// How traffic to a database is protected. `verify` encrypts and checks the certificate.
    /// `require` encrypts but accepts any certificate, except on Oracle. `off` does not encrypt.
    #[derive(Default)]
    TlsMode {
        #[default]
        Verify,
        Require,
        Off,
    }
);

/// Where a database is, and which parts of it agents may use.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DatabaseSystem {
    pub driver: Driver,
    pub host: HostName,
    pub port: Port,
    /// The database's name or, for Oracle, the service's name.
    pub database: Name,
    pub tls: TlsMode,
    /// The schemas that agents may use. A table named without a schema is taken to be in the first.
    pub allowed_schemas: Vec<String>,
    /// The tables that agents may use, each as `schema.table`. An empty list allows every table of
    /// the allowed schemas.
    pub allowed_tables: Vec<String>,
    /// The functions that SQL may call, in addition to the built-in ones that only compute a value.
    pub allowed_functions: Vec<String>,
    pub max_rows: MaxRows,
    pub statement_timeout_ms: StatementTimeoutMs,
}

impl DatabaseSystem {
    /// Returns `<driver>://<host>:<port>`, the origin that the login's secret is bound to.
    pub fn origin(&self) -> String {
        let Self { driver, host, port, .. } = self;
        match host.contains(':') {
            true => format!("{driver}://[{host}]:{port}"),
            false => format!("{driver}://{host}:{port}"),
        }
    }
}

/// A request to create a connector for a database.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewDatabase {
    /// The connector's slug, which never changes. Made from `database` if left out.
    pub slug: Option<Slug>,
    /// The connector's name: the value of `database` if left out.
    pub name: Option<Name>,
    pub driver: Driver,
    pub host: HostName,
    /// The driver's usual port if left out.
    pub port: Option<Port>,
    pub database: Name,
    #[serde(default)]
    pub tls: TlsMode,
    /// The `username` and `password` of its tenant-wide connection. They may be set later.
    pub credentials: Option<Credentials>,
    pub allowed_schemas: Vec<Name>,
    #[serde(default)]
    pub allowed_tables: Vec<Name>,
    #[serde(default)]
    pub allowed_functions: Vec<Name>,
    #[serde(default)]
    pub max_rows: MaxRows,
    #[serde(default)]
    pub statement_timeout_ms: StatementTimeoutMs,
    #[serde(default)]
    pub timeout_seconds: TimeoutSeconds,
    #[serde(default)]
    pub max_concurrent_calls: ConcurrentCalls,
}

/// Changes to a database connector. Unless it is a `draft`, only `name`, `credentials`,
/// `timeout_seconds` and `max_concurrent_calls` can change.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DatabasePatch {
    pub name: Option<Name>,
    pub driver: Option<Driver>,
    pub host: Option<HostName>,
    pub port: Option<Port>,
    pub database: Option<Name>,
    pub tls: Option<TlsMode>,
    /// Replaces the credentials of its tenant-wide connection.
    pub credentials: Option<Credentials>,
    pub allowed_schemas: Option<Vec<Name>>,
    pub allowed_tables: Option<Vec<Name>>,
    pub allowed_functions: Option<Vec<Name>>,
    pub max_rows: Option<MaxRows>,
    pub statement_timeout_ms: Option<StatementTimeoutMs>,
    pub timeout_seconds: Option<TimeoutSeconds>,
    pub max_concurrent_calls: Option<ConcurrentCalls>,
}
