//! Webhooks: who is told of what.

use std::sync::Arc;

use bawwab_model::{
    Code, Delivery, DeliveryId, DeliveryStatus, IssuedWebhook, NewWebhook, Page, Paging,
    SecretValue, Webhook, WebhookId, WebhookPatch,
};
use bawwab_store::{Credential, Filter};
use serde_json::json;

use super::edit::set;
use crate::{
    config::ConfigService,
    identity::{Admin, Person},
    outbox::{Outbox, notice::Notice},
    result::Result,
};

/// Creates a webhook. Only this response has its signing secret.
pub async fn create_webhook(
    config: &Arc<ConfigService>,
    admin: &Admin,
    new: NewWebhook,
) -> Result<IssuedWebhook> {
    let mut change = config.change(admin).await?;
    let webhook = Webhook {
        id: WebhookId::generate(),
        name: new.name,
        origin: origin_of(&new.url)?,
        events: new.events,
        roles: new.roles,
        include_arguments: new.include_arguments,
        format: new.format,
        enabled: new.enabled.unwrap_or(true),
        created_at: change.now,
        version: 1,
    };
    change.create(&webhook).await?;
    let signing_secret = change.create_webhook_secrets(webhook.id, &new.url).await?;
    change.commit().await?;
    Ok(IssuedWebhook { webhook, signing_secret })
}

/// Changes a webhook's name, its URL or what it is sent, or switches it on or off.
pub async fn update_webhook(
    config: &Arc<ConfigService>,
    admin: &Admin,
    id: WebhookId,
    patch: WebhookPatch,
) -> Result<Webhook> {
    let mut change = config.change(admin).await?;
    let mut webhook: Webhook = change.get(&id).await?;
    set(&mut webhook.name, patch.name);
    set(&mut webhook.events, patch.events);
    set(&mut webhook.roles, patch.roles);
    set(&mut webhook.include_arguments, patch.include_arguments);
    set(&mut webhook.format, patch.format);
    set(&mut webhook.enabled, patch.enabled);
    if let Some(url) = &patch.url {
        webhook.origin = origin_of(url)?;
        change.set_webhook_url(id, url).await?;
    }
    change.update(&mut webhook).await?;
    change.commit().await?;
    Ok(webhook)
}

/// Gives a webhook a new signing secret, which signs every attempt from now on.
pub async fn renew_signing_secret(
    config: &Arc<ConfigService>,
    admin: &Admin,
    id: WebhookId,
) -> Result<IssuedWebhook> {
    let mut change = config.change(admin).await?;
    let mut webhook: Webhook = change.get(&id).await?;
    let signing_secret = change.renew_webhook_key(id).await?;
    change.update_as("webhook.rotate", &mut webhook).await?;
    change.commit().await?;
    Ok(IssuedWebhook { webhook, signing_secret })
}

/// Sends a webhook a test event once, and returns how that went.
pub async fn test_webhook(
    config: &Arc<ConfigService>,
    outbox: &Outbox,
    admin: &Admin,
    id: WebhookId,
) -> Result<Delivery> {
    let mut change = config.change(admin).await?;
    let delivery = outbox.delivery_of(&Notice::test(), &change.get(&id).await?, change.now);
    change.audit("webhook.test", &id, None, None).await?;
    let sent = delivery.id;
    outbox.attempt(change, delivery).await?;
    Ok(config.read(admin).get(&sent).await?)
}

/// Attempts a delivery that has not arrived yet, even one that was given up, and returns how that
/// went.
pub async fn retry_delivery(
    config: &Arc<ConfigService>,
    outbox: &Outbox,
    admin: &Admin,
    (webhook, id): (WebhookId, DeliveryId),
) -> Result<Delivery> {
    let mut change = config.change(admin).await?;
    let delivery: Delivery = change.one(Filter::by("id", &id).and("webhook_id", &webhook)).await?;
    if delivery.status == DeliveryStatus::Delivered {
        return Err(Code::WrongStatus.because("This delivery has arrived already."));
    }
    change.audit("webhook.retry", &webhook, None, Some(json!({"delivery_id": id}))).await?;
    outbox.attempt(change, delivery).await?;
    Ok(config.read(admin).get(&id).await?)
}

/// Deletes a webhook.
pub async fn delete_webhook(
    config: &Arc<ConfigService>,
    admin: &Admin,
    id: WebhookId,
) -> Result<()> {
    let mut change = config.change(admin).await?;
    let webhook: Webhook = change.get(&id).await?;
    change.delete(&webhook).await?;
    Ok(change.commit().await?)
}

/// Lists a webhook's deliveries, newest first.
pub async fn list_deliveries(
    config: &Arc<ConfigService>,
    person: &Person,
    id: WebhookId,
    paging: &Paging,
) -> Result<Page<Delivery>> {
    let mut reader = config.read(person);
    reader.get::<Webhook>(&id).await?;
    reader.page(Filter::by("webhook_id", &id).newest_first(), paging).await
}

pub(super) fn origin_of(url: &SecretValue) -> Result<String> {
    Ok(Credential::address_in(url).map_err(|flaw| flaw.at("url"))?.origin())
}
