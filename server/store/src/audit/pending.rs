//! Audit entries that wait to join the chain. Chaining needs the tenant's lock, so a change that
//! goes without it commits its entries here, and the next change that has it chains them.

use std::collections::BTreeMap;

use bawwab_model::{Actor, AuditEntry, AuditId, TenantId};

use crate::{Change, Column, Result, Sealed, Store, mapping::table::table};

struct PendingEntry {
    id: AuditId,
    action: String,
    target: String,
    entry: Sealed,
}

table! { PendingEntry, "pending_audit", "audit_entry", id: AuditId, action, target, entry }

impl Change {
    pub(super) async fn leave_pending(&mut self, entry: &AuditEntry) -> Result<()> {
        let tenant = self.tenant;
        let pending = PendingEntry {
            id: entry.id,
            action: entry.action.clone(),
            target: entry.target.clone(),
            entry: self.keyring.seal_json(tenant, entry.id, entry)?,
        };
        self.access.insert(tenant, &pending, None, "").await.map(drop)
    }

    /// Chains the pending entries, so that they come before whatever follows from them.
    pub(crate) async fn chain_pending(&mut self) -> Result<()> {
        let tenant = self.tenant;
        let sql = "DELETE FROM pending_audit WHERE tenant_id = $1 RETURNING id, entry";
        let mut pending = BTreeMap::<AuditId, Sealed>::new();
        for row in self.access.fetch(sql, vec![tenant.cell()]).await? {
            pending.insert(Column::read(&row, "id")?, Column::read(&row, "entry")?);
        }
        for (id, sealed) in pending {
            match self.keyring.open_json(tenant, id, &sealed) {
                Ok(entry) => self.append(entry).await?,
                // To fail would refuse every change of the tenant's, stops included.
                Err(error) => {
                    tracing::error!(%tenant, %error, "a pending audit entry was altered");
                    self.audit("audit.lose_entry", &id, None, None).await?;
                }
            }
        }
        Ok(())
    }
}

impl Store {
    /// Chains the pending audit entries of one tenant, or of all.
    pub async fn chain_pending_audit(&self, tenant: Option<TenantId>) -> Result<()> {
        let sql = "SELECT DISTINCT tenant_id FROM pending_audit WHERE $1 IS NULL OR tenant_id = $1";
        for row in self.database.read().fetch(sql, vec![tenant.cell()]).await? {
            self.change(Column::read(&row, "tenant_id")?, Actor::System).await?.commit().await?;
        }
        Ok(())
    }
}
