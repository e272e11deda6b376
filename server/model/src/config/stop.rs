//! Stops: an admin's way to refuse every call of an agent, a connector or the tenant at once.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{
    AgentId, ApprovalId, Comment, ConnectorId, Email, FieldError, Flaw, Name, Principal, StopId,
    UserId,
};

/// An admin's order to refuse every call of an agent, of a person or to a connector. With no id, it
/// stops the whole tenant.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Stop {
    pub id: StopId,
    pub agent_id: Option<AgentId>,
    pub connector_id: Option<ConnectorId>,
    /// Narrows the stop to the calls that are made for this person.
    pub user_id: Option<UserId>,
    /// Why the calls are stopped. People can read it, and agents are not told it.
    pub reason: Comment,
    /// The admin who made the stop. `null` if it was made while resuming after a restore.
    pub created_by: Option<Email>,
    pub created_at: DateTime<Utc>,
}

impl Stop {
    /// Says whether the stop applies to these calls to `connector`, which is `None` for a builtin.
    pub fn covers(&self, principal: Principal, connector: Option<ConnectorId>) -> bool {
        self.agent_id.is_none_or(|stopped| stopped == principal.agent_id)
            && self.user_id.is_none_or(|stopped| Some(stopped) == principal.user_id)
            && self.connector_id.is_none_or(|stopped| Some(stopped) == connector)
    }
}

/// A request to stop the calls of an agent, a person, a connector or, with no id, the whole tenant.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewStop {
    pub reason: Comment,
    pub agent_id: Option<AgentId>,
    pub connector_id: Option<ConnectorId>,
    /// Narrows the stop to the calls that are made for this person.
    pub user_id: Option<UserId>,
}

/// A stop, with the approved calls that wait for it to be lifted.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct StopReport {
    #[serde(flatten)]
    pub stop: Stop,
    /// The calls that people have approved, and that this stop alone keeps from running.
    pub approved_calls: Vec<StoppedCall>,
}

/// An approved call that a stop keeps from running.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct StoppedCall {
    pub id: ApprovalId,
    pub agent_name: Name,
    pub tool: String,
    pub created_at: DateTime<Utc>,
}

/// The query parameters for lifting a stop.
#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct LiftStop {
    /// The ids of the `approved_calls` that should run, separated by commas. The others wait for
    /// fresh decisions.
    pub run: Option<String>,
}

impl LiftStop {
    /// Parses the ids in `run`.
    pub fn calls_to_run(&self) -> Result<Vec<ApprovalId>, FieldError> {
        let ids = self.run.iter().flat_map(|ids| ids.split(',')).filter(|id| !id.trim().is_empty());
        ids.map(|id| id.parse().map_err(|flaw: Flaw| flaw.at("run"))).collect()
    }
}
