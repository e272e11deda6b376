//! The tokens that agents call with.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{AgentId, ProjectId, RunId, TokenId};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Token {
    pub id: TokenId,
    pub agent_id: AgentId,
    /// The project that its calls are made in.
    pub project_id: Option<ProjectId>,
    /// Set on the token of one run.
    pub run_id: Option<RunId>,
    /// The token that opened that run. Revoking it revokes this one too.
    pub parent_id: Option<TokenId>,
    pub expires_at: Option<DateTime<Utc>>,
    pub created_at: DateTime<Utc>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewToken {
    /// A project that has hired the agent.
    pub project_id: Option<ProjectId>,
    #[serde(default, deserialize_with = "crate::values::time::optional")]
    pub expires_at: Option<DateTime<Utc>>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct IssuedToken {
    #[serde(flatten)]
    pub details: Token,
    /// Shown once.
    pub token: String,
}

impl Token {
    pub fn has_expired(&self, now: DateTime<Utc>) -> bool {
        self.expires_at.is_some_and(|at| at <= now)
    }
}
