//! A server's own task, as a task of 2026-07-28. Bawwab follows it, and the client asks Bawwab.

use bawwab_gateway::OpenCallReport;
use bawwab_model::{
    Code, OpenCallId,
    rpc::{ErrorCode, Outcome, Request, RpcError},
};
use chrono::SecondsFormat;
use serde_json::{Value, json};

use crate::{Inbound, elicit, fields::Fields, revision::Revision, task, tools};

const POLL_MILLISECONDS: u32 = 1000;

/// Whether a request is about such a task, and not about a held call.
pub fn is_named_in(request: &Request) -> bool {
    request.text("taskId").is_ok_and(|id| id.parse::<OpenCallId>().is_ok())
}

pub async fn created(inbound: &Inbound, id: &str) -> Outcome {
    Ok(described(id, &look_up(inbound, id).await?, "working").with("resultType", "task"))
}

/// Serves `tasks/get`, `tasks/update` and `tasks/cancel`.
pub async fn respond(inbound: &Inbound, request: &Request) -> Outcome {
    task::check_declared(Revision::July2026, request)?;
    let (door, id) = (&inbound.gateway.door, request.text("taskId")?);
    match request.method.as_str() {
        "tasks/update" => {
            door.take_answers(&inbound.caller, id, None, elicit::answers(request)).await?
        }
        "tasks/cancel" => door.cancel_open_call(&inbound.caller, id).await?,
        _ => return get(inbound, id).await,
    }
    Ok(json!({}))
}

async fn get(inbound: &Inbound, id: &str) -> Outcome {
    let mut call = look_up(inbound, id).await?;
    Ok(match (call.outcome.take(), &call.round) {
        (Some(Ok(result)), _) => {
            let result = tools::result(inbound, Ok(result), Revision::July2026);
            described(id, &call, "completed").with("result", Revision::July2026.typed(result))
        }
        _ if call.is_cancelled => described(id, &call, "cancelled"),
        (Some(Err(problem)), _) => {
            let error = ErrorCode::Internal.because(problem.to_string());
            described(id, &call, "failed").with("error", json!(error))
        }
        (None, Some(round)) => described(id, &call, "input_required")
            .with("inputRequests", elicit::input_requests(&round.questions)),
        (None, None) => described(id, &call, "working"),
    })
}

async fn look_up(inbound: &Inbound, id: &str) -> Result<OpenCallReport, RpcError> {
    let call = inbound.gateway.door.open_call(&inbound.caller, id).await?;
    Ok(call.ok_or_else(|| Code::NotFound.because("This agent has no such task."))?)
}

fn described(id: &str, call: &OpenCallReport, status: &str) -> Value {
    let [created, updated] = [call.created_at, call.updated_at]
        .map(|at| at.to_rfc3339_opts(SecondsFormat::Millis, true));
    json!({
        "taskId": id,
        "status": status,
        "createdAt": created,
        "lastUpdatedAt": updated,
        "ttlMs": (call.expires_at - call.created_at).num_milliseconds(),
        "pollIntervalMs": POLL_MILLISECONDS,
    })
}
