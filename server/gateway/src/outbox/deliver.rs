//! Storing and sending deliveries. Each is stored with the change that it tells of, and sent at
//! least once.

use bawwab_model::{Actor, Delivery, DeliveryId, DeliveryStatus, TenantId, Webhook};
use bawwab_store::{Change, Filter};
use chrono::TimeDelta;
use futures::future::join_all;

use super::{Outbox, notice::Notice};
use crate::result::Result;

/// The wait after each failed attempt: about a day in all.
const RETRY_SECONDS: [i64; 8] = [5, 30, 300, 1800, 7200, 18_000, 36_000, 36_000];
/// Longer than an attempt can take. If its instance dies, another tries again after this.
const LEASE: TimeDelta = TimeDelta::seconds(20);
const KEPT_FOR: TimeDelta = TimeDelta::days(30);
const STARTED_AT_ONCE: u32 = 32;

impl Outbox {
    /// Stores a delivery of the notice for each webhook that wants it, as part of `change`.
    pub(crate) async fn announce(&self, change: &mut Change, notice: Notice) -> Result<()> {
        let (event, now) = (notice.event, change.now);
        let webhooks: Vec<Webhook> = change.all(Filter::by("enabled", &true)).await?;
        for webhook in webhooks.iter().filter(|webhook| webhook.events.contains(&event)) {
            let delivery = Delivery {
                id: DeliveryId::generate(),
                webhook_id: webhook.id,
                event,
                body: notice.body(webhook.format, &self.public_url, now),
                status: DeliveryStatus::Pending,
                attempts: 0,
                last_error: None,
                next_attempt_at: Some(now),
                created_at: now,
            };
            change.put(&delivery).await?;
        }
        Ok(())
    }

    /// Attempts the deliveries that are due.
    pub(crate) async fn deliver_due(&self) -> Result<()> {
        let due =
            Filter::all().at_most("next_attempt_at", &self.store.now()).limit(STARTED_AT_ONCE);
        let found = self.store.locate::<Delivery>(due).await?;
        let attempts: Vec<_> =
            found.into_iter().map(|(tenant, it)| self.attempt(tenant, it.id)).collect();
        join_all(attempts).await.into_iter().collect()
    }

    async fn attempt(&self, tenant: TenantId, id: DeliveryId) -> Result<()> {
        let mut change = self.store.change(tenant, Actor::System).await?;
        let still_due = Filter::by("id", &id).at_most("next_attempt_at", &change.now);
        let Some(mut delivery) = change.first::<Delivery>(still_due).await? else { return Ok(()) };
        if change.awaits_review().await? {
            // It may be for a webhook that was removed after the backup.
            delivery.next_attempt_at = Some(change.now + LEASE);
            change.put(&delivery).await?;
            return Ok(change.commit().await?);
        }
        let webhook: Webhook = change.get(&delivery.webhook_id).await?;
        let credentials = self.store.webhook_credentials(tenant, change.get(&webhook.id).await?);
        delivery.attempts += 1;
        delivery.next_attempt_at = Some(change.now + LEASE);
        change.put(&delivery).await?;
        change.commit().await?;

        delivery.last_error = match webhook.enabled {
            true => self
                .egress
                .deliver(&credentials, &delivery, self.store.now())
                .await
                .err()
                .map(|it| it.detail),
            false => Some("the webhook is switched off".to_owned()),
        };

        let mut change = self.store.change(tenant, Actor::System).await?;
        let wait = RETRY_SECONDS.get(delivery.attempts as usize - 1);
        (delivery.status, delivery.next_attempt_at) = match (&delivery.last_error, wait) {
            (None, _) => (DeliveryStatus::Delivered, None),
            (Some(_), Some(wait)) => {
                (DeliveryStatus::Pending, Some(change.now + TimeDelta::seconds(*wait)))
            }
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
