//! `Idempotency-Key`: a `POST` that is sent again gets its first answer, and does nothing.

use axum::{
    body::to_bytes,
    extract::Request,
    http::{Method, StatusCode, header},
    middleware::Next,
    response::{AppendHeaders, IntoResponse, Response},
};
use bawwab_gateway::{Identity, MemoryPermit};
use bawwab_http::{
    body::read_body,
    credentials::RUN_HEADER,
    reply::{Done, Repeatable},
};
use bawwab_model::{ApprovalId, Code, FieldError, HoldSeconds, JsonObject, Problem, TenantId};
use bawwab_store::Claim;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Api, rest::door};

pub const HEADER: &str = "Idempotency-Key";
pub const LONGEST_KEY: usize = 255;
const KEPT_HEADERS: [&str; 3] = ["content-type", "location", RUN_HEADER];
const REPLAYED: (&str, &str) = ("idempotent-replayed", "true");
const SHOWN_ONCE: [&str; 6] =
    ["token", "key", "invite_url", "signing_secret", "client_secret", "redirect_to"];

/// Marks a response whose whole body is shown once, so that a replay has none of it.
#[derive(Clone)]
pub struct ShownOnce;

#[derive(Serialize, Deserialize)]
struct Kept {
    status: u16,
    headers: Vec<(String, String)>,
    body: JsonObject,
}

impl Kept {
    /// The call that this answer said was waiting, which may have ended since.
    fn pending_call(&self) -> Option<ApprovalId> {
        let id = self.body.get("approval_id").filter(|_| self.status == StatusCode::ACCEPTED)?;
        id.as_str()?.parse().ok()
    }
}

/// Runs a `POST` at most once for its `Idempotency-Key`, and replays the answer to a repeat.
pub async fn once_per_key(
    api: Api,
    memory: MemoryPermit,
    request: Request,
    next: Next,
) -> Done<Response> {
    let key = request.headers().get(HEADER).filter(|_| request.method() == Method::POST);
    let Some((key, identity)) = key.zip(request.extensions().get::<Identity>().cloned()) else {
        return Ok(next.run(request).await);
    };
    if !(1..=LONGEST_KEY).contains(&key.len()) {
        let why = format!("must have 1 to {LONGEST_KEY} characters");
        return Err(FieldError::invalid(HEADER, why).into());
    }
    let (tenant, sender) = sender(&identity);
    let key = json!([sender, key.as_bytes()]);
    let (mut parts, body) = request.into_parts();
    let body = read_body(&memory, &parts, body).await?;
    let mut asked = vec![json!(parts.uri.to_string()), json!(String::from_utf8_lossy(&body))];
    if let Identity::Agent(caller) = &identity {
        // The same words in another project ask for something else, and must not get this answer.
        asked.extend(caller.token.project_id.map(|project| json!(project)));
    }

    let gateway = api.clone();
    let once = api.runtime.run_to_completion(async move {
        let claim = match gateway.store.claim_key(tenant, &key, &asked.into()).await? {
            Claim::Won(claim) => claim,
            taken => return answer_again(&gateway, &identity, taken).await,
        };
        parts.extensions.insert(identity.with_idempotency_key(claim.clone()));
        let answering =
            async { keep(next.run(Request::from_parts(parts, body.into())).await).await };
        let (response, kept) = gateway.store.while_claimed(tenant, &claim, answering).await;
        if let Err(error) = gateway.store.settle_key(tenant, &claim, kept.as_ref()).await {
            tracing::warn!(%error, "cannot keep the answer to an Idempotency-Key");
        }
        Ok(response)
    });
    Ok(once.await?)
}

/// Answers a request whose key an earlier request has taken.
async fn answer_again(
    api: &Api,
    identity: &Identity,
    taken: Claim<Kept>,
) -> Result<Response, Problem> {
    let held = match &taken {
        Claim::Held(id) => Some(*id),
        Claim::Answered(kept) => kept.pending_call(),
        _ => None,
    };
    if let (Some(id), Identity::Agent(caller)) = (held, identity) {
        let outcome = api.approvals.collect(caller, id, Some(HoldSeconds::NONE)).await;
        return Ok(([REPLAYED], door::answer(api, caller, outcome).await).into_response());
    }
    match taken {
        Claim::Answered(kept) => Ok(replay(kept)),
        Claim::Held(_) | Claim::Unknown => Err(Code::OutcomeUnknown.because(
            "Bawwab stopped after the first request with this `Idempotency-Key` had begun to act, \
             and its answer is lost. Check what it did before you use a new key.",
        )),
        Claim::UsedForAnother => Err(Code::IdempotencyKeyReused
            .because("This `Idempotency-Key` was used for a different request.")),
        Claim::Won(_) | Claim::InProgress => Err(Code::RequestInProgress.because(
            "The first request with this `Idempotency-Key` has not finished. Ask again shortly.",
        )),
    }
}

/// Names whose key it is. A key stops matching if its sender's roles change.
fn sender(identity: &Identity) -> (TenantId, Value) {
    match identity {
        Identity::Person(it) => {
            (it.tenant, json!([it.user.id, it.api_key.as_ref().map(|key| key.id), it.roles]))
        }
        Identity::Agent(it) => match it.token.user_id {
            Some(person) => (it.tenant, json!([it.token.agent_id, person])),
            None => (it.tenant, json!(it.token.agent_id)),
        },
    }
}

/// Copies a response for replays. A refusal has changed nothing, so it is not kept, and its key can
/// be tried again.
async fn keep(response: Response) -> (Response, Option<Kept>) {
    let status = response.status();
    let is_to_be_retried = response.headers().contains_key(header::RETRY_AFTER)
        || response.extensions().get::<Repeatable>().is_some();
    if status.is_client_error() || status == StatusCode::SERVICE_UNAVAILABLE || is_to_be_retried {
        return (response, None);
    }
    let (parts, body) = response.into_parts();
    let bytes = to_bytes(body, usize::MAX).await.unwrap_or_default();
    let mut body: JsonObject = serde_json::from_slice(&bytes).unwrap_or_default();
    let is_shown_once = parts.extensions.get::<ShownOnce>().is_some();
    body.retain(|field, _| !is_shown_once && !SHOWN_ONCE.contains(&field.as_str()));
    let headers = KEPT_HEADERS.into_iter().filter_map(|name| {
        let value = parts.headers.get(name)?.to_str().ok()?.to_owned();
        Some((name.to_owned(), value))
    });
    let kept = Kept { status: status.as_u16(), headers: headers.collect(), body };
    (Response::from_parts(parts, bytes.into()), Some(kept))
}

fn replay(Kept { status, headers, body }: Kept) -> Response {
    let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    let body = axum::body::Body::from(Value::Object(body).to_string());
    (status, AppendHeaders(headers), [REPLAYED], body).into_response()
}
