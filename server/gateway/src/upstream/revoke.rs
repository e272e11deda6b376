//! Revoking, at their providers, the grants of accounts and connections that have been removed.

use bawwab_model::{Actor, TenantId};
use bawwab_store::{Filter, Revocation};
use chrono::TimeDelta;
use futures::future::try_join_all;
use serde_json::json;

use super::Upstream;
use crate::result::Result;

const AT_ONCE: u32 = 8;
/// The pauses double from a minute, so the last try is after about 17 hours.
const MOST_ATTEMPTS: u32 = 11;

impl Upstream {
    /// Tries the revocations that are due.
    pub(crate) async fn revoke_due(&self) -> Result<()> {
        let due = Filter::all().at_most("due_at", &self.store.now()).limit(AT_ONCE);
        let due = self.store.locate::<Revocation>(due).await?;
        try_join_all(due.into_iter().map(|(tenant, it)| self.revoke(tenant, it))).await.map(drop)
    }

    async fn revoke(&self, tenant: TenantId, due: Revocation) -> Result<()> {
        // The next try is stored first, which also keeps other instances from this one.
        let mut change = self.store.change(tenant, Actor::System).await?;
        if change
            .count::<Revocation>(Filter::by("id", &due.id).and("attempts", &due.attempts))
            .await?
            == 0
        {
            return Ok(());
        }
        let due_at = change.now + TimeDelta::minutes(1 << due.attempts.min(MOST_ATTEMPTS));
        let tried = Revocation { attempts: due.attempts + 1, due_at, ..due };
        change.put(&tried).await?;
        change.commit().await?;

        let vault = self.store.vault(tenant, &tried.id, &tried.client);
        let tokens =
            [("refresh_token", &tried.refresh_token), ("access_token", &tried.access_token)];
        let tokens =
            tokens.map(|(hint, it)| vault.credential(it.as_ref()).map(|token| (hint, token)));
        let (secret, tokens) = (
            vault.credential(tried.client_secret.as_ref()),
            Vec::from_iter(tokens.into_iter().flatten()),
        );
        let was_revoked =
            match self.connectors.egress.revoke(&tried.client, secret.as_ref(), &tokens).await {
                Err(error) if tried.attempts < MOST_ATTEMPTS => {
                    tracing::warn!(%tenant, %error, "cannot revoke a grant yet");
                    return Ok(());
                }
                answer => answer == Ok(true),
            };
        let mut change = self.store.change(tenant, Actor::System).await?;
        change.forget::<Revocation>(Filter::by("id", &tried.id)).await?;
        let action = if was_revoked { "provider_grant.revoke" } else { "provider_grant.abandon" };
        change.audit(action, &tried.id, None, Some(json!({"issuer": tried.client.issuer}))).await?;
        Ok(change.commit().await?)
    }
}
