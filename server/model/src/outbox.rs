//! Webhooks: how Bawwab tells another system that something needs a person.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::{Display, EnumIter, EnumString, IntoEnumIterator};
use utoipa::ToSchema;

use crate::{ApprovalId, DeliveryId, Name, Role, SecretValue, WebhookId, present, words};

/// A kind of event that a webhook can receive.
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
    /// An admin asked for a test. It is sent whatever a webhook's `events` are.
    #[serde(rename = "webhook.test")]
    #[strum(serialize = "webhook.test")]
    WebhookTest,
}

impl Event {
    /// Lists the events that a webhook chooses from.
    pub fn choices() -> Vec<Self> {
        Self::iter().filter(|event| *event != Self::WebhookTest).collect()
    }
}

words!(
    /// The format of a webhook's body. `standard` is the event as JSON. `slack` and `teams` are a
    /// sentence and a link, for those services' incoming webhooks.
    #[derive(Default)]
    WebhookFormat {
        #[default]
        Standard,
        Slack,
        Teams
    }
);

/// An address to which Bawwab posts events.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Webhook {
    pub id: WebhookId,
    pub name: Option<Name>,
    /// The origin of its URL. The rest is often a credential, so it is stored as a secret.
    pub origin: String,
    pub events: Vec<Event>,
    /// Narrows the events of held calls to those that one of these roles may decide.
    pub roles: Vec<Role>,
    /// Whether it is sent a held call's arguments, redacted.
    pub include_arguments: bool,
    pub format: WebhookFormat,
    pub enabled: bool,
    pub created_at: DateTime<Utc>,
    /// Rises with each change. In `If-Match`, it has a request refused if there has been another.
    pub version: u32,
}

/// A request to create a webhook.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewWebhook {
    pub name: Option<Name>,
    pub url: SecretValue,
    /// The events to send: all of them if left out.
    #[serde(default = "Event::choices")]
    pub events: Vec<Event>,
    /// Narrows the events of held calls to those that one of these roles may decide.
    #[serde(default)]
    pub roles: Vec<Role>,
    /// Has it sent a held call's arguments, redacted.
    #[serde(default)]
    pub include_arguments: bool,
    #[serde(default)]
    pub format: WebhookFormat,
    /// `true` if left out.
    pub enabled: Option<bool>,
}

/// Changes to a webhook. A field that is left out stays as it is.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WebhookPatch {
    #[serde(default, deserialize_with = "present")]
    pub name: Option<Option<Name>>,
    pub url: Option<SecretValue>,
    pub events: Option<Vec<Event>>,
    pub roles: Option<Vec<Role>>,
    pub include_arguments: Option<bool>,
    pub format: Option<WebhookFormat>,
    pub enabled: Option<bool>,
}

/// A new webhook, with its signing secret.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct IssuedWebhook {
    #[serde(flatten)]
    pub webhook: Webhook,
    /// The secret that verifies each delivery's signature, as Standard Webhooks describes. It is
    /// shown only once.
    pub signing_secret: String,
}

words!(
    /// The state of a delivery. It stays `pending` while Bawwab retries, and is `failed` once
    /// Bawwab gives up.
    DeliveryStatus { Pending, Delivered, Failed }
);

/// The sending of one event to one webhook, over one or more attempts.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Delivery {
    /// The id that is sent as `webhook-id`. It is the same on each attempt.
    pub id: DeliveryId,
    pub webhook_id: WebhookId,
    pub event: Event,
    /// The held calls that it tells of. A message to a chat can tell of several.
    pub approval_ids: Vec<ApprovalId>,
    /// What is sent, except for any arguments, which are added at each attempt.
    #[schema(value_type = Object)]
    pub body: Value,
    pub status: DeliveryStatus,
    pub attempts: u32,
    pub last_error: Option<String>,
    pub next_attempt_at: Option<DateTime<Utc>>,
    pub created_at: DateTime<Utc>,
}
