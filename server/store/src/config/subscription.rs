//! Waiting for something to change, without polling. Each audit entry names its target, and a
//! tenant's entries commit in order, so the log tells exactly whom to wake.

use std::{collections::HashMap, sync::Arc};

use bawwab_model::TenantId;
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::{Column, Result, Store};

/// This instance's subscriptions, by target.
#[derive(Clone, Default)]
pub(crate) struct Subscriptions(Arc<Mutex<HashMap<String, Vec<Arc<Notify>>>>>);

/// A wait for audit entries on some targets. Dropping it unsubscribes.
pub struct Subscription {
    among: Subscriptions,
    targets: Vec<String>,
    bell: Arc<Notify>,
}

/// The last sequence number in each tenant's log.
#[derive(Default)]
pub struct AuditEnds(HashMap<TenantId, i64>);

impl Store {
    /// Starts listening for audit entries on these targets. Subscribe first and read afterwards, so
    /// that no change falls between the two.
    pub fn subscribe(&self, targets: Vec<String>) -> Subscription {
        let (among, bell) = (self.subscriptions.clone(), Arc::new(Notify::new()));
        for target in &targets {
            among.0.lock().entry(target.clone()).or_default().push(bell.clone());
        }
        Subscription { among, targets, bell }
    }

    /// Reads how far each tenant's audit log goes now.
    pub async fn audit_ends(&self) -> Result<AuditEnds> {
        let sql = "SELECT id, audit_sequence FROM tenants";
        let mut ends = HashMap::<TenantId, i64>::new();
        for row in self.database.follow().fetch(sql, vec![]).await? {
            ends.insert(Column::read(&row, "id")?, Column::read(&row, "audit_sequence")?);
        }
        Ok(AuditEnds(ends))
    }

    /// Wakes the subscribers to whatever was audited between the two readings. That is for other
    /// processes' changes, since a commit here wakes its subscribers itself.
    pub async fn wake_subscribers(&self, earlier: &AuditEnds, later: &AuditEnds) -> Result<()> {
        if self.subscriptions.is_empty() {
            return Ok(());
        }
        let sql = "SELECT DISTINCT target FROM audit_log
            WHERE tenant_id = $1 AND sequence > $2 AND sequence <= $3";
        for (tenant, end) in &later.0 {
            let start = earlier.0.get(tenant).copied().unwrap_or(0);
            if start < *end {
                let cells = vec![tenant.cell(), start.cell(), end.cell()];
                for row in self.database.read().fetch(sql, cells).await? {
                    self.subscriptions.wake(&<String as Column>::read(&row, "target")?);
                }
            }
        }
        Ok(())
    }
}

impl Subscriptions {
    pub fn wake(&self, target: &str) {
        for bell in self.0.lock().get(target).into_iter().flatten() {
            bell.notify_one();
        }
    }

    fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }
}

impl Subscription {
    /// Waits until a target has changed since the last time. One change may count twice.
    pub async fn changed(&self) {
        self.bell.notified().await;
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let mut all = self.among.0.lock();
        for target in self.targets.drain(..) {
            let mut bells = all.remove(&target).unwrap_or_default();
            bells.retain(|bell| !Arc::ptr_eq(bell, &self.bell));
            if !bells.is_empty() {
                all.insert(target, bells);
            }
        }
    }
}
