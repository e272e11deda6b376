//! One tenant's configuration in memory. A change makes a new snapshot, which shares with the last
//! one all that did not change.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use arc_swap::ArcSwap;
use bawwab_connectors::Target;
use bawwab_model::{AgentId, Code, ConnectionId, ConnectorId, Problem, TenantId, Token};
use bawwab_policy::{Config, ConnectionState, ConnectorState};
use bawwab_store::TokenHash;
use parking_lot::Mutex;
use rpds::HashTrieMapSync;

use super::{oauth::OauthState, recent::Recent};
use crate::result::Result;

#[derive(Default)]
pub(crate) struct Snapshots {
    /// Only versions that were committed come here, and only these are built upon.
    pub(super) current: ArcSwap<HashMap<TenantId, Arc<Snapshot>>>,
    /// Those who find a tenant's snapshot old take turns, so that one loads and the rest need not.
    pub(super) turns: Mutex<HashMap<TenantId, Arc<tokio::sync::Mutex<()>>>>,
    /// The tenants whose newest version would not load at the last look.
    pub(super) behind: ArcSwap<HashSet<TenantId>>,
}

#[derive(Clone)]
pub(crate) struct Snapshot {
    pub(super) version: i64,
    pub config: Config,
    /// The connections that are switched on and have what they need.
    pub targets: HashTrieMapSync<ConnectionId, Target>,
    pub sign_ins: HashTrieMapSync<ConnectionId, OauthState>,
    /// For each connector, the places of the credentials that members could once read.
    pub exposed: HashTrieMapSync<ConnectorId, Vec<String>>,
    /// The tenant was restored from a backup, and nobody has resumed it.
    pub awaits_review: bool,
    pub(super) recent: Recent,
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

impl Snapshot {
    pub fn held_lately(&self, agent: AgentId, tool: &str) -> bool {
        self.recent.held_tools.get(&agent).is_some_and(|tools| tools.contains(tool))
    }

    pub fn remembered_token(&self, hash: &TokenHash) -> Option<Token> {
        let (token, read_after) = self.recent.tokens.read().get(hash).cloned()?;
        let changed_by = self.recent.changed_by.get(&token.agent_id);
        changed_by.is_none_or(|version| *version <= read_after).then_some(token)
    }

    /// The token must have been read after this snapshot was.
    pub fn remember_token(&self, hash: TokenHash, token: Token) {
        self.recent.tokens.write().insert(hash, (token, self.version));
    }
}

/// A connector of another kind than the route's is as unknown as one that does not exist.
pub(crate) fn no_such_connector() -> Problem {
    Code::NotFound.because("There is no such connector.")
}
