//! The record of one call.

use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::{
    AccountId, AgentId, ApprovalId, Builtin, CallId, Code, ConnectionId, GitService, GrantId,
    Problem, ProjectId, Rule, Run, RunId, StandingApprovalId, TokenId, ToolResult, UserId, words,
};

words!(
    /// What has become of a call.
    #[derive(strum::IntoStaticStr)]
    // The index stores the number of a variant, so add new ones last.
    RecordedOutcome {
        /// It waits for people.
        Held,
        Running,
        Succeeded,
        /// The system gave no result, or one with `isError`.
        Failed,
        /// It may or may not have run.
        Unknown,
        /// The door refused it.
        Refused,
        Rejected,
        Expired,
        Cancelled,
        /// It was recorded before calls had ids, beside others whose results cannot be told from
        /// its own. The results are among its run's steps.
        Unpaired
    }
);

/// One call: who made it, what decided it, and what came of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CallRecord {
    pub id: CallId,
    pub run_id: RunId,
    pub agent_id: AgentId,
    pub project_id: Option<ProjectId>,
    /// The person for whom the agent acts. `null` for a service agent.
    pub user_id: Option<UserId>,
    /// The token or the client's sign-in that it came with.
    pub token_id: Option<TokenId>,
    /// `<slug>.<tool>`, or what the agent asked for if there is no such tool.
    pub tool: String,
    /// The fingerprint of the tool's reviewed definition.
    pub fingerprint: Option<String>,
    /// The grant that allowed or denied the tool.
    pub grant_id: Option<GrantId>,
    /// The version of the tenant's configuration that decided the call. It rises with each change.
    pub config_version: Option<i64>,
    pub connection_id: Option<ConnectionId>,
    /// The personal account that it was sent with. Only its owner and admins see what that returned.
    pub account_id: Option<AccountId>,
    pub approval_id: Option<ApprovalId>,
    /// The standing approval that let it through, or counted towards its approval.
    pub standing_approval_id: Option<StandingApprovalId>,
    /// The W3C trace context that the call came with.
    pub traceparent: Option<String>,
    pub outcome: RecordedOutcome,
    /// Why there was no result.
    pub code: Option<Code>,
    /// The rule that refused the call.
    pub rule: Option<Rule>,
    pub started_at: DateTime<Utc>,
    pub ended_at: Option<DateTime<Utc>>,
    /// How long the system took to answer.
    pub duration_ms: Option<u32>,
    /// The arguments, redacted. This, `result` and `detail` are `null` unless you are its person, an
    /// admin, an auditor, the agent's supervisor or one of the call's approvers.
    pub arguments: Option<Value>,
    pub result: Option<Value>,
    /// The cause of a refusal or a failure, or the text of a note.
    pub detail: Option<String>,
    /// Long values in the arguments, the result or the detail were cut short.
    pub truncated: bool,
}

impl CallRecord {
    /// Starts the record of a call that is running, with a new id.
    pub fn new(run: &Run, tool: &str, started_at: DateTime<Utc>) -> Self {
        Self {
            id: CallId::generate(),
            run_id: run.id,
            agent_id: run.agent_id,
            project_id: run.project_id,
            user_id: run.user_id,
            token_id: Some(run.token_id),
            tool: tool.to_owned(),
            fingerprint: None,
            grant_id: None,
            config_version: None,
            connection_id: None,
            account_id: None,
            approval_id: None,
            standing_approval_id: None,
            traceparent: None,
            outcome: RecordedOutcome::Running,
            code: None,
            rule: None,
            started_at,
            ended_at: None,
            duration_ms: None,
            arguments: None,
            result: None,
            detail: None,
            truncated: false,
        }
    }

    /// Ends a call as it starts, because the door refused it.
    pub fn refused(self, refusal: &Problem) -> Self {
        let rule = refusal.rule.as_deref().cloned();
        let grant_id = match rule {
            Some(Rule::Grant { id, .. }) => Some(id),
            _ => self.grant_id,
        };
        Self {
            outcome: RecordedOutcome::Refused,
            code: Some(refusal.code),
            detail: Some(refusal.detail.clone()),
            ended_at: Some(self.started_at),
            rule,
            grant_id,
            ..self
        }
    }

    /// Ends a call as it starts, because Bawwab served it itself.
    pub fn served(self) -> Self {
        Self { outcome: RecordedOutcome::Succeeded, ended_at: Some(self.started_at), ..self }
    }

    /// Ends a call that was sent. It leaves out the result, which must be redacted first.
    pub fn ended(
        self,
        answer: Result<&ToolResult, &Problem>,
        took: Duration,
        at: DateTime<Utc>,
    ) -> Self {
        let code = answer.err().map(|problem| problem.code);
        Self {
            outcome: RecordedOutcome::of(code, answer.is_ok_and(|it| it.is_error == Some(true))),
            code,
            detail: answer.err().map(|problem| problem.detail.clone()),
            ended_at: Some(at),
            duration_ms: took.as_millis().try_into().ok(),
            ..self
        }
    }

    /// Returns the slug of the connector whose tool was asked for.
    pub fn connector(&self) -> Option<&str> {
        self.tool.split_once('.').map(|(slug, _)| slug)
    }

    /// Whether it has something that a personal account returned.
    pub fn has_personal_result(&self) -> bool {
        self.account_id.is_some() && (self.result.is_some() || self.detail.is_some())
    }

    /// Leaves only what every member may see.
    pub fn conceal(&mut self) {
        (self.arguments, self.result, self.detail) = (None, None, None);
    }

    /// Takes out all that an agent or a system wrote: the values, and the name of a refused tool
    /// that may not exist.
    pub fn conceal_from_outsiders(&mut self) {
        let (tool, is_git) = (self.tool.as_str(), GitService::is_named(&self.tool));
        // A refusal keeps its arguments only for a reviewed tool, or for git.
        let exists = self.outcome != RecordedOutcome::Refused
            || self.grant_id.is_some()
            || matches!(self.rule, Some(Rule::ToolPolicy { .. } | Rule::Drift))
            || self.arguments.is_some() && !is_git
            || Builtin::is_named(tool);
        if !exists {
            let without_slug = tool.split_once('.').filter(|_| is_git).unwrap_or_default().1;
            self.tool = without_slug.to_owned();
        }
        self.conceal();
    }
}

impl RecordedOutcome {
    /// Returns the outcome of a call that was sent, from its problem's code or its result's
    /// `isError`.
    pub fn of(code: Option<Code>, is_error: bool) -> Self {
        match code {
            Some(Code::OutcomeUnknown | Code::UpstreamTimeout) => Self::Unknown,
            None if !is_error => Self::Succeeded,
            _ => Self::Failed,
        }
    }
}
