//! Delivers an event to a webhook, signed as Standard Webhooks describes.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use bawwab_model::{Delivery, Fault};
use bawwab_store::Credential;
use chrono::{DateTime, Utc};
use hmac::{Hmac, KeyInit, Mac};
use reqwest::{RequestBuilder, Response};
use secrecy::ExposeSecret;
use sha2::Sha256;
use url::Url;

use crate::{Egress, Failure, target::mask_for};

const PATIENCE: Duration = Duration::from_secs(15);

impl Egress {
    /// Posts one signed delivery. Any status but a success is a failure, with the address masked.
    pub async fn deliver(
        &self,
        [url, key]: &[Credential; 2],
        delivery: &Delivery,
        now: DateTime<Utc>,
    ) -> Result<(), Failure> {
        let mask = mask_for(url, true)?;
        let posting = async {
            let url = opened_url(url)?;
            let request = self.client_for(&url).await?.post(url);
            accepted(signed(
                request,
                key,
                &delivery.id.to_string(),
                delivery.body.to_string(),
                now,
            )?)
            .await
        };
        posting.await.map(drop).map_err(|failure| failure.masked(&mask))
    }
}

#[expect(clippy::disallowed_methods, reason = "the address is opened to be dialled")]
pub(crate) fn opened_url(url: &Credential) -> Result<Url, Failure> {
    url.open()?.expose_secret().parse().map_err(|_| unusable())
}

/// Gives a request its JSON body, and the headers that sign it.
#[expect(clippy::disallowed_methods, reason = "the key is opened to sign with")]
pub(crate) fn signed(
    request: RequestBuilder,
    key: &Credential,
    id: &str,
    body: String,
    now: DateTime<Utc>,
) -> Result<RequestBuilder, Failure> {
    let key = BASE64_STANDARD.decode(key.open()?.expose_secret()).map_err(|_| unusable())?;
    let (signer, timestamp) =
        (Hmac::<Sha256>::new_from_slice(&key).map_err(|_| unusable())?, now.timestamp());
    let signature =
        signer.chain_update(format!("{id}.{timestamp}.")).chain_update(&body).finalize();
    Ok(request
        .header("content-type", "application/json")
        .header("webhook-id", id)
        .header("webhook-timestamp", timestamp)
        .header(
            "webhook-signature",
            format!("v1,{}", BASE64_STANDARD.encode(signature.into_bytes())),
        )
        .body(body))
}

/// Sends a request, and fails unless its status is a success.
pub(crate) async fn accepted(request: RequestBuilder) -> Result<Response, Failure> {
    let response = request.timeout(PATIENCE).send().await.map_err(|error| Failure::from(&error))?;
    match response.status() {
        status if status.is_success() => Ok(response),
        status => Err(Failure::of_status(status.as_u16(), format!("it answered HTTP {status}"))),
    }
}

fn unusable() -> Failure {
    Failure::new(Fault::CredentialUnusable, "its secrets cannot be read")
}
