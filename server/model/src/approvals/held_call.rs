//! Held calls, and what they wait for.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use crate::{
    AccountId, AgentId, ApprovalId, CallId, Code, Comment, ConnectionId, Decision, Email,
    JsonObject, Name, ProjectId, Quorum, RecordedOutcome, Role, Rule, RunId, SlaSeconds,
    StandingApprovalId, UserId, words,
};

words!(
    /// The state of a held call. It starts as `pending`, and once `approved` it goes on to
    /// `running`. The other values are final. `outcome_unknown` means that the call may have run.
    ApprovalStatus {
        Pending,
        Rejected,
        Expired,
        Cancelled,
        Approved,
        Running,
        Succeeded,
        Failed,
        OutcomeUnknown,
    }
);

impl ApprovalStatus {
    /// Returns the outcome of a held call with this status, if it has ended.
    pub fn outcome(self) -> Option<RecordedOutcome> {
        Some(match self {
            Self::Pending | Self::Approved | Self::Running => return None,
            Self::Succeeded => RecordedOutcome::Succeeded,
            Self::Failed => RecordedOutcome::Failed,
            Self::OutcomeUnknown => RecordedOutcome::Unknown,
            Self::Rejected => RecordedOutcome::Rejected,
            Self::Expired => RecordedOutcome::Expired,
            Self::Cancelled => RecordedOutcome::Cancelled,
        })
    }

    /// Says whether the call has yet to reach a final status.
    pub fn is_live(self) -> bool {
        matches!(self, Self::Pending | Self::Approved | Self::Running)
    }
}

words!(
    /// How risky a held call is. It only orders the queue of pending calls.
    #[derive(Default)]
    RiskTier {
        Low,
        #[default]
        Medium,
        High,
        Critical
    }
);
/// The approvals that one rule demands before a held call runs: a number of different people with a
/// role.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct Requirement {
    pub rule: Rule,
    pub approvers: Quorum,
    /// The role that the approvers need. `null` accepts `approver`, `admin`, or a role that another
    /// requirement of the call names.
    pub role: Option<Role>,
    pub risk_tier: Option<RiskTier>,
    pub sla_seconds: Option<SlaSeconds>,
    pub escalate_to_role: Option<Role>,
    /// Whether only the call's own person can meet it, by confirming the call.
    #[serde(default)]
    pub by_requester: bool,
}

/// A requirement on one held call, with its deadline.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct OpenRequirement {
    #[serde(flatten)]
    pub requirement: Requirement,
    pub due_at: DateTime<Utc>,
    /// Whether `sla_seconds` have passed, so that `escalate_to_role` may decide too.
    pub escalated: bool,
}

/// The person for whom a call was made, or who typed it in the Playground.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Requester {
    pub user_id: UserId,
    pub email: Email,
}

words!(
    /// Why a value is kept out of the record.
    HiddenAs { Marked, SensitiveName, CardNumber, Key, PrivateKey }
);

/// A value in a held call's arguments that is redacted, and why.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct HiddenValue {
    /// The argument that contains the value.
    pub argument: String,
    pub kind: HiddenAs,
}

words!(
    /// Why a call would be cancelled if it were approved now. `changed` means that its connection,
    /// address or tool is not the one that it was held for.
    Obstacle { AgentPaused, TokenRevoked, NotAllowed, Changed }
);

/// A held call, with the decisions on it and its outcome.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Approval {
    pub id: ApprovalId,
    /// The id of its call on the record.
    pub call_id: CallId,
    pub status: ApprovalStatus,
    pub agent_id: AgentId,
    pub agent_name: Name,
    /// The person for whom it was made, or who typed it in the Playground.
    pub requested_by: Option<Requester>,
    pub project_id: Option<ProjectId>,
    /// The person for whom the agent acts. `null` for a service agent.
    pub user_id: Option<UserId>,
    /// The personal account that it was sent with. Only its owner and admins see what that returned.
    pub account_id: Option<AccountId>,
    pub run_id: RunId,
    pub connector_name: Name,
    pub connection_id: ConnectionId,
    /// The tool's full name, `<slug>.<tool>`.
    pub tool: String,
    /// Whether the server claims that the tool only reads.
    pub read_only: bool,
    /// The call's arguments, redacted. `null` unless you are an admin, the agent's supervisor or
    /// one of the call's approvers.
    #[schema(value_type = Option<Object>)]
    pub arguments: Option<Value>,
    /// Whether some value in `arguments` is hidden. The `reveal` route shows it.
    pub redacted: bool,
    /// Which arguments have hidden values, and why. Shown to those who see the arguments.
    pub hidden: Vec<HiddenValue>,
    /// Whether a list left out `arguments` or `result` for being over 8 KiB. Read the approval by
    /// its id to get them.
    pub truncated: bool,
    /// The agent's own reason for the call, unverified. Shown to those who see the arguments.
    pub reason: Option<String>,
    pub risk_tier: Option<RiskTier>,
    pub requirements: Vec<OpenRequirement>,
    pub decisions: Vec<Decision>,
    /// The first standing approval that counted towards it. Its `decisions` name each.
    pub standing_approval_id: Option<StandingApprovalId>,
    /// A standing approval that would have counted towards it, had its budget had room.
    pub over_budget_of: Option<StandingApprovalId>,
    /// How many approvals it needs in all, assuming that nobody has two of the roles that it names.
    pub approvals_required: usize,
    /// How many of those it still lacks.
    pub approvals_needed: usize,
    /// Whether the caller may decide it now, and their approval would bring it closer to running.
    pub can_decide: bool,
    /// Whether the caller's approval would be the last that it needs.
    pub completes_quorum: bool,
    /// Whether it cannot be approved together with other calls. That is so for a database write, a
    /// repeat, a call with hidden values and one with an `obstacle`.
    pub needs_own_decision: bool,
    /// Why approving it now would only get it cancelled.
    pub obstacle: Option<Obstacle>,
    /// Whether the agent has been told that the call waits. If not, it may have given up.
    pub agent_was_told: bool,
    /// Whether a stop keeps it from running. Its deadlines stand still meanwhile.
    pub paused: bool,
    /// Whether it was open in a backup that has been restored, and so may have run after the backup
    /// was made.
    pub may_have_run: bool,
    /// Whether the caller may cancel it now.
    pub can_cancel: bool,
    /// The call's result, redacted. Shown to those who see the arguments.
    #[schema(value_type = Option<Object>)]
    pub result: Option<Value>,
    /// The arguments that its rejection suggested, redacted. A list leaves them out.
    #[schema(value_type = Option<Object>)]
    pub suggested_arguments: Option<Value>,
    /// Why it ended without a result.
    pub code: Option<Code>,
    /// Why it ended without a result, in words. Shown to those who see the arguments.
    pub detail: Option<String>,
    /// The last identical call before this one.
    pub earlier: Option<EarlierCall>,
    pub created_at: DateTime<Utc>,
    /// When it next escalates or expires.
    pub due_at: DateTime<Utc>,
    pub finished_at: Option<DateTime<Utc>>,
}

/// A held call's arguments, with nothing redacted.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Revealed {
    /// The arguments exactly as they are sent to the system.
    #[schema(value_type = Object)]
    pub arguments: JsonObject,
}

/// An earlier held call with the same agent, project, tool and arguments.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct EarlierCall {
    pub id: ApprovalId,
    pub status: ApprovalStatus,
    pub created_at: DateTime<Utc>,
}

/// A request to cancel a held call that has not started.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Cancellation {
    pub comment: Option<Comment>,
}

/// The query parameters that narrow a list of approvals.
#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ApprovalFilter {
    /// Only the calls with this status. `pending` lists the queue: what you can decide first, then
    /// highest risk, then oldest. Other lists are newest first.
    pub status: Option<ApprovalStatus>,
    /// `true` lists every call that is no longer pending.
    #[serde(default)]
    pub history: bool,
    pub agent_id: Option<AgentId>,
    pub user_id: Option<UserId>,
    /// A tool's full name, `<slug>.<tool>`.
    pub tool: Option<String>,
    pub risk_tier: Option<RiskTier>,
}
