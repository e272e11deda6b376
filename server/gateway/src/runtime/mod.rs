//! Background tasks, the signal to stop, and the metrics.

pub(crate) mod labels;
pub(crate) mod metrics;

use std::{fmt::Display, sync::Arc};

use bawwab_model::Code;
use chrono::TimeDelta;
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tracing::Instrument;

use self::metrics::Metrics;
use crate::result::Result;

/// A process that is running an approved call or a workflow's node says so this often.
pub(crate) const LEASE: TimeDelta = TimeDelta::seconds(5);
/// How late it may be with that before the outcome counts as unknown.
pub(crate) const GRACE: TimeDelta = TimeDelta::seconds(10);

/// Runs background tasks, and waits for them when Bawwab stops.
#[derive(Default)]
pub struct Runtime {
    pub(crate) tasks: TaskTracker,
    pub(crate) stopping: CancellationToken,
    pub(crate) metrics: Metrics,
}

impl Runtime {
    /// Runs `work` to its end even if whoever asked for it goes away, and before Bawwab stops.
    pub async fn run_to_completion<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<T> {
        // Boxed, since spawning copies a future several times.
        let done = self.tasks.spawn(Box::pin(work.in_current_span())).await;
        done.map_err(|_| Code::Internal.because("Bawwab failed in the middle of this request."))?
    }

    pub(crate) fn spawn(
        self: &Arc<Self>,
        what: &'static str,
        job: impl Future<Output = Result<()>> + Send + 'static,
    ) {
        let this = self.clone();
        self.tasks.spawn(async move {
            if let Err(error) = job.await {
                this.note_failed_job(what, error);
            }
        });
    }

    /// A stop breaks it off wherever it is.
    pub(crate) fn spawn_until_stopping(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.tasks.spawn(self.stopping.clone().run_until_cancelled_owned(work));
    }

    pub(crate) fn note_failed_job(&self, what: &str, error: impl Display) {
        self.metrics.job_failures.inc();
        tracing::warn!(%error, "cannot {what}");
    }
}
