//! `ACCOUNT_NEEDED` as URL elicitation, for a client that can open the page for its person.

use bawwab_model::{
    Code, Problem,
    rpc::{ErrorCode, Outcome, Request, RpcError},
};
use serde_json::json;
use uuid::Uuid;

use crate::{Inbound, client::Traits, fields::Fields, revision::Revision};

const MESSAGE: &str = "Connect your own account, and then try again.";

/// Asks the client to open the page at which an account is connected, if one is needed and it can.
pub fn elicit(
    inbound: &Inbound,
    revision: Revision,
    request: &Request,
    refusal: &Problem,
) -> Option<Outcome> {
    let is_asked = refusal.code == Code::AccountNeeded && Traits::of(inbound, request).opens_urls;
    let url = refusal.url.as_ref().filter(|_| is_asked)?;
    let asked = json!({"mode": "url", "url": url, "message": MESSAGE});
    match revision {
        Revision::November2025 => {
            let data =
                json!({"elicitations": [asked.with("elicitationId", Uuid::now_v7().to_string())]});
            Some(Err(RpcError {
                data: Some(data),
                ..ErrorCode::UrlElicitationRequired.because(refusal.to_string())
            }))
        }
        // A client that has been asked already is given the words, so that it does not loop.
        Revision::July2026 if !request.params.contains_key("inputResponses") => {
            let account = json!({"method": "elicitation/create", "params": asked});
            Some(Ok(json!({"resultType": "input_required", "inputRequests": {"account": account}})))
        }
        _ => None,
    }
}
