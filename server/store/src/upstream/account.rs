//! A person's own credential for a connector.

use bawwab_model::{AccountId, AccountStatus, ConnectorId, SecretValue, TenantId, UserId};
use chrono::{DateTime, Utc};
use serde_json::{Value, json};

use crate::{
    Change, Credential, Filter, OauthClient, OauthSession, Reader, Result, Sealed, State, Store,
    mapping::table::table,
};

/// A personal account. Connecting again makes a new one, so an id always means one grant.
#[derive(Debug, Clone)]
pub struct StoredAccount {
    pub id: AccountId,
    pub user_id: UserId,
    pub connector_id: ConnectorId,
    /// Where the connector sent credentials when this one was given. It goes nowhere
    /// else.
    pub destination: String,
    pub status: AccountStatus,
    credential: Sealed,
    /// This and the fields below, up to `missing_scopes`, are for an OAuth sign-in.
    pub client: Option<OauthClient>,
    pub client_secret: Option<Sealed>,
    pub refresh_token: Option<Sealed>,
    pub issued_at: DateTime<Utc>,
    pub refresh_at: Option<DateTime<Utc>>,
    /// Until then no instance begins a refresh, since one is under way.
    pub busy_until: Option<DateTime<Utc>>,
    pub missing_scopes: Vec<String>,
    pub created_at: DateTime<Utc>,
}

table! {
    StoredAccount, "personal_accounts", "account",
    id: AccountId, user_id, connector_id, destination, status, credential, client, client_secret,
    refresh_token, issued_at, refresh_at, busy_until, missing_scopes, created_at
}
impl State for StoredAccount {}

impl StoredAccount {
    /// Makes an account that has a credential, and has not been tried. It is not stored yet.
    pub fn new(
        change: &Change,
        user_id: UserId,
        connector_id: ConnectorId,
        destination: String,
        credential: &SecretValue,
    ) -> Result<Self> {
        let id = AccountId::generate();
        Ok(Self {
            id,
            user_id,
            connector_id,
            credential: change.keyring.seal(
                change.tenant,
                owner(id, user_id, &destination),
                &credential.0,
            )?,
            destination,
            status: AccountStatus::Untried,
            client: None,
            client_secret: None,
            refresh_token: None,
            issued_at: change.now,
            refresh_at: None,
            busy_until: None,
            missing_scopes: Vec::new(),
            created_at: change.now,
        })
    }

    /// Seals a new access token in place of its credential.
    pub fn set_credential(&mut self, reader: &Reader, credential: &SecretValue) -> Result<()> {
        self.credential = reader.keyring.seal(reader.tenant, self.owner(), &credential.0)?;
        Ok(())
    }

    /// Wraps its credential, to be opened when it is sent.
    pub fn credential(&self, store: &Store, tenant: TenantId) -> Credential {
        store.sealed_for(tenant, self.owner(), self.credential.clone())
    }

    fn owner(&self) -> String {
        owner(self.id, self.user_id, &self.destination)
    }

    fn audited(&self) -> Value {
        let issuer = self.client.as_ref().map(|client| &client.issuer);
        json!({"user_id": self.user_id, "connector_id": self.connector_id, "issuer": issuer})
    }
}

impl PartialEq for StoredAccount {
    /// It stays the same account while its token is renewed.
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

/// Whoever edits the row can neither take its credential over nor send it elsewhere.
fn owner(id: AccountId, user: UserId, destination: &str) -> String {
    format!("{id} {user} {destination}")
}

impl Change {
    /// Stores an account in place of the person's earlier one at that connector. The earlier grant
    /// is not revoked, since at some providers that would end the new one too.
    pub async fn connect_account(&mut self, account: &StoredAccount) -> Result<()> {
        let own =
            Filter::by("user_id", &account.user_id).and("connector_id", &account.connector_id);
        if let Some(earlier) = self.first(own).await? {
            self.delete_account(&earlier).await?;
        }
        self.put(account).await?;
        self.audit("account.create", &account.id, None, Some(account.audited())).await
    }

    /// Deletes the accounts that match, and has their grants revoked at their providers.
    pub async fn remove_accounts(&mut self, filter: Filter) -> Result<()> {
        for account in self.all::<StoredAccount>(filter).await? {
            if let Some(client) = &account.client {
                let vault = self.vault(account.id, client);
                let access = Credential::new(
                    &self.keyring,
                    self.tenant,
                    account.owner(),
                    account.credential.clone(),
                );
                let [secret, refresh] = [&account.client_secret, &account.refresh_token]
                    .map(|it| vault.credential(it.as_ref()));
                let secret = self.current_secret(client).await?.or(secret);
                self.revoke_later(account.id, client, [secret, refresh, Some(access)]).await?;
            }
            self.delete_account(&account).await?;
        }
        Ok(())
    }

    /// Returns the secret that a connection has for this client, since an admin may have rotated it.
    async fn current_secret(&mut self, client: &OauthClient) -> Result<Option<Credential>> {
        let mut sessions: Vec<OauthSession> = self.all(Filter::all()).await?;
        sessions.retain(|it| {
            it.client.id == client.id && it.client.token_endpoint == client.token_endpoint
        });
        let newest = sessions.iter().max_by_key(|it| it.issued_at);
        Ok(newest
            .and_then(|it| self.vault(it.id, &it.client).credential(it.client_secret.as_ref())))
    }

    async fn delete_account(&mut self, account: &StoredAccount) -> Result<()> {
        self.forget::<StoredAccount>(Filter::by("id", &account.id)).await?;
        self.audit("account.delete", &account.id, Some(account.audited()), None).await?;
        self.signal().await
    }
}
