//! Storing a notice for those who want it.

use bawwab_model::{Delivery, DeliveryId, DeliveryStatus, Webhook, WebhookFormat};
use bawwab_store::{Announcement, Change, Filter};
use chrono::{DateTime, TimeDelta, Utc};

use super::{GATHERING, Outbox, format, notice::Notice};
use crate::result::Result;

/// How long a chat's message waits if it follows another closely.
const QUIET: TimeDelta = TimeDelta::minutes(1);
const MOST_IN_ONE_MESSAGE: usize = 1000;

impl Outbox {
    /// Stores a delivery of the notice for each webhook that wants it, as part of `change`. With a
    /// mail server, it also notes what people must be told of.
    pub(crate) async fn announce(&self, change: &mut Change, notice: Notice) -> Result<()> {
        if let Some(id) = notice.awaited.clone().filter(|_| self.has_mail()) {
            let at = change.now;
            change.put(&Announcement { id, at }).await?;
        }
        let webhooks: Vec<Webhook> = change.all(Filter::by("enabled", &true)).await?;
        for webhook in webhooks.iter().filter(|webhook| notice.is_for(webhook)) {
            let mut delivery = self.delivery_of(&notice, webhook, change.now);
            if webhook.format != WebhookFormat::Standard && notice.approval.is_some() {
                delivery = self.gather(change, webhook, delivery).await?;
            }
            change.put(&delivery).await?;
        }
        Ok(())
    }

    /// Makes the delivery of a notice to one webhook, due at once.
    pub(crate) fn delivery_of(
        &self,
        notice: &Notice,
        webhook: &Webhook,
        now: DateTime<Utc>,
    ) -> Delivery {
        Delivery {
            id: DeliveryId::generate(),
            webhook_id: webhook.id,
            event: notice.event,
            approval_ids: notice.approval.into_iter().collect(),
            body: format::body(notice, webhook.format, &self.public_url, now),
            status: DeliveryStatus::Pending,
            attempts: 0,
            last_error: None,
            next_attempt_at: Some(now),
            created_at: now,
        }
    }

    /// Makes a burst of held calls one message in a chat. A delivery joins the last one if that has
    /// not been tried yet, and otherwise waits for others to join it.
    async fn gather(
        &self,
        change: &mut Change,
        webhook: &Webhook,
        new: Delivery,
    ) -> Result<Delivery> {
        let alike = Filter::by("webhook_id", &webhook.id).and("event", &new.event).newest_first();
        match change.first::<Delivery>(alike).await? {
            Some(mut last)
                if last.attempts == 0 && last.approval_ids.len() < MOST_IN_ONE_MESSAGE =>
            {
                last.approval_ids.retain(|id| !new.approval_ids.contains(id));
                last.approval_ids.extend(new.approval_ids);
                let body = match last.approval_ids.len() {
                    1 => new.body,
                    count => {
                        let all = Notice::several(new.event, count);
                        format::body(&all, webhook.format, &self.public_url, change.now)
                    }
                };
                Ok(Delivery { body, ..last })
            }
            last => {
                let follows_closely = last.is_some_and(|it| change.now < it.created_at + QUIET * 2);
                let wait = if follows_closely { QUIET } else { GATHERING };
                Ok(Delivery { next_attempt_at: Some(change.now + wait), ..new })
            }
        }
    }
}
