//! The tokens that agents call with.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{AgentId, ProjectId, RunId, TokenId};

/// An agent's token, without its secret value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Token {
    pub id: TokenId,
    pub agent_id: AgentId,
    /// The project that its calls are made in.
    pub project_id: Option<ProjectId>,
    /// The run that it is limited to, if it was issued for one run.
    pub run_id: Option<RunId>,
    /// The token that opened that run. Revoking the parent revokes this token too.
    pub parent_id: Option<TokenId>,
    pub expires_at: Option<DateTime<Utc>>,
    pub created_at: DateTime<Utc>,
}

/// A request to issue a token to an agent.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewToken {
    /// The project in which the token's calls are made. It must have hired the agent.
    pub project_id: Option<ProjectId>,
    #[serde(default, deserialize_with = "crate::values::time::optional")]
    pub expires_at: Option<DateTime<Utc>>,
}

/// A new token, with its secret value.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct IssuedToken {
    #[serde(flatten)]
    pub details: Token,
    /// The value that the agent presents. It is shown only once.
    pub token: String,
}

impl Token {
    /// Says whether the token has expired by `now`.
    pub fn has_expired(&self, now: DateTime<Utc>) -> bool {
        self.expires_at.is_some_and(|at| at <= now)
    }
}
