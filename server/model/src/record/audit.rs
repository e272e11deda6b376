//! The audit log: who changed what, and when.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use crate::{AgentId, ApiKeyId, AuditId, Comment, ConnectorId, Email, Flaw, Name, UserId, words};

/// The header whose text becomes the comment of the audit entries that a request writes.
pub const COMMENT_HEADER: &str = "X-Audit-Comment";

/// Who made a change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Actor {
    /// A person, in the console or through the API key that is named.
    User {
        id: UserId,
        email: Email,
        api_key_id: Option<ApiKeyId>,
    },
    Agent {
        id: AgentId,
        name: Name,
    },
    /// Whoever runs the `bawwab` command.
    Operator,
    /// Bawwab itself: a timer or a sweep.
    System,
}

/// One change, as the audit log has it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AuditEntry {
    pub id: AuditId,
    /// Its place in the tenant's chain, from 1 and without gaps.
    pub sequence: i64,
    /// `<noun>.<verb>`.
    pub action: String,
    pub actor: Actor,
    /// The id of what changed.
    pub target: String,
    pub at: DateTime<Utc>,
    pub before: Option<Value>,
    pub after: Option<Value>,
    pub comment: Option<Comment>,
    /// A keyed hash of this entry and the one before it.
    pub hash: String,
}

/// A user's or an agent's id.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub enum ActorId {
    User(UserId),
    Agent(AgentId),
}

impl TryFrom<String> for ActorId {
    type Error = Flaw;

    fn try_from(text: String) -> Result<Self, Flaw> {
        text.parse().map(Self::User).or_else(|_| text.parse().map(Self::Agent))
    }
}

/// Which entries of the audit log to list.
#[derive(Debug, Clone, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct AuditFilter {
    /// `grant.create`, or `grant` for every action on grants.
    pub action: Option<Name>,
    /// A user's or an agent's id. What an API key did counts as its owner's.
    #[param(value_type = Option<String>)]
    pub actor_id: Option<ActorId>,
    pub target: Option<Name>,
    /// The words that its comment starts with.
    pub comment: Option<Name>,
    /// A connector, with its connections and the secrets that they use.
    pub connector_id: Option<ConnectorId>,
    #[serde(default, deserialize_with = "crate::values::time::optional")]
    pub since: Option<DateTime<Utc>>,
    #[serde(default, deserialize_with = "crate::values::time::optional")]
    pub until: Option<DateTime<Utc>>,
}

words!(
    /// The file format of an export.
    #[derive(Default)]
    ExportFormat {
        #[default]
        Jsonl,
        Csv
    }
);

/// How to export calls or the audit log.
#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ExportQuery {
    /// `jsonl` if left out.
    #[serde(default)]
    #[param(inline)]
    pub format: ExportFormat,
}
