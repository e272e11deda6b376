//! Approval policies: which calls are held, and for whom.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    AgentId, ApprovalPolicyId, NodeId, Pattern, Quorum, RiskTier, Role, SlaSeconds, Source,
    present, words,
};

/// An admin's rule that a tool waits, and for whom. With neither id it is tenant-wide.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ApprovalPolicy {
    pub id: ApprovalPolicyId,
    pub agent_id: Option<AgentId>,
    pub node_id: Option<NodeId>,
    pub tool_pattern: Pattern,
    pub source: Option<Source>,
    pub risk_tier: RiskTier,
    pub min_approvers: Quorum,
    pub approver_role: Option<Role>,
    pub sla_seconds: Option<SlaSeconds>,
    pub escalate_to_role: Option<Role>,
    pub created_at: DateTime<Utc>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ApprovalPolicyReport {
    #[serde(flatten)]
    pub policy: ApprovalPolicy,
    pub warnings: Vec<Warning>,
}

words!(WarningCode { TooFewApprovers });

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Warning {
    pub code: WarningCode,
    /// The field that it is about.
    pub field: String,
    pub detail: String,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewApprovalPolicy {
    pub agent_id: Option<AgentId>,
    pub node_id: Option<NodeId>,
    pub tool_pattern: Pattern,
    pub source: Option<Source>,
    #[serde(default)]
    pub risk_tier: RiskTier,
    #[serde(default)]
    pub min_approvers: Quorum,
    pub approver_role: Option<Role>,
    pub sla_seconds: Option<SlaSeconds>,
    /// Who else may decide once the SLA has passed. Without it, the call then expires.
    pub escalate_to_role: Option<Role>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ApprovalPolicyPatch {
    pub tool_pattern: Option<Pattern>,
    #[serde(default, deserialize_with = "present")]
    pub source: Option<Option<Source>>,
    pub risk_tier: Option<RiskTier>,
    pub min_approvers: Option<Quorum>,
    #[serde(default, deserialize_with = "present")]
    pub approver_role: Option<Option<Role>>,
    #[serde(default, deserialize_with = "present")]
    pub sla_seconds: Option<Option<SlaSeconds>>,
    #[serde(default, deserialize_with = "present")]
    pub escalate_to_role: Option<Option<Role>>,
}
