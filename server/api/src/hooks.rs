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

async fn receive(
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
