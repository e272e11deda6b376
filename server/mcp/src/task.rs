//! A held call as an MCP task: part of revision 2025-11-25, and an extension of 2026-07-28.

use std::{fmt, sync::Arc};

use bawwab_gateway::HeldCall;
use bawwab_model::{
    ApprovalId, ApprovalStatus, Code, Problem,
    rpc::{ErrorCode, Outcome, Request, RpcError},
};
use chrono::{DateTime, SecondsFormat, Utc};
use serde_json::{Value, json};

use crate::{
    Inbound, elicit,
    fields::Fields,
    outlet::Outlet,
    revision::{CAPABILITIES, Revision},
    tools,
};

const EXTENSION: &str = "io.modelcontextprotocol/tasks";
const RELATED_TASK: &str = "io.modelcontextprotocol/related-task";
const REPLAY_SUFFIX: &str = ".replay";
const POLL_MILLISECONDS: u32 = 2000;

/// Names a task by its approval's id. A replay's id is marked, so that its result can say that it
/// is a replay.
#[derive(Clone, Copy)]
pub struct TaskId {
    approval: ApprovalId,
    is_replay: bool,
}

impl TaskId {
    pub fn of(approval: ApprovalId) -> Self {
        Self { approval, is_replay: false }
    }

    pub fn replay_of(approval: ApprovalId) -> Self {
        Self { approval, is_replay: true }
    }

    fn named_in(revision: Revision, request: &Request) -> Result<Self, RpcError> {
        check_declared(revision, request)?;
        let named = request.text("taskId")?;
        let replayed = named.strip_suffix(REPLAY_SUFFIX);
        let unknown = |_| Code::NotFound.because("This agent has no such held call.");
        let approval = replayed.unwrap_or(named).parse::<ApprovalId>().map_err(unknown)?;
        Ok(Self { approval, is_replay: replayed.is_some() })
    }

    fn told(self, call: HeldCall) -> HeldCall {
        if self.is_replay { call.replayed() } else { call }
    }

    async fn look_up(self, inbound: &Inbound) -> Result<HeldCall, RpcError> {
        Ok(self.told(inbound.gateway.approvals.held_call(&inbound.caller, self.approval).await?))
    }
}

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.approval, if self.is_replay { REPLAY_SUFFIX } else { "" })
    }
}

pub fn extension() -> Value {
    json!({EXTENSION: {}})
}

/// Whether this request would take a task for an answer.
pub fn is_wanted(revision: Revision, request: &Request) -> bool {
    let declaration = match revision {
        Revision::March2025 | Revision::June2025 => None,
        Revision::November2025 => request.params.get("task"),
        Revision::July2026 => {
            request.meta(CAPABILITIES).and_then(|it| it.get("extensions")?.get(EXTENSION))
        }
    };
    declaration.is_some_and(Value::is_object)
}

pub fn check_declared(revision: Revision, request: &Request) -> Result<(), RpcError> {
    if revision.has_handshake() || is_wanted(revision, request) {
        return Ok(());
    }
    let why = format!("This request must declare the extension `{EXTENSION}`.");
    let required = json!({"requiredCapabilities": {"extensions": extension()}});
    Err(ErrorCode::MissingCapability.because(why).with_data(required))
}

pub async fn created(inbound: &Inbound, revision: Revision, id: TaskId) -> Outcome {
    let call = id.look_up(inbound).await?;
    // The task has no outcome in it, so only a call that waits is now known to its agent.
    if call.status.is_live() {
        inbound.gateway.approvals.note_told(&inbound.caller, &call).await;
    }
    let task = described(id, &call, revision);
    Ok(match revision.has_handshake() {
        true => json!({"task": task}),
        false => task.with("resultType", "task"),
    })
}

pub async fn get(inbound: &Inbound, revision: Revision, request: &Request) -> Outcome {
    let id = TaskId::named_in(revision, request)?;
    let call = id.look_up(inbound).await?;
    let task = described(id, &call, revision);
    if call.status == ApprovalStatus::Running
        && let Some(open) =
            inbound.gateway.door.open_call(&inbound.caller, &id.approval.to_string()).await?
        && let Some(round) = open.round
    {
        let questions =
            (!revision.has_handshake()).then(|| elicit::input_requests(&round.questions));
        return Ok(task.with("status", "input_required").with_some("inputRequests", questions));
    }
    if !revision.has_handshake() {
        inbound.gateway.approvals.note_told(&inbound.caller, &call).await;
    }
    Ok(match (status(&call, revision), call.outcome) {
        _ if revision.has_handshake() => task,
        (FAILED, Err(problem)) => {
            task.with("error", json!(ErrorCode::Internal.because(problem.to_string())))
        }
        (COMPLETED, outcome) => {
            task.with("result", revision.typed(tools::result(inbound, outcome, revision)))
        }
        _ => task,
    })
}

/// Serves `tasks/result`, which carries the task's questions and waits until it has ended.
pub async fn result(
    inbound: Arc<Inbound>,
    revision: Revision,
    request: Request,
    outlet: Outlet,
) -> Outcome {
    let (id, inbound) = (TaskId::named_in(revision, &request)?, &*inbound);
    let related = json!({"taskId": id.to_string()});
    let ending = inbound.gateway.approvals.ended_call(&inbound.caller, id.approval);
    let (approval, meta) = (id.approval.to_string(), Some(json!({RELATED_TASK: related})));
    let call =
        id.told(elicit::relaying(inbound, revision, &approval, meta, &outlet, ending).await?);
    if call.status.is_live() {
        return Err(ErrorCode::Internal.because("Bawwab is stopping. The task goes on: ask again."));
    }
    inbound.gateway.approvals.note_told(&inbound.caller, &call).await;
    let result = call.outcome.unwrap_or_else(tools::refusal);
    Ok(tools::result(inbound, Ok(result.with_meta(RELATED_TASK, related)), revision))
}

/// Serves `tasks/update`, which answers the questions that the call's server asks once it runs.
pub async fn update(inbound: &Inbound, revision: Revision, request: &Request) -> Outcome {
    let id = TaskId::named_in(revision, request)?.look_up(inbound).await?.id.to_string();
    let Inbound { gateway, caller, .. } = inbound;
    if gateway.door.open_call(caller, &id).await?.is_some() {
        gateway.door.take_answers(caller, &id, None, elicit::answers(request)).await?;
    }
    Ok(json!({}))
}

pub async fn cancel(inbound: &Inbound, revision: Revision, request: &Request) -> Outcome {
    let id = TaskId::named_in(revision, request)?;
    let withdrawn = inbound.gateway.approvals.withdraw(&inbound.caller, id.approval).await;
    if revision.has_handshake() {
        withdrawn?;
        return Ok(described(id, &id.look_up(inbound).await?, revision));
    }
    // The extension only acknowledges a cancellation, even one that comes too late.
    match withdrawn {
        Err(problem) if problem.code != Code::ApprovalFinished => Err(problem.into()),
        _ => Ok(json!({})),
    }
}

fn described(id: TaskId, call: &HeldCall, revision: Revision) -> Value {
    let message = match (call.status, &call.outcome) {
        (ApprovalStatus::Pending, Err(Problem { url: Some(url), .. })) => {
            Some(format!("Waiting for a person to approve it at {url}"))
        }
        (status, _) if status.is_live() => Some("Approved, and not finished yet.".to_owned()),
        (_, outcome) => outcome.as_ref().err().map(ToString::to_string),
    };
    let (ttl, poll_interval) = match revision.has_handshake() {
        true => ("ttl", "pollInterval"),
        false => ("ttlMs", "pollIntervalMs"),
    };
    let time = |at: DateTime<Utc>| at.to_rfc3339_opts(SecondsFormat::Millis, true);
    json!({"taskId": id.to_string(), "status": status(call, revision)})
        .with_some("statusMessage", message)
        .with("createdAt", time(call.created_at))
        .with("lastUpdatedAt", time(call.finished_at.unwrap_or(call.created_at)))
        .with(ttl, Value::Null)
        .with(poll_interval, POLL_MILLISECONDS)
}

const COMPLETED: &str = "completed";
const FAILED: &str = "failed";

/// Maps a held call's status to a task's. The extension keeps `failed` for a call with no result. A
/// rejection is a person's answer, and not a failure: clients fetch no result from a failed task,
/// and the model would not see the comment.
fn status(call: &HeldCall, revision: Revision) -> &'static str {
    use ApprovalStatus::*;
    match call.status {
        Pending | Approved | Running => "working",
        Cancelled => "cancelled",
        Failed | OutcomeUnknown | Expired if revision.has_handshake() => FAILED,
        Failed | OutcomeUnknown if call.outcome.is_err() => FAILED,
        Succeeded | Rejected | Failed | OutcomeUnknown | Expired => COMPLETED,
    }
}
