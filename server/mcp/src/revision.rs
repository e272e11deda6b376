//! The revisions of MCP, and which one a request speaks.

use axum::http::{HeaderMap, StatusCode};
use bawwab_model::rpc::{ErrorCode, Message, Outcome, Request, RpcError};
use serde_json::{Value, json};

use crate::{fields::Fields, mirror};

const HEADER: &str = "MCP-Protocol-Version";
const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
pub const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";

/// A revision of MCP that Bawwab serves. Later ones compare as greater.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Revision {
    March2025,
    June2025,
    November2025,
    July2026,
}

impl Revision {
    const NEWEST_FIRST: [Self; 4] =
        [Self::July2026, Self::November2025, Self::June2025, Self::March2025];

    pub fn date(self) -> &'static str {
        match self {
            Self::March2025 => "2025-03-26",
            Self::June2025 => "2025-06-18",
            Self::November2025 => "2025-11-25",
            Self::July2026 => "2026-07-28",
        }
    }

    pub fn dates() -> [&'static str; 4] {
        Self::NEWEST_FIRST.map(Self::date)
    }

    /// Whether clients begin with `initialize`. Otherwise each request names its own revision and
    /// its client's capabilities.
    pub fn has_handshake(self) -> bool {
        self < Self::July2026
    }

    /// Reads the revision from its header. None means 2025-03-26, which had no such header.
    pub fn in_header(headers: &HeaderMap) -> Result<Self, RpcError> {
        mirror::sole(headers, HEADER)?.map_or(Ok(Self::March2025), Self::dated)
    }

    /// Finds a request's revision, and validates what that revision asks of every request.
    pub fn of(request: &Request, headers: &HeaderMap) -> Result<Self, RpcError> {
        let declared = request.meta(VERSION).and_then(Value::as_str);
        if declared.is_some() {
            mirror::check_verbatim(headers, HEADER, declared)?;
        } else if request.method == "initialize" {
            let asked = Self::dated(request.text("protocolVersion")?).ok();
            return Ok(asked.filter(|asked| asked.has_handshake()).unwrap_or(Self::November2025));
        }
        let revision = Self::in_header(headers)?;
        if revision.has_handshake() {
            return Ok(revision);
        }
        if declared.is_none() || !request.meta(CAPABILITIES).is_some_and(Value::is_object) {
            let why = format!("`_meta` must have `{VERSION}` and `{CAPABILITIES}`.");
            return Err(ErrorCode::InvalidParams.because(why));
        }
        mirror::check_request(headers, request)?;
        Ok(revision)
    }

    pub fn response(self, id: Value, outcome: Outcome) -> Message {
        Message::Response { id, outcome: outcome.map(|result| self.typed(result)) }
    }

    /// Adds `resultType`, which every result has from 2026-07-28.
    pub fn typed(self, result: Value) -> Value {
        let needs_type = !self.has_handshake() && result.get("resultType").is_none();
        result.with_some("resultType", needs_type.then_some("complete"))
    }

    /// Adds the hints, which 2026-07-28 wants, that a result is one agent's own and is not to be kept.
    pub fn uncached(self, result: Value) -> Value {
        match self.has_handshake() {
            true => result,
            false => result.with("ttlMs", 0).with("cacheScope", "private"),
        }
    }

    /// The HTTP status of an error that answers a well-formed request.
    pub fn status(self, error: &RpcError) -> StatusCode {
        if error.is(ErrorCode::HeaderMismatch) || error.is(ErrorCode::MissingCapability) {
            StatusCode::BAD_REQUEST
        } else if error.is(ErrorCode::MethodNotFound) && !self.has_handshake() {
            // To an older client, a 404 says that its session has ended.
            StatusCode::NOT_FOUND
        } else {
            StatusCode::OK
        }
    }

    fn dated(date: &str) -> Result<Self, RpcError> {
        Self::NEWEST_FIRST.into_iter().find(|revision| revision.date() == date).ok_or_else(|| {
            let why = format!("Unsupported protocol version. Use {}.", Self::dates().join(", "));
            let data = json!({"requested": date, "supported": Self::dates()});
            ErrorCode::UnsupportedRevision.because(why).with_data(data)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fuzzed_request_of_july_is_taken_only_if_its_headers_agree_with_it() {
        let mut headers = HeaderMap::new();
        headers.insert("mcp-protocol-version", "2026-07-28".parse().unwrap());
        headers.insert("mcp-method", "tools/call".parse().unwrap());
        headers.insert("mcp-name", "=?base64?Z2V0?=".parse().unwrap());
        let taken = |sent: &Value| {
            let Ok(Message::Request(request)) = Message::read_strictly(sent.clone()) else {
                return false;
            };
            Revision::of(&request, &headers).is_ok()
        };
        let params = json!({"name": "get", "_meta": {VERSION: "2026-07-28", CAPABILITIES: {}}});
        let sample = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        assert!(taken(&sample));
        bawwab_fuzz::documents(&[sample], |sent| {
            assert!(
                !taken(sent) || sent["method"] == "tools/call" && sent["params"]["name"] == "get"
            );
        });
    }
}
