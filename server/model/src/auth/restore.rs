//! The review that follows a restore. It is needed because a backup brings back access that was
//! revoked after it was made.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    ApiKey, ApiKeyId, Comment, Name, NamedAgent, SecretValue, Stream, StreamId, Token, TokenId,
    Trigger, TriggerId, User, UserId, Webhook, WebhookId,
};

/// A request to see the review of a restored tenant.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RestoreLink {
    /// The token from the link that `bawwab restore` printed.
    pub token: SecretValue,
}

/// The users, credentials, webhooks, streams and triggers that work again once a restored tenant resumes.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct RestoreReview {
    pub tenant_name: Name,
    pub backup_made_at: DateTime<Utc>,
    pub users: Vec<User>,
    pub api_keys: Vec<ApiKey>,
    pub agents: Vec<NamedAgent>,
    pub tokens: Vec<Token>,
    pub webhooks: Vec<Webhook>,
    pub streams: Vec<Stream>,
    pub triggers: Vec<Trigger>,
    /// How many held calls will wait for fresh decisions.
    pub open_approvals: u32,
}

/// A request to resume a restored tenant, with the access to end first.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Resumption {
    /// The token from the link that `bawwab restore` printed. Resuming uses it up.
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
    pub delete_streams: Vec<StreamId>,
    #[serde(default)]
    pub delete_triggers: Vec<TriggerId>,
    /// Puts a stop with this reason on the whole tenant. People can then sign in, but every call is
    /// refused until an admin lifts the stop.
    pub stop_reason: Option<Comment>,
}
