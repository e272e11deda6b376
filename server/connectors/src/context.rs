//! What passes between an agent and a system while a call is under way.

use std::sync::Arc;

use bawwab_model::{Problem, Trace};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::{Failure, ResponseReservation, Target, target::masked};

/// Carries a call's progress, cancellation, trace and response reservation between the agent and
/// the system. The default has nobody on the agent's side, as for a call that was approved later.
#[derive(Clone, Default)]
pub struct CallContext {
    /// Set if the agent asked for progress. A report that finds it full is dropped.
    pub progress: Option<mpsc::Sender<Progress>>,
    /// Fires when the agent cancels the call.
    pub cancelled: CancellationToken,
    /// The agent's request keeps a clone until it has passed the answer on.
    pub reservation: ResponseReservation,
    pub trace: Option<Trace>,
    /// Refuses a call that may no longer be sent. It runs just before sending, since opening a
    /// session can take long.
    pub last_check: Option<Arc<dyn Fn() -> Result<(), Problem> + Send + Sync>>,
}

/// A system's report of how far a call has got.
#[derive(Debug, Clone, PartialEq)]
pub struct Progress {
    pub progress: f64,
    pub total: Option<f64>,
    pub message: Option<String>,
}

impl CallContext {
    /// Makes a context with only a trace, for a call that nobody follows or cancels.
    pub fn in_trace(trace: Option<Trace>) -> Self {
        Self { trace, ..Self::default() }
    }

    pub(crate) fn check_still_allowed(&self) -> Result<(), Failure> {
        self.last_check.as_ref().map_or(Ok(()), |check| check().map_err(Failure::withheld))
    }
    /// Passes on a system's progress, masked like whatever else it says.
    pub(crate) fn report(&self, target: &Target, progress: Progress) {
        if let Some(agent) = &self.progress
            && let Ok(message) = masked(target, Ok(progress.message))
        {
            let _ = agent.try_send(Progress { message, ..progress });
        }
    }

    /// Drops `work` when the agent cancels. It does not begin if the agent already has.
    pub(crate) async fn unless_cancelled<T>(
        &self,
        work: impl Future<Output = T>,
    ) -> Result<T, Failure> {
        let done = self.cancelled.run_until_cancelled(work).await;
        done.ok_or_else(|| Failure::declined("the agent cancelled it"))
    }
}
