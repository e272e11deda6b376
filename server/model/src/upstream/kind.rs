//! The kinds of connector.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{A2aSystem, DatabaseSystem, McpSystem, OpenApiSystem, Source, System, words};

words!(
    /// The kind of a connector: an MCP server, a database, a remote agent or an imported API.
    ConnectorKind { Mcp, Database, A2a, Openapi }
);

impl ConnectorKind {
    /// Returns the REST path under which connectors of this kind are listed and created.
    pub fn path(self) -> &'static str {
        match self {
            Self::Mcp => "/v1/mcp-servers",
            Self::Database => "/v1/connectors",
            Self::A2a => "/v1/a2a/remote-agents",
            Self::Openapi => "/v1/openapi-connectors",
        }
    }

    /// Returns the `source` by which grants and approval policies match this kind's tools.
    pub fn source(self) -> Source {
        match self {
            Self::Mcp => Source::Mcp,
            Self::Database => Source::Database,
            Self::A2a => Source::A2a,
            Self::Openapi => Source::Http,
        }
    }
}

/// A connector's `kind`, together with the fields of that kind.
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
