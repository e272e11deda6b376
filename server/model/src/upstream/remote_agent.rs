//! Remote agents: connectors to outside agents that speak the A2A protocol.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    Address, AuthHeader, AuthKind, AuthPrefix, ConcurrentCalls, Credentials, JsonObject, Name,
    Slug, TimeoutSeconds, present, words,
};

/// Where a remote agent's A2A card is, and how Bawwab authenticates to the agent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct A2aSystem {
    pub card_url: Address,
    pub auth_kind: AuthKind,
    /// The header that carries the token or key, in place of the usual one of its kind.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub auth_header: Option<AuthHeader>,
    /// What goes before the token or key, in place of `Bearer` or nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub auth_prefix: Option<AuthPrefix>,
}

words!(
    /// A kind of id that a remote agent gives out. Each is also a field name in arguments and
    /// results.
    RemoteId { TaskId, ContextId }
);

impl RemoteId {
    /// Every kind of remote id.
    pub const ALL: [Self; 2] = [Self::TaskId, Self::ContextId];

    /// Returns this id's value from a call's arguments or result.
    pub fn of(self, fields: &JsonObject) -> Option<&str> {
        fields.get(&self.to_string())?.as_str()
    }
}

/// A request to create a connector for a remote agent.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRemoteAgent {
    /// The connector's slug, which never changes. Made from the host if left out.
    pub slug: Option<Slug>,
    /// The connector's name: the host if left out.
    pub name: Option<Name>,
    /// The URL of the agent's card. With no path, the card is read from
    /// `/.well-known/agent-card.json`.
    pub card_url: Address,
    /// `none`, `api_key` or `bearer`.
    pub auth_kind: AuthKind,
    /// The header that carries the token or key, in place of the usual one of its kind.
    pub auth_header: Option<AuthHeader>,
    /// What goes before the token or key, in place of `Bearer` or nothing.
    pub auth_prefix: Option<AuthPrefix>,
    /// The credentials of its tenant-wide connection. They may be set later.
    pub credentials: Option<Credentials>,
    #[serde(default)]
    pub timeout_seconds: TimeoutSeconds,
    #[serde(default)]
    pub max_concurrent_calls: ConcurrentCalls,
}

/// Changes to a remote agent's connector. `card_url` and `auth_kind` can change only in a `draft`.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RemoteAgentPatch {
    pub name: Option<Name>,
    pub card_url: Option<Address>,
    pub auth_kind: Option<AuthKind>,
    #[serde(default, deserialize_with = "present")]
    pub auth_header: Option<Option<AuthHeader>>,
    #[serde(default, deserialize_with = "present")]
    pub auth_prefix: Option<Option<AuthPrefix>>,
    /// Replaces the credentials of its tenant-wide connection.
    pub credentials: Option<Credentials>,
    pub timeout_seconds: Option<TimeoutSeconds>,
    pub max_concurrent_calls: Option<ConcurrentCalls>,
}
