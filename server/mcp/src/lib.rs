//! `/mcp`: the door as an MCP server over streamable HTTP. No instance keeps anything
//! that a later request needs, so any instance can answer any of them.
//!
//! The SDK's server is not used: it has no batches, no tasks of 2025-11-25, no `GET` stream without
//! a stored session, and no way to check `Mcp-Param-*` against one caller's tools.

mod browser;
mod call;
mod cancel;
mod client;
mod elicit;
mod fields;
mod listen;
mod methods;
mod mirror;
mod origin;
mod outlet;
mod page;
mod pass;
mod prompts;
mod resources;
mod revision;
mod server_task;
mod sign_in;
mod task;
mod tools;
mod uri;

use std::sync::Arc;

use axum::{
    Router,
    extract::Request,
    http::{HeaderMap, Method, StatusCode, header},
    response::{
        IntoResponse, Response,
        sse::{Event, KeepAlive, Sse},
    },
    routing::any,
};
use bawwab_gateway::{Caller, Gateway};
use bawwab_http::{
    body::{counted, read_body},
    credentials::named_run,
    repeated_keys::repeats_a_key,
    reply::{Done, Json, Refusal, never_cached},
};
use bawwab_model::{
    Code, Problem, RunId, Slug, parse_json,
    rpc::{self, ErrorCode, Message, RpcError},
    trim,
};
use futures::{FutureExt, StreamExt, future::join_all, stream, stream::BoxStream};
use serde_json::Value;

use self::{cancel::UnderWay, revision::Revision};

/// The session id is only a label, which is never stored or validated. It keeps apart the request
/// ids of clients that share a token, and some clients listen for notices only if they were given
/// one. It also says which questions its client takes.
const SESSION_HEADER: &str = "mcp-session-id";
const LARGEST_BATCH: usize = 100;

/// What is said in answer to one request: any notifications, and then its response.
type Messages = BoxStream<'static, Message>;

/// Builds the routes under `/mcp`.
pub fn router(gateway: Gateway) -> Router {
    let under_way = UnderWay::start(&gateway);
    let serve = any(move |request| {
        browser::with_cors(request, |request| serve(gateway, under_way, request)).map(never_cached)
    });
    let paths = ["/mcp", "/mcp/", "/mcp/{slug}", "/mcp/{slug}/"].into_iter();
    paths.fold(Router::new(), |router, path| router.route(path, serve.clone()))
}

/// One HTTP request from an agent.
struct Inbound {
    gateway: Gateway,
    caller: Caller,
    run: Option<RunId>,
    /// Set on `/mcp/<slug>`.
    connector: Option<Slug>,
    headers: HeaderMap,
    repeats_a_key: bool,
    under_way: Arc<UnderWay>,
}

impl Inbound {
    /// Returns what tells this request's session from the others of its token.
    fn session(&self) -> String {
        let label = self.headers.get(SESSION_HEADER).and_then(|it| it.to_str().ok());
        format!("{} {}", self.connector.as_deref().unwrap_or_default(), label.unwrap_or_default())
    }
}

async fn serve(gateway: Gateway, under_way: Arc<UnderWay>, request: Request) -> Done<Response> {
    let (parts, body) = request.into_parts();
    origin::check_host(&parts, &gateway.options.public_url)?;
    let connector = named_connector(parts.uri.path())?;
    let caller = match sign_in::caller(&gateway, &parts, connector.as_ref()).await {
        Ok(caller) => caller,
        Err(problem) => return Ok(sign_in::refusal(&gateway, &parts, problem)),
    };
    origin::check_origin(&parts, &gateway.options.public_url, &caller.token)?;
    let run = named_run(&parts.headers)?;
    let memory = caller.memory.clone();
    let body = read_body(&memory, &parts, body).await?;
    let (headers, repeats_a_key) = (parts.headers, repeats_a_key(&caller, &body));
    let inbound =
        Arc::new(Inbound { gateway, caller, run, connector, headers, repeats_a_key, under_way });

    let answered = match parts.method {
        Method::POST => post(inbound, &body).await,
        Method::GET if wants_events(&inbound.headers) => {
            match Revision::in_header(&inbound.headers) {
                Ok(revision) if revision.has_handshake() => {
                    Ok(events(Box::pin(listen::notices(&inbound)).await?))
                }
                Ok(_) => Ok(not_allowed()),
                Err(error) => Err(error),
            }
        }
        _ => Ok(not_allowed()),
    };
    Ok(counted(memory, answered.unwrap_or_else(|error| bad_request(Value::Null, error))))
}

fn named_connector(path: &str) -> Result<Option<Slug>, Problem> {
    let slug = path.split('/').nth(2).filter(|slug| !slug.is_empty());
    let unfit = |_| Code::NotFound.because("After `/mcp/` comes a connector's slug, or nothing.");
    slug.map(str::parse::<Slug>).transpose().map_err(unfit)
}

fn wants_events(headers: &HeaderMap) -> bool {
    let mut accepted = headers.get_all(header::ACCEPT).iter();
    accepted.any(|value| value.to_str().is_ok_and(|kinds| kinds.contains("text/event-stream")))
}

async fn post(inbound: Arc<Inbound>, body: &[u8]) -> Result<Response, RpcError> {
    let not_json = |why: String| ErrorCode::Parse.because(format!("The body is not JSON: {why}."));
    let text = str::from_utf8(body)
        .map_err(|error| not_json(format!("it is not UTF-8 at byte {}", error.valid_up_to())))?;
    let sent = parse_json(trim(text)).map_err(not_json)?;
    if let Value::Array(messages) = sent {
        return Box::pin(batch(inbound, messages)).await;
    }
    match Message::read_strictly(sent)? {
        Message::Request(request) => Ok(single(inbound, request).await),
        Message::Notification(notice) => {
            if Revision::in_header(&inbound.headers)?.has_handshake() {
                Box::pin(cancel::heed(&inbound, &notice)).await;
            }
            Ok(StatusCode::ACCEPTED.into_response())
        }
        Message::Response { id, outcome } => {
            Box::pin(elicit::take_response(&inbound, &id, outcome)).await?;
            Ok(StatusCode::ACCEPTED.into_response())
        }
    }
}

/// Answers one request in plain JSON, or as events if a notice comes before the response.
async fn single(inbound: Arc<Inbound>, request: rpc::Request) -> Response {
    let revision = match Revision::of(&request, &inbound.headers) {
        Ok(revision) => revision,
        Err(error) => return bad_request(request.id, error),
    };
    let is_greeting = request.method == "initialize" && revision.has_handshake();
    let label = is_greeting.then(|| [(SESSION_HEADER, client::session_label(&request))]);
    let mut messages = methods::answer(inbound, revision, request).await;
    match messages.next().await {
        Some(Message::Response { id, outcome }) => {
            let status = outcome.as_ref().err().map_or(StatusCode::OK, |it| revision.status(it));
            (status, label, Json(Message::Response { id, outcome })).into_response()
        }
        first => events(stream::iter(first).chain(messages).boxed()),
    }
}

/// Each request in it is answered as if it had come alone, so each call goes through the door.
async fn batch(inbound: Arc<Inbound>, messages: Vec<Value>) -> Result<Response, RpcError> {
    if Revision::in_header(&inbound.headers)? != Revision::March2025 {
        let why = "Only revision 2025-03-26 has batches. Send one message at a time.";
        return Err(ErrorCode::InvalidRequest.because(why));
    } else if !(1..=LARGEST_BATCH).contains(&messages.len()) {
        let why = format!("A batch holds from 1 to {LARGEST_BATCH} messages.");
        return Err(ErrorCode::InvalidRequest.because(why));
    }
    let answers = join_all(messages.into_iter().map(|sent| in_batch(inbound.clone(), sent))).await;
    let responses: Vec<Message> = answers.into_iter().flatten().collect();
    Ok(match responses.is_empty() {
        true => StatusCode::ACCEPTED.into_response(),
        false => Json(responses).into_response(),
    })
}

/// Answers one message of a batch. Progress is dropped, since an array cannot carry it.
async fn in_batch(inbound: Arc<Inbound>, sent: Value) -> Option<Message> {
    match Message::read_strictly(sent) {
        Ok(Message::Request(request)) if request.method == "initialize" => {
            let error =
                ErrorCode::InvalidRequest.because("`initialize` cannot be part of a batch.");
            Some(Message::Response { id: request.id, outcome: Err(error) })
        }
        Ok(Message::Request(request)) => {
            let messages = methods::answer(inbound, Revision::March2025, request).await;
            messages.fold(None, |_, last| async move { Some(last) }).await
        }
        Ok(Message::Notification(notice)) => {
            cancel::heed(&inbound, &notice).await;
            None
        }
        Ok(Message::Response { .. }) => {
            Some(Message::Response { id: Value::Null, outcome: Err(unasked()) })
        }
        Err(error) => Some(Message::Response { id: Value::Null, outcome: Err(error) }),
    }
}

/// Bawwab asks a client of 2025-03-26 nothing, so a batch has no responses.
fn unasked() -> RpcError {
    ErrorCode::InvalidRequest.because("`method` must be a string.")
}

fn events(messages: Messages) -> Response {
    let events = messages.map(|message| Event::default().event("message").json_data(message));
    // Without this header, nginx holds events back until its buffer is full.
    let unbuffered = [("x-accel-buffering", "no")];
    (unbuffered, Sse::new(events).keep_alive(KeepAlive::default())).into_response()
}

fn bad_request(id: Value, error: RpcError) -> Response {
    let response = Message::Response { id, outcome: Err(error) };
    (StatusCode::BAD_REQUEST, Json(response)).into_response()
}

fn not_allowed() -> Response {
    let why = "`POST` a message here. Before revision 2026-07-28, a `GET` that accepts `text/event-stream` listens for notices. There is no session to `DELETE`.";
    ([(header::ALLOW, "GET, POST")], Refusal(Code::MethodNotAllowed.because(why))).into_response()
}
