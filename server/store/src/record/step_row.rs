//! A step that has a row of its own.

use bawwab_model::{
    ApprovalId, CallId, Code, ConnectionId, Rule, RunId, Step, StepId, StepType, TenantId,
};
use chrono::{DateTime, Utc};

use super::content::Content;
use crate::{Keyring, Payload, Reader, Result, keys::payload::Place, mapping::table::table};

const CONTENT: &str = "content";

pub(super) struct StepRow {
    pub id: StepId,
    run_id: RunId,
    call_id: Option<CallId>,
    kind: StepType,
    at: DateTime<Utc>,
    tool: String,
    code: Option<Code>,
    rule: Option<Rule>,
    approval_id: Option<ApprovalId>,
    connection_id: Option<ConnectionId>,
    duration_ms: Option<u32>,
    is_error: bool,
    traceparent: Option<String>,
    content: Option<Payload>,
}

table! {
    StepRow, "steps", "step",
    id: StepId, run_id, call_id, kind, at, tool, code, rule, approval_id, connection_id,
    duration_ms, is_error, traceparent, content
}

impl StepRow {
    /// Cuts a step's long values, and seals its content.
    pub fn seal(keyring: &Keyring, tenant: TenantId, step: Step) -> Result<Self> {
        let Step { arguments, result, detail, truncated, .. } = step;
        let content = Content { arguments, result, detail, truncated }.shortened();
        Ok(Self {
            id: step.id,
            run_id: step.run_id,
            call_id: step.call_id,
            kind: step.kind,
            at: step.at,
            tool: step.tool,
            code: step.code,
            rule: step.rule,
            approval_id: step.approval_id,
            connection_id: step.connection_id,
            duration_ms: step.duration_ms,
            is_error: step.is_error,
            traceparent: step.traceparent,
            content: content.seal(keyring, Place(tenant, step.id, CONTENT))?,
        })
    }

    pub fn open(self, reader: &Reader) -> Result<Step> {
        let place = Place(reader.tenant, self.id, CONTENT);
        let Content { arguments, result, detail, truncated } =
            Content::open(&reader.keyring, place, self.content.as_ref())?;
        Ok(Step { arguments, result, detail, truncated, ..self.without_content() })
    }

    pub fn without_content(self) -> Step {
        Step {
            id: self.id,
            call_id: self.call_id,
            code: self.code,
            rule: self.rule,
            approval_id: self.approval_id,
            connection_id: self.connection_id,
            duration_ms: self.duration_ms,
            is_error: self.is_error,
            traceparent: self.traceparent,
            ..Step::new(self.run_id, self.kind, &self.tool, self.at)
        }
    }
}
