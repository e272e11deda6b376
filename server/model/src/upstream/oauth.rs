//! Signing a connection in to its server with OAuth.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Address, Comment, ConnectionId, Name, Problem, SecretValue};

/// The console's page to which a provider sends the browser back.
pub const OAUTH_CALLBACK: &str = "/oauth/callback";

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewOauthSignIn {
    /// A client that you registered with the provider. If left out, the one that this connection
    /// last signed in with, or else Bawwab registers one.
    pub client_id: Option<Name>,
    pub client_secret: Option<SecretValue>,
    /// Separated by spaces. If left out, those that the server asks for.
    pub scopes: Option<Comment>,
    /// The console's page to show afterwards.
    pub return_to: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct OauthSignIn {
    /// For the admin who asked, to open in a browser.
    pub authorization_url: Address,
    pub scopes: Vec<String>,
    pub expires_at: DateTime<Utc>,
}

/// The query with which the provider sent the browser back.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OauthCallback {
    pub state: String,
    pub code: Option<SecretValue>,
    pub iss: Option<String>,
    pub error: Option<String>,
    pub error_description: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct OauthOutcome {
    pub connection_id: ConnectionId,
    pub return_to: Option<String>,
    /// Why it is not signed in. The connection is then as it was.
    pub problem: Option<Problem>,
}

/// What readers may know of a connection's sign-in.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct OauthReport {
    pub issuer: String,
    pub client_id: String,
    /// When the provider last gave an access token.
    pub issued_at: DateTime<Utc>,
    /// Whether Bawwab holds a refresh token.
    pub refreshable: bool,
}
