//! Attaching a connector: giving some of its tools to agents in one request.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    AgentId, ApprovalPolicy, ConnectorStatus, Grant, Name, NodeId, ProjectId, Slug, WithheldTool,
};

/// A request to give some of a connector's tools to agents.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Attachment {
    pub connector: Slug,
    pub tools: Vec<ToolChoice>,
    /// Gives the tools to the agents in or under this org unit.
    pub node_id: Option<NodeId>,
    #[serde(default)]
    pub agent_ids: Vec<AgentId>,
    /// Creates an agent with this name, in no org unit, and gives it the tools.
    pub new_agent: Option<Name>,
    /// Hires the agents into this project, with the connector. A scoped connector works only in a
    /// project.
    pub project_id: Option<ProjectId>,
    /// Values to add to each engagement's scope for the connector.
    #[serde(default)]
    pub scope: Vec<Name>,
    /// Publishes the agents' drafts. It also activates the connector, if the caller submitted it
    /// and may approve it.
    #[serde(default)]
    pub publish: bool,
    /// Lets the new allows override the denies that would otherwise stay in force.
    #[serde(default)]
    pub override_denies: bool,
    /// Accepts the `immediate_gains`. Required if there are any.
    #[serde(default)]
    pub allow_immediate: bool,
    /// Reports what would happen, and changes nothing. The ids of what it would have created will
    /// never exist.
    #[serde(default)]
    pub dry_run: bool,
}

/// One tool to give when attaching a connector.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ToolChoice {
    /// The tool's name, without the connector's slug.
    pub name: String,
    /// The fingerprint of the definition that the admin saw.
    pub fingerprint: String,
    #[serde(default)]
    pub requires_approval: bool,
}

/// What attaching a connector did or, in a dry run, would do.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Attached {
    pub connector_status: ConnectorStatus,
    /// The tools whose reviewed policy was written.
    pub reviewed: Vec<String>,
    /// The grants that were created.
    pub grants: Vec<Grant>,
    /// The approval policies that were created.
    pub approval_policies: Vec<ApprovalPolicy>,
    /// The denies that the new allows would override. They stay in force unless `override_denies`
    /// is set.
    pub overridden_denies: Vec<Grant>,
    pub agents: Vec<AttachedAgent>,
    /// The agents, chosen or not, that gain tools without anyone publishing. If there are any, the
    /// request needs `allow_immediate`.
    pub immediate_gains: Vec<Gain>,
    /// Whether `publish` is allowed, which it is when it would publish nobody else's work. Each
    /// agent must be active and have had no draft, and the connector must not be in a review that
    /// someone else asked for.
    pub may_publish: bool,
}

/// The tools that an agent gains as soon as the connector is active, without anyone publishing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Gain {
    pub agent_id: AgentId,
    pub name: Name,
    /// The tools' names, without the connector's slug. They may include tools that were not chosen.
    pub tools: Vec<String>,
}

/// What attaching a connector means for one chosen agent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AttachedAgent {
    pub id: AgentId,
    pub name: Name,
    /// The version of the manifest that lists the tools.
    pub version: u32,
    pub published: bool,
    /// Whether its draft differs from its published manifest by more than the chosen tools.
    pub has_other_changes: bool,
    /// Whether it is among the `immediate_gains`.
    pub gains_at_once: bool,
    /// The chosen tools whose calls will wait for a person, without the connector's slug.
    pub waiting_tools: Vec<String>,
    /// The chosen tools that it still cannot call, without the connector's slug.
    pub withheld_tools: Vec<WithheldTool>,
}
