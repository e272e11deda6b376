//! The review that follows a restore. A backup does not know what was revoked after it was made.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    ApiKey, ApiKeyId, Comment, Name, NamedAgent, SecretValue, Token, TokenId, Trigger, TriggerId,
    User, UserId, Webhook, WebhookId,
};

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RestoreLink {
    /// From the link that `bawwab restore` printed.
    pub token: SecretValue,
}

/// What works again once the tenant resumes.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct RestoreReview {
    pub tenant_name: Name,
    pub backup_made_at: DateTime<Utc>,
    pub users: Vec<User>,
    pub api_keys: Vec<ApiKey>,
    pub agents: Vec<NamedAgent>,
    pub tokens: Vec<Token>,
    pub webhooks: Vec<Webhook>,
    pub triggers: Vec<Trigger>,
    /// How many held calls will wait for fresh decisions.
    pub open_approvals: u32,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Resumption {
    /// From the link that `bawwab restore` printed. This uses it up.
    pub token: SecretValue,
    #[serde(default)]
    pub suspend_users: Vec<UserId>,
    #[serde(default)]
    pub revoke_api_keys: Vec<ApiKeyId>,
    #[serde(default)]
    pub revoke_tokens: Vec<TokenId>,
    #[serde(default)]
    pub delete_webhooks: Vec<WebhookId>,
    #[serde(default)]
    pub delete_triggers: Vec<TriggerId>,
    /// Lets people in, and leaves a stop with this reason on every call until an admin lifts it.
    pub stop_reason: Option<Comment>,
}
