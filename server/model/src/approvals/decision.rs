//! People's decisions on held calls.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    ApprovalId, Code, Comment, Email, JsonObject, Roles, StandingApprovalId, UserId, words,
};

words!(
    /// A person's answer to a held call.
    Verdict { Approve, Reject }
);

/// One person's approval or rejection of a held call.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Decision {
    pub user_id: UserId,
    pub email: Email,
    /// The roles that they decided with, less any that they lost while the call waited.
    pub roles: Roles,
    /// The owner of the API key that decided in this person's name, if another user's key did.
    pub relayed_by: Option<UserId>,
    /// Whether an admin decided a call that they had asked for, while `two_person_review` was off.
    #[serde(default)]
    pub own_call: bool,
    /// Whether the call's own person decided it in the console. Unless `own_call` is set too, that
    /// meets only the requirements that are `by_requester`.
    #[serde(default)]
    pub by_requester: bool,
    /// The standing approval in which they gave it, if they gave it in advance.
    pub standing_approval_id: Option<StandingApprovalId>,
    pub decision: Verdict,
    pub comment: Option<Comment>,
    pub at: DateTime<Utc>,
}

/// A request to approve or reject a held call.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewDecision {
    pub decision: Verdict,
    /// A note on the decision, which goes in the audit log. The agent is given that of a rejection.
    pub comment: Option<Comment>,
    /// With `reject`, the arguments to suggest to the agent. Sending them is a new call.
    #[schema(value_type = Option<Object>)]
    pub arguments: Option<JsonObject>,
    /// The user in whose name to decide. It needs an API key with `may_act_for_users`.
    pub user_id: Option<UserId>,
}

/// A request to approve or reject several held calls alike.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewDecisions {
    /// From 1 to 200 held calls.
    pub ids: Vec<ApprovalId>,
    pub decision: Verdict,
    pub comment: Option<Comment>,
    /// The user in whose name to decide. It needs an API key with `may_act_for_users`.
    pub user_id: Option<UserId>,
}

/// What came of deciding several held calls.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct DecidedCalls {
    pub decided: Vec<ApprovalId>,
    pub skipped: Vec<SkippedCall>,
}

/// A held call that was left undecided, and why.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct SkippedCall {
    pub id: ApprovalId,
    pub code: Code,
    pub detail: String,
}
