//! Sending deliveries to webhooks.

use bawwab_model::{Actor, Delivery, DeliveryId, DeliveryStatus, Event, TenantId, Webhook};
use bawwab_store::{Change, Filter};
use chrono::TimeDelta;
use futures::future::join_all;

use super::{LEASE, Outbox, format, wait_after};
use crate::result::Result;

const KEPT_FOR: TimeDelta = TimeDelta::days(30);
const STARTED_AT_ONCE: u32 = 32;

impl Outbox {
    /// Attempts the deliveries that are due.
    pub(crate) async fn deliver_due(&self) -> Result<()> {
        let due =
            Filter::all().at_most("next_attempt_at", &self.store.now()).limit(STARTED_AT_ONCE);
        let found = self.store.locate::<Delivery>(due).await?;
        let attempts: Vec<_> =
            found.into_iter().map(|(tenant, it)| self.attempt_if_due(tenant, it.id)).collect();
        join_all(attempts).await.into_iter().collect()
    }

    async fn attempt_if_due(&self, tenant: TenantId, id: DeliveryId) -> Result<()> {
        let mut change = self.store.change(tenant, Actor::System).await?;
        let still_due = Filter::by("id", &id).at_most("next_attempt_at", &change.now);
        match change.first::<Delivery>(still_due).await? {
            Some(delivery) => self.attempt(change, delivery).await,
            None => Ok(()),
        }
    }

    /// Commits `change` with a claim on the delivery, sends that, and stores how it went.
    pub(crate) async fn attempt(&self, mut change: Change, mut delivery: Delivery) -> Result<()> {
        let (tenant, id) = (change.tenant(), delivery.id);
        if change.awaits_review().await? {
            // It may be for a webhook that was removed after the backup.
            delivery.next_attempt_at = Some(change.now + LEASE);
            change.put(&delivery).await?;
            return Ok(change.commit().await?);
        }
        let webhook: Webhook = change.get(&delivery.webhook_id).await?;
        let credentials = self.store.webhook_credentials(tenant, change.get(&webhook.id).await?);
        (delivery.status, delivery.attempts) = (DeliveryStatus::Pending, delivery.attempts + 1);
        delivery.next_attempt_at = Some(change.now + LEASE);
        change.put(&delivery).await?;
        // Arguments are never stored in a delivery, which every member can read.
        let mut sent = delivery.clone();
        if let (&[id], true) = (delivery.approval_ids.as_slice(), webhook.include_arguments)
            && let Some(arguments) =
                change.listed_values(&[id]).await?.remove(&id).and_then(|it| it.arguments)
        {
            format::add_arguments(&mut sent.body, arguments);
        }
        change.commit().await?;

        delivery.last_error = match webhook.enabled {
            true => self
                .egress
                .deliver(&credentials, &sent, self.store.now())
                .await
                .err()
                .map(|it| it.detail),
            false => Some("the webhook is switched off".to_owned()),
        };

        let mut change = self.store.change(tenant, Actor::System).await?;
        let wait = wait_after(delivery.attempts).filter(|_| delivery.event != Event::WebhookTest);
        (delivery.status, delivery.next_attempt_at) = match (&delivery.last_error, wait) {
            (None, _) => (DeliveryStatus::Delivered, None),
            (Some(_), Some(wait)) => (DeliveryStatus::Pending, Some(change.now + wait)),
            (Some(_), None) => (DeliveryStatus::Failed, None),
        };
        // Its webhook may be gone, or another instance may have given this attempt up for dead.
        let still_ours = Filter::by("id", &id).and("attempts", &delivery.attempts);
        if change.count::<Delivery>(still_ours).await? == 1 {
            change.put(&delivery).await?;
        }
        let old =
            Filter::by("webhook_id", &webhook.id).at_most("created_at", &(change.now - KEPT_FOR));
        change.forget::<Delivery>(old.not("status", &DeliveryStatus::Pending)).await?;
        Ok(change.commit().await?)
    }
}
