//! Finding a tenant's snapshot, and replacing it when there is a newer version.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use bawwab_model::TenantId;
use bawwab_store::Reader;
use futures::FutureExt;

use super::{ConfigService, snapshot::Snapshot};
use crate::result::Result;

impl ConfigService {
    /// Returns the tenant's snapshot, or refuses if it can no longer be trusted. It needs no query
    /// once the tenant is loaded.
    pub(crate) async fn snapshot(&self, tenant: TenantId) -> Result<Arc<Snapshot>> {
        self.check_current_for(tenant)?;
        match self.snapshots.get(tenant) {
            Some(snapshot) => Ok(snapshot),
            // Boxed, or it would be most of every call's future.
            None => Box::pin(self.latest_snapshot(tenant)).await,
        }
    }

    /// Returns the tenant's snapshot, including what another instance has committed just now.
    pub(crate) async fn latest_snapshot(&self, tenant: TenantId) -> Result<Arc<Snapshot>> {
        let version = self.store.read(tenant).version().await?;
        if let Some(known) = self.snapshots.get(tenant).filter(|known| known.version == version) {
            return Ok(known);
        }
        let turn = self.snapshots.turns.lock().entry(tenant).or_default().clone();
        let _turn = turn.lock().await;
        let snapshot = self.snapshot_in(&mut self.store.read_at_once(tenant).await?).await?;
        self.swap_in(tenant, &snapshot);
        Ok(snapshot)
    }

    /// Returns the snapshot of the version that a transaction sees. Call it before changing any
    /// configuration in that transaction.
    pub(crate) async fn snapshot_in(&self, reader: &mut Reader) -> Result<Arc<Snapshot>> {
        let previewed = reader.previewed.clone().and_then(|it| it.downcast().ok());
        // In this order, so that what is known is not newer than what the transaction sees.
        let known = previewed.or_else(|| self.snapshots.get(reader.tenant()));
        let version = reader.version().await?;
        match known {
            Some(known) if known.version == version => Ok(known),
            known => {
                // Boxed, or it would enlarge every call's future.
                let loading =
                    Snapshot::load(&self.store, reader, version, known.as_deref()).boxed();
                Ok(Arc::new(loading.await?))
            }
        }
    }

    /// Loads what other instances have changed. If one tenant fails to load, only its calls are
    /// refused. If all fail, this returns the error.
    pub(crate) async fn follow_versions(&self) -> Result<()> {
        let versions = self.store.versions().await?;
        let (tenants, mut behind) = (versions.len(), HashSet::new());
        for (tenant, version) in versions {
            let is_old = self.snapshots.get(tenant).is_none_or(|known| known.version < version);
            if is_old && let Err(error) = self.latest_snapshot(tenant).await {
                behind.insert(tenant);
                if behind.len() == tenants {
                    return Err(error);
                }
                self.runtime.metrics.job_failures.inc();
                tracing::warn!(%tenant, %error, "cannot load a tenant's configuration");
            }
        }
        self.snapshots.behind.store(Arc::new(behind));
        Ok(())
    }

    /// Makes a committed snapshot the tenant's current one, unless a newer one is there.
    pub(super) fn swap_in(&self, tenant: TenantId, snapshot: &Arc<Snapshot>) {
        let is_newer =
            |known: Option<&Arc<Snapshot>>| known.is_none_or(|it| it.version < snapshot.version);
        let known = self.snapshots.get(tenant);
        if !is_newer(known.as_ref()) {
            return;
        }
        self.snapshots.current.rcu(|all| {
            let mut all = HashMap::clone(all);
            if is_newer(all.get(&tenant)) {
                all.insert(tenant, snapshot.clone());
            }
            all
        });
        if known.is_none_or(|known| !known.targets.ptr_eq(&snapshot.targets)) {
            self.connectors.keep_only(tenant, snapshot.targets.values().map(Arc::as_ref));
        }
    }
}
