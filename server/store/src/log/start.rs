//! Starting a log: for a new tenant, for one whose calls are older than the log, and after a restore.

use bawwab_model::{Actor, AuditEntry, CallId, Code, RecordedOutcome};
use chrono::{DateTime, Utc};
use futures::{TryStreamExt, future::ready};
use serde_json::json;

use super::{
    checkpoint::summary,
    head::{Log, Logs},
};
use crate::{
    Change, Column, Filter, Reader, Result, Store,
    index::Index,
    record::unlogged::{Stage, Unlogged},
};

const ACTION: &str = "call_log.start";
const CALLS_AT_ONCE: usize = 256;

impl Store {
    /// Starts the log of each tenant that has never had one, and logs all of its calls.
    pub(crate) async fn start_missing_logs(&self) -> Result<()> {
        let sql = "SELECT id FROM tenants WHERE id NOT IN (SELECT tenant_id FROM record_heads)";
        for row in self.database.read().fetch(sql, vec![]).await? {
            let mut change = self.change(Column::read(&row, "id")?, Actor::System).await?;
            // If its log has been deleted, a new one would vouch for whatever else was done.
            if !change.has_had_a_log().await? {
                change.start_log(Some(self.now())).await?;
                change.queue_stored_calls().await?;
                change.queue_stored_steps().await?;
                let tenant = change.tenant;
                change.commit().await?;
                tracing::info!(%tenant, "logging and indexing the calls that are stored");
                self.log_calls(tenant).await?;
            }
        }
        Ok(())
    }
}

impl Reader {
    /// Whether the audit log says that a log of calls was started.
    pub(super) async fn has_had_a_log(&mut self) -> Result<bool> {
        Ok(self.count::<AuditEntry>(Filter::by("action", &ACTION.to_owned())).await? > 0)
    }
}

impl Change {
    /// Starts the tenant's first log, and its index.
    pub(crate) async fn start_log(
        &mut self,
        uses_known_since: Option<DateTime<Utc>>,
    ) -> Result<()> {
        let tenant = self.tenant;
        let current = Log::new(tenant, 0);
        self.audit(ACTION, &tenant, None, Some(json!({"origin": current.origin}))).await?;
        self.save_head(&Index::default()).await?;
        self.save_head(&Logs { closed: Vec::new(), current, uses_known_since, purged_before: None })
            .await
    }

    /// Closes the log, and starts another. To go on with it would sign a second history for the
    /// entries that were made after the backup.
    pub(crate) async fn restart_log(&mut self) -> Result<()> {
        let (tenant, mut logs) = (self.tenant, self.head_to_change::<Logs>().await?);
        let new = Log::new(tenant, logs.current.number + 1);
        let details = json!({"origin": new.origin, "previous": summary(&logs.current)});
        logs.closed.push(std::mem::replace(&mut logs.current, new));
        self.audit(ACTION, &tenant, None, Some(details)).await?;
        self.save_head(&logs).await
    }

    async fn queue_stored_steps(&mut self) -> Result<()> {
        let steps = self.step_digests().try_filter_map(|(_, digest)| ready(Ok(digest)));
        for steps in steps.try_collect::<Vec<_>>().await?.chunks(CALLS_AT_ONCE) {
            self.queue_steps_for_log(steps.to_vec()).await?;
        }
        Ok(())
    }

    async fn queue_stored_calls(&mut self) -> Result<()> {
        let sql = format!(
            "SELECT id, outcome, code, duration_ms FROM calls WHERE tenant_id = $1 AND id > $2
            ORDER BY id LIMIT {CALLS_AT_ONCE}"
        );
        let mut after = String::new();
        loop {
            let cells = vec![self.tenant.cell(), after.cell()];
            let rows = self.access.fetch(&sql, cells).await?;
            let Some(last) = rows.last() else { return Ok(()) };
            after = Column::read(last, "id")?;
            let mut calls = Vec::<Unlogged>::new();
            for row in &rows {
                let (id, outcome): (CallId, RecordedOutcome) =
                    (Column::read(row, "id")?, Column::read(row, "outcome")?);
                let code: Option<Code> = Column::read(row, "code")?;
                calls.extend(
                    Stage::of(outcome, code, Column::read(row, "duration_ms")?).map(|it| (id, it)),
                );
            }
            self.queue_for_log(&calls).await?;
        }
    }
}
