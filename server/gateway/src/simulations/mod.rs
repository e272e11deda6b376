//! Trying changes of rules on recorded calls, and suggesting some.

mod jobs;
mod replay;
mod suggestions;
mod tally;
mod trial;
mod world;

use std::sync::Arc;

use bawwab_store::Store;
use tokio::sync::Semaphore;

use crate::{approvals::Approvals, config::ConfigService, runtime::Runtime};

/// Each keeps a core busy, and calls must not wait for them.
const MOST_AT_ONCE: usize = 2;

/// Runs simulations. It changes no rule and sends nothing.
pub struct Simulations {
    runtime: Arc<Runtime>,
    store: Store,
    config: Arc<ConfigService>,
    approvals: Arc<Approvals>,
    turns: Arc<Semaphore>,
}

impl Simulations {
    pub(crate) fn new(
        runtime: Arc<Runtime>,
        store: Store,
        config: Arc<ConfigService>,
        approvals: Arc<Approvals>,
    ) -> Self {
        Self { runtime, store, config, approvals, turns: Arc::new(Semaphore::new(MOST_AT_ONCE)) }
    }
}
