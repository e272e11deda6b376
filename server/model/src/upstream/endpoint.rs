//! Where an MCP server is: at an address, or in a process that the operator has declared.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use utoipa::{
    PartialSchema, ToSchema,
    openapi::{ObjectBuilder, RefOr, Schema, Type},
};

use crate::{Address, Flaw, StdioName, values::text::as_string};

/// Where an MCP server is: a URL, or the name of a stdio server that the operator has declared.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Endpoint {
    Http(Address),
    Stdio(StdioName),
}

impl Endpoint {
    /// Returns the URL, or `None` for a stdio server.
    pub fn address(&self) -> Option<&Address> {
        match self {
            Self::Http(address) => Some(address),
            Self::Stdio(_) => None,
        }
    }

    /// Returns the origin that a secret is bound to, which for a stdio server is `stdio:<name>`.
    pub fn origin(&self) -> String {
        match self {
            Self::Http(address) => address.origin(),
            Self::Stdio(name) => format!("stdio:{name}"),
        }
    }

    /// Returns the URL's host, or the stdio server's name.
    pub fn label(&self) -> &str {
        match self {
            Self::Http(address) => address.host_str().unwrap_or_default(),
            Self::Stdio(name) => name,
        }
    }
}

impl FromStr for Endpoint {
    type Err = Flaw;

    /// Parses a stdio server's name or a URL. No text can be both, since a name has no colon.
    fn from_str(typed: &str) -> Result<Self, Flaw> {
        typed.parse().map(Self::Stdio).or_else(|_| typed.parse().map(Self::Http))
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Http(address) => write!(f, "{address}"),
            Self::Stdio(name) => write!(f, "{name}"),
        }
    }
}

as_string!(Endpoint);

impl PartialSchema for Endpoint {
    fn schema() -> RefOr<Schema> {
        let about = "An `http` or `https` URL or, for `stdio`, a declared server's name.";
        ObjectBuilder::new().schema_type(Type::String).description(Some(about)).into()
    }
}

impl ToSchema for Endpoint {}

/// An MCP server that the operator has declared for Bawwab to start. Its command is not shown.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct StdioServer {
    pub name: StdioName,
    /// Whether its connectors can have an `auth_kind` other than `none`.
    pub takes_credential: bool,
}
