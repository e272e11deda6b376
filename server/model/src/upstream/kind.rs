//! The kinds of connector.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{A2aSystem, DatabaseSystem, McpSystem, OpenApiSystem, Source, System, words};

words!(ConnectorKind { Mcp, Database, A2a, Openapi });

impl ConnectorKind {
    /// The path of its collection in the REST API.
    pub fn path(self) -> &'static str {
        match self {
            Self::Mcp => "/v1/mcp-servers",
            Self::Database => "/v1/connectors",
            Self::A2a => "/v1/a2a/remote-agents",
            Self::Openapi => "/v1/openapi-connectors",
        }
    }

    /// What rules call its tools.
    pub fn source(self) -> Source {
        match self {
            Self::Mcp => Source::Mcp,
            Self::Database => Source::Database,
            Self::A2a => Source::A2a,
            Self::Openapi => Source::Http,
        }
    }
}

/// A connector's `kind`, and beside it the fields of that kind.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(remote = "System")]
#[serde(tag = "kind", rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "it only describes `System`")]
pub enum SystemFields {
    Mcp(McpSystem),
    Database(DatabaseSystem),
    A2a(A2aSystem),
    Openapi(OpenApiSystem),
}
