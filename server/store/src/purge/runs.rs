//! Purging runs, from the oldest. Short ones that have ended go many at a time, and any other
//! loses its old calls and steps a batch at a time. Each statement reads one short range of a key.

use bawwab_model::RunId;
use chrono::{DateTime, Utc};

use super::{EXECUTING, Purge};
use crate::{Column, Result};

/// About how many rows one transaction deletes.
const BATCH: u32 = 256;
/// Deleting a run and what hangs on it costs about as much as so many calls.
const RUN_COST: u32 = 4;

/// A table of a run's rows, each of which is purged by its own time.
struct Rows {
    table: &'static str,
    time: &'static str,
}

/// A call that has not ended has no such time, and so stays.
const CALLS: Rows = Rows { table: "calls", time: "ended_at" };
const STEPS: Rows = Rows { table: "steps", time: "at" };

struct OldRun {
    id: RunId,
    has_ended: bool,
    /// Its old calls and steps, each counted up to `BATCH`.
    old_rows: u32,
}

impl Purge<'_> {
    pub(super) async fn old_runs(&mut self) -> Result<()> {
        let mut after = None;
        loop {
            let runs = self.next_runs(after).await?;
            if runs.is_empty() || self.is_called_off {
                return Ok(());
            }
            for run in &runs {
                if run.old_rows >= BATCH || run.old_rows > 0 && !run.has_ended {
                    self.trim(run.id, &CALLS).await?;
                    self.trim(run.id, &STEPS).await?;
                }
                after = Some(run.id);
            }
            for (first, last) in batches_of_ended(&runs) {
                self.clear(first, last).await?;
            }
        }
    }

    /// Ids sort by age, so the first run that is too young is the end.
    async fn next_runs(&self, after: Option<RunId>) -> Result<Vec<OldRun>> {
        let [calls, steps] = [CALLS, STEPS].map(|Rows { table, time }| {
            format!(
                "(SELECT COUNT(*) FROM (SELECT 1 FROM {table} WHERE {table}.tenant_id = $1
                    AND run_id = runs.id AND {time} < $2 ORDER BY {time} LIMIT {BATCH}) AS counted)"
            )
        });
        let sql = format!(
            "SELECT id, started_at, last_active_at, {calls} + {steps} AS old_rows
            FROM runs WHERE tenant_id = $1 AND id > $3 ORDER BY id LIMIT 200"
        );
        let after = after.map(|id| id.to_string()).unwrap_or_default();
        let cells = vec![self.tenant.cell(), self.before.cell(), after.cell()];
        let mut runs = Vec::new();
        for row in self.store.database.read().fetch(sql, cells).await? {
            let started_at: DateTime<Utc> = Column::read(&row, "started_at")?;
            let last_active_at: DateTime<Utc> = Column::read(&row, "last_active_at")?;
            if started_at >= self.before {
                break;
            }
            runs.push(OldRun {
                id: Column::read(&row, "id")?,
                has_ended: last_active_at < self.before,
                old_rows: Column::read(&row, "old_rows")?,
            });
        }
        Ok(runs)
    }

    /// Each batch starts where the last ended, since PostgreSQL's index keeps deleted rows a while.
    async fn trim(&mut self, run: RunId, rows: &Rows) -> Result<()> {
        let Rows { table, time } = rows;
        let edge = format!(
            "SELECT {time} AS value FROM {table} WHERE tenant_id = $1 AND run_id = $2
            AND {time} > $3 AND {time} < $4 ORDER BY {time} LIMIT 1 OFFSET {BATCH}"
        );
        let delete = [rows.delete(&format!("run_id = $2 AND {time} >= $3"))];
        let (tenant, before, mut since) = (self.tenant, self.before, DateTime::<Utc>::UNIX_EPOCH);
        while since < before && !self.is_called_off {
            let rest = vec![tenant.cell(), run.cell(), since.cell(), before.cell()];
            let until = self.store.database.read().value(edge.clone(), rest).await?;
            let until: DateTime<Utc> = until.unwrap_or(before);
            self.batch(&delete, &[tenant.cell(), run.cell(), since.cell(), until.cell()]).await?;
            since = until;
        }
        Ok(())
    }

    /// A run stays while it has a call or a step, as it does while it has an unfinished approval, or a
    /// question whose answer will be a step. Its token has expired, since it lasts a day at most.
    async fn clear(&mut self, first: RunId, last: RunId) -> Result<()> {
        let own = "tenant_id = $1 AND id BETWEEN $2 AND $3";
        let theirs = "tenant_id = $1 AND run_id BETWEEN $2 AND $3";
        let of_these = format!("run_id IN (SELECT id FROM runs WHERE {own})");
        let orphaned = format!("{theirs} AND NOT {of_these}");
        let statements = [
            CALLS.delete(&of_these),
            STEPS.delete(&of_these),
            format!(
                "DELETE FROM runs WHERE {own} AND last_active_at < $4 AND id NOT IN (
                    SELECT run_id FROM steps WHERE {theirs}
                    UNION ALL SELECT run_id FROM calls WHERE {of_these}
                    UNION ALL {EXECUTING}
                    UNION ALL SELECT run_id FROM scope_questions
                        WHERE tenant_id = $1 AND status = 'pending')"
            ),
            format!("DELETE FROM credential_accesses WHERE {orphaned}"),
            format!("DELETE FROM tokens WHERE {orphaned}"),
        ];
        let cells = [self.tenant.cell(), first.cell(), last.cell(), self.before.cell()];
        self.batch(&statements, &cells).await.map(drop)
    }
}

impl Rows {
    /// Deletes those from before `$4`, and spares those of an execution or an approval that has not
    /// ended.
    fn delete(&self, which: &str) -> String {
        let Self { table, time } = self;
        format!(
            "DELETE FROM {table} WHERE tenant_id = $1 AND {which} AND {time} < $4
            AND run_id NOT IN ({EXECUTING}) AND (approval_id IS NULL OR (
                SELECT COUNT(*) FROM approvals WHERE approvals.tenant_id = $1
                AND approvals.id = {table}.approval_id AND finished_at IS NULL) = 0)"
        )
    }
}

/// The first and last of each batch. None has a run between them that goes on.
fn batches_of_ended(runs: &[OldRun]) -> Vec<(RunId, RunId)> {
    let mut batches: Vec<(RunId, RunId)> = Vec::new();
    for ended in runs.split(|run| !run.has_ended) {
        let mut room: u32 = 0;
        for run in ended {
            let cost = run.old_rows + RUN_COST;
            match batches.last_mut() {
                Some((_, last)) if cost <= room => *last = run.id,
                _ => {
                    batches.push((run.id, run.id));
                    room = BATCH;
                }
            }
            room = room.saturating_sub(cost);
        }
    }
    batches
}
