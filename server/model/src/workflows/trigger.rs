//! Triggers: the addresses at which signed events start a workflow.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{ExecutionId, Health, Name, SecretValue, TriggerId, WorkflowId, words};

words!(
    /// How the sender signs: as Standard Webhooks describes, or as GitHub does.
    #[derive(Default)]
    SignatureScheme {
        #[default]
        Standard,
        Github
    }
);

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
}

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

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TriggerPatch {
    pub name: Option<Name>,
    pub enabled: Option<bool>,
    /// Rotates it, or takes that of a sender that makes its own.
    pub signing_secret: Option<SecretValue>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct IssuedTrigger {
    #[serde(flatten)]
    pub trigger: Trigger,
    /// Shown once. The sender signs each event with it.
    pub signing_secret: String,
}

/// What a sender is told of its event.
#[derive(Debug, Clone, Serialize)]
pub struct Receipt {
    /// `null` for GitHub's ping.
    pub execution_id: Option<ExecutionId>,
    /// False for a ping, and for a delivery that has come before.
    pub started: bool,
}
