//! Telling this instance what has been audited, here or on another. Whatever ends a held call or
//! revokes a token is audited, so the log says exactly whom to wake and which tokens to forget.

use std::{collections::HashMap, sync::Arc};

use bawwab_model::TenantId;

use crate::{
    Column, Result, Store,
    audit::{subscription::Subscriptions, token_cache::TokenCache},
    driver::Row,
};

/// What an audit entry says was done, and to what.
pub(crate) struct Audited {
    pub action: String,
    pub target: String,
}

/// Those on this instance who must hear of audit entries.
#[derive(Clone, Default)]
pub(crate) struct Listeners {
    pub subscriptions: Subscriptions,
    pub tokens: Arc<TokenCache>,
}

/// How far the audit logs went at one moment.
pub struct AuditEnds {
    /// The last sequence number in each tenant's chain.
    chained: HashMap<TenantId, i64>,
    pending: Vec<Audited>,
}

impl Audited {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self { action: Column::read(row, "action")?, target: Column::read(row, "target")? })
    }
}

impl Listeners {
    pub fn hear(&self, Audited { action, target }: &Audited) {
        if action == "token.delete" {
            target.parse().into_iter().for_each(|token| self.tokens.note_revoked(token));
        } else if action == "account.delete" {
            target.parse().into_iter().for_each(|account| self.tokens.note_removed(account));
        }
        self.subscriptions.wake(target);
    }
}

impl Store {
    /// Reads how far each tenant's audit log goes now.
    pub async fn audit_ends(&self) -> Result<AuditEnds> {
        let mut read = self.database.follow();
        // These come first, so that an entry which is chained meanwhile is in one or the other.
        let pending = read.fetch("SELECT action, target FROM pending_audit", vec![]).await?;
        let pending = pending.iter().map(Audited::from_row).collect::<Result<_>>()?;
        let mut chained = HashMap::<TenantId, i64>::new();
        for row in read.fetch("SELECT id, audit_sequence FROM tenants", vec![]).await? {
            chained.insert(Column::read(&row, "id")?, Column::read(&row, "audit_sequence")?);
        }
        Ok(AuditEnds { chained, pending })
    }

    /// Tells this instance what was audited between two readings. With no earlier one, it forgets
    /// every token instead.
    pub async fn follow_audit(&self, earlier: Option<&AuditEnds>, later: &AuditEnds) -> Result<()> {
        let Some(earlier) = earlier else {
            self.listeners.tokens.clear();
            return Ok(());
        };
        later.pending.iter().for_each(|entry| self.listeners.hear(entry));
        let sql = "SELECT DISTINCT action, target FROM audit_log
            WHERE tenant_id = $1 AND sequence > $2 AND sequence <= $3";
        for (tenant, end) in &later.chained {
            let start = earlier.chained.get(tenant).copied().unwrap_or(0);
            if start < *end {
                let cells = vec![tenant.cell(), start.cell(), end.cell()];
                for row in self.database.follow().fetch(sql, cells).await? {
                    self.listeners.hear(&Audited::from_row(&row)?);
                }
            }
        }
        Ok(())
    }
}
