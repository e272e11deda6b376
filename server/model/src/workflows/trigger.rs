//! Triggers: the addresses at which signed events start a workflow.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{ExecutionId, Health, Name, SecretValue, TriggerId, WorkflowId, words};

words!(
    /// How a sender signs its events: as Standard Webhooks describes, or as GitHub does.
    #[derive(Default)]
    SignatureScheme {
        #[default]
        Standard,
        Github
    }
);

/// An address that takes signed events, and runs a workflow for each.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Trigger {
    pub id: TriggerId,
    pub name: Name,
    pub workflow_id: WorkflowId,
    pub scheme: SignatureScheme,
    pub enabled: bool,
    /// Where the sender posts its events.
    pub url: String,
    /// `disabled`, `awaiting_first_event` or `connected`.
    pub health: Health,
    pub last_event_at: Option<DateTime<Utc>>,
    pub created_at: DateTime<Utc>,
    /// Rises with each change. In `If-Match`, it has a request refused if there has been another.
    pub version: u32,
}

/// A request to create a trigger.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewTrigger {
    pub name: Name,
    pub workflow_id: WorkflowId,
    #[serde(default)]
    pub scheme: SignatureScheme,
    /// `true` if left out.
    pub enabled: Option<bool>,
}

/// Changes to a trigger. A field that is left out stays as it is.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TriggerPatch {
    pub name: Option<Name>,
    pub enabled: Option<bool>,
    /// Replaces the signing secret, to rotate it or to use one that the sender made.
    pub signing_secret: Option<SecretValue>,
}

/// A new trigger, with its signing secret.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct IssuedTrigger {
    #[serde(flatten)]
    pub trigger: Trigger,
    /// The secret with which the sender signs each event. It is shown only once.
    pub signing_secret: String,
}

/// The response to an event that a trigger has accepted.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Receipt {
    /// The event's execution. `null` for GitHub's ping.
    pub execution_id: Option<ExecutionId>,
    /// Whether this request started an execution. It is false for a ping and for a repeated event.
    pub started: bool,
}
