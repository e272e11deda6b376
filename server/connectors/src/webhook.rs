//! Delivers an event to a webhook, signed as Standard Webhooks describes.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use bawwab_model::{Delivery, Fault};
use bawwab_store::Credential;
use chrono::{DateTime, Utc};
use hmac::{Hmac, KeyInit, Mac};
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
        self.post(url, key, delivery, now.timestamp())
            .await
            .map_err(|failure| failure.masked(&mask))
    }

    #[expect(clippy::disallowed_methods, reason = "the secrets are opened to be used")]
    async fn post(
        &self,
        url: &Credential,
        key: &Credential,
        delivery: &Delivery,
        timestamp: i64,
    ) -> Result<(), Failure> {
        let unusable = || Failure::new(Fault::CredentialUnusable, "its secrets cannot be read");
        let url: Url = url.open()?.expose_secret().parse().map_err(|_| unusable())?;
        let key = BASE64_STANDARD.decode(key.open()?.expose_secret()).map_err(|_| unusable())?;
        let (id, body) = (delivery.id, delivery.body.to_string());
        let signer = Hmac::<Sha256>::new_from_slice(&key).map_err(|_| unusable())?;
        let signature = signer.chain_update(format!("{id}.{timestamp}.{body}")).finalize();

        let request = self.client_for(&url).await?.post(url).timeout(PATIENCE);
        let response = request
            .header("content-type", "application/json")
            .header("webhook-id", id.to_string())
            .header("webhook-timestamp", timestamp)
            .header(
                "webhook-signature",
                format!("v1,{}", BASE64_STANDARD.encode(signature.into_bytes())),
            )
            .body(body)
            .send();
        match response.await.map_err(|error| Failure::from(&error))?.status() {
            status if status.is_success() => Ok(()),
            status => {
                Err(Failure::of_status(status.as_u16(), format!("it answered HTTP {status}")))
            }
        }
    }
}
