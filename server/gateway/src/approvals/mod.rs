//! Calls and scope questions that wait for people. Each change of a held call locks its tenant and
//! reads its status again, so racing retries, decisions and timers cause one upstream call.

mod cancel;
mod correction;
pub(crate) mod cover;
mod deadlines;
mod decide;
mod digest;
mod execute;
mod hold;
mod obstacle;
mod pause;
pub(crate) mod questions;
mod queue;
pub(crate) mod retry;
mod rights;
mod scope_options;
mod standing;
mod transition;
mod view;
pub(crate) mod wait;
mod withdraw;

use std::{collections::HashSet, sync::Arc};

use bawwab_model::{ApprovalId, HoldSeconds};
use bawwab_store::Store;
use parking_lot::Mutex;

use crate::{
    admission::Admission, auth::Auth, config::ConfigService, outbox::Outbox, record::Record,
    runtime::Runtime, upstream::Upstream,
};

/// Holds calls, takes decisions, and runs the calls that are approved.
pub struct Approvals {
    pub(crate) runtime: Arc<Runtime>,
    pub(crate) store: Store,
    pub(crate) admission: Arc<Admission>,
    pub(crate) config: Arc<ConfigService>,
    pub(crate) auth: Arc<Auth>,
    pub(crate) outbox: Arc<Outbox>,
    pub(crate) record: Arc<Record>,
    pub(crate) upstream: Arc<Upstream>,
    pub(crate) hold_seconds: HoldSeconds,
    /// The approved calls that are running on this instance.
    pub(crate) running: Mutex<HashSet<ApprovalId>>,
    /// Lets only one round of the timer apply deadlines at a time.
    pub(crate) applying_deadlines: tokio::sync::Mutex<()>,
}
