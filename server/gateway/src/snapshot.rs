//! What the door decides from: one tenant's configuration in memory. A change makes a new
//! snapshot, which shares with the last one all that did not change.

mod connector;
mod load;
mod recent;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use arc_swap::ArcSwap;
use bawwab_connectors::Target;
use bawwab_model::{Code, ConnectionId, ConnectorId, TenantId};
use bawwab_policy::{Config, ConnectionState, ConnectorState};
use bawwab_store::{Change, Reader};
use futures::FutureExt;
use parking_lot::Mutex;
use rpds::HashTrieMapSync;

use self::recent::Recent;
use crate::{Gateway, Result, connector::no_such_connector, oauth::SignIn};

#[derive(Default)]
pub(crate) struct Snapshots {
    /// Only versions that were committed come here, and only these are built upon.
    current: ArcSwap<HashMap<TenantId, Arc<Snapshot>>>,
    /// Those who find a tenant's snapshot old take turns, so that one loads and the rest need not.
    turns: Mutex<HashMap<TenantId, Arc<tokio::sync::Mutex<()>>>>,
    /// The tenants whose newest version would not load at the last look.
    behind: ArcSwap<HashSet<TenantId>>,
}

#[derive(Clone)]
pub(crate) struct Snapshot {
    version: i64,
    pub config: Config,
    /// The connections that are switched on and have what they need.
    pub targets: HashTrieMapSync<ConnectionId, Target>,
    pub sign_ins: HashTrieMapSync<ConnectionId, SignIn>,
    /// For each connector, the places of the credentials that members could once read.
    pub exposed: HashTrieMapSync<ConnectorId, Vec<String>>,
    /// The tenant was restored from a backup, and nobody has resumed it.
    pub awaits_review: bool,
    recent: Recent,
}

impl Snapshots {
    pub fn all(&self) -> Arc<HashMap<TenantId, Arc<Snapshot>>> {
        self.current.load_full()
    }

    pub fn is_behind(&self, tenant: TenantId) -> bool {
        self.behind.load().contains(&tenant)
    }

    pub fn get(&self, tenant: TenantId) -> Option<Arc<Snapshot>> {
        self.current.load().get(&tenant).cloned()
    }
}

impl Gateway {
    /// Reads no database, once the tenant is known.
    pub(crate) async fn snapshot(&self, tenant: TenantId) -> Result<Arc<Snapshot>> {
        self.check_current_for(tenant)?;
        match self.snapshots.get(tenant) {
            Some(snapshot) => Ok(snapshot),
            None => self.latest_snapshot(tenant).await,
        }
    }

    /// Includes what another process has committed just now.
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

    /// The configuration as a transaction found it. Ask before changing anything in it.
    pub(crate) async fn snapshot_in(&self, reader: &mut Reader) -> Result<Arc<Snapshot>> {
        // In this order, so that what is known is not newer than what the transaction sees.
        let known = self.snapshots.get(reader.tenant());
        let version = reader.version().await?;
        match known {
            Some(known) if known.version == version => Ok(known),
            known => {
                // Boxed, or every call's future would have room for it.
                let loading =
                    Snapshot::load(&self.store, reader, version, known.as_deref()).boxed();
                Ok(Arc::new(loading.await?))
            }
        }
    }

    /// The configuration as it would be if the change were committed now. The door hears nothing.
    pub(crate) async fn preview(&self, change: &mut Change) -> Result<Arc<Snapshot>> {
        change.raise_journaled_version().await?;
        self.snapshot_in(change).await
    }

    /// Commits a change that the door must hear of. It applies from the next call.
    pub(crate) async fn apply(&self, mut change: Change) -> Result<Arc<Snapshot>> {
        let snapshot = self.preview(&mut change).await?;
        self.apply_previewed(change, snapshot).await
    }

    /// The same, for a change that has written no configuration since its preview.
    pub(crate) async fn apply_previewed(
        &self,
        change: Change,
        snapshot: Arc<Snapshot>,
    ) -> Result<Arc<Snapshot>> {
        self.see_through(async |gateway| {
            let tenant = change.tenant();
            change.commit().await?;
            gateway.swap_in(tenant, &snapshot);
            Ok(snapshot)
        })
        .await
    }

    /// Loads every tenant's configuration, so that no call has to wait for it.
    pub async fn load_snapshots(&self) -> Result<()> {
        self.seal_exposed_credentials().await?;
        self.seal_exposed_in_workflows().await?;
        self.follow_versions().await
    }

    /// Takes in what other processes have changed. A tenant that will not load is refused alone.
    /// If that is all of them, the failure is the node's.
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
                self.metrics.job_failures.inc();
                tracing::warn!(%tenant, %error, "cannot load a tenant's configuration");
            }
        }
        self.snapshots.behind.store(Arc::new(behind));
        Ok(())
    }

    fn swap_in(&self, tenant: TenantId, snapshot: &Arc<Snapshot>) {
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
            self.connectors.keep_only(tenant, snapshot.targets.values());
        }
    }
}

impl Snapshot {
    pub fn target(&self, connection: ConnectionId) -> Result<&Target> {
        let target = self.targets.get(&connection);
        target.ok_or_else(|| Code::NoConnection.because("The connection cannot be used."))
    }

    pub fn connector(&self, id: ConnectorId) -> Result<&Arc<ConnectorState>> {
        let found = self.config.connector(id);
        found.ok_or_else(no_such_connector)
    }

    pub fn connection(&self, id: ConnectionId) -> Result<(&Arc<ConnectorState>, &ConnectionState)> {
        let found = self.config.connectors().find_map(|owner| Some((owner, owner.connection(id)?)));
        found.ok_or_else(|| Code::NotFound.because("There is no such connection."))
    }
}
