//! Standing approvals: decisions that are given in advance, within bounds.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{
    AgentId, Amount, Comment, Condition, ConnectionId, Email, Name, NodeId, PeriodSeconds,
    Requirement, Roles, StandingApprovalId, UserId, words,
};

words!(
    /// Whether a standing approval is in force, or else what ended it.
    StandingStatus { Active, Expired, Revoked, ToolChanged, ConnectionChanged, GiverLeft, Restored }
);

/// How much a standing approval may let through.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Budget {
    /// The path of the argument to add up. Without it, the budget counts calls.
    pub sum: Option<Name>,
    /// The most for all calls together.
    pub max: Amount,
    /// The path of an argument, such as `customer`, each of whose values has `max_each`.
    pub per: Option<Name>,
    pub max_each: Option<Amount>,
    /// The limits hold within any stretch of this length. Without it, they hold for its whole life.
    pub period_seconds: Option<PeriodSeconds>,
}

/// A person whose approval a standing approval stands for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Giver {
    pub id: UserId,
    pub email: Email,
    /// Those of their roles that the tool's calls asked for when they gave it.
    pub roles: Roles,
    pub at: DateTime<Utc>,
}

/// A connection that a standing approval was given for, with a digest of where it led.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Destination {
    pub connection_id: ConnectionId,
    pub digest: String,
    /// When its credential was stored, since another may be of another account.
    pub credential_set_at: Option<DateTime<Utc>>,
}

/// Its givers' approval of the calls to one tool that fit its conditions and its budget.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct StandingApproval {
    pub id: StandingApprovalId,
    pub status: StandingStatus,
    /// The tool's full name, `<slug>.<tool>`.
    pub tool: String,
    /// The fingerprint of the tool's definition when it was given.
    pub fingerprint: String,
    pub agent_id: Option<AgentId>,
    /// Narrows it to the calls that the agent makes for this person.
    pub user_id: Option<UserId>,
    /// The org unit whose agents it covers, with those of the units below.
    pub node_id: Option<NodeId>,
    pub when: Vec<Condition>,
    pub budget: Budget,
    pub givers: Vec<Giver>,
    pub comment: Option<Comment>,
    #[serde(skip)]
    pub destinations: Vec<Destination>,
    /// How many calls it has counted towards.
    pub calls: u32,
    pub created_at: DateTime<Utc>,
    pub expires_at: DateTime<Utc>,
    pub ended_at: Option<DateTime<Utc>>,
}

impl StandingApproval {
    /// Says whether it can cover a call at this time.
    pub fn is_in_force(&self, now: DateTime<Utc>) -> bool {
        self.status == StandingStatus::Active && now < self.expires_at
    }

    /// Says whether this user is one of its givers.
    pub fn is_given_by(&self, user: UserId) -> bool {
        self.givers.iter().any(|giver| giver.id == user)
    }
}

/// A standing approval, with what is left of it.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct StandingApprovalReport {
    #[serde(flatten)]
    pub standing: StandingApproval,
    /// What is left of the budget's `max`. `null` once it has ended.
    pub left: Option<Amount>,
    /// The requirements that its givers do not meet. A call that has one still waits for people.
    pub unmet: Vec<Requirement>,
    pub can_join: bool,
    pub can_revoke: bool,
}

/// A request to approve calls in advance. It needs `agent_id` or `node_id`.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewStandingApproval {
    /// One tool's full name, `<slug>.<tool>`.
    pub tool: String,
    pub agent_id: Option<AgentId>,
    /// Narrows it to the calls that the agent makes for this person.
    pub user_id: Option<UserId>,
    pub node_id: Option<NodeId>,
    /// It covers only the calls for which all of these clearly hold.
    #[serde(default)]
    pub when: Vec<Condition>,
    pub budget: Budget,
    /// At most 90 days from now.
    #[serde(deserialize_with = "crate::values::time::required")]
    pub expires_at: DateTime<Utc>,
    pub comment: Option<Comment>,
}

/// The query parameters that narrow a list of standing approvals.
#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct StandingApprovalFilter {
    /// `true` lists only those that are in force, and `false` only those that have ended.
    pub active: Option<bool>,
    pub agent_id: Option<AgentId>,
    pub tool: Option<String>,
}
