//! The tokens that agents call with.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    AgentId, Name, Principal, ProjectId, RunId, SignedInClient, TenantId, TokenId, UserId,
};

/// An agent's token or a client's sign-in, without its secret value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Token {
    pub id: TokenId,
    pub name: Option<Name>,
    /// How its value begins. `null` for a client's sign-in, and for a token that is older than
    /// this field.
    pub prefix: Option<String>,
    pub agent_id: AgentId,
    /// The project that its calls are made in.
    pub project_id: Option<ProjectId>,
    /// The person that its calls are made for.
    pub user_id: Option<UserId>,
    /// The MCP client that the person signed in, if they did not paste the token.
    pub client: Option<SignedInClient>,
    /// The run that it is limited to, if it was issued for one run.
    pub run_id: Option<RunId>,
    /// The token that opened that run. Revoking the parent revokes this token too.
    pub parent_id: Option<TokenId>,
    pub expires_at: Option<DateTime<Utc>>,
    /// When it was last used, to within 10 minutes.
    pub last_used_at: Option<DateTime<Utc>>,
    pub created_at: DateTime<Utc>,
}

/// A request to issue a token to a service agent.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewToken {
    pub name: Option<Name>,
    /// The project in which the token's calls are made. It must have hired the agent.
    pub project_id: Option<ProjectId>,
    #[serde(default, deserialize_with = "crate::values::time::optional")]
    pub expires_at: Option<DateTime<Utc>>,
}

/// A request for a token of one's own, for git or for a client without OAuth.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewOwnToken {
    /// An agent for people that you may use.
    pub agent_id: AgentId,
    pub name: Option<Name>,
    /// The project in which the token's calls are made. It must have hired the agent.
    pub project_id: Option<ProjectId>,
    /// In 30 days if left out, and within a year at the latest.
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
    /// Describes a token with a new id, which has no name and never expires.
    pub fn new(principal: Principal, created_at: DateTime<Utc>) -> Self {
        let Principal { tenant: _, agent_id, project_id, user_id } = principal;
        Self {
            id: TokenId::generate(),
            name: None,
            prefix: None,
            agent_id,
            project_id,
            user_id,
            client: None,
            run_id: None,
            parent_id: None,
            expires_at: None,
            last_used_at: None,
            created_at,
        }
    }

    /// Returns whom the token's calls are made for.
    pub fn principal(&self, tenant: TenantId) -> Principal {
        let Self { agent_id, project_id, user_id, .. } = *self;
        Principal { tenant, agent_id, project_id, user_id }
    }

    /// Says whether the token has expired by `now`.
    pub fn has_expired(&self, now: DateTime<Utc>) -> bool {
        self.expires_at.is_some_and(|at| at <= now)
    }
}
