//! What an agent's MCP client leaves between its requests, which may come to different instances.

use bawwab_model::TokenId;
use chrono::{DateTime, Utc};

use crate::{Sealed, State, mapping::table::table};

/// A call under way whose server has asked a question or started a task.
pub struct OpenCall {
    /// For an approved call, its approval's id.
    pub id: String,
    /// Whose it is, its questions and answers, and in the end its outcome.
    pub state: Sealed,
    pub expires_at: DateTime<Utc>,
}

table! { OpenCall, "open_calls", "call", id: String, state, expires_at }
impl State for OpenCall {}

/// A client's subscription to a resource, for whichever instance has its stream of notices.
pub struct StoredSubscription {
    /// The hash of the session and the resource.
    pub id: String,
    pub token_id: TokenId,
    /// The hash of the token, the endpoint and the session's label.
    pub session: String,
    pub resource: Sealed,
    pub expires_at: DateTime<Utc>,
}

table! {
    StoredSubscription, "resource_subscriptions", "resource", id: String, token_id, session, resource,
    expires_at
}
impl State for StoredSubscription {}
