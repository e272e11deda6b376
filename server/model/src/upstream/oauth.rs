//! Signing a connection in to its server with OAuth.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Address, Comment, ConnectionId, Name, Problem, SecretValue};

/// The path of the console's page to which an OAuth provider sends the browser back.
pub const OAUTH_CALLBACK: &str = "/oauth/callback";

/// The path of the document in which Bawwab describes itself to providers, as their client.
pub const CLIENT_METADATA: &str = "/oauth/client-metadata.json";

/// A request to begin signing a connection in with OAuth.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewOauthSignIn {
    /// The id of a client that you registered with the provider. If left out, Bawwab uses the
    /// client that this connection last signed in with, or else registers one.
    pub client_id: Option<Name>,
    pub client_secret: Option<SecretValue>,
    /// The OAuth scopes to ask for, separated by spaces. If left out, those that the server asks
    /// for.
    pub scopes: Option<Comment>,
    /// The console's page to show afterwards.
    pub return_to: Option<String>,
}

/// An OAuth sign-in that has begun, and that must be finished in a browser.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct OauthSignIn {
    /// The provider's page, which whoever began the sign-in must open.
    pub authorization_url: Address,
    pub scopes: Vec<String>,
    pub expires_at: DateTime<Utc>,
}

/// A request to sign a connection in as a client of its own, with no person.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ClientCredentials {
    pub client_id: Name,
    pub client_secret: SecretValue,
    /// The OAuth scopes to ask for, separated by spaces. If left out, those that the server asks
    /// for.
    pub scopes: Option<Comment>,
}

/// The query parameters with which the provider sent the browser back. Any others are ignored.
#[derive(Debug, Deserialize, ToSchema)]
pub struct OauthCallback {
    pub state: String,
    pub code: Option<SecretValue>,
    pub iss: Option<String>,
    pub error: Option<String>,
    pub error_description: Option<String>,
}

/// The result of a connection's OAuth sign-in.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct OauthOutcome {
    pub connection_id: ConnectionId,
    pub return_to: Option<String>,
    /// Why the sign-in failed, if it did. The connection is then unchanged.
    pub problem: Option<Problem>,
}

/// The details of a connection's OAuth sign-in, without its tokens.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct OauthReport {
    pub issuer: String,
    pub client_id: String,
    /// When the provider last gave an access token.
    pub issued_at: DateTime<Utc>,
    /// Whether Bawwab can get a new access token by itself.
    pub refreshable: bool,
    /// The scopes that a call needed and the sign-in lacks. Signing in again asks for them.
    pub missing_scopes: Vec<String>,
}
