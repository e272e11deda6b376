//! Each tenant's configuration: the snapshots that calls are decided from, and the transactions
//! that change them.

mod change;
mod current;
mod follow;
mod following;
mod load;
mod load_connector;
pub(crate) mod oauth;
pub(crate) mod recent;
pub(crate) mod references;
pub(crate) mod snapshot;

use std::sync::Arc;

use bawwab_connectors::Connectors;
use bawwab_store::Store;

use self::{following::Following, snapshot::Snapshots};
use crate::{admission::Admission, runtime::Runtime};

/// Keeps each tenant's snapshot current, and commits the changes to it.
pub struct ConfigService {
    pub(crate) runtime: Arc<Runtime>,
    pub(crate) store: Store,
    pub(crate) admission: Arc<Admission>,
    pub(crate) connectors: Arc<Connectors>,
    pub(crate) snapshots: Snapshots,
    pub(crate) following: Following,
}
