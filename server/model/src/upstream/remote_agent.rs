//! Remote agents: other people's agents, reached over A2A.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    Address, AuthKind, ConcurrentCalls, Credentials, JsonObject, Name, Slug, TimeoutSeconds, words,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct A2aSystem {
    pub card_url: Address,
    pub auth_kind: AuthKind,
}

words!(
    /// An id that a remote agent gives out, under its name in arguments and in results.
    RemoteId { TaskId, ContextId }
);

impl RemoteId {
    pub const ALL: [Self; 2] = [Self::TaskId, Self::ContextId];

    pub fn of(self, fields: &JsonObject) -> Option<&str> {
        fields.get(&self.to_string())?.as_str()
    }
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRemoteAgent {
    /// Made from the host if left out. It never changes.
    pub slug: Option<Slug>,
    /// The host if left out.
    pub name: Option<Name>,
    /// With no path, the card is read from `/.well-known/agent-card.json`.
    pub card_url: Address,
    /// `none`, `api_key` or `bearer`.
    pub auth_kind: AuthKind,
    /// Those of its tenant-wide connection. They may be set later.
    pub credentials: Option<Credentials>,
    #[serde(default)]
    pub timeout_seconds: TimeoutSeconds,
    #[serde(default)]
    pub max_concurrent_calls: ConcurrentCalls,
}

/// `card_url` and `auth_kind` change only in `draft`.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RemoteAgentPatch {
    pub name: Option<Name>,
    pub card_url: Option<Address>,
    pub auth_kind: Option<AuthKind>,
    /// Rotates those of its tenant-wide connection.
    pub credentials: Option<Credentials>,
    pub timeout_seconds: Option<TimeoutSeconds>,
    pub max_concurrent_calls: Option<ConcurrentCalls>,
}
