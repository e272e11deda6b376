//! Sending a call with a person's own account. It never falls back to a connection's credential.

use std::sync::Arc;

use bawwab_connectors::{Failure, Target};
use bawwab_model::{
    AccountStatus, Actor, Code, Connector, Fault, Principal, Problem, Rule, TenantId, UserId,
};
use bawwab_policy::Permitted;
use bawwab_store::StoredAccount;

use super::Upstream;
use crate::{config::snapshot::Snapshot, result::Result};

const LAPSED: &str = "has one that no longer works";

impl Upstream {
    /// Returns where a principal's call of this tool goes, and with which credential. It refuses
    /// as `ACCOUNT_NEEDED` if that must be the person's own, and they have none.
    pub(crate) async fn target_for(
        &self,
        principal: Principal,
        snapshot: &Snapshot,
        tool: &Permitted,
    ) -> Result<Arc<Target>> {
        let shared = snapshot.target(tool.connection_id())?;
        if !tool.is_personal() {
            return Ok(shared.clone());
        }
        let connector = &tool.owner().connector;
        let user = principal
            .user_id
            .ok_or_else(|| Code::NoConnection.because("This call has no person."))?;
        let account = match self.store.remembered_account(user, connector.id) {
            Some(account) => Some(account),
            None => Box::pin(self.store.read_account(principal.tenant, user, connector.id)).await?,
        };
        match account.filter(|it| it.destination == connector.system.account_destination()) {
            Some(account) => Ok(self.with_account(shared, account)),
            None => Err(self.account_needed(connector, user, "has no account there")),
        }
    }

    /// Refuses a call whose person has no account. One that would be held is also refused if the
    /// account has lapsed, so that nobody approves what cannot be sent.
    pub(crate) async fn check_account(
        &self,
        principal: Principal,
        snapshot: &Snapshot,
        tool: &Permitted,
    ) -> Result<()> {
        if !tool.is_personal() {
            return Ok(());
        }
        match &self.target_for(principal, snapshot, tool).await?.account {
            Some(account) if account.status == AccountStatus::Lapsed && tool.always_waits() => {
                Err(self.account_needed(&tool.owner().connector, account.user_id, LAPSED))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn with_account(&self, target: &Target, account: Arc<StoredAccount>) -> Arc<Target> {
        let credential = Some(account.credential(&self.store, target.tenant));
        let git_credential = target.system.git().and(credential.clone());
        Arc::new(Target { credential, git_credential, account: Some(account), ..target.clone() })
    }

    /// Stores what a call showed of its account, and returns `ACCOUNT_NEEDED` if the person must
    /// connect it again. The connector's health is left alone.
    pub(super) async fn observe_account(
        &self,
        tenant: TenantId,
        connector: &Connector,
        account: &StoredAccount,
        failure: Option<&Failure>,
    ) -> Option<Problem> {
        let (status, why) = match failure {
            None if account.status == AccountStatus::Connected => return None,
            None => (AccountStatus::Connected, None),
            Some(it) if !it.missing_scopes.is_empty() => {
                (AccountStatus::Connected, Some("has not allowed all that this call needs"))
            }
            Some(it) if is_rejection(it) => (AccountStatus::Lapsed, Some(LAPSED)),
            Some(_) => return None,
        };
        let missing_scopes = failure.map(|it| &it.missing_scopes).filter(|it| !it.is_empty());
        if status != account.status
            || missing_scopes.is_some_and(|it| *it != account.missing_scopes)
        {
            let edit = |stored: &mut StoredAccount| {
                stored.status = status;
                missing_scopes.inspect(|missing| stored.missing_scopes.clone_from(missing));
            };
            if let Err(error) = Box::pin(self.edit_account(tenant, account, edit)).await {
                tracing::warn!(%error, "cannot store an account's status");
            }
        }
        why.map(|why| self.account_needed(connector, account.user_id, why))
    }

    async fn edit_account(
        &self,
        tenant: TenantId,
        known: &StoredAccount,
        edit: impl FnOnce(&mut StoredAccount),
    ) -> Result<()> {
        let mut change = self.store.change(tenant, Actor::System).await?;
        if let Some(mut stored) = change.find::<StoredAccount>(&known.id).await? {
            edit(&mut stored);
            change.put(&stored).await?;
        }
        change.commit().await?;
        Ok(self.store.read_account(tenant, known.user_id, known.connector_id).await.map(drop)?)
    }

    /// The link opens nothing by itself: its page asks for the session of the person that it names.
    pub(super) fn account_needed(&self, connector: &Connector, user: UserId, why: &str) -> Problem {
        let slug = &connector.slug;
        let url = self.public_url.link(&format!("/me/accounts/{slug}?for={user}"));
        let words = format!(
            "`{slug}` uses each person's own account, and the user {why}. Nothing was done. Ask them to connect it at {url} and then call again."
        );
        Problem {
            url: Some(Box::new(url)),
            ..Code::AccountNeeded.because(words).by(Rule::PersonalAccount)
        }
    }
}

/// A 403 says that this one call is not allowed, and nothing of the credential.
pub(super) fn is_rejection(failure: &Failure) -> bool {
    failure.fault == Some(Fault::CredentialRejected) && failure.status != Some(403)
}
