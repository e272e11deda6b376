//! A refusal that names a page as URL elicitation, for a client that can open it for its person.

use bawwab_model::{
    Code, Problem,
    rpc::{ErrorCode, Outcome, Request, RpcError},
};
use serde_json::json;
use uuid::Uuid;

use crate::{Inbound, client::Traits, fields::Fields, revision::Revision};

/// Asks the client to open the page at which an account is connected, or the one that a server
/// wants opened first, if it can.
pub fn elicit(
    inbound: &Inbound,
    revision: Revision,
    request: &Request,
    refusal: &Problem,
) -> Option<Outcome> {
    let url = refusal.url.as_ref().filter(|_| Traits::of(inbound, request).elicits.url)?;
    let message = match refusal.code {
        Code::AccountNeeded => "Connect your own account, and then try again.".to_owned(),
        Code::UpstreamError => refusal.detail.clone(),
        _ => return None,
    };
    let asked = json!({"mode": "url", "url": url, "message": message});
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
