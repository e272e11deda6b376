//! Keeping an access token fresh. A provider that rotates refresh tokens ends the sign-in if it
//! sees one twice, so a refresh is first claimed in the database.

use std::{sync::Arc, time::Duration};

use bawwab_connectors::{Failure, Target, Tokens};
use bawwab_model::{Actor, Fault, TenantId};
use bawwab_store::{Filter, OauthSession};
use chrono::{DateTime, TimeDelta, Utc};
use futures::future::OptionFuture;

use super::Upstream;
use crate::{
    config::{
        oauth::{LONGEST_MARGIN, refresh_time},
        references::own_secret,
    },
    result::Result,
};

/// Well over the time that a provider gets. It runs out only if its instance has died.
pub(crate) const CLAIM: TimeDelta = TimeDelta::seconds(25);
/// The pause after a failure, so that waiting calls get that failure and do not each try again.
const REST: TimeDelta = TimeDelta::seconds(5);
pub(super) const POLL: Duration = Duration::from_millis(50);

/// What came of a request, with the target whose credential it was sent with.
pub(super) type Tried<T> = (Arc<Target>, Result<T, Failure>);

impl Upstream {
    /// Returns the session with `tokens` stored in it. If the provider gives no new refresh token,
    /// the old one is kept.
    pub(crate) fn with_tokens(
        &self,
        tenant: TenantId,
        session: OauthSession,
        tokens: &Tokens,
    ) -> Result<OauthSession> {
        let vault = self.store.vault(tenant, session.id, &session.client);
        let refresh_token = vault.seal(tokens.refresh.as_ref())?.or(session.refresh_token.clone());
        let session = OauthSession {
            refresh_token,
            issued_at: self.store.now(),
            busy_until: None,
            ..session
        };
        let refresh_at =
            refresh_time(session.issued_at, tokens.life.filter(|_| session.is_renewable()));
        Ok(OauthSession { refresh_at, ..session })
    }

    /// Runs `send`, and refreshes the connection's or the account's OAuth token if that is needed.
    ///
    /// It refreshes at most once: before sending if it is time, or else after a 401. A request that
    /// got a 401 did not run, so it may be sent again. While the provider is down, the old token
    /// serves for as long as it is good.
    pub(crate) async fn with_fresh_token<T, F>(
        self: &Arc<Self>,
        target: &Arc<Target>,
        send: impl Fn(Arc<Target>) -> F,
    ) -> Tried<T>
    where
        F: Future<Output = Result<T, Failure>>,
    {
        let target = target.clone();
        // Whoever sends a call has just found the snapshot to be current.
        let snapshot = self.config.snapshots.get(target.tenant);
        let sign_in = snapshot.as_ref().and_then(|it| it.sign_ins.get(&target.connection_id));
        let sign_in = sign_in.filter(|_| target.account.is_none());
        let refresh_at = match (&target.account, sign_in) {
            (Some(account), _) if account.client.is_some() => account.refresh_at,
            (_, Some(sign_in)) => sign_in.session.refresh_at,
            _ => return (target.clone(), send(target).await),
        };
        let now = self.store.now();
        if refresh_at.is_none_or(|at| now < at) {
            match send(target.clone()).await {
                Err(failure) if is_unauthorized(&failure) => {}
                answer => return (target, answer),
            }
        }
        let turn = OptionFuture::from(sign_in.map(|it| it.turn.lock())).await;
        let (this, stale) = (self.clone(), target.clone());
        let renewing = async move {
            match &stale.account {
                Some(account) => this.renewed_account(&stale, account).await,
                None => this.renewed(&stale).await,
            }
        };
        // Stopping halfway would lose a refresh token that has been rotated.
        let renewed = self.runtime.run_to_completion(renewing).await;
        drop(turn);
        let may_be_good = refresh_at.is_some_and(|at| at <= now && now < at + LONGEST_MARGIN);
        match renewed.unwrap_or_else(|problem| Err(Failure::withheld(problem))) {
            Ok(fresh) => (fresh.clone(), send(fresh).await),
            Err(outage) if is_outage(&outage) && may_be_good => {
                let answer = send(target.clone()).await;
                (target, answer.map_err(|it| if is_unauthorized(&it) { outage } else { it }))
            }
            Err(failure) => (target, Err(failure)),
        }
    }

    /// Notes the scopes that a call lacked, for the connection's next sign-in to ask for.
    pub(super) async fn note_missing_scopes(
        &self,
        target: &Target,
        scopes: &[String],
    ) -> Result<()> {
        let mut change = self.store.change(target.tenant, Actor::System).await?;
        let session = change.find::<OauthSession>(&target.connection_id).await?;
        let Some(session) = session.filter(|it| it.missing_scopes != scopes) else { return Ok(()) };
        change.put(&OauthSession { missing_scopes: scopes.to_vec(), ..session }).await?;
        self.config.apply(change).await.map(drop)
    }

    /// Returns the same target with a newer token, whichever instance fetched it. The outer error
    /// is the store's.
    async fn renewed(&self, stale: &Target) -> Result<Result<Arc<Target>, Failure>> {
        let (tenant, id) = (stale.tenant, stale.connection_id);
        loop {
            let snapshot = self.config.latest_snapshot(tenant).await?;
            let current = snapshot.targets.get(&id).filter(|it| it.system == stale.system);
            let sign_in = match (current, snapshot.sign_ins.get(&id)) {
                (Some(current), _) if current.credential != stale.credential => {
                    return Ok(Ok(current.clone()));
                }
                (Some(_), Some(sign_in)) => sign_in,
                _ => return Ok(Err(Failure::declined("its settings changed meanwhile"))),
            };
            if let Some(failure) = sign_in.obstacle(self.store.now()) {
                return Ok(Err(failure));
            }
            match self.claim_refresh(tenant, &sign_in.session).await? {
                Some(claimed) => self.refresh(tenant, claimed).await?,
                None => tokio::time::sleep(POLL).await,
            }
        }
    }

    /// Claims the refresh. Returns `None` if someone else is refreshing, or has just done so.
    async fn claim_refresh(
        &self,
        tenant: TenantId,
        known: &OauthSession,
    ) -> Result<Option<OauthSession>> {
        let mut change = self.store.change(tenant, Actor::System).await?;
        let now = change.now;
        let stored = change.first::<OauthSession>(unchanged(known)).await?;
        let free = stored.filter(|it| it.is_renewable() && it.busy_until <= Some(now));
        let Some(free) = free else { return Ok(None) };
        let claimed =
            OauthSession { busy_until: Some(now + CLAIM), fault: None, error: None, ..free };
        change.put(&claimed).await?;
        change.commit().await?;
        Ok(Some(claimed))
    }

    /// Asks the provider for new tokens. Stores the new tokens or the failure. Neither is anyone's
    /// act, so neither is audited, and the comparison of the server's tools stands.
    async fn refresh(&self, tenant: TenantId, session: OauthSession) -> Result<()> {
        let vault = self.store.vault(tenant, session.id, &session.client);
        let (egress, secret) =
            (&self.connectors.egress, vault.credential(session.client_secret.as_ref()));
        let answer = match vault.credential(session.refresh_token.as_ref()) {
            Some(token) if !session.client.acts_as_itself => {
                egress.refresh(&session.client, secret, &token).await
            }
            _ => egress.token_for_client(&session.client, secret).await,
        };

        let mut change = self.store.change(tenant, Actor::System).await?;
        if change.count::<OauthSession>(unchanged(&session)).await? == 0 {
            // An admin has signed in again or entered a token meanwhile.
            return Ok(());
        }
        let session = match answer {
            Ok(tokens) => {
                change.renew_secret(&own_secret(session.id)?, &tokens.access).await?;
                self.with_tokens(tenant, session, &tokens)?
            }
            Err(failure) => after_failure(session, failure, change.now),
        };
        change.put(&session).await?;
        self.config.apply(change).await.map(drop)
    }
}

fn is_unauthorized(failure: &Failure) -> bool {
    failure.status == Some(401) && !failure.may_have_run
}

/// Whether the provider failed, as opposed to ending the sign-in.
fn is_outage(failure: &Failure) -> bool {
    failure.fault.is_some_and(|fault| fault != Fault::CredentialRejected)
}

fn unchanged(session: &OauthSession) -> Filter {
    Filter::by("id", &session.id).and("issued_at", &session.issued_at)
}

fn after_failure(session: OauthSession, failure: Failure, now: DateTime<Utc>) -> OauthSession {
    // Health overlooks a call's timeout, and must not overlook a provider's.
    let fault = failure.fault.filter(|it| *it != Fault::Timeout).unwrap_or(Fault::Unreachable);
    OauthSession {
        refresh_token: session.refresh_token.filter(|_| fault != Fault::CredentialRejected),
        busy_until: Some(now + REST),
        fault: Some(fault),
        error: Some(failure.detail),
        ..session
    }
}

/// Whether a provider refused the person's own token. It refuses a client secret that has expired
/// too, which must not sign everyone out.
pub(crate) fn is_about_the_person(failure: &Failure) -> bool {
    let errors = [
        "invalid_grant",
        "bad_refresh_token",
        "invalid_refresh_token",
        "interaction_required",
        "access_denied",
    ];
    failure.fault == Some(Fault::CredentialRejected)
        && errors.iter().any(|it| failure.detail.contains(it))
}
