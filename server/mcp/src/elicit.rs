//! A server's questions, as each revision puts them to a client. Before 2026-07-28 each is a request
//! on its call's stream. From then they are a result, and the client repeats its request with the
//! answers.

use std::{convert::Infallible, future::pending};

use bawwab_gateway::Round;
use bawwab_model::{
    Answers, ElicitResult, Elicitation, Problem, Questions,
    rpc::{ErrorCode, Message, Outcome, Request, RpcError},
};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use uuid::Uuid;

use crate::{Inbound, fields::Fields, outlet::Outlet, revision::Revision};

/// Runs `work`, and meanwhile sends a call's questions down the request's stream, if its client
/// takes them there.
pub async fn relaying<T>(
    inbound: &Inbound,
    revision: Revision,
    id: &str,
    meta: Option<Value>,
    outlet: &Outlet,
    work: impl Future<Output = T>,
) -> T {
    let relaying = async {
        if let Some(stream) = &outlet.questions {
            let Err(error) = relay(inbound, revision, id, meta, stream).await;
            tracing::warn!(%error, "cannot relay a server's questions");
        }
        pending().await
    };
    tokio::select! {
        done = work => done,
        never = relaying => never,
    }
}

async fn relay(
    inbound: &Inbound,
    revision: Revision,
    id: &str,
    meta: Option<Value>,
    stream: &mpsc::Sender<Message>,
) -> Result<Infallible, Problem> {
    let mut seen = 0;
    loop {
        let Round { number, questions } =
            inbound.gateway.door.next_round(&inbound.caller, id, seen).await?;
        for (key, question) in questions {
            let params = params(&question, revision).with_some("_meta", meta.clone());
            let request =
                Message::request(format!("{id}.{number}.{key}"), Elicitation::METHOD, params);
            let _ = stream.send(request).await;
        }
        seen = number;
    }
}

/// Takes a client's response to a question that [`relaying`] sent. An error counts as dismissing it.
pub async fn take_response(
    inbound: &Inbound,
    id: &Value,
    outcome: Outcome,
) -> Result<(), RpcError> {
    let unasked = || ErrorCode::InvalidRequest.because("This answers no question of Bawwab's.");
    let (id, round, key) = id.as_str().and_then(parts).ok_or_else(unasked)?;
    let answer = outcome.ok().as_ref().and_then(ElicitResult::read).unwrap_or_default();
    let answers = Answers::from([(key.to_owned(), answer)]);
    Ok(inbound.gateway.door.take_answers(&inbound.caller, id, Some(round), answers).await?)
}

/// Makes the result that asks a round of questions. Its state fits only a repeat of this request.
pub fn input_required(inbound: &Inbound, request: &Request, id: &str, round: &Round) -> Value {
    let state = format!("{id}.{}.{}", round.number, signature(inbound, request, id, round.number));
    json!({"resultType": "input_required", "requestState": state})
        .with("inputRequests", input_requests(&round.questions))
}

/// Writes questions as a result or a task has them.
pub fn input_requests(questions: &Questions) -> Value {
    let request = |question| json!({"method": Elicitation::METHOD, "params": params(question, Revision::July2026)});
    questions.iter().map(|(key, question)| (key.clone(), request(question))).collect()
}

/// Finds the call and the round that a repeated request continues, if it has a state.
pub fn continued(inbound: &Inbound, request: &Request) -> Result<Option<(String, u32)>, RpcError> {
    let Some(state) = request.params.get("requestState").filter(|it| !it.is_null()) else {
        return Ok(None);
    };
    match state.as_str().and_then(parts) {
        Some((id, round, signed)) if signed == signature(inbound, request, id, round) => {
            Ok(Some((id.to_owned(), round)))
        }
        _ => Err(ErrorCode::InvalidParams.because(
            "`requestState` was not given for this request. Repeat the request unchanged, or send a new one without it.",
        )),
    }
}

/// Reads a request's answers. A malformed one is left out, so its question is asked again.
pub fn answers(request: &Request) -> Answers {
    let given =
        request.params.get("inputResponses").and_then(Value::as_object).into_iter().flatten();
    given.filter_map(|(key, sent)| Some((key.clone(), ElicitResult::read(sent)?))).collect()
}

fn params(question: &Elicitation, revision: Revision) -> Value {
    let mode = if question.url.is_some() { "url" } else { "form" };
    let needs_id = question.url.is_some() && revision == Revision::November2025;
    json!(question)
        .with_some("mode", (revision >= Revision::November2025).then_some(mode))
        .with_some("elicitationId", needs_id.then(|| Uuid::now_v7().to_string()))
}

fn signature(inbound: &Inbound, request: &Request, id: &str, round: u32) -> String {
    let named = ["name", "uri", "arguments"].map(|param| request.params.get(param));
    let mut signed = json!([id, round, request.method, named]);
    signed.sort_all_objects();
    inbound.gateway.store.keyring.hash("request state", &signed)
}

/// Takes apart `<call>.<round>.<rest>`.
fn parts(text: &str) -> Option<(&str, u32, &str)> {
    let (id, rest) = text.split_once('.')?;
    let (round, rest) = rest.split_once('.')?;
    Some((id, round.parse().ok()?, rest))
}
