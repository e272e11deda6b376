//! The MCP clients that people sign in to Bawwab.

use std::{fmt, str::FromStr};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Address, AgentId, ClientId, Flaw, Name, Slug, present, trim, values::text::as_string};

/// A client that an admin has registered.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RegisteredClient {
    /// Its `client_id`.
    pub id: ClientId,
    pub name: Name,
    pub redirect_uris: Vec<String>,
    /// Whether it must present its secret.
    pub confidential: bool,
    /// The only agent that it can be signed in to.
    pub agent_id: Option<AgentId>,
    pub created_at: DateTime<Utc>,
    /// Rises with each change. In `If-Match`, it has a request refused if there has been another.
    pub version: u32,
}

/// A request to register a client.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewClient {
    pub name: Name,
    /// A client that presents only identity assertions needs none.
    #[serde(default)]
    pub redirect_uris: Vec<String>,
    /// Gives it a secret. Only a client that runs on a server can keep one.
    #[serde(default)]
    pub confidential: bool,
    /// Limits it to one agent for people.
    pub agent_id: Option<AgentId>,
}

/// Changes to a registered client. A field that is left out stays as it is.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ClientPatch {
    pub name: Option<Name>,
    pub redirect_uris: Option<Vec<String>>,
    #[serde(default, deserialize_with = "present")]
    pub agent_id: Option<Option<AgentId>>,
}

/// A new client, with its secret if it is confidential.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct IssuedClient {
    #[serde(flatten)]
    pub client: RegisteredClient,
    /// It is shown only once.
    pub client_secret: Option<String>,
}

/// A client as it was when a person signed it in.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SignedInClient {
    /// Its `client_id`.
    pub id: String,
    /// Unless it is `verified`, this is only what it calls itself.
    pub name: Name,
    /// Whether an admin registered it.
    pub verified: bool,
    /// The web origin that it returned to, whose pages may use its tokens.
    pub origin: Option<String>,
    /// Set if its tokens open only `/mcp/<slug>`.
    pub connector: Option<Slug>,
}

/// A client's id, or the URL of its metadata document. A name would not do, since any client can
/// take any name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String", into = "String")]
#[schema(value_type = String)]
pub struct AllowedClient(String);

impl AllowedClient {
    /// Says whether this names the client with this `client_id`.
    pub fn names(&self, client_id: &str) -> bool {
        self.0 == client_id
    }
}

impl FromStr for AllowedClient {
    type Err = Flaw;

    fn from_str(text: &str) -> Result<Self, Flaw> {
        match text.parse::<ClientId>() {
            Ok(id) => Ok(Self(id.to_string())),
            Err(_) if trim(text).starts_with("https://") => {
                text.parse::<Address>().map(|_| Self(trim(text).to_owned()))
            }
            Err(flaw) => Err(flaw),
        }
    }
}

impl fmt::Display for AllowedClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

as_string!(AllowedClient);
