//! Finding the calls that were cut off. An instance renews the lease of each call that it is
//! running, and any instance ends a call as unknown once its lease has run out.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use bawwab_model::{CallId, RecordedOutcome, RunId, TenantId};
use chrono::{DateTime, TimeDelta, Utc};
use parking_lot::Mutex;

use super::{call_row::CallRow, unlogged::Stage};
use crate::{Change, Column, Durability, Filter, Reader, Result, Store};

/// How often an instance renews its claim on the call or workflow step that it is running.
pub const LEASE: TimeDelta = TimeDelta::seconds(5);
/// How late a renewal may be before the outcome counts as unknown.
pub const GRACE: TimeDelta = TimeDelta::seconds(10);

const IDS_AT_ONCE: usize = 500;

/// The calls that this instance is running.
#[derive(Clone, Default)]
pub(crate) struct RunningCalls(Arc<Mutex<HashSet<CallId>>>);

impl RunningCalls {
    pub fn count(&self) -> usize {
        self.0.lock().len()
    }
}

/// Keeps a call's lease renewed until it is dropped.
pub struct CallLease {
    among: RunningCalls,
    id: CallId,
}

impl Drop for CallLease {
    fn drop(&mut self) {
        self.among.0.lock().remove(&self.id);
    }
}

impl Store {
    /// Notes that this instance is running a call.
    pub fn lease(&self, id: CallId) -> CallLease {
        self.running_calls.0.lock().insert(id);
        CallLease { among: self.running_calls.clone(), id }
    }

    /// Renews this instance's leases, and ends the calls whose leases have run out.
    pub async fn renew_or_end_calls(&self) -> Result<()> {
        let now = self.now();
        let sql = "SELECT tenant_id, id, leased_until FROM calls WHERE leased_until <= $1";
        let (mut own, mut lapsed) =
            (Vec::<CallId>::new(), BTreeMap::<TenantId, Vec<CallId>>::new());
        for row in self.database.follow().fetch(sql, vec![now.cell()]).await? {
            let (id, until): (CallId, DateTime<Utc>) =
                (Column::read(&row, "id")?, Column::read(&row, "leased_until")?);
            if self.running_calls.0.lock().contains(&id) {
                own.push(id);
            } else if until + GRACE <= now {
                lapsed.entry(Column::read(&row, "tenant_id")?).or_default().push(id);
            }
        }
        for ids in own.chunks(IDS_AT_ONCE) {
            let (which, mut cells) = running(Filter::with_ids(ids)).conditions();
            cells.push((now + LEASE).cell());
            let sql = format!("UPDATE calls SET leased_until = ${} WHERE {which}", cells.len());
            self.database.write_one(&sql, cells).await?;
        }
        for (tenant, ids) in lapsed {
            for ids in ids.chunks(IDS_AT_ONCE) {
                let mut write = self.reader(tenant, self.database.write(Durability::Synced).await?);
                let still_lapsed = Filter::with_ids(ids).at_most("leased_until", &(now - GRACE));
                end_as_unknown(&mut write, still_lapsed, now).await?;
                write.access.commit().await?;
            }
        }
        Ok(())
    }
}

impl Change {
    /// Ends the running calls of a run whose instance has died, and returns whether any of its
    /// calls has an unknown outcome.
    pub async fn end_running_calls(&mut self, run: RunId) -> Result<bool> {
        let (of_run, now) = (self.own(Filter::by("run_id", &run)), self.now);
        end_as_unknown(self, running(of_run.clone()), now).await?;
        Ok(self.count::<CallRow>(of_run.and("outcome", &RecordedOutcome::Unknown)).await? > 0)
    }
}

fn running(calls: Filter) -> Filter {
    calls.not("leased_until", &None::<DateTime<Utc>>)
}

async fn end_as_unknown(write: &mut Reader, calls: Filter, now: DateTime<Utc>) -> Result<()> {
    let (which, mut cells) = calls.conditions();
    cells.push(now.cell());
    let now = cells.len();
    // The tally finds calls through the runs that were active when they ended.
    let touch = format!(
        "UPDATE runs SET last_active_at = ${now}
        WHERE (tenant_id, id) IN (SELECT tenant_id, run_id FROM calls WHERE {which})"
    );
    let end = format!(
        "UPDATE calls SET outcome = 'unknown', code = 'OUTCOME_UNKNOWN', ended_at = ${now},
            leased_until = NULL WHERE {which} RETURNING id, substr(request, 1, 1) AS request"
    );
    write.access.run(touch, cells.clone()).await?;
    let mut ended = Vec::new();
    for row in write.access.fetch(end, cells).await? {
        // Bawwab seals every call that it sends, so a row with no request is someone else's.
        if <Option<String> as Column>::read(&row, "request")?.is_some() {
            ended.push((Column::read(&row, "id")?, Stage::CutOff));
        }
    }
    write.queue_for_log(&ended).await
}
