//! Webhooks: who is told of what.

use std::sync::Arc;

use bawwab_model::{
    Delivery, IssuedWebhook, NewWebhook, Page, Paging, SecretValue, Webhook, WebhookId,
    WebhookPatch,
};
use bawwab_store::{Credential, Filter};

use super::edit::set;
use crate::{
    config::ConfigService,
    identity::{Admin, Person},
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
