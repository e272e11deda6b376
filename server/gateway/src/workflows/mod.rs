//! Running workflows, from the event that starts one to its last step.

mod advance;
pub(crate) mod credentials;
pub(crate) mod event;
mod step;

use std::{collections::HashSet, sync::Arc};

use bawwab_connectors::Egress;
use bawwab_store::Store;
use parking_lot::Mutex;

use crate::{
    approvals::Approvals, config::ConfigService, door::Door, record::Record, runtime::Runtime,
    upstream::Upstream,
};

/// Takes triggers' events, and runs their workflows.
pub struct Workflows {
    pub(crate) runtime: Arc<Runtime>,
    pub(crate) store: Store,
    pub(crate) egress: Egress,
    pub(crate) config: Arc<ConfigService>,
    pub(crate) record: Arc<Record>,
    pub(crate) upstream: Arc<Upstream>,
    pub(crate) approvals: Arc<Approvals>,
    pub(crate) door: Arc<Door>,
    /// The marks of the workflow steps that are running on this instance.
    pub(crate) running: Mutex<HashSet<String>>,
}
