//! Projects, and the agents that they hire.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{AgentId, EngagementId, Name, ProjectId, Slug, UserId};

/// A piece of work that hires agents.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Project {
    pub id: ProjectId,
    pub name: Name,
    /// The user who leads the project, and so may hire agents and set their scopes.
    pub lead_id: UserId,
    pub created_at: DateTime<Utc>,
    /// Rises with each change. In `If-Match`, it has a request refused if there has been another.
    pub version: u32,
}

/// A request to create a project.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewProject {
    pub name: Name,
    /// The project's lead: the caller if left out.
    pub lead_id: Option<UserId>,
}

/// Changes to a project. A field that is left out stays as it is.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProjectPatch {
    pub name: Option<Name>,
    pub lead_id: Option<UserId>,
}

/// The query parameters that narrow a list of projects.
#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ProjectFilter {
    /// Only the projects that have hired this agent.
    pub agent_id: Option<AgentId>,
}

/// One agent's place in one project, with the connectors that it may use there. An engagement
/// narrows the agent's rights, and never adds to them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Engagement {
    pub id: EngagementId,
    pub project_id: ProjectId,
    pub agent_id: AgentId,
    pub connectors: Vec<EngagedConnector>,
    pub created_at: DateTime<Utc>,
    /// Rises with each change. In `If-Match`, it has a request refused if there has been another.
    pub version: u32,
}

impl Engagement {
    /// Returns the connector with this slug, if the engagement gives it to the agent.
    pub fn connector(&self, slug: &Slug) -> Option<&EngagedConnector> {
        self.connectors.iter().find(|given| given.slug == *slug)
    }
}

/// A connector that an agent may use in a project, with its scope there.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EngagedConnector {
    pub slug: Slug,
    /// What the agent may touch, each as a value such as `acme/web` or as its address. A scoped
    /// connector is locked while this is empty.
    #[serde(default)]
    pub scope: Vec<Name>,
}

/// A request to hire an agent into a project.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewEngagement {
    pub agent_id: AgentId,
    #[serde(default)]
    pub connectors: Vec<EngagedConnector>,
}

/// Changes to an engagement.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EngagementPatch {
    /// Replaces the whole list.
    pub connectors: Option<Vec<EngagedConnector>>,
}
