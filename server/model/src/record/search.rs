//! Searching the record of calls.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{
    AgentId, CallRecord, Comment, GrantId, Name, PeriodOfCalls, ProjectId, RecordedOutcome, StopId,
    UserId,
};

/// Which calls to find. A call must fit every filter that is given.
#[derive(Debug, Clone, Default, Serialize, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct CallFilter {
    pub agent_id: Option<AgentId>,
    /// The person for whom the agent acted.
    pub user_id: Option<UserId>,
    pub project_id: Option<ProjectId>,
    /// A connector's slug or id.
    pub connector: Option<Name>,
    /// A tool's full name, `<slug>.<tool>`.
    pub tool: Option<Name>,
    #[param(inline)]
    pub outcome: Option<RecordedOutcome>,
    /// The grant that allowed or denied the tool.
    pub grant_id: Option<GrantId>,
    /// The stop that refused the call.
    pub stop_id: Option<StopId>,
    /// The earliest `started_at`.
    #[serde(default, deserialize_with = "crate::values::time::optional")]
    pub since: Option<DateTime<Utc>>,
    /// The latest `started_at`.
    #[serde(default, deserialize_with = "crate::values::time::optional")]
    pub until: Option<DateTime<Utc>>,
    /// Whole words to find in the arguments, the result or the detail, such as `4411`, an email or
    /// a name. It looks only in what you may read.
    pub q: Option<Comment>,
}

/// One page of the calls that a search found, newest first.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct FoundCalls {
    pub data: Vec<CallRecord>,
    /// The `cursor` that goes on with the search. `null` once it has covered the whole record.
    pub next_cursor: Option<String>,
    /// Set if the search reached its limit before the page was full. It has looked at no call that
    /// started before this.
    pub searched_back_to: Option<DateTime<Utc>>,
}

/// How many calls fit a filter, over time.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct CallCounts {
    /// The length of each period.
    pub period_seconds: u32,
    /// Oldest first, without gaps. A call counts in the period in which it started. `held` is the
    /// calls that have not ended, `refused` all that were never sent, and `failed` includes unknown
    /// outcomes.
    pub periods: Vec<PeriodOfCalls>,
    /// Set if counting reached its limit. No call that started before this is counted.
    pub counted_back_to: Option<DateTime<Utc>>,
}
