//! `ACCOUNT_NEEDED` as URL elicitation, for a client that can open the page for its person.

use bawwab_model::{
    Problem,
    rpc::{ErrorCode, Outcome, Request, RpcError},
};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::{Inbound, SESSION_HEADER, fields::Fields, revision::Revision};

const OPENS_URLS: &str = "-url";
const MESSAGE: &str = "Connect your own account, and then try again.";

/// Returns what to add to a session's label. A client of 2025-11-25 says what it can do only in
/// `initialize`, and nothing else is kept of that.
pub fn label_suffix(greeting: &Request) -> &'static str {
    if has_url_mode(greeting.params.get("capabilities")) { OPENS_URLS } else { "" }
}

/// Asks the client to open a refusal's URL, if it has one and the client can.
pub fn elicit(
    inbound: &Inbound,
    revision: Revision,
    request: &Request,
    refusal: &Problem,
) -> Option<Outcome> {
    let asked = json!({"mode": "url", "url": refusal.url.as_ref()?, "message": MESSAGE});
    match revision {
        Revision::November2025
            if inbound.headers.get(SESSION_HEADER)?.as_bytes().ends_with(OPENS_URLS.as_bytes()) =>
        {
            let data =
                json!({"elicitations": [asked.with("elicitationId", Uuid::now_v7().to_string())]});
            Some(Err(RpcError {
                data: Some(data),
                ..ErrorCode::UrlElicitationRequired.because(refusal.to_string())
            }))
        }
        // A client that has been asked already is given the words, so that it does not loop.
        Revision::July2026
            if has_url_mode(request.meta("io.modelcontextprotocol/clientCapabilities"))
                && !request.params.contains_key("inputResponses") =>
        {
            let account = json!({"method": "elicitation/create", "params": asked});
            Some(Ok(json!({"resultType": "input_required", "inputRequests": {"account": account}})))
        }
        _ => None,
    }
}

fn has_url_mode(capabilities: Option<&Value>) -> bool {
    capabilities.and_then(|it| it.pointer("/elicitation/url")).is_some_and(Value::is_object)
}
