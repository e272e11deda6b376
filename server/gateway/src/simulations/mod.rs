//! Trying changes of rules on recorded calls, and suggesting some.

mod jobs;
mod replay;
mod suggestions;
mod tally;
mod trial;
mod world;

use std::{collections::HashMap, sync::Arc};

use bawwab_model::{Code, TenantId};
use bawwab_store::Store;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{approvals::Approvals, config::ConfigService, result::Result, runtime::Runtime};

/// So many work at any moment, and the rest take turns. Each keeps a core busy, and calls must not
/// wait for them.
const WORKERS: usize = 2;
const MOST_PER_TENANT: usize = 2;

/// Runs simulations. It changes no rule and sends nothing.
pub struct Simulations {
    runtime: Arc<Runtime>,
    store: Store,
    config: Arc<ConfigService>,
    approvals: Arc<Approvals>,
    workers: Semaphore,
    /// How many more each tenant may start.
    slots: Mutex<HashMap<TenantId, Arc<Semaphore>>>,
}

impl Simulations {
    pub(crate) fn new(
        runtime: Arc<Runtime>,
        store: Store,
        config: Arc<ConfigService>,
        approvals: Arc<Approvals>,
    ) -> Self {
        let (workers, slots) = (Semaphore::new(WORKERS), Mutex::default());
        Self { runtime, store, config, approvals, workers, slots }
    }

    fn take_slot(&self, tenant: TenantId) -> Result<OwnedSemaphorePermit> {
        let new = || Arc::new(Semaphore::new(MOST_PER_TENANT));
        let slots = self.slots.lock().entry(tenant).or_insert_with(new).clone();
        let why = "Other simulations are running. Wait for one to end, or cancel it.";
        slots.try_acquire_owned().map_err(|_| Code::Busy.because(why).retry_after(5))
    }

    /// Does some of a simulation's work, once it is its turn.
    async fn in_turn<T>(&self, work: impl Future<Output = T>) -> T {
        let _turn = self.workers.acquire().await;
        work.await
    }
}
