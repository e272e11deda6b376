//! A call as it is stored, and the steps that its row stands for.

use bawwab_model::{
    AccountId, AgentId, ApprovalId, CallId, CallRecord, Code, ConnectionId, GrantId, ProjectId,
    RecordedOutcome, Rule, RunId, Step, StepId, StepType, TenantId, TokenId, UserId,
};
use chrono::{DateTime, Utc};

use super::{
    content::{Content, shorten_text},
    packed::Packed,
    unlogged::{Stage, Unlogged},
};
use crate::{Keyring, LEASE, Payload, Reader, Result, keys::payload::Place, mapping::table::table};

/// Selects the calls for which [`CallRow::result_step`] gives a step.
pub(super) const HAS_RESULT_STEP: &str = "(step_kind = 'tool.called' AND outcome <> 'unpaired'
    OR step_kind IN ('git.fetch', 'git.push') AND code IS NOT NULL)";

pub(super) const REQUEST: &str = "request";
pub(super) const RESPONSE: &str = "response";
/// The log has digests of this text, so it must not change.
const CUT_OFF: &str = "Bawwab stopped, or lost its database, while this call was running. It may have run, and nothing will retry it. Check what happened before you repeat it.";

pub(super) struct CallRow {
    pub id: CallId,
    run_id: RunId,
    agent_id: AgentId,
    project_id: Option<ProjectId>,
    user_id: Option<UserId>,
    token_id: Option<Packed<TokenId>>,
    tool: String,
    fingerprint: Option<Packed<String>>,
    grant_id: Option<Packed<GrantId>>,
    config_version: Option<i64>,
    connection_id: Option<Packed<ConnectionId>>,
    account_id: Option<Packed<AccountId>>,
    approval_id: Option<ApprovalId>,
    traceparent: Option<String>,
    started_at: DateTime<Utc>,
    pub step_kind: Option<StepType>,
    pub step_at: Option<DateTime<Utc>>,
    outcome: RecordedOutcome,
    code: Option<Code>,
    rule: Option<Rule>,
    ended_at: Option<DateTime<Utc>>,
    duration_ms: Option<u32>,
    leased_until: Option<DateTime<Utc>>,
    pub result_step_id: Option<StepId>,
    request: Option<Payload>,
    response: Option<Payload>,
}

table! {
    CallRow, "calls", "call",
    id: CallId, run_id, agent_id, project_id, user_id, token_id, tool, fingerprint, grant_id,
    config_version, connection_id, account_id, approval_id, traceparent, started_at, step_kind,
    step_at, outcome, code, rule, ended_at, duration_ms, leased_until, result_step_id, request, response
}

impl CallRow {
    /// Cuts a call's long values, and seals them. `first_step` is the kind of step that the row
    /// stands for at the call's start, if any.
    pub fn seal(
        keyring: &Keyring,
        tenant: TenantId,
        mut call: CallRecord,
        first_step: Option<StepType>,
    ) -> Result<Self> {
        let truncated = shorten_text(&mut call.tool) || call.truncated;
        let request = Content { arguments: call.arguments, truncated, ..Content::default() };
        let is_running = call.outcome == RecordedOutcome::Running;
        let mut row = Self {
            id: call.id,
            run_id: call.run_id,
            agent_id: call.agent_id,
            project_id: call.project_id,
            user_id: call.user_id,
            token_id: call.token_id.map(Packed),
            account_id: call.account_id.map(Packed),
            tool: call.tool,
            fingerprint: call.fingerprint.map(Packed),
            grant_id: call.grant_id.map(Packed),
            config_version: call.config_version,
            connection_id: call.connection_id.map(Packed),
            approval_id: call.approval_id,
            traceparent: call.traceparent,
            started_at: call.started_at,
            step_kind: first_step,
            step_at: first_step.map(|_| call.started_at),
            outcome: call.outcome,
            code: call.code,
            rule: call.rule,
            ended_at: call.ended_at,
            duration_ms: call.duration_ms,
            leased_until: is_running.then(|| call.started_at + LEASE),
            result_step_id: None,
            request: request.shortened().seal(keyring, Place(tenant, call.id, REQUEST))?,
            response: None,
        };
        let response = Content { result: call.result, detail: call.detail, ..Content::default() };
        row.set_response(keyring, tenant, &response.shortened())?;
        Ok(row)
    }

    pub fn set_response(
        &mut self,
        keyring: &Keyring,
        tenant: TenantId,
        response: &Content,
    ) -> Result<()> {
        self.response = response.seal(keyring, Place(tenant, self.id, RESPONSE))?;
        Ok(())
    }

    /// Returns what to queue for the log once this row is written.
    pub fn unlogged(&self) -> Option<Unlogged> {
        Stage::of(self.outcome, self.code, self.duration_ms).map(|stage| (self.id, stage))
    }

    pub fn open(self, keyring: &Keyring, tenant: TenantId) -> Result<CallRecord> {
        let (request, response) = (self.request(keyring, tenant)?, self.response(keyring, tenant)?);
        Ok(CallRecord {
            id: self.id,
            run_id: self.run_id,
            agent_id: self.agent_id,
            project_id: self.project_id,
            user_id: self.user_id,
            token_id: self.token_id.map(|it| it.0),
            account_id: self.account_id.map(|it| it.0),
            tool: self.tool,
            fingerprint: self.fingerprint.map(|it| it.0),
            grant_id: self.grant_id.map(|it| it.0),
            config_version: self.config_version,
            connection_id: self.connection_id.map(|it| it.0),
            approval_id: self.approval_id,
            standing_approval_id: None,
            traceparent: self.traceparent,
            outcome: self.outcome,
            code: self.code,
            rule: self.rule,
            started_at: self.started_at,
            ended_at: self.ended_at,
            duration_ms: self.duration_ms,
            arguments: request.arguments,
            result: response.result,
            detail: response.detail,
            truncated: request.truncated || response.truncated,
        })
    }

    /// Returns the step with which the call was sent, refused or noted.
    pub fn first_step(&self, reader: &Reader) -> Result<Option<Step>> {
        let Some((kind, at)) = self.step_kind.zip(self.step_at) else { return Ok(None) };
        let Content { arguments, truncated, .. } = self.request(&reader.keyring, reader.tenant)?;
        let step = Step { arguments, truncated, ..self.step(self.id.step_ids().0, kind, at) };
        if matches!(kind, StepType::ToolCalled | StepType::GitFetch | StepType::GitPush) {
            return Ok(Some(step));
        }
        let response = self.response(&reader.keyring, reader.tenant)?;
        Ok(Some(Step {
            code: self.code,
            rule: self.rule.clone(),
            detail: response.detail,
            truncated: truncated || response.truncated,
            ..step
        }))
    }

    /// Returns the call's `tool.result` step. A git request has one only if it failed.
    pub fn result_step(&self, reader: &Reader) -> Result<Option<Step>> {
        let Some(step) = self.result_step_without_content() else { return Ok(None) };
        let Content { result, detail, truncated, .. } =
            self.response(&reader.keyring, reader.tenant)?;
        Ok(Some(Step { result, detail, truncated, ..step }))
    }

    pub fn result_step_without_content(&self) -> Option<Step> {
        let has_one = match self.step_kind? {
            StepType::ToolCalled => self.outcome != RecordedOutcome::Unpaired,
            StepType::GitFetch | StepType::GitPush => self.code.is_some(),
            _ => false,
        };
        let id = self.result_step_id.unwrap_or(self.id.step_ids().1);
        self.ended_at.filter(|_| has_one).map(|at| Step {
            code: self.code,
            duration_ms: self.duration_ms,
            is_error: self.outcome == RecordedOutcome::Failed && self.code.is_none(),
            ..self.step(id, StepType::ToolResult, at)
        })
    }

    fn step(&self, id: StepId, kind: StepType, at: DateTime<Utc>) -> Step {
        Step {
            id,
            call_id: Some(self.id),
            user_id: self.user_id,
            account_id: self.account_id.map(|it| it.0),
            approval_id: self.approval_id,
            connection_id: self.connection_id.map(|it| it.0),
            traceparent: self.traceparent.clone(),
            ..Step::new(self.run_id, kind, &self.tool, at)
        }
    }

    fn request(&self, keyring: &Keyring, tenant: TenantId) -> Result<Content> {
        Content::open(keyring, Place(tenant, self.id, REQUEST), self.request.as_ref())
    }

    fn response(&self, keyring: &Keyring, tenant: TenantId) -> Result<Content> {
        if self.response.is_none() && self.outcome == RecordedOutcome::Unknown {
            return Ok(Content { detail: Some(CUT_OFF.to_owned()), ..Content::default() });
        }
        Content::open(keyring, Place(tenant, self.id, RESPONSE), self.response.as_ref())
    }
}
