//! Background tasks, the shutdown signal, and the metrics.

pub(crate) mod labels;
pub(crate) mod metrics;

use std::{fmt::Display, sync::Arc};

use bawwab_model::Code;
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tracing::Instrument;

use self::metrics::Metrics;
use crate::result::Result;

/// Runs background tasks, and waits for them when Bawwab stops.
#[derive(Default)]
pub struct Runtime {
    pub(crate) tasks: TaskTracker,
    pub(crate) stopping: CancellationToken,
    pub(crate) metrics: Metrics,
}

impl Runtime {
    /// Runs `work` to completion, even if whoever asked for it goes away. Shutdown waits for it.
    pub fn run_to_completion<T: Send + 'static, F: Future<Output = Result<T>> + Send + 'static>(
        &self,
        work: F,
    ) -> impl Future<Output = Result<T>> + use<T, F> {
        // Boxed, since spawning copies a future several times.
        let task = self.tasks.spawn(Box::pin(work).in_current_span());
        let failed = || Code::Internal.because("Bawwab failed in the middle of this request.");
        async move { task.await.map_err(|panic| failed().caused_by(panic))? }
    }

    /// Runs a job in the background, and logs its failure as "cannot `what`".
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

    /// Runs `work` in the background. Shutdown breaks it off wherever it is.
    pub(crate) fn spawn_until_stopping(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.tasks.spawn(self.stopping.clone().run_until_cancelled_owned(work));
    }

    /// Counts and logs the failure of a background job.
    pub(crate) fn note_failed_job(&self, what: &str, error: impl Display) {
        self.metrics.job_failures.inc();
        tracing::warn!(error = format!("{error:#}"), "cannot {what}");
    }
}
