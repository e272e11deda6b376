//! Taking a request through the door, and waiting for what comes of it. Tools, resources and prompts
//! all go this way.

use std::sync::Arc;

use bawwab_gateway::{CallContext, CallOutcome, Dialog, Turn};
use bawwab_model::{
    ApprovalId, Problem, ToolCall, ToolResult, Trace,
    rpc::{Request, RpcError},
};
use futures::FutureExt;
use serde_json::Value;
use tokio::select;

use crate::{
    Inbound,
    cancel::Registration,
    client::Traits,
    elicit,
    outlet::Outlet,
    page,
    revision::Revision,
    server_task,
    task::{self, TaskId},
};

/// What a request has come to.
pub enum Passed {
    Ended(Result<ToolResult, Problem>),
    /// A result that is not the call's own: a task, or questions to answer.
    Interim(Value),
}

/// One request on its way through the door.
pub struct Pass<'a> {
    pub inbound: &'a Arc<Inbound>,
    pub revision: Revision,
    pub request: &'a Request,
    pub outlet: Outlet,
    /// Whether the client would take a task for an answer.
    pub as_task: bool,
}

impl Pass<'_> {
    /// Makes the call, or continues it if the request brings answers to its questions.
    pub async fn run(self, call: ToolCall) -> Result<Passed, RpcError> {
        let Self { inbound, revision, request, .. } = self;
        let passed = match elicit::continued(inbound, request)? {
            Some((id, round)) => {
                let answers = elicit::answers(request);
                let Inbound { gateway, caller, .. } = &**inbound;
                Box::pin(gateway.door.take_answers(caller, &id, Some(round), answers)).await?;
                Box::pin(self.follow(&id)).await?
            }
            None => self.begin(call).await?,
        };
        let Passed::Ended(Err(refusal)) = &passed else { return Ok(passed) };
        match page::elicit(inbound, revision, request, refusal) {
            Some(elicited) => elicited.map(Passed::Interim),
            None => Ok(passed),
        }
    }

    async fn begin(&self, call: ToolCall) -> Result<Passed, RpcError> {
        let Self { inbound, revision, request, as_task, .. } = *self;
        let Inbound { gateway, caller, .. } = &**inbound;
        let registration = Arc::new(Registration::new(inbound, revision, &request.id));
        let cancelled = registration.cancelled.clone();
        // Only from 2026-07-28 does a closed connection mean that the agent has changed its mind.
        let on_close = (!revision.has_handshake()).then(|| cancelled.clone().drop_guard());

        let modes = Traits::modes(inbound, revision, request);
        let takes_task = as_task && !revision.has_handshake();
        let dialog = Dialog::new(modes, takes_task, elicit::answers(request));
        let (progress, trace) = (self.outlet.progress.clone(), trace(inbound, request));
        let asking = caller.clone().in_trace(trace.clone()).in_dialog(dialog.clone());
        let context =
            CallContext { progress, cancelled: cancelled.clone(), trace, ..CallContext::default() };
        let run = match gateway.record.join_run(caller, inbound.run).await {
            Ok(run) => run,
            Err(problem) => return Ok(Passed::Ended(Err(problem))),
        };
        // The registration lasts as long as the call, which can be cancelled after its connection is gone.
        let mut calling =
            gateway.door.call(asking, run, call, context, Some(registration.clone())).boxed();
        let outcome = match &dialog {
            None => calling.await,
            Some(dialog) => select! {
                outcome = &mut calling => outcome,
                () = dialog.opened.cancelled() => {
                    if revision.has_handshake() {
                        Box::pin(elicit::relaying(inbound, revision, &dialog.id, None, &self.outlet, calling)).await
                    } else {
                        let _kept = on_close.map(|guard| guard.disarm());
                        let own = inbound.clone();
                        let ended = async move { own.gateway.door.answer(&own.caller, calling.await, None).await };
                        gateway.door.keep_open(caller, dialog.id.clone(), ended, cancelled);
                        return Box::pin(self.follow(&dialog.id)).await;
                    }
                }
            },
        };

        let task = |id| Box::pin(task::created(inbound, revision, id));
        Ok(match outcome {
            Ok(CallOutcome::Held(id)) if as_task => Passed::Interim(task(TaskId::of(id)).await?),
            // A client of 2025-11-25 that asked for a task can read only a task or an error.
            Ok(CallOutcome::Replayed(id)) if as_task && revision.has_handshake() => {
                Passed::Interim(task(TaskId::replay_of(id)).await?)
            }
            // Cancelling ends the wait, and leaves the call held.
            Ok(CallOutcome::Held(id)) => {
                match cancelled.run_until_cancelled(Box::pin(self.collect(id))).await {
                    Some(passed) => passed?,
                    // The client reads no answer to a request that it has cancelled.
                    None => Passed::Ended(
                        Box::pin(gateway.approvals.held_call(caller, id))
                            .await
                            .and_then(|it| it.outcome),
                    ),
                }
            }
            outcome => Passed::Ended(gateway.door.answer(caller, outcome, None).await),
        })
    }

    /// Waits for a held call, whose server may ask questions once it runs.
    async fn collect(&self, id: ApprovalId) -> Result<Passed, RpcError> {
        let Self { inbound, revision, request, .. } = *self;
        if !revision.has_handshake() && Traits::modes(inbound, revision, request).any() {
            return self.follow(&id.to_string()).await;
        }
        let collecting = inbound.gateway.approvals.collect(&inbound.caller, id, None);
        let id = id.to_string();
        Ok(Passed::Ended(
            elicit::relaying(inbound, revision, &id, None, &self.outlet, collecting).await,
        ))
    }

    /// Waits until a call that goes on without its request has something for a client of 2026-07-28.
    async fn follow(&self, id: &str) -> Result<Passed, RpcError> {
        let Self { inbound, request, as_task, .. } = *self;
        Ok(match inbound.gateway.door.next_turn(&inbound.caller, id, as_task).await? {
            Turn::Asks(round) => {
                Passed::Interim(elicit::input_required(inbound, request, id, &round))
            }
            Turn::Task => Passed::Interim(server_task::created(inbound, id).await?),
            Turn::Ended(outcome) => Passed::Ended(outcome),
        })
    }
}

/// Finds the call's trace. `_meta` comes first, since it is about this call, and a header may be
/// about a whole batch.
fn trace(inbound: &Inbound, request: &Request) -> Option<Trace> {
    let text = |key: &str| request.meta(key).and_then(Value::as_str);
    text(Trace::PARENT)
        .and_then(|parent| Trace::parse(parent, text(Trace::STATE).unwrap_or_default()))
        .or_else(|| Trace::in_headers(&inbound.headers))
}
