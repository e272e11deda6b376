//! Webhooks: how another system hears of what needs a person.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::{Display, EnumIter, EnumString, IntoEnumIterator};
use utoipa::ToSchema;

use crate::{DeliveryId, Name, SecretValue, WebhookId, present, words};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, EnumIter)]
#[derive(Serialize, Deserialize, ToSchema)]
pub enum Event {
    #[serde(rename = "approval.requested")]
    #[strum(serialize = "approval.requested")]
    ApprovalRequested,
    #[serde(rename = "approval.escalated")]
    #[strum(serialize = "approval.escalated")]
    ApprovalEscalated,
    #[serde(rename = "approval.decided")]
    #[strum(serialize = "approval.decided")]
    ApprovalDecided,
    #[serde(rename = "scope.requested")]
    #[strum(serialize = "scope.requested")]
    ScopeRequested,
    #[serde(rename = "drift.detected")]
    #[strum(serialize = "drift.detected")]
    DriftDetected,
    #[serde(rename = "health.changed")]
    #[strum(serialize = "health.changed")]
    HealthChanged,
}

fn every_event() -> Vec<Event> {
    Event::iter().collect()
}

words!(
    /// `standard` is an event as JSON. `slack` is a sentence for Slack's incoming webhooks.
    #[derive(Default)]
    WebhookFormat {
        #[default]
        Standard,
        Slack
    }
);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Webhook {
    pub id: WebhookId,
    pub name: Option<Name>,
    /// The rest of its URL is often a credential, and is kept as one.
    pub origin: String,
    pub events: Vec<Event>,
    pub format: WebhookFormat,
    pub enabled: bool,
    pub created_at: DateTime<Utc>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewWebhook {
    pub name: Option<Name>,
    pub url: SecretValue,
    /// Every event if left out.
    #[serde(default = "every_event")]
    pub events: Vec<Event>,
    #[serde(default)]
    pub format: WebhookFormat,
    /// `true` if left out.
    pub enabled: Option<bool>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WebhookPatch {
    #[serde(default, deserialize_with = "present")]
    pub name: Option<Option<Name>>,
    pub url: Option<SecretValue>,
    pub events: Option<Vec<Event>>,
    pub format: Option<WebhookFormat>,
    pub enabled: Option<bool>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct IssuedWebhook {
    #[serde(flatten)]
    pub webhook: Webhook,
    /// Shown once. It verifies each delivery's signature, as Standard Webhooks describes.
    pub signing_secret: String,
}

words!(DeliveryStatus { Pending, Delivered, Failed });

/// One event on its way to one webhook.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Delivery {
    /// Sent as `webhook-id`, and the same on each attempt.
    pub id: DeliveryId,
    pub webhook_id: WebhookId,
    pub event: Event,
    #[schema(value_type = Object)]
    pub body: Value,
    pub status: DeliveryStatus,
    pub attempts: u32,
    pub last_error: Option<String>,
    pub next_attempt_at: Option<DateTime<Utc>>,
    pub created_at: DateTime<Utc>,
}
