//! Attaching a connector: giving some of its tools to agents, in one step.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    AgentId, ApprovalPolicy, ConnectorStatus, Grant, Name, NodeId, ProjectId, Slug, WithheldTool,
};

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Attachment {
    pub connector: Slug,
    pub tools: Vec<ToolChoice>,
    /// Gives them to the agents in or under this org node.
    pub node_id: Option<NodeId>,
    #[serde(default)]
    pub agent_ids: Vec<AgentId>,
    /// Makes an agent of this name, in no org node, and gives them to it.
    pub new_agent: Option<Name>,
    /// Hires the agents there, with the connector. A scoped connector serves only in a project.
    pub project_id: Option<ProjectId>,
    /// Added to each engagement's scope for the connector.
    #[serde(default)]
    pub scope: Vec<Name>,
    /// Publishes the drafts, and activates a connector that the caller submitted and may approve.
    #[serde(default)]
    pub publish: bool,
    /// Lets the new allows beat the denies that otherwise stay in force.
    #[serde(default)]
    pub override_denies: bool,
    /// Agrees to the `immediate_gains`.
    #[serde(default)]
    pub allow_immediate: bool,
    /// Changes nothing. What it would have made has ids that will never exist.
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ToolChoice {
    /// Without the connector's slug.
    pub name: String,
    /// That of the definition which the admin saw.
    pub fingerprint: String,
    #[serde(default)]
    pub requires_approval: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Attached {
    pub connector_status: ConnectorStatus,
    /// The tools whose reviewed policy it wrote.
    pub reviewed: Vec<String>,
    /// Those that it made.
    pub grants: Vec<Grant>,
    /// Those that it made.
    pub approval_policies: Vec<ApprovalPolicy>,
    /// The denies that the new allows would beat. They stay in force unless `override_denies`.
    pub overridden_denies: Vec<Grant>,
    pub agents: Vec<AttachedAgent>,
    /// Among all the agents, chosen or not. They need `allow_immediate`.
    pub immediate_gains: Vec<Gain>,
    /// Publishing would publish nobody else's work: each agent is active, none had a draft, and the
    /// connector is not in a review that someone else asked for.
    pub may_publish: bool,
}

/// What an agent can newly call with nobody publishing, as soon as the connector is active.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Gain {
    pub agent_id: AgentId,
    pub name: Name,
    /// Chosen or not, and without the connector's slug.
    pub tools: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AttachedAgent {
    pub id: AgentId,
    pub name: Name,
    /// That of the manifest which lists the tools.
    pub version: u32,
    pub published: bool,
    /// Its draft differs from its published manifest by more than the chosen tools.
    pub has_other_changes: bool,
    /// It is among the `immediate_gains`.
    pub gains_at_once: bool,
    /// The chosen tools whose calls will wait for a person, without the connector's slug.
    pub waiting_tools: Vec<String>,
    /// The chosen tools that it still cannot call, without the connector's slug.
    pub withheld_tools: Vec<WithheldTool>,
}
