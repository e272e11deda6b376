//! `tools/call`.

use std::sync::Arc;

use bawwab_model::{
    Code, JsonObject, Problem, ToolCall, ToolResult,
    rpc::{ErrorCode, Outcome, Request, RpcError},
};
use serde_json::Value;

use crate::{
    Inbound,
    client::Traits,
    mirror,
    outlet::Outlet,
    pass::{Pass, Passed},
    revision::Revision,
    task, tools,
};

pub async fn call(
    inbound: Arc<Inbound>,
    revision: Revision,
    mut request: Request,
    outlet: Outlet,
) -> Outcome {
    let call = read_call(&inbound, revision, &mut request).await?;
    let as_task = check_against_tool(&inbound, revision, &request, &call).await?;
    let pass = Pass { inbound: &inbound, revision, request: &request, outlet, as_task };
    let outcome = match pass.run(call).await? {
        Passed::Interim(result) => return Ok(result),
        // A client of 2025-11-25 that asked for a task can read only a task or an error.
        Passed::Ended(Err(refusal)) if as_task && revision.has_handshake() => {
            return Err(refusal.into());
        }
        Passed::Ended(Err(problem)) if is_no_error_to(&inbound, &request, &problem).await => {
            Ok(ToolResult { is_error: Some(false), ..tools::refusal(problem) })
        }
        Passed::Ended(outcome) => outcome,
    };
    Ok(tools::result(&inbound, outcome, revision))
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

async fn read_call(
    inbound: &Inbound,
    revision: Revision,
    request: &mut Request,
) -> Result<ToolCall, RpcError> {
    let arguments = arguments(inbound, revision, request)?;
    let tool = tools::name_at_the_door(inbound, request.text("name")?).await?;
    Ok(ToolCall { repeats_a_key: inbound.repeats_a_key, ..ToolCall::new(tool, arguments) })
}

/// Takes a request's arguments. They stay in it too if it may be asked for input, since the state
/// of that is tied to them.
pub fn arguments(
    inbound: &Inbound,
    revision: Revision,
    request: &mut Request,
) -> Result<JsonObject, RpcError> {
    let may_be_asked = !revision.has_handshake() && Traits::of(inbound, request).elicits.any();
    let given = match may_be_asked {
        true => request.params.get("arguments").cloned(),
        false => request.params.remove("arguments"),
    };
    match given {
        Some(Value::Object(arguments)) => Ok(arguments),
        None | Some(Value::Null) => Ok(JsonObject::new()),
        Some(_) => Err(ErrorCode::InvalidParams.because("`arguments` must be an object.")),
    }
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
