//! Held calls, and the decisions on them.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use crate::{
    AgentId, ApprovalId, Code, Comment, ConnectionId, Email, JsonObject, Name, ProjectId, Quorum,
    Role, Roles, Rule, RunId, SlaSeconds, UserId, words,
};

words!(ApprovalStatus {
    Pending,
    Rejected,
    Expired,
    Cancelled,
    Approved,
    Running,
    Succeeded,
    Failed,
    OutcomeUnknown,
});

impl ApprovalStatus {
    /// Whether the call has yet to reach its outcome.
    pub fn is_live(self) -> bool {
        matches!(self, Self::Pending | Self::Approved | Self::Running)
    }
}

words!(
    #[derive(Default)]
    RiskTier {
        Low,
        #[default]
        Medium,
        High,
        Critical
    }
);
words!(Verdict { Approve, Reject });

/// What one rule asks before a held call runs: so many different people with a role.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct Requirement {
    pub rule: Rule,
    pub approvers: Quorum,
    /// `null` means `approver` or `admin`.
    pub role: Option<Role>,
    pub risk_tier: Option<RiskTier>,
    pub sla_seconds: Option<SlaSeconds>,
    pub escalate_to_role: Option<Role>,
}

/// A requirement on one held call, with its clock.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct OpenRequirement {
    #[serde(flatten)]
    pub requirement: Requirement,
    pub due_at: DateTime<Utc>,
    /// Its SLA has passed, so `escalate_to_role` may decide too.
    pub escalated: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Decision {
    pub user_id: UserId,
    pub email: Email,
    /// The roles that they decided with, less any that they lost while the call waited.
    pub roles: Roles,
    /// The owner of the key that decided in their name.
    pub relayed_by: Option<UserId>,
    /// An admin decided a call that they had asked for, while `two_person_review` was off.
    #[serde(default)]
    pub own_call: bool,
    pub decision: Verdict,
    pub comment: Option<Comment>,
    pub at: DateTime<Utc>,
}

/// The person who typed a call in the Playground.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Requester {
    pub user_id: UserId,
    pub email: Email,
}

words!(
    /// Why a value is kept out of the record.
    HiddenAs { Marked, SensitiveName, CardNumber, Key, PrivateKey }
);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct HiddenValue {
    /// The argument that holds it.
    pub argument: String,
    pub kind: HiddenAs,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Approval {
    pub id: ApprovalId,
    pub status: ApprovalStatus,
    pub agent_id: AgentId,
    pub agent_name: Name,
    /// `null` if the agent itself asked.
    pub requested_by: Option<Requester>,
    pub project_id: Option<ProjectId>,
    pub run_id: RunId,
    pub connector_name: Name,
    pub connection_id: ConnectionId,
    /// `<slug>.<tool>`.
    pub tool: String,
    /// The server says that the tool only reads.
    pub read_only: bool,
    /// Redacted. `null` unless you are an admin, the agent's supervisor or one of its approvers.
    #[schema(value_type = Option<Object>)]
    pub arguments: Option<Value>,
    /// Some value in `arguments` is hidden, and `reveal` shows it.
    pub redacted: bool,
    /// What is hidden, and where. Shown to those who see the arguments.
    pub hidden: Vec<HiddenValue>,
    /// In a list, `arguments` or `result` is left out for being over 8 KiB. Read the call for them.
    pub truncated: bool,
    /// In the agent's words, and unverified. Shown to those who see the arguments.
    pub reason: Option<String>,
    pub risk_tier: Option<RiskTier>,
    pub requirements: Vec<OpenRequirement>,
    pub decisions: Vec<Decision>,
    /// How many approvals it needs in all, if nobody holds two of the roles that it names.
    pub approvals_required: usize,
    /// How many of those it still lacks.
    pub approvals_needed: usize,
    /// Whether the caller may decide it now, and their approval would bring it closer to running.
    pub can_decide: bool,
    /// Whether the caller's approval would be the last that it needs.
    pub completes_quorum: bool,
    /// A stop keeps it from running, and its deadlines from passing.
    pub paused: bool,
    /// It was open in a backup that has been restored, and so may have run since that was made.
    pub may_have_run: bool,
    /// Whether the caller may cancel it now.
    pub can_cancel: bool,
    /// Redacted, and shown to those who see the arguments.
    #[schema(value_type = Option<Object>)]
    pub result: Option<Value>,
    /// Why it ended without a result.
    pub code: Option<Code>,
    /// The same, in words. Shown to those who see the arguments.
    pub detail: Option<String>,
    /// The last identical call before this one.
    pub earlier: Option<EarlierCall>,
    pub created_at: DateTime<Utc>,
    /// When it next escalates or expires.
    pub due_at: DateTime<Utc>,
    pub finished_at: Option<DateTime<Utc>>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Revealed {
    /// Exactly as they are sent.
    #[schema(value_type = Object)]
    pub arguments: JsonObject,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct EarlierCall {
    pub id: ApprovalId,
    pub status: ApprovalStatus,
    pub created_at: DateTime<Utc>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewDecision {
    pub decision: Verdict,
    /// A rejection's comment goes to the agent.
    pub comment: Option<Comment>,
    /// Who decided, for a key made with `may_act_for_users`.
    pub user_id: Option<UserId>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Cancellation {
    pub comment: Option<Comment>,
}

#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ApprovalFilter {
    /// `pending` lists the queue: what you can decide first, then highest risk, then oldest. Other
    /// lists are newest first.
    pub status: Option<ApprovalStatus>,
    /// `true` lists every call that is no longer pending.
    #[serde(default)]
    pub history: bool,
    pub agent_id: Option<AgentId>,
}
