//! Runs: stretches of an agent's work, step by step.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::{Display, EnumString};
use utoipa::{IntoParams, ToSchema};

use crate::{
    AccountId, AgentId, ApprovalId, CallId, Code, ConnectionId, Email, Principal, ProjectId, Quota,
    Rule, RunId, StepId, TenantId, TokenId, UserId,
};

/// A stretch of one agent's work, which groups its calls.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Run {
    pub id: RunId,
    pub agent_id: AgentId,
    pub project_id: Option<ProjectId>,
    /// The person for whom the agent acts. `null` for a service agent.
    pub user_id: Option<UserId>,
    /// The token whose calls join it.
    pub token_id: TokenId,
    pub started_at: DateTime<Utc>,
    pub last_active_at: DateTime<Utc>,
}

impl Run {
    /// Returns whom the run's calls are made for.
    pub fn principal(&self, tenant: TenantId) -> Principal {
        Principal {
            tenant,
            agent_id: self.agent_id,
            project_id: self.project_id,
            user_id: self.user_id,
        }
    }

    /// Returns whose limits the run's calls count against.
    pub fn quota(&self) -> Quota {
        (self.agent_id, self.user_id)
    }
}

/// A run, with what tells it from others.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct RunReport {
    #[serde(flatten)]
    pub run: Run,
    /// How many of its calls were sent or refused, counted up to 100.
    pub calls: u32,
    /// The tools of the first and the last of those.
    pub first_tool: Option<String>,
    pub last_tool: Option<String>,
}

/// A request to open a run.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRun {
    /// An agent that opens its own run may leave it out.
    pub agent_id: Option<AgentId>,
    /// A project that has hired the agent. A run that an agent opens is in its token's project.
    pub project_id: Option<ProjectId>,
}

/// A run that has just been opened, with its token.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct OpenedRun {
    #[serde(flatten)]
    pub run: Run,
    /// Shown once. Every call made with it joins this run.
    pub token: String,
    pub expires_at: Option<DateTime<Utc>>,
}

/// Which runs to list.
#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct RunFilter {
    pub agent_id: Option<AgentId>,
    pub project_id: Option<ProjectId>,
    pub user_id: Option<UserId>,
}

/// What a step says happened.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, Display, EnumString)]
#[derive(strum::EnumIter)]
pub enum StepType {
    #[serde(rename = "tool.called")]
    #[strum(serialize = "tool.called")]
    ToolCalled,
    #[serde(rename = "tool.result")]
    #[strum(serialize = "tool.result")]
    ToolResult,
    #[serde(rename = "tool.refused")]
    #[strum(serialize = "tool.refused")]
    ToolRefused,
    #[serde(rename = "tool.asked")]
    #[strum(serialize = "tool.asked")]
    ToolAsked,
    #[serde(rename = "approval.requested")]
    #[strum(serialize = "approval.requested")]
    ApprovalRequested,
    #[serde(rename = "approval.decided")]
    #[strum(serialize = "approval.decided")]
    ApprovalDecided,
    #[serde(rename = "scope.requested")]
    #[strum(serialize = "scope.requested")]
    ScopeRequested,
    #[serde(rename = "scope.answered")]
    #[strum(serialize = "scope.answered")]
    ScopeAnswered,
    #[serde(rename = "git.fetch")]
    #[strum(serialize = "git.fetch")]
    GitFetch,
    #[serde(rename = "git.push")]
    #[strum(serialize = "git.push")]
    GitPush,
    #[serde(rename = "git.refused")]
    #[strum(serialize = "git.refused")]
    GitRefused,
    #[serde(rename = "note")]
    #[strum(serialize = "note")]
    Note,
}

/// One thing that happened in a run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Step {
    pub id: StepId,
    pub run_id: RunId,
    /// The call that it is a step of. All of a call's steps have the same.
    pub call_id: Option<CallId>,
    /// The person for whom the agent acts. `null` for a service agent.
    pub user_id: Option<UserId>,
    #[serde(rename = "type")]
    pub kind: StepType,
    pub at: DateTime<Utc>,
    /// `<slug>.<tool>`, or what the agent asked for if there is no such tool.
    pub tool: String,
    /// Why there was no result.
    pub code: Option<Code>,
    /// The rule that refused or held the call, or the standing approval that counted towards it.
    pub rule: Option<Rule>,
    pub approval_id: Option<ApprovalId>,
    pub connection_id: Option<ConnectionId>,
    /// The personal account that it was sent with. Only its owner and admins see what that returned.
    pub account_id: Option<AccountId>,
    pub duration_ms: Option<u32>,
    /// Redacted. This, `result` and `detail` are `null` unless you are the run's person, an
    /// admin, an auditor, the agent's supervisor or one of that call's approvers.
    pub arguments: Option<Value>,
    pub result: Option<Value>,
    /// A note, a decision, or the cause of a refusal.
    pub detail: Option<String>,
    /// The system's result says `isError`.
    pub is_error: bool,
    /// Long values in the arguments, the result or the detail were cut short.
    pub truncated: bool,
    /// The W3C trace context that its call came with.
    pub traceparent: Option<String>,
    /// The people who have approved its call. On an `approval.decided`, those who did so with it.
    #[serde(default)]
    pub approved_by: Vec<Email>,
    /// Whoever rejected it.
    #[serde(default)]
    pub rejected_by: Vec<Email>,
}

impl Step {
    /// Makes a step with a new id and no content.
    pub fn new(run_id: RunId, kind: StepType, tool: &str, at: DateTime<Utc>) -> Self {
        Self {
            id: StepId::generate(),
            run_id,
            call_id: None,
            user_id: None,
            kind,
            at,
            tool: tool.to_owned(),
            code: None,
            rule: None,
            approval_id: None,
            connection_id: None,
            account_id: None,
            duration_ms: None,
            arguments: None,
            result: None,
            detail: None,
            is_error: false,
            truncated: false,
            traceparent: None,
            approved_by: Vec::new(),
            rejected_by: Vec::new(),
        }
    }

    /// Leaves only what every member may see.
    pub fn conceal(&mut self) {
        (self.arguments, self.result, self.detail) = (None, None, None);
    }
}
