//! Projects, and the agents that they hire.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{AgentId, EngagementId, Name, ProjectId, Slug, UserId};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Project {
    pub id: ProjectId,
    pub name: Name,
    /// May hire, and set scopes.
    pub lead_id: UserId,
    pub created_at: DateTime<Utc>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewProject {
    pub name: Name,
    /// Its creator if left out.
    pub lead_id: Option<UserId>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProjectPatch {
    pub name: Option<Name>,
    pub lead_id: Option<UserId>,
}

#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ProjectFilter {
    /// Only the projects that have hired this agent.
    pub agent_id: Option<AgentId>,
}

/// One agent hired by one project. It narrows the agent's rights there, and never adds one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Engagement {
    pub id: EngagementId,
    pub project_id: ProjectId,
    pub agent_id: AgentId,
    pub connectors: Vec<EngagedConnector>,
    pub created_at: DateTime<Utc>,
}

impl Engagement {
    pub fn connector(&self, slug: &Slug) -> Option<&EngagedConnector> {
        self.connectors.iter().find(|given| given.slug == *slug)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EngagedConnector {
    pub slug: Slug,
    /// Each is a value, or the address of what it names. With none, a scoped connector is locked.
    #[serde(default)]
    pub scope: Vec<Name>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewEngagement {
    pub agent_id: AgentId,
    #[serde(default)]
    pub connectors: Vec<EngagedConnector>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EngagementPatch {
    /// Replaces the whole list.
    pub connectors: Option<Vec<EngagedConnector>>,
}
