//! Writing a call's record, and the proof that a call is on it.

use bawwab_model::{
    CallId, CallRecord, Code, GitCall, Principal, RecordedOutcome, Run, Step, StepId, StepType,
    TenantId,
};
use bawwab_policy::{Call, Cleared};
use serde_json::json;

use super::{
    call_row::{CallRow, RESPONSE},
    content::Content,
    leases::CallLease,
    unlogged::Stage,
};
use crate::{Change, Column, Durability, Reader, Result, Store, keys::payload::Place};

/// Ends the insertion of a call, so that the same statement can also store how a call ended. A
/// late result keeps the time at which its call became unknown, so that it is not tallied twice.
pub(super) const OR_END_CALL: &str = "ON CONFLICT (id) DO UPDATE SET outcome = excluded.outcome,
    code = excluded.code, ended_at = COALESCE(calls.ended_at, excluded.ended_at),
    duration_ms = excluded.duration_ms, leased_until = excluded.leased_until, response = excluded.response";

/// An approved call is checked again before it is sent, and those checks are what let it run.
const OR_SEND_HELD_CALL: &str = "ON CONFLICT (id) DO UPDATE SET outcome = excluded.outcome,
    grant_id = excluded.grant_id, config_version = excluded.config_version,
    account_id = excluded.account_id,
    fingerprint = excluded.fingerprint, step_kind = excluded.step_kind, step_at = excluded.step_at,
    leased_until = excluded.leased_until, request = excluded.request";

/// A call that is on the record. A connector sends nothing else. Keep it until the call's result
/// is stored, or the call will soon count as cut off.
pub struct Recorded {
    cleared: Cleared,
    principal: Principal,
    _lease: CallLease,
}

impl Recorded {
    /// Returns the call to send.
    pub fn call(&self) -> &Call {
        self.cleared.call()
    }

    /// Returns whom the call is made for.
    pub fn principal(&self) -> Principal {
        self.principal
    }

    /// Returns the git request, if the call is one.
    pub fn git(&self) -> Option<&GitCall> {
        self.cleared.git()
    }

    /// Returns how durably the call is recorded. Only a plain read needs no sync.
    pub fn durability(&self) -> Durability {
        if self.cleared.is_plain_read() { Durability::Committed } else { Durability::Synced }
    }
}

impl Store {
    /// Commits the start of a cleared call, and returns the proof that lets a connector send it.
    pub async fn record_start(
        &self,
        tenant: TenantId,
        run: &Run,
        kind: StepType,
        call: CallRecord,
        cleared: Cleared,
    ) -> Result<Recorded> {
        let recorded =
            Recorded { cleared, principal: run.principal(tenant), _lease: self.lease(call.id) };
        if call.approval_id.is_some() {
            let row = CallRow::seal(&self.keyring, tenant, call, Some(kind))?;
            Box::pin(self.start_held_call(tenant, run, row)).await?;
        } else {
            self.record_call(tenant, run, kind, call, recorded.durability()).await?;
        }
        Ok(recorded)
    }

    async fn start_held_call(&self, tenant: TenantId, run: &Run, row: CallRow) -> Result<()> {
        let mut write = self.database.write(Durability::Synced).await?;
        write.touch_run(tenant, run, self.now()).await?;
        write.insert(tenant, &row, None, OR_SEND_HELD_CALL).await?;
        write.commit().await
    }

    /// Commits how a call that is on the record has ended.
    pub async fn record_end(
        &self,
        tenant: TenantId,
        run: &Run,
        call: CallRecord,
        durability: Durability,
    ) -> Result<()> {
        // The row has these already, and each costs the writer several copies.
        let call = CallRecord {
            project_id: None,
            user_id: None,
            token_id: None,
            account_id: None,
            fingerprint: None,
            grant_id: None,
            connection_id: None,
            traceparent: None,
            ..call
        };
        self.record_call(tenant, run, StepType::ToolCalled, call, durability).await
    }

    /// Commits a new call, whose first step is of this `kind`.
    pub async fn record_call(
        &self,
        tenant: TenantId,
        run: &Run,
        kind: StepType,
        call: CallRecord,
        durability: Durability,
    ) -> Result<()> {
        let run = Run { last_active_at: call.ended_at.unwrap_or(call.started_at), ..run.clone() };
        let row = CallRow::seal(&self.keyring, tenant, call, Some(kind))?;
        self.recorder.record(tenant, run, row, durability).await
    }
}

impl Change {
    /// Stores a new call, or how one that is on the record has ended. `kind` is that of its first
    /// step, which a held call does not have yet.
    pub async fn record_call(
        &mut self,
        run: &Run,
        kind: Option<StepType>,
        call: CallRecord,
    ) -> Result<()> {
        let row = self.write_call(run, kind, call).await?;
        self.queue_for_log(row.unlogged().as_slice()).await
    }

    async fn write_call(
        &mut self,
        run: &Run,
        kind: Option<StepType>,
        call: CallRecord,
    ) -> Result<CallRow> {
        let (tenant, now) = (self.tenant, self.now);
        let row = CallRow::seal(&self.keyring, tenant, call, kind)?;
        self.access.touch_run(tenant, run, now).await?;
        self.access.insert(tenant, &row, None, OR_END_CALL).await.and(Ok(row))
    }

    /// Ends the record of a held call, unless the system's answer has ended it already.
    pub(crate) async fn end_unsent_call(
        &mut self,
        id: CallId,
        outcome: RecordedOutcome,
        code: Option<Code>,
        detail: Option<String>,
    ) -> Result<()> {
        let response = Content { detail, ..Content::default() }.shortened();
        let response = response.seal(&self.keyring, Place(self.tenant, id, RESPONSE))?;
        let sql = "UPDATE calls SET outcome = $2, code = $3, ended_at = $4, response = $5,
            leased_until = NULL WHERE id = $1 AND ended_at IS NULL";
        let cells = vec![id.cell(), outcome.cell(), code.cell(), self.now.cell(), response.cell()];
        let has_ended_it = self.access.run(sql, cells).await? == 1;
        let stage = Stage::of(outcome, code, None).filter(|_| has_ended_it);
        self.queue_for_log(stage.map(|stage| (id, stage)).as_slice()).await
    }

    /// Ends one try at an approved call that was kept back, and makes the call held again. The
    /// try's steps get rows of their own, since the call's row will stand for the next.
    pub async fn record_withheld(&mut self, run: &Run, call: CallRecord) -> Result<()> {
        let id = call.id;
        self.write_call(run, Some(StepType::ToolCalled), call).await?;
        let row: CallRow = self.get(&id).await?;
        for step in [row.first_step(self)?, row.result_step(self)?].into_iter().flatten() {
            self.record_step(run, Step { id: StepId::generate(), ..step }).await?;
        }
        let sql =
            "UPDATE calls SET outcome = 'held', step_kind = NULL, step_at = NULL, code = NULL,
            ended_at = NULL, duration_ms = NULL, response = NULL WHERE id = $1";
        self.access.run(sql, vec![id.cell()]).await?;
        self.queue_for_log(&[(id, Stage::Held)]).await
    }

    /// Audits the first use of a connection's credential, an HTTP credential or a personal account
    /// in a run.
    pub async fn note_credential_access(
        &mut self,
        run: &Run,
        connection: impl Column + ToString + Send + Sync,
    ) -> Result<()> {
        let sql = "INSERT INTO credential_accesses VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
        let cells = vec![self.tenant.cell(), run.id.cell(), connection.cell()];
        if self.access.run(sql, cells).await? == 1 {
            let details = match run.user_id {
                Some(user) => json!({"run_id": run.id, "user_id": user}),
                None => json!({"run_id": run.id}),
            };
            self.audit("credential.access", &connection, None, Some(details)).await?;
        }
        Ok(())
    }
}

impl Reader {
    /// Whether a held call has been recorded as sent.
    pub async fn was_sent(&mut self, id: CallId) -> Result<bool> {
        Ok(self.find::<CallRow>(&id).await?.is_some_and(|row| row.step_kind.is_some()))
    }
}
