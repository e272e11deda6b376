//! Personal accounts: a person's own credential for a connector.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{AuthKind, Credentials, Name, Slug, words};

/// Starts the `state` of a sign-in for a personal account, which tells it from a connection's.
pub const PERSONAL_STATE: &str = "me.";

words!(
    /// Whose credential a connector's calls are sent with: a connection's, or that of the person
    /// who calls. A `personal` connector's connections serve only to review and inspect it.
    #[derive(Default)]
    AccountKind {
        #[default]
        Shared,
        Personal
    }
);

words!(
    /// Where a person's account stands. An `untried` one was pasted, and has made no call yet. A
    /// `lapsed` one was refused, or was given for an address that has changed.
    AccountStatus { Missing, Untried, Connected, Lapsed }
);

/// A person's account at one connector, without its credential.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct AccountReport {
    pub slug: Slug,
    pub name: Name,
    /// What kind of credential it takes.
    pub auth_kind: AuthKind,
    /// The origins that the credential is sent to.
    pub origins: Vec<String>,
    pub status: AccountStatus,
    /// The OAuth scopes that a call needed and the account lacks. Connecting again asks for them.
    pub missing_scopes: Vec<String>,
    pub connected_at: Option<DateTime<Utc>>,
}

/// A request to connect one's own account with a pasted credential.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SetAccount {
    pub credentials: Credentials,
}
