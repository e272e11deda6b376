//! Reading who a request is from, and which run it is for, out of its headers.

use axum::http::{HeaderMap, header};
use bawwab_gateway::{Caller, Gateway, Identity};
use bawwab_model::{Code, Flaw, Problem, RunId, SecretValue};

/// The header in which an agent names the run to join.
pub const RUN_HEADER: &str = "Bawwab-Run";

/// Identifies the owner of the key or token in the headers, if there is one.
pub async fn presented(
    gateway: &Gateway,
    headers: &HeaderMap,
) -> Result<Option<Identity>, Problem> {
    let Some(secret) = secret_in(headers)? else { return Ok(None) };
    gateway.auth.identify(&secret).await.map(Some)
}

/// Reads the key or token in the headers, if there is one.
pub fn secret_in(headers: &HeaderMap) -> Result<Option<SecretValue>, Problem> {
    let Some(value) = headers.get(header::AUTHORIZATION).or(headers.get("x-api-key")) else {
        return Ok(None);
    };
    // Someone who pasted `Bearer <token>` into a client's token field sends the word twice.
    let text = String::from_utf8_lossy(value.as_bytes()).replacen("Bearer ", "", 1);
    let empty =
        |_| Code::Unauthenticated.because("The `Authorization` header holds no key or token.");
    SecretValue::try_from(text).map(Some).map_err(empty)
}

/// Reads the run that an agent's request asks to join.
pub fn named_run(headers: &HeaderMap) -> Result<Option<RunId>, Problem> {
    let parse = |value: &[u8]| {
        String::from_utf8_lossy(value).parse().map_err(|flaw: Flaw| flaw.at(RUN_HEADER))
    };
    Ok(headers.get(RUN_HEADER).map(|value| parse(value.as_bytes())).transpose()?)
}

/// Refuses anyone but an agent.
pub fn agent(identity: Option<Identity>) -> Result<Caller, Problem> {
    match identity {
        Some(Identity::Agent(caller)) => Ok(caller),
        _ => {
            Err(Code::Unauthenticated
                .because("Send `Authorization: Bearer` with an agent's token."))
        }
    }
}
