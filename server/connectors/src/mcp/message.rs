//! What a server's messages mean for the request that waits.

use std::{fmt::Display, time::Duration};

use bawwab_model::{
    Elicitation, Fault, JsonObject, MOST_JSON_VALUES, has_too_many_values,
    rpc::{ErrorCode, Message, Outcome, RpcError},
    without_half_characters,
};
use serde_json::Value;
use tokio::time::timeout;

use crate::Failure;

/// The most that Bawwab reads of one answer, one line of a process, or one list of tools.
pub const MOST_MIB: usize = 32;
pub const MOST_BYTES: usize = MOST_MIB << 20;

/// Parses one message, or the batch that 2025-03-26 allows.
pub fn messages_in(text: &[u8]) -> Result<Vec<Message>, Failure> {
    if has_too_many_values(text) {
        return Err(too_many_values());
    }
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let mended = |_| serde_json::from_str(&without_half_characters(&String::from_utf8_lossy(text)));
    let all = match serde_json::from_slice(text).or_else(mended).map_err(unreadable)? {
        Value::Array(batch) => batch,
        single => vec![single],
    };
    all.into_iter().map(|sent| Message::read(sent).map_err(|it| unreadable(it.message))).collect()
}

/// Reads a response's outcome. In MCP a result is an object.
pub fn reply_of(outcome: Outcome) -> Reply {
    match outcome? {
        Value::Object(result) => Ok(result),
        _ => Err(unreadable("it must have a result or an error").into()),
    }
}

/// Classifies an error that came with an HTTP status. An unsupported revision counts only with a
/// 400: an older server may have its own use for that code, and give it after the tool has run.
pub fn refused_with(status: u16, error: RpcError) -> RequestError {
    match status == 400 && error.is(ErrorCode::UnsupportedRevision) {
        true => RequestError::Outdated(Failure::new(Fault::Malformed, detail(&error))),
        false => error.into(),
    }
}

fn detail(error: &RpcError) -> String {
    format!("it answered error {}: {}", error.code, error.message)
}

/// A request's result, or why it has none.
pub type Reply = Result<JsonObject, RequestError>;

/// Why a request has no result.
pub enum RequestError {
    /// The server answered with a JSON-RPC error.
    Refused(Failure),
    /// What was agreed with the server no longer holds, so it has not looked at the request.
    Outdated(Failure),
    Failed(Failure),
}

impl From<RpcError> for RequestError {
    fn from(error: RpcError) -> Self {
        let asked = error.data.as_ref().and_then(|it| it.pointer("/elicitations/0")?.as_object());
        let asked = asked.filter(|_| error.is(ErrorCode::UrlElicitationRequired));
        Self::Refused(match asked.and_then(Elicitation::read) {
            Some(Elicitation { message, url: Some(url), .. }) => {
                let why = format!("it wants a page opened first, and says: {message}");
                Failure { page: Some(Box::new(url)), ..Failure::declined(why) }
            }
            _ => Failure::declined(detail(&error)),
        })
    }
}

impl From<Failure> for RequestError {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl From<RequestError> for Failure {
    fn from(failed: RequestError) -> Self {
        let (RequestError::Refused(failure)
        | RequestError::Outdated(failure)
        | RequestError::Failed(failure)) = failed;
        failure
    }
}

pub fn unreadable(why: impl Display) -> Failure {
    Failure::new(Fault::Malformed, format!("its answer is not MCP: {why}")).maybe_ran()
}

/// This and `too_many_values` say nothing of the server's health, and so end no session.
pub fn too_large() -> Failure {
    Failure::declined(format!("its answer is over {MOST_MIB} MiB")).maybe_ran()
}

pub fn too_many_values() -> Failure {
    Failure::declined(format!("its answer has over {MOST_JSON_VALUES} JSON values")).maybe_ran()
}

pub async fn within<T>(limit: Duration, work: impl Future<Output = T>) -> Result<T, Failure> {
    let late = || format!("it did not answer within {} s", limit.as_secs());
    timeout(limit, work).await.map_err(|_| Failure::new(Fault::Timeout, late()))
}
