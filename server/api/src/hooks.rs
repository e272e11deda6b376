//! `/hooks`, where systems post their events. The signature is the only credential, so this is
//! apart from REST.

use axum::{Router, extract::Request, http::StatusCode, routing::post};
use bawwab_gateway::SignedEvent;
use bawwab_http::{
    body::read_body,
    reply::{Done, Json},
};
use bawwab_model::{Receipt, TriggerId};

use crate::{Api, request::input::Path};

pub fn routes() -> Router<Api> {
    Router::new().route("/hooks/{id}", post(receive))
}

/// Post an event to a trigger
///
/// The body is any JSON, signed with the trigger's secret. A `standard` trigger takes the three
/// `webhook-` headers of Standard Webhooks, and a `github` one takes `X-Hub-Signature-256`.
#[utoipa::path(
    post, path = "/hooks/{id}", operation_id = "post_event", security(()),
    request_body = serde_json::Value,
    params(
        ("webhook-id" = Option<String>, Header, description = "The event's id. A repeat starts nothing."),
        ("webhook-timestamp" = Option<String>, Header, description = "When it was sent, in Unix seconds."),
        ("webhook-signature" = Option<String>, Header, description = "`v1,` and the signature in base64."),
        ("X-Hub-Signature-256" = Option<String>, Header, description = "`sha256=` and the signature in hex."),
    ),
    responses(
        (status = 202, body = Receipt, description = "An execution has started"),
        (status = 200, body = Receipt, description = "It was a ping or a repeat"),
    )
)]
pub async fn receive(
    api: Api,
    Path(id): Path<TriggerId>,
    request: Request,
) -> Done<(StatusCode, Json<Receipt>)> {
    let (parts, body) = request.into_parts();
    let memory = api.admission.permit_for_sender()?;
    let body = read_body(&memory, &parts, body).await?;
    let receipt = api.workflows.receive(id, SignedEvent { headers: parts.headers, body }).await?;
    let status = if receipt.started { StatusCode::ACCEPTED } else { StatusCode::OK };
    Ok((status, Json(receipt)))
}
