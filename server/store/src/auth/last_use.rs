//! When tokens and API keys were last used.

use bawwab_model::TenantId;
use chrono::{DateTime, TimeDelta, Utc};

use crate::{Column, Durability, Result, Store, Table};

const PRECISION: TimeDelta = TimeDelta::minutes(1);

impl Store {
    /// Notes that a token or a key is being used, unless `last` is recent. A failure is only
    /// logged, since it is no reason to refuse the request.
    pub async fn note_use<T: Table>(
        &self,
        tenant: TenantId,
        id: &T::Id,
        last: Option<DateTime<Utc>>,
    ) {
        if last.is_none_or(|last| last + PRECISION <= self.now())
            && let Err(error) = self.store_use(T::NAME, tenant, id.to_string()).await
        {
            tracing::warn!(%error, "cannot note the use of a token");
        }
    }

    async fn store_use(&self, table: &str, tenant: TenantId, id: String) -> Result<()> {
        let sql = format!("UPDATE {table} SET last_used_at = $3 WHERE tenant_id = $1 AND id = $2");
        let mut write = self.database.write(Durability::Committed).await?;
        write.run(sql, vec![tenant.cell(), id.cell(), self.now().cell()]).await?;
        write.commit().await
    }
}
