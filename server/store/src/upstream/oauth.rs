//! OAuth sign-ins: those under way, and those that keep a connection's access token fresh.

use std::{fmt::Display, sync::Arc};

use bawwab_model::{Address, ConnectionId, Fault, SecretValue, TenantId, UserId};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    Credential, Keyring, Part, Reader, Result, Sealed, State, Store,
    keys::random::random,
    mapping::{column::stored, table::table},
};

/// Who Bawwab is to one provider, and for which server.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct OauthClient {
    pub id: String,
    pub proof: ClientProof,
    /// Bawwab registered it, and can register another.
    pub is_dynamic: bool,
    pub redirect_uri: String,
    pub issuer: String,
    /// The provider has promised `iss` in each callback.
    pub names_itself: bool,
    pub token_endpoint: Address,
    /// The connector's address when the sign-in began.
    pub server: Address,
    /// What that server calls itself. A person's sign-on is for no server.
    pub resource: Option<String>,
    /// The scopes that were asked for.
    #[serde(default)]
    pub scopes: Vec<String>,
    /// It gets tokens with its own secret, and no person has consented.
    #[serde(default)]
    pub acts_as_itself: bool,
}

stored!(String, |client| json!(client).to_string(), |text| Ok(serde_json::from_str(&text)?);
    OauthClient,
);

/// How a client proves itself to the token endpoint.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClientProof {
    None,
    ClientSecretBasic,
    ClientSecretPost,
}

/// A sign-in that waits for its callback.
#[derive(Debug, Clone)]
pub struct OauthAttempt {
    /// The hash of its `state`.
    pub id: String,
    pub connection_id: ConnectionId,
    pub user_id: UserId,
    /// It is for the user's own account, and only borrows the connection's client.
    pub is_personal: bool,
    pub client: OauthClient,
    pub client_secret: Option<Sealed>,
    pub return_to: Option<String>,
    pub expires_at: DateTime<Utc>,
}

table! {
    OauthAttempt, "oauth_attempts", "sign_in",
    id: String, connection_id, user_id, is_personal, client, client_secret, return_to, expires_at
}
impl State for OauthAttempt {}

/// A finished sign-in. Its access token is the connection's own secret.
#[derive(Debug, Clone)]
pub struct OauthSession {
    pub id: ConnectionId,
    pub client: OauthClient,
    pub client_secret: Option<Sealed>,
    /// `None` if the provider gave none, or has refused it.
    pub refresh_token: Option<Sealed>,
    pub issued_at: DateTime<Utc>,
    /// Shortly before the access token expires.
    pub refresh_at: Option<DateTime<Utc>>,
    /// Until then no instance begins a refresh, since one is under way or has just failed.
    pub busy_until: Option<DateTime<Utc>>,
    /// Why the last refresh failed.
    pub fault: Option<Fault>,
    pub error: Option<String>,
    /// The scopes that a call needed and lacked.
    pub missing_scopes: Vec<String>,
}

impl OauthSession {
    /// Whether Bawwab can get a new access token by itself.
    pub fn is_renewable(&self) -> bool {
        self.refresh_token.is_some() || self.client.acts_as_itself
    }
}

table! {
    OauthSession, "oauth_sessions", "sign_in",
    id: ConnectionId, client, client_secret, refresh_token, issued_at, refresh_at, busy_until,
    fault, error, missing_scopes;
    |session| Part::Connection(session.id)
}
impl State for OauthSession {}

/// Seals the client secret and the tokens of one row. They open for one token endpoint only.
pub struct OauthSealer {
    keyring: Arc<Keyring>,
    tenant: TenantId,
    owner: String,
}

impl OauthSealer {
    /// Seals a client secret or a token, if there is one.
    pub fn seal(&self, value: Option<&SecretValue>) -> Result<Option<Sealed>> {
        value.map(|value| self.keyring.seal(self.tenant, &self.owner, &value.0)).transpose()
    }

    /// Seals a copy of a credential that another row has.
    pub fn seal_copy(&self, other: Option<Credential>) -> Result<Option<Sealed>> {
        self.seal(other.map(|it| it.open()).transpose()?.map(SecretValue).as_ref())
    }

    /// Wraps a value that this vault sealed, to be opened when it is sent.
    pub fn credential(&self, sealed: Option<&Sealed>) -> Option<Credential> {
        sealed.map(|it| Credential::new(&self.keyring, self.tenant, self.owner.clone(), it.clone()))
    }
}

impl Reader {
    /// Returns the vault for a row and its client's token endpoint.
    pub fn vault(&self, id: impl Display, client: &OauthClient) -> OauthSealer {
        let owner = format!("{id} {}", client.token_endpoint);
        OauthSealer { keyring: self.keyring.clone(), tenant: self.tenant, owner }
    }
}

impl Store {
    /// Returns the vault for a row and its client's token endpoint.
    pub fn vault(&self, tenant: TenantId, id: impl Display, client: &OauthClient) -> OauthSealer {
        self.read(tenant).vault(id, client)
    }

    /// Makes a random `state` for a new sign-in.
    pub fn new_oauth_state(&self) -> Result<String> {
        Ok(hex::encode(random::<32>()?))
    }

    /// Derives the id of an [`OauthAttempt`] from its `state`.
    pub fn oauth_attempt_id(&self, state: &str) -> String {
        self.keyring.hash("oauth state", &json!(state))
    }

    /// Derives a sign-in's PKCE verifier from its `state`. Every instance derives the same one and
    /// nobody else can, so it need not be kept.
    pub fn pkce_verifier(&self, state: &str) -> String {
        self.keyring.hash("pkce verifier", &json!(state))
    }
}
