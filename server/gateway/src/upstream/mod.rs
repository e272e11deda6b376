//! Reaching connected systems: sending calls, keeping credentials fresh, and inspecting each
//! connection's health and tools.

mod account_refresh;
pub(crate) mod accounts;
mod elicitor;
pub(crate) mod failure;
mod git;
mod health;
mod http;
mod inspect;
pub(crate) mod open_calls;
pub(crate) mod refresh;
pub(crate) mod remote_tasks;
mod revoke;
pub(crate) mod schedule;
pub(crate) mod send;

use std::sync::Arc;

use bawwab_connectors::Connectors;
use bawwab_model::Address;
use bawwab_store::Store;
use chrono::TimeDelta;

use self::schedule::InspectionSchedule;
use crate::{config::ConfigService, outbox::Outbox, record::Record, runtime::Runtime};

/// Sends calls to connected systems, and inspects their connections.
pub struct Upstream {
    pub(crate) runtime: Arc<Runtime>,
    pub(crate) store: Store,
    pub(crate) connectors: Arc<Connectors>,
    pub(crate) config: Arc<ConfigService>,
    pub(crate) outbox: Arc<Outbox>,
    pub(crate) record: Arc<Record>,
    pub(crate) public_url: Address,
    pub(crate) sweep_interval: TimeDelta,
    pub(crate) schedule: InspectionSchedule,
}
