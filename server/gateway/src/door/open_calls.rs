//! An open call as its client meets it: taking its questions, answering them, and collecting its
//! outcome, on any instance.

use std::{pin::pin, sync::Arc, time::Duration};

use bawwab_model::{Answers, ApprovalId, Code, Questions, ToolResult};
use chrono::{DateTime, TimeDelta, Utc};
use tokio::{
    select,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;

use super::Door;
use crate::{
    identity::Caller,
    result::Result,
    upstream::open_calls::{LIFE, OpenState, no_such_call, pauses},
};

/// How often the instance that runs an open call looks for its cancellation.
const LOOK_AGAIN: Duration = Duration::from_millis(500);
const LEASE: TimeDelta = TimeDelta::seconds(30);

/// The questions that a server has put together, and that have no answer yet.
pub struct Round {
    pub number: u32,
    pub questions: Questions,
}

/// What a client that follows a call is told next.
pub enum Turn {
    Asks(Round),
    /// The server has made the call a task.
    Task,
    Ended(Result<ToolResult>),
}

/// Where an open call stands.
pub struct OpenCallReport {
    pub created_at: DateTime<Utc>,
    pub updated_at: DateTime<Utc>,
    /// When it will be forgotten, unless it changes again.
    pub expires_at: DateTime<Utc>,
    pub round: Option<Round>,
    pub is_task: bool,
    pub is_cancelled: bool,
    pub outcome: Option<Result<ToolResult>>,
}

impl Door {
    /// Lets a call go on without its request, and stores its outcome for a later one.
    pub fn keep_open(
        self: &Arc<Self>,
        caller: &Caller,
        id: String,
        outcome: impl Future<Output = Result<ToolResult>> + Send + 'static,
        cancelled: CancellationToken,
    ) {
        caller.memory.begin_waiting();
        let (this, tenant) = (self.clone(), caller.tenant);
        self.runtime.spawn("keep a call open", async move {
            let (Door { upstream, store, .. }, mut outcome) = (&*this, pin!(outcome));
            loop {
                let state = upstream.open_state(&mut store.read(tenant), &id).await.ok().flatten();
                if state.as_ref().is_some_and(|it| it.is_cancelled) {
                    cancelled.cancel();
                }
                let now = store.now();
                if state.is_some_and(|it| it.running_until.is_none_or(|at| at < now + LEASE / 2)) {
                    let renew = |state: &mut OpenState| state.running_until = Some(now + LEASE);
                    if let Err(error) = upstream.edit_open_state(tenant, &id, renew).await {
                        this.runtime.note_failed_job("renew an open call", error);
                    }
                }
                if let Ok(ended) = timeout(LOOK_AGAIN, &mut outcome).await {
                    return upstream
                        .edit_open_state(tenant, &id, |it| it.outcome = Some(ended))
                        .await;
                }
            }
        });
    }

    /// Reports on one of the caller's open calls, without waiting.
    pub async fn open_call(&self, caller: &Caller, id: &str) -> Result<Option<OpenCallReport>> {
        let state = self.upstream.open_state(&mut self.store.read(caller.tenant), id).await?;
        Ok(state.filter(|state| is_own(caller, state)).map(|state| {
            let OpenState { connector, created_at, is_task, is_cancelled, questions, .. } = state;
            let is_lost = state.running_until.is_some_and(|at| at < self.store.now());
            let lost = || Err(Code::OutcomeUnknown.because("The instance that ran this call has stopped. It may have run. Do not repeat it before you have checked what happened."));
            let named = |result| ToolResult { connector: Some(connector), ..result };
            let outcome = state.outcome.map(|it| it.map(named)).or_else(|| is_lost.then(lost));
            let is_asking = outcome.is_none() && !questions.is_empty();
            let round = is_asking.then_some(Round { number: state.round, questions });
            let (updated_at, expires_at) = (state.updated_at, state.updated_at + LIFE);
            OpenCallReport { created_at, updated_at, expires_at, round, is_task, is_cancelled, outcome }
        }))
    }

    /// Waits for a round of questions later than `seen`. It never ends if there is none.
    pub async fn next_round(&self, caller: &Caller, id: &str, seen: u32) -> Result<Round> {
        // A held call may wait for days, so its questions are audited, which wakes this.
        let audited =
            id.parse::<ApprovalId>().ok().map(|_| self.store.subscribe(vec![id.to_owned()]));
        let mut pauses = pauses();
        loop {
            let round = self.open_call(caller, id).await?.and_then(|call| call.round);
            match (round.filter(|round| round.number > seen), &audited) {
                (Some(round), _) => return Ok(round),
                (None, Some(subscription)) => subscription.changed().await,
                (None, None) => sleep(pauses.next().unwrap_or(LOOK_AGAIN)).await,
            }
        }
    }

    /// Waits until an open or a held call has something for its client.
    pub async fn next_turn(&self, caller: &Caller, id: &str, takes_task: bool) -> Result<Turn> {
        if let Ok(approval) = id.parse::<ApprovalId>() {
            return select! {
                biased;
                outcome = self.approvals.collect(caller, approval, None) => Ok(Turn::Ended(outcome)),
                round = self.next_round(caller, id, 0) => round.map(Turn::Asks),
            };
        }
        let mut pauses = pauses();
        loop {
            match self.open_call(caller, id).await?.ok_or_else(no_such_call)? {
                OpenCallReport { is_task: true, .. } if takes_task => return Ok(Turn::Task),
                OpenCallReport { outcome: Some(outcome), .. } => return Ok(Turn::Ended(outcome)),
                OpenCallReport { round: Some(round), .. } => return Ok(Turn::Asks(round)),
                _ => sleep(pauses.next().unwrap_or(LOOK_AGAIN)).await,
            }
        }
    }

    /// Takes answers to an open call's questions. It ignores those to questions that are not open,
    /// or that are of another round than the one given.
    pub async fn take_answers(
        &self,
        caller: &Caller,
        id: &str,
        round: Option<u32>,
        mut answers: Answers,
    ) -> Result<()> {
        self.edit_own(caller, id, |state| {
            let is_current = round.is_none_or(|round| round == state.round);
            answers.retain(|key, _| is_current && state.questions.remove(key).is_some());
            state.answers.extend(answers);
        })
        .await
    }

    /// Cancels an open call, unless it has ended.
    pub async fn cancel_open_call(&self, caller: &Caller, id: &str) -> Result<()> {
        self.edit_own(caller, id, |state| state.is_cancelled |= state.outcome.is_none()).await
    }

    async fn edit_own(
        &self,
        caller: &Caller,
        id: &str,
        edit: impl FnOnce(&mut OpenState),
    ) -> Result<()> {
        self.open_call(caller, id).await?.ok_or_else(no_such_call)?;
        self.upstream.edit_open_state(caller.tenant, id, edit).await
    }
}

/// A token for one connector reaches only that connector's calls.
fn is_own(caller: &Caller, state: &OpenState) -> bool {
    let only = caller.token.client.as_ref().and_then(|client| client.connector.as_ref());
    state.owner == OpenState::owner_of(caller.principal())
        && only.is_none_or(|slug| *slug == state.connector)
}
