//! Looking after the record: the log and the index, the tally behind the overview, and the purge.

use std::{sync::Arc, time::Duration};

use bawwab_store::Store;
use tokio::time::sleep;

use super::Record;

const PAUSE: Duration = Duration::from_secs(5);
const LOGGING_PAUSE: Duration = Duration::from_secs(1);

impl Record {
    /// Starts the background jobs that log and tally calls, and purge the record.
    pub(crate) fn start_upkeep(self: &Arc<Self>) {
        self.keep_up("log calls", LOGGING_PAUSE, async |store: Store| store.log_all_calls().await);
        self.keep_up("tally calls", PAUSE, async |store: Store| store.tally_calls().await);
        self.keep_up("purge the record", PAUSE, async |store: Store| store.purge().await);
    }

    /// Repeats a job with a pause between rounds. A round can be long, so the next one waits for
    /// it, and shutdown does not.
    fn keep_up<F>(
        self: &Arc<Self>,
        what: &'static str,
        pause: Duration,
        round: impl Fn(Store) -> F + Send + 'static,
    ) where
        F: Future<Output = bawwab_store::Result<()>> + Send + 'static,
    {
        let this = self.clone();
        self.runtime.spawn_until_stopping(async move {
            loop {
                let work = round(this.store.clone());
                if let Err(error) = work.await {
                    this.runtime.note_failed_job(what, error);
                }
                sleep(pause).await;
            }
        });
    }
}
