//! Changes that the record suggests, towards least privilege.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{
    AgentId, CallId, Code, Condition, Email, Grant, Name, ProposedChange, Rule, Simulation, Slug,
    Token, UserId, words,
};

words!(
    /// What a suggestion is about. They are listed in this order.
    SuggestionKind { AlwaysApproved, RepeatedRefusal, WideGrant, UnusedGrant, UnusedToken, UnusedAccount }
);

/// Something that the record shows could be tighter or simpler. Nothing is applied until a person
/// sends its `changes`.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Suggestion {
    /// It stays the same for as long as the suggestion is made.
    pub id: String,
    pub kind: SuggestionKind,
    pub evidence: Evidence,
    /// The requests that apply it, in order. There may be none for a refusal.
    pub changes: Vec<ProposedChange>,
    /// What the changes would have done to the calls of the last 30 days that they can reach. It is
    /// `null` if they change no rule, or if you could not make them.
    pub simulation: Option<Simulation>,
}

/// Why a suggestion is made.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Evidence {
    /// People approved every call of this agent to this tool that fits `when`.
    AlwaysApproved {
        agent_id: AgentId,
        tool: String,
        approved: u32,
        /// How many calls they rejected, all of which are outside the bounds.
        rejected_outside: u32,
        /// The bounds that the approved calls kept to.
        when: Vec<Condition>,
        /// The arguments that `when` leaves free.
        unbounded: Vec<String>,
        /// The most that they approved in 24 hours, which becomes the budget.
        most_in_a_day: u32,
    },
    /// The door keeps refusing this agent's calls to this tool for one reason.
    RepeatedRefusal {
        agent_id: AgentId,
        tool: String,
        /// Whether any tool has that name.
        tool_exists: bool,
        code: Code,
        rule: Option<Rule>,
        refused: u32,
        since: DateTime<Utc>,
        last_call_id: CallId,
    },
    /// A grant matches many tools, and few of them were called.
    WideGrant { grant: Grant, tools_matched: u32, tools_used: Vec<String>, since: DateTime<Utc> },
    /// An allow has decided no call for 30 days.
    UnusedGrant { grant: Grant, last_used_at: Option<DateTime<Utc>> },
    /// A token or a client's sign-in has not been presented for 30 days.
    UnusedToken { token: Token },
    /// A personal account has sent no call for 30 days.
    UnusedAccount {
        user_id: UserId,
        email: Email,
        connector: Slug,
        connector_name: Name,
        connected_at: DateTime<Utc>,
        last_used_at: Option<DateTime<Utc>>,
    },
}

/// Which suggestions to list.
#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct SuggestionFilter {
    #[param(inline)]
    pub kind: Option<SuggestionKind>,
}
