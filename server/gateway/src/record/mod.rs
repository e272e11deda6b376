//! The record of calls: runs and their steps, searching calls, and proving them.

mod activity;
pub(crate) mod calls;
mod counts;
mod log;
mod open_runs;
pub(crate) mod outcome;
mod overflow;
pub(crate) mod proof;
pub(crate) mod runs;
mod search;
pub(crate) mod sight;
mod story;
mod unrecorded;
mod upkeep;
pub(crate) mod view;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use bawwab_model::{CallId, Quota, UserId};
use bawwab_store::Store;
use parking_lot::Mutex;

use self::{open_runs::OpenRuns, unrecorded::Unrecorded};
use crate::{admission::Admission, config::ConfigService, runtime::Runtime};

/// Keeps runs, their calls and their steps.
pub struct Record {
    pub(crate) runtime: Arc<Runtime>,
    pub(crate) store: Store,
    pub(crate) admission: Arc<Admission>,
    pub(crate) config: Arc<ConfigService>,
    pub(crate) runs: OpenRuns,
    pub(crate) unrecorded: Mutex<HashMap<Quota, Unrecorded>>,
    /// The personal results whose reading by an admin has been audited lately.
    pub(crate) audited_readings: Mutex<HashSet<(UserId, CallId)>>,
}
