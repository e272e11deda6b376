//! `tools/call`: through the door, with progress on the way back.

use std::sync::Arc;

use bawwab_gateway::{CallContext, CallOutcome, Progress};
use bawwab_model::{
    Code, JsonObject, Problem, ToolCall, ToolResult, Trace,
    rpc::{ErrorCode, Message, Outcome, Request, RpcError},
};
use futures::{FutureExt, StreamExt, stream};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::{
    Inbound, Messages, account,
    cancel::Registration,
    client::Traits,
    fields::Fields,
    mirror,
    revision::Revision,
    task::{self, TaskId},
    tools,
};

/// How many reports may wait for a slow reader.
const PROGRESS_BACKLOG: usize = 64;

/// Makes the call, and streams any progress that the agent asked for before the response.
pub fn with_progress(inbound: Arc<Inbound>, revision: Revision, request: Request) -> Messages {
    let token = request.meta("progressToken").filter(|it| it.is_string() || it.is_number());
    let token = token.cloned();
    let (sender, reports) = token.as_ref().map(|_| mpsc::channel(PROGRESS_BACKLOG)).unzip();
    let response = async move {
        let id = request.id.clone();
        revision.response(id, call(inbound, revision, request, sender).await)
    };
    let Some(reports) = reports else { return stream::once(response).boxed() };
    let messages = stream::unfold(Some((token, reports, response.boxed())), |state| async move {
        let (token, mut reports, mut response) = state?;
        let message = tokio::select! {
            biased;
            Some(report) = reports.recv() => progress(token.clone(), report),
            response = &mut response => return Some((response, None)),
        };
        Some((message, Some((token, reports, response))))
    });
    messages.boxed()
}

fn progress(token: Option<Value>, Progress { progress, total, message }: Progress) -> Message {
    let params = json!({"progressToken": token, "progress": progress});
    let params = params.with_some("total", total).with_some("message", message);
    Message::notification("notifications/progress", params)
}

async fn call(
    inbound: Arc<Inbound>,
    revision: Revision,
    mut request: Request,
    progress: Option<mpsc::Sender<Progress>>,
) -> Outcome {
    let registration = Arc::new(Registration::new(&inbound, revision, &request.id));
    let cancelled = registration.cancelled.clone();
    // Only from 2026-07-28 does a closed connection mean that the agent has changed its mind.
    let _on_close = (!revision.has_handshake()).then(|| cancelled.clone().drop_guard());

    let call = read_call(&inbound, &mut request).await?;
    let as_task = check_against_tool(&inbound, revision, &request, &call).await?;
    let trace = trace(&inbound, &request);
    let context =
        CallContext { progress, cancelled: cancelled.clone(), trace, ..CallContext::default() };
    let outcome = match enter(&inbound, call, context, registration.clone()).await {
        Ok(CallOutcome::Held(id)) if as_task => {
            return task::created(&inbound, revision, TaskId::of(id)).await;
        }
        // A client of 2025-11-25 that asked for a task can read only a task or an error.
        Ok(CallOutcome::Replayed(id)) if as_task && revision.has_handshake() => {
            return task::created(&inbound, revision, TaskId::replay_of(id)).await;
        }
        Err(refusal) if as_task && revision.has_handshake() => {
            return account::elicit(&inbound, revision, &request, &refusal)
                .unwrap_or(Err(refusal.into()));
        }
        outcome => outcome,
    };

    let Inbound { gateway, caller, .. } = &*inbound;
    let outcome = match outcome {
        // Cancelling ends the wait, and leaves the call held.
        Ok(CallOutcome::Held(id)) => {
            let waiting = Box::pin(gateway.approvals.collect(caller, id, None));
            match cancelled.run_until_cancelled(waiting).await {
                Some(outcome) => outcome,
                // The client reads no answer to a request that it has cancelled.
                None => gateway.approvals.held_call(caller, id).await.and_then(|it| it.outcome),
            }
        }
        outcome => gateway.door.answer(caller, outcome, None).await,
    };
    let elicited =
        outcome.as_ref().err().and_then(|it| account::elicit(&inbound, revision, &request, it));
    match (elicited, outcome) {
        (Some(elicited), _) => elicited,
        (None, Err(problem)) if is_no_error_to(&inbound, &request, &problem).await => {
            Ok(tools::result(
                Ok(ToolResult { is_error: Some(false), ..tools::refusal(problem) }),
                revision,
            ))
        }
        (None, outcome) => Ok(tools::result(outcome, revision)),
    }
}

/// Whether to say without `isError` that a held call waits, to a client that would
/// otherwise end its run. A tool that was listed with an output schema cannot answer so.
async fn is_no_error_to(inbound: &Inbound, request: &Request, problem: &Problem) -> bool {
    if problem.code != Code::ApprovalPending || !Traits::of(inbound, request).raises_errors {
        return false;
    }
    let listed = async {
        let name = tools::name_at_the_door(inbound, request.text("name").ok()?).await.ok()?;
        inbound.gateway.door.tool(&inbound.caller, &name).await.ok()?
    };
    listed
        .await
        .is_none_or(|tool| tool.requires_approval || tool.definition.output_schema.is_none())
}

async fn read_call(inbound: &Inbound, request: &mut Request) -> Result<ToolCall, RpcError> {
    let arguments = match request.params.remove("arguments") {
        Some(Value::Object(arguments)) => arguments,
        None | Some(Value::Null) => JsonObject::new(),
        Some(_) => return Err(ErrorCode::InvalidParams.because("`arguments` must be an object.")),
    };
    let tool = tools::name_at_the_door(inbound, request.text("name")?).await?;
    Ok(ToolCall { tool, arguments, reason: None, repeats_a_key: inbound.repeats_a_key })
}

/// Finds the call's trace. `_meta` comes first, since it is about this call, and a header may be
/// about a whole batch.
fn trace(inbound: &Inbound, request: &Request) -> Option<Trace> {
    let text = |key: &str| request.meta(key).and_then(Value::as_str);
    text(Trace::PARENT)
        .and_then(|parent| Trace::parse(parent, text(Trace::STATE).unwrap_or_default()))
        .or_else(|| Trace::in_headers(&inbound.headers))
}

/// Validates what the revision ties to the tool's definition, and returns whether a task is wanted.
/// A tool that the agent is not offered is left to the door, which records the refusal.
async fn check_against_tool(
    inbound: &Inbound,
    revision: Revision,
    request: &Request,
    call: &ToolCall,
) -> Result<bool, RpcError> {
    let wants_task = task::is_wanted(revision, request);
    if revision.has_handshake() && !wants_task {
        return Ok(false);
    }
    let Some(tool) = inbound.gateway.door.tool(&inbound.caller, &call.tool).await? else {
        return Ok(wants_task && revision.has_handshake());
    };
    if !revision.has_handshake() {
        let schema = &tool.definition.input_schema;
        mirror::check_arguments(&inbound.headers, schema, Some(&call.arguments))?;
    } else if !tool.requires_approval {
        let why = "This tool waits for nobody, so it is not a task. Call it without `task`.";
        return Err(ErrorCode::MethodNotFound.because(why));
    }
    Ok(wants_task)
}

/// Joins the run and hands the call to the door. The registration lasts as long as the call, so that the
/// call can be cancelled after its connection is gone.
async fn enter(
    inbound: &Inbound,
    call: ToolCall,
    context: CallContext,
    registration: Arc<Registration>,
) -> Result<CallOutcome, Problem> {
    let run = inbound.gateway.record.join_run(&inbound.caller, inbound.run).await?;
    let caller = inbound.caller.clone().in_trace(context.trace.clone());
    inbound.gateway.door.call(caller, run, call, context, Some(registration)).await
}
