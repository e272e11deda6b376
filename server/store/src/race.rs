//! Where instances race to do the same thing, one statement says which of them does.

use bawwab_model::{ConnectionId, Run, TenantId};
use chrono::{DateTime, TimeDelta, Utc};

use crate::{Column, Durability, Result, Store};

impl Store {
    /// Claims the connection's inspection that fell `due`, and returns whether this instance got
    /// it. Another instance's claim lasts for `lease`.
    pub async fn claim_sweep(
        &self,
        tenant: TenantId,
        id: ConnectionId,
        due: DateTime<Utc>,
        lease: TimeDelta,
    ) -> Result<bool> {
        let sql = "UPDATE connections SET sweep_claimed_at = $3
            WHERE tenant_id = $1 AND id = $2 AND sweep_claimed_at < $4";
        let now = self.clock.now();
        let cells = vec![tenant.cell(), id.cell(), now.cell(), due.max(now - lease).cell()];
        let mut write = self.database.write(Durability::Committed).await?;
        let is_ours = write.run(sql, cells).await? == 1;
        write.commit().await?;
        Ok(is_ours)
    }

    /// Returns the run that instances share for a token. That is `new`, unless an instance has
    /// opened one for the same token `within` the time before it.
    pub async fn agree_on_run(&self, tenant: TenantId, new: Run, within: TimeDelta) -> Result<Run> {
        let sql = "UPDATE tokens SET
                opened_run_id = CASE WHEN opened_run_at > $3 THEN opened_run_id ELSE $4 END,
                opened_run_at = CASE WHEN opened_run_at > $3 THEN opened_run_at ELSE $5 END
            WHERE tenant_id = $1 AND id = $2 RETURNING opened_run_id, opened_run_at";
        let Run { id, token_id, started_at, .. } = new;
        let since = started_at - within;
        let cells =
            vec![tenant.cell(), token_id.cell(), since.cell(), id.cell(), started_at.cell()];
        let mut write = self.database.write(Durability::Committed).await?;
        let rows = write.fetch(sql, cells).await?;
        write.commit().await?;
        // With no row, the token has been revoked just now.
        let Some(row) = rows.first() else { return Ok(new) };
        Ok(Run {
            id: Column::read(row, "opened_run_id")?,
            started_at: Column::read(row, "opened_run_at")?,
            ..new
        })
    }
}
