//! Keeping a personal account's access token fresh. As for a connection, a refresh is first claimed
//! in the database. No snapshot changes.

use std::sync::Arc;

use bawwab_connectors::{Failure, Target, Tokens};
use bawwab_model::{Actor, Fault, TenantId};
use bawwab_store::{Credential, Filter, OauthClient, Reader, StoredAccount};

use super::{
    Upstream,
    refresh::{CLAIM, POLL, is_about_the_person},
};
use crate::{config::oauth::refresh_time, result::Result};

impl Upstream {
    /// Stores `tokens` in an account. If the provider gives no new refresh token, the old one is
    /// kept.
    pub(crate) fn put_tokens(
        &self,
        reader: &Reader,
        account: &mut StoredAccount,
        client: &OauthClient,
        tokens: &Tokens,
    ) -> Result<()> {
        account.set_credential(reader, &tokens.access)?;
        let given = reader.vault(account.id, client).seal(tokens.refresh.as_ref())?;
        account.refresh_token = given.or(account.refresh_token.take());
        account.issued_at = self.store.now();
        account.refresh_at = refresh_time(
            account.issued_at,
            tokens.life.filter(|_| account.refresh_token.is_some()),
        );
        Ok(())
    }

    /// Returns the same target with a newer token, whichever instance fetched it. The outer error
    /// is the store's.
    pub(super) async fn renewed_account(
        &self,
        stale: &Target,
        known: &StoredAccount,
    ) -> Result<Result<Arc<Target>, Failure>> {
        let ended = |why: &str| Ok(Err(Failure::new(Fault::CredentialRejected, why)));
        let mut has_refreshed = false;
        loop {
            let latest =
                self.store.read_account(stale.tenant, known.user_id, known.connector_id).await?;
            let Some(account) = latest.filter(|it| it.id == known.id) else {
                return Ok(Err(Failure::declined("the account was removed or replaced meanwhile")));
            };
            // Another instance's token may have run out too.
            let is_fresh = account.refresh_at.is_none_or(|at| self.store.now() < at);
            let is_newer = Some(account.credential(&self.store, stale.tenant)) != stale.credential;
            if has_refreshed || is_newer && is_fresh {
                return Ok(Ok(self.with_account(stale, account)));
            }
            let (Some(client), Some(_)) = (&account.client, &account.refresh_token) else {
                return ended("its token cannot be renewed");
            };
            if !self.claim_account(stale.tenant, &account).await? {
                tokio::time::sleep(POLL).await;
            } else if let Err(failure) = self.refresh_account(stale, &account, client).await? {
                return Ok(Err(failure));
            } else {
                has_refreshed = true;
            }
        }
    }

    /// Returns `false` if someone else is refreshing, or has just done so.
    async fn claim_account(&self, tenant: TenantId, known: &StoredAccount) -> Result<bool> {
        let mut change = self.store.change(tenant, Actor::System).await?;
        let now = change.now;
        let stored = change.first::<StoredAccount>(Filter::by("id", &known.id)).await?;
        let free = stored
            .filter(|it| it.refresh_token == known.refresh_token && it.busy_until <= Some(now));
        let Some(mut free) = free else { return Ok(false) };
        free.busy_until = Some(now + CLAIM);
        change.put(&free).await?;
        change.commit().await?;
        Ok(true)
    }

    async fn refresh_account(
        &self,
        target: &Target,
        claimed: &StoredAccount,
        client: &OauthClient,
    ) -> Result<Result<(), Failure>> {
        let vault = self.store.vault(target.tenant, claimed.id, client);
        let Some(token) = vault.credential(claimed.refresh_token.as_ref()) else {
            return Ok(Ok(()));
        };
        let secret = self
            .current_secret(target, client)
            .or(vault.credential(claimed.client_secret.as_ref()));
        let answer = self.connectors.egress.refresh(client, secret, &token).await;

        let mut change = self.store.change(target.tenant, Actor::System).await?;
        let Some(mut account) = change.find::<StoredAccount>(&claimed.id).await? else {
            return Ok(Ok(()));
        };
        account.busy_until = None;
        match &answer {
            Ok(tokens) => self.put_tokens(&change, &mut account, client, tokens)?,
            Err(failure) if is_about_the_person(failure) => account.refresh_token = None,
            Err(_) => {}
        }
        change.put(&account).await?;
        change.commit().await?;
        let explain = |it: Failure| Failure {
            detail: format!("its OAuth provider did not renew the token: {it}"),
            fault: it.fault.filter(|_| is_about_the_person(&it)),
            may_have_run: false,
            ..it
        };
        Ok(answer.map(drop).map_err(explain))
    }

    /// Returns the secret that the connection now has for the same client, since an admin may have
    /// rotated it.
    fn current_secret(&self, target: &Target, client: &OauthClient) -> Option<Credential> {
        let snapshot = self.config.snapshots.get(target.tenant)?;
        let session = &snapshot.sign_ins.get(&target.connection_id)?.session;
        let is_same = (&session.client.id, &session.client.token_endpoint)
            == (&client.id, &client.token_endpoint);
        let vault = self.store.vault(target.tenant, session.id, &session.client);
        vault.credential(session.client_secret.as_ref().filter(|_| is_same))
    }
}
