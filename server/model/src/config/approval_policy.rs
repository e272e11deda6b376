//! Approval policies: which calls are held, and who must approve them.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    AgentId, ApprovalPolicyId, Condition, NodeId, Pattern, Quorum, RiskTier, Role, SlaSeconds,
    Source, Warning, present,
};

/// An admin's rule that calls to some tools wait for approval, and who must give it. With neither
/// `agent_id` nor `node_id`, it applies to the whole tenant.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ApprovalPolicy {
    pub id: ApprovalPolicyId,
    pub agent_id: Option<AgentId>,
    pub node_id: Option<NodeId>,
    pub tool_pattern: Pattern,
    pub source: Option<Source>,
    /// Narrows the policy to the calls of people who have this role.
    pub role: Option<Role>,
    /// Narrows the policy to the calls for which all of these hold, or for which one is unclear.
    #[serde(default)]
    pub when: Vec<Condition>,
    /// Whether the person for whom the agent acts decides the call, in place of an approver.
    #[serde(default)]
    pub confirm_by_requester: bool,
    pub risk_tier: RiskTier,
    pub min_approvers: Quorum,
    pub approver_role: Option<Role>,
    pub sla_seconds: Option<SlaSeconds>,
    pub escalate_to_role: Option<Role>,
    pub created_at: DateTime<Utc>,
    /// Rises with each change. In `If-Match`, it has a request refused if there has been another.
    pub version: u32,
}

/// An approval policy, with warnings if too few people could meet it.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ApprovalPolicyReport {
    #[serde(flatten)]
    pub policy: ApprovalPolicy,
    pub warnings: Vec<Warning>,
}

/// A request to create an approval policy on an agent, an org unit or the whole tenant.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewApprovalPolicy {
    pub agent_id: Option<AgentId>,
    pub node_id: Option<NodeId>,
    pub tool_pattern: Pattern,
    pub source: Option<Source>,
    /// Narrows the policy to the calls of people who have this role.
    pub role: Option<Role>,
    /// Narrows the policy to the calls for which all of these hold, or for which one is unclear.
    #[serde(default)]
    pub when: Vec<Condition>,
    /// Has the person for whom the agent acts decide the call. That also meets the tool's own hold.
    #[serde(default)]
    pub confirm_by_requester: bool,
    #[serde(default)]
    pub risk_tier: RiskTier,
    #[serde(default)]
    pub min_approvers: Quorum,
    pub approver_role: Option<Role>,
    pub sla_seconds: Option<SlaSeconds>,
    /// The role that may also decide once `sla_seconds` have passed. Without it, the call expires
    /// then.
    pub escalate_to_role: Option<Role>,
}

/// Changes to an approval policy. A field that is left out stays as it is.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ApprovalPolicyPatch {
    pub tool_pattern: Option<Pattern>,
    #[serde(default, deserialize_with = "present")]
    pub source: Option<Option<Source>>,
    #[serde(default, deserialize_with = "present")]
    pub role: Option<Option<Role>>,
    pub when: Option<Vec<Condition>>,
    pub confirm_by_requester: Option<bool>,
    pub risk_tier: Option<RiskTier>,
    pub min_approvers: Option<Quorum>,
    #[serde(default, deserialize_with = "present")]
    pub approver_role: Option<Option<Role>>,
    #[serde(default, deserialize_with = "present")]
    pub sla_seconds: Option<Option<SlaSeconds>>,
    #[serde(default, deserialize_with = "present")]
    pub escalate_to_role: Option<Option<Role>>,
}
