//! Grants that are yet to be revoked at their providers. They are stored with the removal that
//! calls for it, so that neither a crash nor a provider's outage leaves one alive.

use std::fmt::Display;

use bawwab_model::{ConnectionId, SecretName};
use chrono::{DateTime, Utc};

use crate::{
    Change, Credential, Filter, OauthClient, OauthSession, Result, Sealed, State, StoredSecret,
    mapping::table::table,
};

/// The tokens of an account or a connection that has been removed.
#[derive(Debug, Clone)]
pub struct Revocation {
    /// The id of what was removed.
    pub id: String,
    pub client: OauthClient,
    pub client_secret: Option<Sealed>,
    pub refresh_token: Option<Sealed>,
    pub access_token: Option<Sealed>,
    pub attempts: u32,
    pub due_at: DateTime<Utc>,
}

table! {
    Revocation, "revocations", "sign_in",
    id: String, client, client_secret, refresh_token, access_token, attempts, due_at
}
impl State for Revocation {}

impl Change {
    /// Has a connection's OAuth grant revoked, if it has one. `secret` keeps its access token.
    pub async fn revoke_sign_in_later(
        &mut self,
        id: ConnectionId,
        secret: &SecretName,
    ) -> Result<()> {
        let Some(session) = self.find::<OauthSession>(&id).await? else { return Ok(()) };
        let access = self.first::<StoredSecret>(Filter::by("name", secret)).await?;
        let (vault, access) =
            (self.vault(id, &session.client), access.and_then(|it| it.unbound(self)));
        let [secret, refresh] = [&session.client_secret, &session.refresh_token]
            .map(|it| vault.credential(it.as_ref()));
        self.revoke_later(id, &session.client, [secret, refresh, access]).await
    }

    pub(super) async fn revoke_later(
        &mut self,
        id: impl Display,
        client: &OauthClient,
        [client_secret, refresh_token, access_token]: [Option<Credential>; 3],
    ) -> Result<()> {
        let vault = self.vault(&id, client);
        let revocation = Revocation {
            id: id.to_string(),
            client: client.clone(),
            client_secret: vault.seal_copy(client_secret)?,
            refresh_token: vault.seal_copy(refresh_token)?,
            access_token: vault.seal_copy(access_token)?,
            attempts: 0,
            due_at: self.now,
        };
        self.put(&revocation).await
    }
}
