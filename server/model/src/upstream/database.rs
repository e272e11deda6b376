//! Databases: where one is, and what of it agents may see.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    ConcurrentCalls, Credentials, HostName, MaxRows, Name, Port, Slug, Source, StatementTimeoutMs,
    TimeoutSeconds, words,
};

/// The names of a database's tools.
pub const SCHEMA_LIST: &str = "schema.list";
pub const TABLE_DESCRIBE: &str = "table.describe";
pub const QUERY_SELECT: &str = "query.select";
pub const QUERY_EXECUTE: &str = "query.execute";

impl Source {
    /// The forced gate: whether this tool waits for a person whatever anyone has configured.
    pub fn always_holds(self, tool: &str) -> bool {
        self == Self::Database && tool == QUERY_EXECUTE
    }
}

words!(Driver { Postgres, Mysql, Mssql, Oracle });
words!(
    /// `require` encrypts, but takes any certificate.
    #[derive(Default)]
    TlsMode {
        #[default]
        Verify,
        Require,
        Off,
    }
);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DatabaseSystem {
    pub driver: Driver,
    pub host: HostName,
    pub port: Port,
    /// For Oracle, the service's name.
    pub database: Name,
    pub tls: TlsMode,
    /// A table that is named without a schema is in the first.
    pub allowed_schemas: Vec<String>,
    /// Each is `schema.table`. With none, every table of the schemas is allowed.
    pub allowed_tables: Vec<String>,
    /// Beyond the built-in functions that only compute a value.
    pub allowed_functions: Vec<String>,
    pub max_rows: MaxRows,
    pub statement_timeout_ms: StatementTimeoutMs,
}

impl DatabaseSystem {
    pub fn origin(&self) -> String {
        let Self { driver, host, port, .. } = self;
        match host.contains(':') {
            true => format!("{driver}://[{host}]:{port}"),
            false => format!("{driver}://{host}:{port}"),
        }
    }
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewDatabase {
    /// Made from `database` if left out. It never changes.
    pub slug: Option<Slug>,
    /// `database` if left out.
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

/// Only `name`, `credentials`, `timeout_seconds` and `max_concurrent_calls` change outside `draft`.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DatabasePatch {
    pub name: Option<Name>,
    pub driver: Option<Driver>,
    pub host: Option<HostName>,
    pub port: Option<Port>,
    pub database: Option<Name>,
    pub tls: Option<TlsMode>,
    /// Rotates those of its tenant-wide connection.
    pub credentials: Option<Credentials>,
    pub allowed_schemas: Option<Vec<Name>>,
    pub allowed_tables: Option<Vec<Name>>,
    pub allowed_functions: Option<Vec<Name>>,
    pub max_rows: Option<MaxRows>,
    pub statement_timeout_ms: Option<StatementTimeoutMs>,
    pub timeout_seconds: Option<TimeoutSeconds>,
    pub max_concurrent_calls: Option<ConcurrentCalls>,
}
