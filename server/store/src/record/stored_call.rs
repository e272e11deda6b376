//! Reading calls whole: each with its values, and with what its approval adds.

use std::sync::Arc;

use bawwab_model::{CallId, CallRecord, Decision, OpenRequirement, StepType, TenantId};
use chrono::{DateTime, Utc};
use futures::{Stream, StreamExt, TryStreamExt};

use super::{call_row::CallRow, unlogged::Stage};
use crate::{Column, Error, Filter, Keyring, Reader, Result, Table, driver::Row};

/// A call as the record has it.
#[derive(Debug, Clone)]
pub struct StoredCall {
    pub record: CallRecord,
    /// What it waited for, if it was held.
    pub requirements: Vec<OpenRequirement>,
    pub decisions: Vec<Decision>,
    /// The kind and the time of the step with which it was sent, refused or noted.
    pub(crate) first_step: (Option<StepType>, Option<DateTime<Utc>>),
}

impl StoredCall {
    pub(crate) fn stage(&self) -> Option<Stage> {
        Stage::of(self.record.outcome, self.record.code, self.record.duration_ms)
    }

    fn open(row: &Row, keyring: &Keyring, tenant: TenantId) -> Result<Self> {
        let call = CallRow::from_row(row)?;
        let requirements: Option<Vec<OpenRequirement>> = Column::read(row, "requirements")?;
        let decisions: Option<Vec<Decision>> = Column::read(row, "decisions")?;
        let (first_step, decisions) =
            ((call.step_kind, call.step_at), decisions.unwrap_or_default());
        // It is kept with the decisions, so that other calls write no more.
        let standing_approval_id = decisions.iter().find_map(|it| it.standing_approval_id);
        let record = CallRecord { standing_approval_id, ..call.open(keyring, tenant)? };
        Ok(Self { record, requirements: requirements.unwrap_or_default(), decisions, first_step })
    }
}

/// Selects a column of a call's approval, in a query of `calls`.
pub(super) fn of_approval(column: &str) -> String {
    format!(
        "CASE WHEN approval_id IS NOT NULL THEN (SELECT {column} FROM approvals
            WHERE tenant_id = calls.tenant_id AND id = calls.approval_id) END AS {column}"
    )
}

impl Reader {
    /// Reads one call.
    pub async fn call(&mut self, id: CallId) -> Result<StoredCall> {
        self.calls(&[id]).try_next().await?.ok_or(Error::NotFound("call"))
    }

    /// Lists the calls that an instance has a lease on.
    pub(crate) async fn running_calls(&mut self) -> Result<Vec<CallId>> {
        let sql = "SELECT id FROM calls WHERE leased_until > 0 AND tenant_id = $1";
        let rows = self.access.fetch(sql, vec![self.tenant.cell()]).await?;
        rows.iter().map(|row| Ok(Column::read(row, "id")?)).collect()
    }

    /// Reads the calls that have these ids, in any order. They come one by one, since each can be
    /// megabytes.
    pub fn calls(&mut self, ids: &[CallId]) -> impl Stream<Item = Result<StoredCall>> + use<'_> {
        self.calls_even_if_altered(ids).map(|read| read?.1)
    }

    /// Like [`Self::calls`], but a row that cannot be opened fails alone, beside its id.
    pub(crate) fn calls_even_if_altered(
        &mut self,
        ids: &[CallId],
    ) -> impl Stream<Item = Result<(CallId, Result<StoredCall>)>> + use<'_> {
        let (tenant, keyring): (TenantId, Arc<Keyring>) = (self.tenant, self.keyring.clone());
        let (which, cells) = self.own(Filter::with_ids(ids)).conditions();
        let [requirements, decisions] = ["requirements", "decisions"].map(of_approval);
        let columns = CallRow::COLUMNS.join(", ");
        let sql = format!("SELECT {columns}, {requirements}, {decisions} FROM calls WHERE {which}");
        self.access.stream(sql, cells).map(move |row| {
            let row = row?;
            Ok((Column::read(&row, "id")?, StoredCall::open(&row, &keyring, tenant)))
        })
    }
}
