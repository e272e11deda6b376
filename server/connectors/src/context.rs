//! What passes between an agent and a system while a call is under way.

use std::sync::Arc;

use async_trait::async_trait;
use bawwab_model::{Answers, ElicitationModes, Problem, Questions, Trace};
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
    /// Set to subscribe to a resource, in place of reading it.
    pub subscription: Option<ResourceSubscription>,
    /// Set if someone can answer the server's questions.
    pub asker: Option<Arc<dyn Asker>>,
}

/// An agent's wish to hear when a resource changes.
#[derive(Clone)]
pub struct ResourceSubscription {
    pub on_update: Arc<dyn Fn() + Send + Sync>,
    /// Either side ends the subscription with this.
    pub ended: CancellationToken,
}

/// Takes a server's questions to whoever made the call.
#[async_trait]
pub trait Asker: Send + Sync {
    /// Says which kinds of question can be put.
    fn modes(&self) -> ElicitationModes;

    /// Puts some questions, and waits for an answer to each. An error says why they cannot be put.
    async fn ask(&self, questions: Questions) -> Result<Answers, String>;

    /// Notes that the server has made the call a task, which may take long.
    async fn note_task(&self);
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

    /// Puts a server's questions to the agent, masked like whatever else it says.
    pub(crate) async fn ask(&self, target: &Target, asked: Questions) -> Result<Answers, Failure> {
        let unanswered = |why: &str| Failure::declined(format!("it asked a question, but {why}"));
        let asker = self.asker.as_ref().ok_or_else(|| unanswered(ElicitationModes::UNDECLARED))?;
        asker.ask(masked(target, Ok(asked))?).await.map_err(|why| unanswered(&why))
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
