//! Deleting what is older than a tenant keeps. It goes in small transactions with rests between,
//! since on SQLite every call waits while one is open.

mod runs;

use bawwab_model::{Actor, RetentionDays, TenantId};
use chrono::{DateTime, TimeDelta, Utc};
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::{Column, Durability, Result, Store, mapping::column::Cell};

const INTERVAL: TimeDelta = TimeDelta::hours(1);
/// Each batch renews it. If its process dies, another takes the purge over after this.
const LEASE: TimeDelta = TimeDelta::seconds(20);
/// A purge rests this many times as long as it has worked.
const REST: u32 = 4;

/// The runs that are kept whole.
const EXECUTING: &str =
    "SELECT run_id FROM executions WHERE tenant_id = $1 AND finished_at IS NULL";

struct Purge<'a> {
    store: &'a Store,
    tenant: TenantId,
    days: RetentionDays,
    before: DateTime<Utc>,
    deleted: u64,
    /// An admin has changed the retention, so this purge deletes no more.
    is_called_off: bool,
}

impl Store {
    /// Purges each tenant that is due, unless another process is at it.
    pub async fn purge(&self) -> Result<()> {
        let sql = "SELECT id, retention_days FROM tenants
            WHERE retention_days IS NOT NULL AND purge_due_at <= $1";
        let rows = self.database.read().fetch(sql, vec![self.clock.now().cell()]).await?;
        for row in rows {
            let tenant: TenantId = Column::read(&row, "id")?;
            let days: RetentionDays = Column::read(&row, "retention_days")?;
            let now = self.clock.now();
            let claim = "UPDATE tenants SET purge_due_at = $4
                WHERE id = $1 AND retention_days = $2 AND purge_due_at <= $3";
            let cells = vec![tenant.cell(), days.cell(), now.cell(), (now + LEASE).cell()];
            if self.database.write_one(claim, cells).await? == 1 {
                let before = now - TimeDelta::days(days.get().into());
                let purge =
                    Purge { store: self, tenant, days, before, deleted: 0, is_called_off: false };
                purge.run().await?;
            }
        }
        Ok(())
    }
}

impl Purge<'_> {
    async fn run(mut self) -> Result<()> {
        // So that the log can tell each call that goes from one that someone removed.
        self.store.log_calls(self.tenant).await?;
        let unsent = self.store.read(self.tenant).oldest_unsent().await?;
        self.before = unsent.map_or(self.before, |unsent| unsent.min(self.before));
        self.store.note_purge(self.tenant, self.before).await?;

        let oldest = format!(
            "SELECT id, call_id FROM approvals WHERE tenant_id = $1 AND finished_at < $2
            AND run_id NOT IN ({EXECUTING}) ORDER BY finished_at LIMIT 50"
        );
        // A call's entry in the log covers its decisions, so the two go together.
        let approvals = vec![
            format!(
                "DELETE FROM calls WHERE tenant_id = $1 AND ended_at < $2
                AND id IN (SELECT call_id FROM ({oldest}) AS oldest)"
            ),
            format!(
                "DELETE FROM approvals WHERE tenant_id = $1 AND id IN (
                    SELECT id FROM ({oldest}) AS oldest WHERE NOT EXISTS (
                        SELECT 1 FROM calls WHERE tenant_id = $1 AND calls.id = oldest.call_id))"
            ),
        ];
        let deliveries = "DELETE FROM deliveries WHERE tenant_id = $1 AND id IN (
            SELECT id FROM deliveries WHERE tenant_id = $1 AND created_at < $2
            AND webhook_id IN (SELECT id FROM webhooks WHERE tenant_id = $1)
            AND status <> 'pending' LIMIT 100)";
        let cells = [self.tenant.cell(), self.before.cell()];
        for statements in [approvals, vec![deliveries.to_owned()]] {
            while self.batch(&statements, &cells).await? > 0 {}
        }
        self.old_runs().await?;
        self.store.trim_index(self.tenant, self.before).await?;

        let (sql, cells) = self.due_again(INTERVAL);
        self.store.database.write_one(sql, cells).await?;
        if self.deleted > 0 {
            tracing::info!(tenant = %self.tenant, rows = self.deleted, "purged the record");
        }
        Ok(())
    }

    /// Runs the statements as one transaction, and returns the number of rows deleted. The first to
    /// delete anything writes the purge's audit entry, so that no crash loses it.
    async fn batch(&mut self, statements: &[String], cells: &[Cell]) -> Result<u64> {
        if self.is_called_off {
            return Ok(0);
        }
        let (store, tenant) = (self.store, self.tenant);
        let mut write = store.database.write(Durability::Committed).await?;
        // This takes the tenant's lock. Taken later, it could deadlock with a change that deletes
        // the same tokens or deliveries.
        let (renew, lease) = self.due_again(LEASE);
        if write.run(renew, lease).await? == 0 {
            self.is_called_off = true;
            return Ok(0);
        }
        let (began, mut deleted) = (Instant::now(), 0);
        for statement in statements {
            deleted += write.run(statement.clone(), cells.to_vec()).await?;
        }
        if deleted > 0 && self.deleted == 0 {
            let mut change = store.change_in(write, tenant, Actor::System).await?;
            let what = json!({"retention_days": self.days, "older_than": self.before});
            change.audit("run.purge", &tenant, None, Some(what)).await?;
            change.commit().await?;
        } else {
            write.commit().await?;
        }
        self.deleted += deleted;
        sleep(began.elapsed() * REST).await;
        Ok(deleted)
    }

    /// A statement that changes no row if the retention is no longer this purge's.
    fn due_again(&self, after: TimeDelta) -> (&'static str, Vec<Cell>) {
        let sql = "UPDATE tenants SET purge_due_at = $3 WHERE id = $1 AND retention_days = $2";
        let due_at = self.store.clock.now() + after;
        (sql, vec![self.tenant.cell(), self.days.cell(), due_at.cell()])
    }
}
