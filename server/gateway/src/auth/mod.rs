//! Authentication: finding out whose API key, token or session a request has.

use std::sync::Arc;

use bawwab_model::{
    Agent, AgentStatus, ApiKey, Code, Problem, Roles, SecretValue, Slug, TenantId, Token, User,
    UserId,
};
use bawwab_store::{Bearer, BearerKind, Filter, Reader, Store};

use crate::{
    admission::Admission,
    config::{ConfigService, snapshot::Snapshot},
    identity::{Caller, Identity, Person, active_user, can_lend, unauthenticated},
    result::Result,
};

/// Verifies credentials, and says whose they are.
pub struct Auth {
    pub(crate) store: Store,
    pub(crate) admission: Arc<Admission>,
    pub(crate) config: Arc<ConfigService>,
}

impl Auth {
    /// Finds out whose API key or agent token this is. An agent's request also gets its memory
    /// permit, or is refused as `BUSY`.
    pub async fn identify(&self, presented: &SecretValue) -> Result<Identity> {
        let identified = match Bearer::parse(presented) {
            Some(key) if key.kind == BearerKind::ApiKey => self.key_holder(key).await,
            Some(token) if token.kind == BearerKind::AgentToken => {
                self.token_holder(token).await.map(Identity::Agent)
            }
            Some(token) if token.kind == BearerKind::AccessToken => {
                Err(unauthenticated("An OAuth access token opens only `/mcp`."))
            }
            _ => Err(unauthenticated("This is neither an API key nor an agent's token.")),
        };
        identified.map_err(unknown_if_not_found)
    }

    /// Finds out whose agent token or OAuth access token a request to `/mcp` has. `connector` is
    /// the slug after that, if any.
    pub async fn identify_at_mcp(
        &self,
        presented: &SecretValue,
        connector: Option<&Slug>,
    ) -> Result<Caller> {
        let is_token =
            |it: &Bearer| matches!(it.kind, BearerKind::AgentToken | BearerKind::AccessToken);
        let token = Bearer::parse(presented).filter(is_token);
        let token = token.ok_or_else(|| {
            unauthenticated("This is neither an agent's token nor an access token.")
        })?;
        let caller = self.token_holder(token).await.map_err(unknown_if_not_found)?;
        match caller.token.client.as_ref().and_then(|client| client.connector.as_ref()) {
            Some(own) if Some(own) != connector => {
                Err(unauthenticated(&format!("This token opens only `/mcp/{own}`.")))
            }
            _ => Ok(caller),
        }
    }

    /// Runs the agent check again, for a request that stays open.
    pub(crate) async fn check_still_live(&self, caller: &Caller) -> Result<()> {
        let snapshot = self.config.snapshot(caller.tenant).await?;
        let token = self.store.read(caller.tenant).find::<Token>(&caller.token.id).await?;
        match token.is_some() && self.is_live_unless_revoked(caller, &snapshot) {
            true => Ok(()),
            false => Err(Code::Unauthenticated.because("This token can no longer be used.")),
        }
    }

    /// Whether the token is unexpired, its agent active and its person allowed. It makes no query,
    /// so it does not see a revocation.
    pub(crate) fn is_live_unless_revoked(&self, caller: &Caller, snapshot: &Snapshot) -> bool {
        let agent = snapshot.config.agent(caller.token.agent_id);
        !caller.token.has_expired(self.store.now())
            && agent.is_some_and(|it| it.status == AgentStatus::Active)
            && snapshot.config.check_person(caller.principal()).is_ok()
    }

    /// Returns the person behind a console session, or refuses if their access has ended.
    pub async fn signed_in(&self, tenant: TenantId, user: UserId) -> Result<Person> {
        let mut reader = self.store.read(tenant);
        Person::of(tenant, active_user(&mut reader, user).await?)
            .with_audit_rights(&mut reader)
            .await
    }

    async fn key_holder(&self, Bearer { tenant, hash, .. }: Bearer) -> Result<Identity> {
        let _turn = self.admission.lookups.keys.take().await?;
        let mut reader = self.store.read(tenant);
        let key: ApiKey = reader.one(Filter::by("hash", &hash)).await?;
        let user: User = reader.get(&key.owner_id).await?;
        check_resumed(&mut reader).await?;
        if key.expires_at.is_some_and(|at| at <= self.store.now()) {
            return Err(unauthenticated("This key has expired."));
        }
        if user.was_refused {
            return Err(unauthenticated(
                "The sign-on provider has refused this key's owner. It works again once they sign on.",
            ));
        }
        self.store.note_use::<ApiKey>(tenant, &key.id, key.last_used_at).await;
        let roles = key_roles(&key.roles, &user.roles);
        let person = Person { roles, api_key: Some(key), ..Person::of(tenant, user) };
        person.with_audit_rights(&mut reader).await.map(Identity::Person)
    }

    async fn token_holder(&self, bearer: Bearer) -> Result<Caller> {
        let tenant = bearer.tenant;
        let mut snapshot = self.config.snapshot(tenant).await?;
        let token = match self.store.remembered_token(&bearer.hash) {
            Some(token) => token,
            None => {
                let token = Box::pin(self.look_up_token(bearer)).await?;
                // Another instance may have made its agent or its person just now.
                snapshot = Box::pin(self.config.latest_snapshot(tenant)).await?;
                token
            }
        };
        match snapshot.config.agent(token.agent_id) {
            _ if snapshot.awaits_review => Err(restore_pending()),
            _ if token.has_expired(self.store.now()) => {
                Err(unauthenticated("This token has expired."))
            }
            Some(Agent { status: AgentStatus::Active, name, .. }) => {
                let principal = token.principal(tenant);
                snapshot.config.check_person(principal)?;
                let memory = self.admission.permit_for_agent(tenant, principal.quota())?;
                Ok(Caller::new(tenant, token, name.clone(), memory))
            }
            Some(_) => Err(unauthenticated("This token's agent is paused.")),
            None => Err(unknown_credential()),
        }
    }

    /// Tokens are forgotten every 10 minutes, so noting a use only here costs a call nothing.
    async fn look_up_token(&self, bearer: Bearer) -> Result<Arc<Token>> {
        let (tenant, turn) = (bearer.tenant, self.admission.lookups.tokens.take().await?);
        let token = self.store.read_token(bearer).await?;
        drop(turn);
        if !token.has_expired(self.store.now()) {
            self.store.note_use::<Token>(tenant, &token.id, token.last_used_at).await;
        }
        Ok(token)
    }
}

fn unknown_if_not_found(problem: Problem) -> Problem {
    if problem.code == Code::NotFound { unknown_credential() } else { problem }
}

fn unknown_credential() -> Problem {
    unauthenticated("This key or token is unknown, or has been revoked.")
}

/// A key never has a right that its owner lacks.
fn key_roles(key: &Roles, owner: &Roles) -> Roles {
    if key.is_admin() {
        return owner.clone();
    }
    Roles(key.0.iter().filter(|role| can_lend(owner, role)).cloned().collect())
}

/// Refuses whoever comes to a tenant whose restore has not been reviewed.
pub(crate) async fn check_resumed(reader: &mut Reader) -> Result<()> {
    if reader.awaits_review().await? { Err(restore_pending()) } else { Ok(()) }
}

pub(crate) fn restore_pending() -> Problem {
    Code::RestorePending.because(
        "This data was restored from a backup. Nothing works until someone opens the link that `bawwab restore` printed, and resumes.",
    )
}
