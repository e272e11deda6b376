//! One tenant's configuration in memory. A change makes a new snapshot, which shares with the last
//! one everything that did not change.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use arc_swap::ArcSwap;
use bawwab_connectors::Target;
use bawwab_model::{AgentId, Code, ConnectionId, ConnectorId, Problem, TenantId};
use bawwab_policy::{Config, ConnectionState, ConnectorState};
use parking_lot::Mutex;
use rpds::HashTrieMapSync;

use super::{oauth::OauthState, recent::Recent};
use crate::result::Result;

/// Every tenant's current snapshot.
#[derive(Default)]
pub(crate) struct Snapshots {
    /// Only versions that were committed come here, and only these are built upon.
    pub(super) current: ArcSwap<HashMap<TenantId, Arc<Snapshot>>>,
    /// A lock for each tenant's loading, so that one request loads and the rest need not.
    pub(super) turns: Mutex<HashMap<TenantId, Arc<tokio::sync::Mutex<()>>>>,
    /// The tenants whose newest version would not load at the last look.
    pub(super) behind: ArcSwap<HashSet<TenantId>>,
}

/// One version of a tenant's configuration.
#[derive(Clone)]
pub(crate) struct Snapshot {
    pub version: i64,
    pub config: Config,
    /// The targets of the connections that are switched on and have what they need.
    pub targets: HashTrieMapSync<ConnectionId, Arc<Target>>,
    /// The connections' OAuth sign-ins.
    pub sign_ins: HashTrieMapSync<ConnectionId, OauthState>,
    /// For each connector, where it has credentials that members could once read.
    pub exposed: HashTrieMapSync<ConnectorId, Vec<String>>,
    /// The tenant was restored from a backup, and nobody has resumed it.
    pub awaits_review: bool,
    pub(super) recent: Recent,
}

impl Snapshots {
    pub fn all(&self) -> Arc<HashMap<TenantId, Arc<Snapshot>>> {
        self.current.load_full()
    }

    /// Whether the tenant's newest version failed to load at the last look.
    pub fn is_behind(&self, tenant: TenantId) -> bool {
        self.behind.load().contains(&tenant)
    }

    /// Returns the tenant's snapshot without asking whether it can still be trusted.
    pub fn get(&self, tenant: TenantId) -> Option<Arc<Snapshot>> {
        self.current.load().get(&tenant).cloned()
    }
}

impl Snapshot {
    /// Returns where a connection's calls go, or refuses if it cannot be used.
    pub fn target(&self, connection: ConnectionId) -> Result<&Arc<Target>> {
        let target = self.targets.get(&connection);
        target.ok_or_else(|| Code::NoConnection.because("The connection cannot be used."))
    }

    pub fn connector(&self, id: ConnectorId) -> Result<&Arc<ConnectorState>> {
        let found = self.config.connector(id);
        found.ok_or_else(no_such_connector)
    }

    /// Finds a connection, and the connector that it belongs to.
    pub fn connection(&self, id: ConnectionId) -> Result<(&Arc<ConnectorState>, &ConnectionState)> {
        let found = self.config.connectors().find_map(|owner| Some((owner, owner.connection(id)?)));
        found.ok_or_else(|| Code::NotFound.because("There is no such connection."))
    }

    /// Whether the agent may have a held call to this tool that a retry could meet.
    pub fn had_held_call(&self, agent: AgentId, tool: &str) -> bool {
        self.recent.tools_with_held_calls.get(&agent).is_some_and(|tools| tools.contains(tool))
    }
}

/// Makes the error for an unknown connector. One of another kind than the route's gets it too.
pub(crate) fn no_such_connector() -> Problem {
    Code::NotFound.because("There is no such connector.")
}
