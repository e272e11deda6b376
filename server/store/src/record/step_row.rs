//! A step that has a row of its own.

use bawwab_model::{
    ApprovalId, CallId, Code, ConnectionId, Rule, RunId, Step, StepId, StepType, TenantId,
};
use chrono::{DateTime, Utc};
use futures::{Stream, StreamExt};
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::Sha256;

use super::content::Content;
use crate::{
    Column, Error, Keyring, Payload, Reader, Result, Table, keys::payload::Place,
    mapping::table::table,
};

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

/// All that the log keeps of a step.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct StepDigest {
    pub id: StepId,
    /// In seconds.
    pub time: i64,
    pub digest: [u8; 32],
}

impl Reader {
    /// Reads every step of the tenant's. Each is its id as stored, and a digest unless it is spoilt.
    pub(crate) fn step_digests(
        &mut self,
    ) -> impl Stream<Item = Result<(String, Option<StepDigest>)>> + use<'_> {
        let (tenant, keyring) = (self.tenant, self.keyring.clone());
        let sql = format!("SELECT {} FROM steps WHERE tenant_id = $1", StepRow::COLUMNS.join(", "));
        self.access.stream(sql, vec![tenant.cell()]).map(move |row| {
            let row = row?;
            let digest =
                StepRow::from_row(&row).ok().and_then(|it| it.digest(&keyring, tenant).ok());
            Ok((Column::read(&row, "id")?, digest))
        })
    }
}

impl StepRow {
    /// The log is checked against this, so what it covers must never change by a byte. It is keyed,
    /// since calls' proofs show it.
    pub fn digest(&self, keyring: &Keyring, tenant: TenantId) -> Result<StepDigest> {
        let Content { arguments, result, detail, truncated } =
            Content::open(keyring, Place(tenant, self.id, CONTENT), self.content.as_ref())?;
        let text = json!([
            [self.id, self.run_id, self.call_id, self.approval_id, self.connection_id],
            [self.kind, self.at.timestamp_micros(), self.tool, self.code, self.rule],
            [self.duration_ms, self.is_error, self.traceparent],
            [arguments, result, detail, truncated],
        ]);
        let key = Hmac::<Sha256>::new_from_slice(&keyring.lasting_key(tenant, "steps")?);
        let digest = key.map_err(Error::cryptography)?.chain_update(text.to_string()).finalize();
        Ok(StepDigest {
            id: self.id,
            time: self.at.timestamp(),
            digest: digest.into_bytes().into(),
        })
    }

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
