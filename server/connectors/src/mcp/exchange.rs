//! Seeing a request through to its result: answering the questions that its server asks, and
//! following the task that it becomes.

use std::{collections::HashSet, time::Duration};

use bawwab_model::{Elicitation, Fault, JsonObject, Questions, rpc::RpcError};
use http::HeaderMap;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{
    runtime::Handle,
    time::{sleep, timeout},
};

use super::{
    client::{PARTING, RpcClient},
    message::{Reply, RequestError, unreadable, within},
    routing,
};
use crate::{CallContext, Failure};

const MOST_ROUNDS: usize = 20;
const LONGEST_TASK: Duration = Duration::from_secs(3600);
/// The bounds on the pause between looks at a task, and the pause if its server suggests none.
const POLL_MILLISECONDS: (u64, u64) = (100, 10_000);
const USUAL_POLL_MILLISECONDS: u64 = 1000;

/// Sends a request, and again with answers for as long as the server asks for them. Its own
/// parameters are the same each time.
pub async fn complete(
    client: &RpcClient,
    method: &'static str,
    mut params: JsonObject,
    routing: HeaderMap,
    context: &CallContext,
) -> Reply {
    for round in 0..MOST_ROUNDS {
        let sent = client.call(method, &params, routing.clone(), context).await;
        let mut result = match sent {
            // The server may have acted before it asked, so the call must not be sent anew.
            Err(RequestError::Failed(failure) | RequestError::Outdated(failure)) if round > 0 => {
                return Err(failure.maybe_ran().into());
            }
            sent => sent?,
        };
        // 2025-11-25 marks a task only by its shape.
        let is_task = result.contains_key("task") && !result.contains_key("content");
        match result.get("resultType").and_then(Value::as_str).or(is_task.then_some("task")) {
            None | Some("complete") => return Ok(result),
            Some("task") => return Ok(Box::pin(follow(client, result, context)).await?),
            Some("input_required") => {
                let answers = Box::pin(answers(client, questions_in(&result)?, context)).await?;
                params.shift_remove("requestState");
                params.extend(result.shift_remove_entry("requestState"));
                params.insert("inputResponses".to_owned(), answers);
                context.check_still_allowed().map_err(|stop| Failure::declined(stop.detail))?;
            }
            Some(other) => {
                return Err(unreadable(format!("its result is of type `{other}`")).into());
            }
        }
    }
    Err(Failure::declined(format!("it asked for more input {MOST_ROUNDS} times")).into())
}

/// Reads the questions in a result or a task.
fn questions_in(fields: &JsonObject) -> Result<Questions, Failure> {
    let requests = fields.get("inputRequests").and_then(Value::as_object).into_iter().flatten();
    let read = |request: &Value| {
        request.get("method").filter(|it| *it == Elicitation::METHOD)?;
        Elicitation::read(request.get("params")?.as_object()?)
    };
    let questions = requests.map(|(key, request)| Some((key.clone(), read(request)?)));
    questions
        .collect::<Option<_>>()
        .ok_or_else(|| Failure::declined("it asked for input other than a form or a web page"))
}

/// A server that asks nothing only wants to be asked again.
async fn answers(
    client: &RpcClient,
    questions: Questions,
    context: &CallContext,
) -> Result<Value, Failure> {
    if questions.is_empty() {
        sleep(Duration::from_millis(POLL_MILLISECONDS.0)).await;
        return Ok(json!({}));
    }
    Ok(json!(context.ask(&client.inbox.target, questions).await?))
}

/// Follows a task to its result. Dropping the future cancels the task at the server.
async fn follow(
    client: &RpcClient,
    mut created: JsonObject,
    context: &CallContext,
) -> Result<JsonObject, Failure> {
    let state = match created.shift_remove("task") {
        Some(Value::Object(state)) => state,
        _ => created,
    };
    let id = state.get("taskId").and_then(Value::as_str);
    let id = id.ok_or_else(|| unreadable("its task has no id"))?.to_owned();
    let mut task = Task { client, id, has_ended: false };
    if let Some(asker) = &context.asker {
        asker.note_task().await;
    }
    let result = within(LONGEST_TASK, task.result(state, context)).await.flatten();
    result.map_err(|failure| match task.has_ended {
        true => failure,
        false => Failure {
            detail: format!("its task was not seen to end: {failure}"),
            ..failure.maybe_ran()
        },
    })
}

/// A task of the server's own.
struct Task<'a> {
    client: &'a RpcClient,
    id: String,
    has_ended: bool,
}

impl Task<'_> {
    async fn result(
        &mut self,
        mut state: JsonObject,
        context: &CallContext,
    ) -> Result<JsonObject, Failure> {
        let mut answered = HashSet::<String>::new();
        loop {
            let status = state.get("status").and_then(Value::as_str).unwrap_or_default();
            match (status, state.get("result"), state.get("error")) {
                ("cancelled", ..) => {
                    return self.end(Err(Failure::declined("it cancelled its task")));
                }
                // This request carries the task's questions, and is answered when the task ends.
                ("completed" | "failed" | "input_required", ..) if !self.client.is_stateless => {
                    return match self.request("tasks/result", None, LONGEST_TASK, context).await {
                        Err(RequestError::Failed(failure) | RequestError::Outdated(failure)) => {
                            Err(failure)
                        }
                        ended => self.end(ended.map_err(Failure::from)),
                    };
                }
                ("completed", Some(Value::Object(result)), _) => {
                    return self.end(Ok(result.clone()));
                }
                ("failed", _, Some(error)) => {
                    let error = RpcError::deserialize(error).map_err(unreadable)?;
                    return self.end(Err(RequestError::from(error).into()));
                }
                _ => {}
            }
            let mut questions = questions_in(&state)?;
            questions.retain(|key, _| answered.insert(key.clone()));
            let limit = self.client.inbox.target.timeout;
            if questions.is_empty() {
                sleep(pause(&state)).await;
            } else {
                let answers = answers(self.client, questions, context).await?;
                self.request("tasks/update", Some(answers), limit, context).await?;
            }
            context.check_still_allowed().map_err(|stop| Failure::declined(stop.detail))?;
            match self.request("tasks/get", None, limit, context).await {
                // The task goes on while its server is out of reach.
                Err(RequestError::Failed(Failure { fault: Some(Fault::Unreachable), .. }))
                    if !self.client.transport.has_ended() => {}
                looked => state = looked?,
            }
        }
    }

    fn end(&mut self, outcome: Result<JsonObject, Failure>) -> Result<JsonObject, Failure> {
        self.has_ended = true;
        outcome
    }

    async fn request(
        &self,
        method: &'static str,
        answers: Option<Value>,
        limit: Duration,
        context: &CallContext,
    ) -> Reply {
        let mut params = JsonObject::from_iter([("taskId".to_owned(), self.id.as_str().into())]);
        params.extend(answers.map(|answers| ("inputResponses".to_owned(), answers)));
        let routing =
            if self.client.is_stateless { routing::named(&self.id) } else { HeaderMap::new() };
        self.client.call_within(limit, method, &params, routing, context).await
    }
}

fn pause(state: &JsonObject) -> Duration {
    let suggested =
        ["pollIntervalMs", "pollInterval"].iter().find_map(|it| state.get(*it)?.as_u64());
    let (shortest, longest) = POLL_MILLISECONDS;
    Duration::from_millis(suggested.unwrap_or(USUAL_POLL_MILLISECONDS).clamp(shortest, longest))
}

impl Drop for Task<'_> {
    fn drop(&mut self) {
        let (false, Ok(runtime)) = (self.has_ended, Handle::try_current()) else { return };
        let (client, id) = (self.client.clone(), self.id.clone());
        let cancelling = async move {
            let task = Task { client: &client, id, has_ended: true };
            let context = CallContext::default();
            let _ = timeout(PARTING, task.request("tasks/cancel", None, PARTING, &context)).await;
        };
        self.client.tasks.spawn_on(cancelling, &runtime);
    }
}
