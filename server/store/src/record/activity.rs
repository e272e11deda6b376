//! Questions about the calls of all runs together. Calls are counted into a tally of each hour some
//! time after they are recorded, so that neither the writer of calls nor a page does that work.

use std::cmp::Reverse;

use bawwab_model::{PeriodOfCalls, Step, TenantId};
use chrono::{DateTime, TimeDelta, Utc};

use super::{call_row::CallRow, step_row::StepRow};
use crate::{Column, Durability, Filter, Reader, Result, Store, Table, mapping::table::table};

/// How long after its time a step may yet be committed. It is thrice as long as a write waits.
const SETTLING: TimeDelta = TimeDelta::seconds(30);
/// How far a run's `last_active_at` may be behind its newest step.
const RUN_LAG: TimeDelta = TimeDelta::minutes(1);
const KEPT_FOR: TimeDelta = TimeDelta::hours(25);

// Indexes have these two conditions, and serve only a query that spells them the same.
const UNKNOWN_CALL: &str = "outcome = 'unknown'";
const UNKNOWN_STEP: &str =
    "code IN ('OUTCOME_UNKNOWN', 'UPSTREAM_TIMEOUT') AND kind = 'tool.result'";

const UNCHECKED: &str = "NOT EXISTS (SELECT 1 FROM audit_log
    WHERE tenant_id = calls.tenant_id AND target = calls.id AND action = 'call.check')";

/// Counts how calls ended, and the steps that their rows do not stand for. `CROSS JOIN` tells
/// SQLite to start from the runs.
const COUNT: &str = "SELECT at / 3600000000 * 3600000000 AS id,
        COUNT(CASE WHEN outcome = 'succeeded' THEN 1 END) AS succeeded,
        COUNT(CASE WHEN outcome IN ('failed', 'unknown') THEN 1 END) AS failed,
        COUNT(CASE WHEN outcome = 'held' THEN 1 END) AS held,
        COUNT(CASE WHEN outcome = 'refused' THEN 1 END) AS refused
    FROM (
        SELECT ended_at AS at, outcome FROM runs CROSS JOIN calls
        WHERE runs.tenant_id = $1 AND last_active_at >= $2
            AND run_id = runs.id AND ended_at >= $3 AND ended_at < $4 AND step_kind <> 'note'
        UNION ALL
        SELECT at, CASE WHEN kind = 'approval.requested' THEN 'held'
            WHEN kind = 'tool.refused' THEN 'refused' WHEN kind <> 'tool.result' THEN NULL
            WHEN code IS NULL AND is_error = 0 THEN 'succeeded' ELSE 'failed' END
        FROM runs CROSS JOIN steps
        WHERE runs.tenant_id = $1 AND last_active_at >= $2
            AND steps.tenant_id = $1 AND run_id = runs.id AND at >= $3 AND at < $4
    ) AS counted
    GROUP BY 1";

const ADD: &str = "ON CONFLICT (tenant_id, id) DO UPDATE SET
    succeeded = tallies.succeeded + excluded.succeeded, failed = tallies.failed + excluded.failed,
    held = tallies.held + excluded.held, refused = tallies.refused + excluded.refused";

/// Some or all of the calls of the hour that starts at `id`.
struct Tally {
    id: DateTime<Utc>,
    succeeded: i64,
    failed: i64,
    held: i64,
    refused: i64,
}

table! { Tally, "tallies", "tally", id: DateTime<Utc>, succeeded, failed, held, refused }

impl Store {
    /// Adds the calls that have settled to each tenant's tally.
    pub async fn tally_calls(&self) -> Result<()> {
        let sql = "SELECT id FROM tenants WHERE (SELECT MAX(last_active_at) FROM runs
            WHERE tenant_id = tenants.id) >= tallied_until - $1";
        let rows = self.database.read().fetch(sql, vec![RUN_LAG.num_microseconds().cell()]).await?;
        for row in rows {
            let tenant: TenantId = Column::read(&row, "id")?;
            self.tally(tenant).await?;
        }
        Ok(())
    }

    /// The counts and the mark of how far they go are committed together, and only by whoever finds
    /// the mark unmoved. So no crash or second instance counts a call twice.
    async fn tally(&self, tenant: TenantId) -> Result<()> {
        let (mut reader, until) = (self.read(tenant), self.clock.now() - SETTLING);
        let (mark, oldest) = (reader.tallied_until().await?, until - KEPT_FOR);
        if until <= mark {
            return Ok(());
        }
        let tallies = reader.count_calls(mark.max(oldest), until).await?;

        let mut write = self.database.write(Durability::Committed).await?;
        let sql = "UPDATE tenants SET tallied_until = $3 WHERE id = $1 AND tallied_until = $2";
        if write.run(sql, vec![tenant.cell(), mark.cell(), until.cell()]).await? == 1 {
            for tally in &tallies {
                write.insert(tenant, tally, None, ADD).await?;
            }
            let sql = "DELETE FROM tallies WHERE tenant_id = $1 AND id < $2";
            write.run(sql, vec![tenant.cell(), oldest.cell()]).await?;
        }
        write.commit().await
    }

    /// Counts the calls in each of `hours` hours, from the one that starts at `first`, which must
    /// be within the last day.
    pub async fn calls_by_hour(
        &self,
        tenant: TenantId,
        first: DateTime<Utc>,
        hours: i64,
    ) -> Result<Vec<PeriodOfCalls>> {
        let mut reader = self.read_at_once(tenant).await?;
        let mut tallies: Vec<Tally> = reader.all(Filter::all().at_least("id", &first)).await?;
        let untallied = reader.tallied_until().await?.max(first);
        tallies.extend(reader.count_calls(untallied, first + TimeDelta::hours(hours)).await?);
        Ok((0..hours).map(|hour| sum(&tallies, first + TimeDelta::hours(hour))).collect())
    }
}

impl Reader {
    /// Lists the results of calls that may or may not have run and that nobody has checked, newest
    /// first and without content.
    pub async fn unknown_outcomes(&mut self, since: DateTime<Utc>, most: u32) -> Result<Vec<Step>> {
        let calls = Filter::all().such_that(UNKNOWN_CALL, vec![]).at_least("ended_at", &since);
        let calls = calls.such_that(UNCHECKED, vec![]);
        let calls: Vec<CallRow> = self.all(calls.ordered_by("ended_at DESC").limit(most)).await?;
        let own = Filter::all().such_that(UNKNOWN_STEP, vec![]).at_least("at", &since);
        let own: Vec<StepRow> = self.all(own.ordered_by("at DESC, id DESC").limit(most)).await?;

        let of_calls = calls.iter().filter_map(CallRow::result_step_without_content);
        let mut steps: Vec<Step> =
            of_calls.chain(own.into_iter().map(StepRow::without_content)).collect();
        steps.sort_unstable_by_key(|step| Reverse((step.at, step.id)));
        steps.truncate(most as usize);
        Ok(steps)
    }

    async fn tallied_until(&mut self) -> Result<DateTime<Utc>> {
        let sql = "SELECT tallied_until AS value FROM tenants WHERE id = $1";
        let mark = self.access.value(sql, vec![self.tenant.cell()]).await?;
        Ok(mark.unwrap_or(DateTime::UNIX_EPOCH))
    }

    async fn count_calls(
        &mut self,
        since: DateTime<Utc>,
        until: DateTime<Utc>,
    ) -> Result<Vec<Tally>> {
        let cells = vec![self.tenant.cell(), (since - RUN_LAG).cell(), since.cell(), until.cell()];
        let rows = self.access.fetch(COUNT, cells).await?;
        Ok(rows.iter().map(Tally::from_row).collect::<sqlx::Result<_>>()?)
    }
}

fn sum(tallies: &[Tally], start: DateTime<Utc>) -> PeriodOfCalls {
    let total = |count: fn(&Tally) -> i64| {
        let total: i64 = tallies.iter().filter(|tally| tally.id == start).map(count).sum();
        u32::try_from(total.max(0)).unwrap_or(u32::MAX)
    };
    PeriodOfCalls {
        start,
        succeeded: total(|tally| tally.succeeded),
        failed: total(|tally| tally.failed),
        held: total(|tally| tally.held),
        refused: total(|tally| tally.refused),
    }
}
