//! What keeps a connector from being deleted.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{AgentId, ApprovalPolicy, Grant, NodeId, ProjectId};

/// The rules, manifests and projects that name a connector. It cannot be deleted while there are
/// any, since a rule that outlived it would reach whatever took its slug next.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct Mentions {
    /// Those whose pattern starts with its slug, or that pin one of its connections.
    pub grants: Vec<Grant>,
    pub approval_policies: Vec<ApprovalPolicy>,
    /// The agents whose draft or published manifest names it.
    pub agent_ids: Vec<AgentId>,
    /// The org units whose approval rules name it.
    pub node_ids: Vec<NodeId>,
    /// The projects that have given it to an agent.
    pub project_ids: Vec<ProjectId>,
    /// Whether an approval rule in the tenant's settings names it.
    pub in_settings: bool,
}
