//! The door, for agents that do not speak MCP.

use axum::{
    Extension,
    extract::Request,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use bawwab_gateway::{CallContext, Caller, is_repeatable};
use bawwab_http::{
    body::read_body,
    credentials::{RUN_HEADER, named_run},
    repeated_keys::repeats_a_key,
    reply::Repeatable,
};

use super::prelude::*;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list_tools))
        .routes(routes!(list_primitives))
        .routes(routes!(call_tool))
        .routes(routes!(collect_call))
}

/// List the calling agent's tools
#[utoipa::path(
    get, path = "/v1/tools", params(ToolPaging), security(("agent_token" = [])),
    responses((status = 200, body = Page<OfferedTool>))
)]
async fn list_tools(
    api: Api,
    caller: Caller,
    Query(asked): Query<ToolPaging>,
) -> Reply<Page<OfferedTool>> {
    let mut tools = api.door.tools(&caller, None).await?;
    tools.retain(|tool| tool.definition.primitive.is_none() && !tool.is_unlisted);
    Ok(Json(page_of(tools, asked)))
}

/// List the calling agent's resources, templates, prompts and instructions
///
/// Each is read by calling it as a tool, under its `name`.
#[utoipa::path(
    get, path = "/v1/primitives", params(ToolPaging), security(("agent_token" = [])),
    responses((status = 200, body = Page<OfferedTool>))
)]
async fn list_primitives(
    api: Api,
    caller: Caller,
    Query(asked): Query<ToolPaging>,
) -> Reply<Page<OfferedTool>> {
    let mut primitives = api.door.tools(&caller, None).await?;
    primitives.retain(|it| it.definition.primitive.is_some());
    Ok(Json(page_of(primitives, asked)))
}

fn page_of(
    mut tools: Vec<OfferedTool>,
    ToolPaging { limit, cursor }: ToolPaging,
) -> Page<OfferedTool> {
    tools.retain(|tool| cursor.as_ref().is_none_or(|cursor| tool.wire_name > *cursor));
    tools.sort_by(|one, other| one.wire_name.cmp(&other.wire_name));
    match limit {
        Some(limit) => Page::cut(tools, &Paging { limit, cursor }, |tool| tool.wire_name.clone()),
        None => Page { data: tools, next_cursor: None },
    }
}

/// Call a tool
///
/// A held call keeps the request open for the agent's `hold_seconds`. The header `Bawwab-Run` names
/// the run to join, and in the answer the run that was joined. `traceparent` and `tracestate` are
/// passed on to the system.
#[utoipa::path(
    post, path = "/v1/tool-calls", request_body = ToolCall, security(("agent_token" = [])),
    responses(
        (status = 200, body = ToolResult, description = "The system's result"),
        (status = 202, body = PendingCall, description = "The call waits for a person. Collect it at `GET /v1/tool-calls/{id}`"),
    )
)]
async fn call_tool(api: Api, caller: Caller, request: Request) -> Done<Response> {
    let (parts, body) = request.into_parts();
    let trace = Trace::in_headers(&parts.headers);
    let caller = caller.in_trace(trace.clone());
    let body = read_body(&caller.memory, &parts, body).await?;
    let call =
        ToolCall { repeats_a_key: repeats_a_key(&caller, &body), ..parse_body::<ToolCall>(&body)? };
    let run = api.record.join_run(&caller, named_run(&parts.headers)?).await?;
    let repeatable = is_repeatable(&call.tool).then_some(Extension(Repeatable));
    let joined = [(RUN_HEADER, run.id.to_string())];
    let outcome =
        api.door.call(caller.clone(), run, call, CallContext::in_trace(trace), None).await;
    let answer = answer(&api, &caller, api.door.answer(&caller, outcome, None).await).await;
    Ok((joined, repeatable, answer).into_response())
}

/// Collect a held call's outcome
///
/// A call that a person rejected gives 403 with the code `APPROVAL_REJECTED`.
#[utoipa::path(
    get, path = "/v1/tool-calls/{id}", params(Wait), security(("agent_token" = [])),
    responses(
        (status = 200, body = ToolResult, description = "The system's result"),
        (status = 202, body = PendingCall, description = "The call has not finished"),
    )
)]
async fn collect_call(
    api: Api,
    caller: Caller,
    Path(id): Path<ApprovalId>,
    Query(wait): Query<Wait>,
) -> Done<Response> {
    let patience = wait.wait_seconds.unwrap_or(HoldSeconds::NONE);
    answer(&api, &caller, api.approvals.collect(&caller, id, Some(patience)).await).await
}

/// Turns a call's outcome into a response. A held call gets a 202 that says where to collect it.
pub async fn answer(
    api: &Api,
    caller: &Caller,
    outcome: Result<ToolResult, Problem>,
) -> Done<Response> {
    match outcome {
        Err(Problem { code: Code::ApprovalPending, approval_id: Some(id), .. }) => {
            let location = [(header::LOCATION, format!("/v1/tool-calls/{id}"))];
            let pending = Json(api.approvals.pending_call(caller, id).await?);
            Ok((StatusCode::ACCEPTED, location, pending).into_response())
        }
        outcome => Ok(Json(outcome?).into_response()),
    }
}
