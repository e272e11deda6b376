//! JSON-RPC as MCP uses it. Results stay plain JSON, since an SDK's types drop what they do not
//! know.

use std::fmt::Display;

use bawwab_model::{Fault, JsonObject, MOST_JSON_VALUES, has_too_many_values};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Failure;

/// The most that Bawwab reads of one answer, one line of a process, or one list of tools.
pub const MOST_MIB: usize = 32;
pub const MOST_BYTES: usize = MOST_MIB << 20;

pub const METHOD_NOT_FOUND: i64 = -32601;
const UNSUPPORTED_REVISION: i64 = -32022;

/// Whatever a server sends: an answer, a notification, or a request of its own.
#[derive(Deserialize)]
pub struct Message {
    #[serde(default)]
    pub id: Value,
    pub method: Option<String>,
    #[serde(default)]
    pub params: Value,
    pub result: Option<JsonObject>,
    pub error: Option<Refusal>,
}

impl Message {
    /// Parses one message, or the batch that 2025-03-26 allows.
    pub fn all_in(text: &[u8]) -> Result<Vec<Self>, Failure> {
        if has_too_many_values(text) {
            return Err(too_many_values());
        }
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        let messages = match text.trim_ascii_start().first() {
            Some(b'[') => serde_json::from_slice(text),
            _ => serde_json::from_slice(text).map(|message| vec![message]),
        };
        messages.map_err(unreadable)
    }
}

pub fn notification(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": method, "params": params})
}

/// The JSON-RPC error in a server's answer.
#[derive(Deserialize)]
pub struct Refusal {
    code: i64,
    #[serde(default)]
    message: String,
}

impl Refusal {
    /// Classifies an error that came with an HTTP status. `UNSUPPORTED_REVISION` counts only with a
    /// 400: an older server may have its own use for that code, and give it after the tool has run.
    pub fn with_status(self, status: u16) -> RequestError {
        match (status, self.code) {
            (400, UNSUPPORTED_REVISION) => {
                RequestError::Outdated(Failure::new(Fault::Malformed, self.detail()))
            }
            _ => self.into(),
        }
    }

    fn detail(&self) -> String {
        format!("it answered error {}: {}", self.code, self.message)
    }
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

impl From<Refusal> for RequestError {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(Failure::declined(refusal.detail()))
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
