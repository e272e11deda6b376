//! Importing the servers of an MCP client's own configuration.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Password, SecretName, Slug, words};

/// A request to import MCP servers.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewImport {
    /// The text of an `mcp.json` from Claude, Cursor or VS Code. It may have comments.
    pub file: Password,
}

/// What became of each server in an imported file.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Import {
    pub servers: Vec<ImportedServer>,
    /// The local servers that are not declared yet, as a file for the operator's `--stdio-servers`.
    pub stdio_servers: Option<String>,
}

/// What became of one server.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ImportedServer {
    /// Its name in the file.
    pub name: String,
    pub outcome: ImportOutcome,
    /// Its connector, unless it was skipped or is for the operator.
    pub slug: Option<Slug>,
    /// The secret that has its token, or waits for it.
    pub secret: Option<SecretName>,
    /// Whether the file only referred to its token, which someone must now enter.
    pub needs_token: bool,
    /// Why it was skipped, or what of it was left out, in English.
    pub notes: Vec<String>,
}

words!(
    /// What an import did with a server. One that is `for_operator` runs locally, and becomes a
    /// draft if it is imported again once the operator has declared it.
    ImportOutcome { Drafted, Exists, ForOperator, Skipped }
);
