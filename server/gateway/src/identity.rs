//! Who is calling. These values come only from a credential that was checked.

use std::ops::Deref;

use bawwab_model::{
    Actor, Agent, AgentStatus, ApiKey, Code, Name, Problem, Project, Requester, Role, Roles,
    SecretValue, TenantId, Token, Trace, User, UserId, traceparent,
};
use bawwab_store::{Bearer, BearerKind, Filter, KeyClaim, Reader};

use crate::{
    Gateway, Result, Share,
    restore::{check_resumed, restore_pending},
    snapshot::Snapshot,
};

#[derive(Debug, Clone)]
pub enum Identity {
    Person(Person),
    Agent(Caller),
}

/// A user, in the console or through one of their API keys.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Person {
    pub tenant: TenantId,
    pub user: User,
    /// The user's roles, or fewer through a key.
    pub roles: Roles,
    pub api_key: Option<ApiKey>,
    /// Of the request that they are making.
    pub(crate) idempotency_key: Option<KeyClaim>,
}

#[derive(Debug, Clone)]
pub struct Admin(Person);

/// An active agent with a live token: check 1 has passed.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Caller {
    pub tenant: TenantId,
    pub token: Token,
    pub name: Name,
    /// What its request holds of this node's capacity.
    pub share: Share,
    /// Set while a workflow calls as the agent.
    pub(crate) node_mark: Option<String>,
    /// Of the call that it is making.
    pub(crate) trace: Option<Trace>,
    /// Of the request that it is making.
    pub(crate) idempotency_key: Option<KeyClaim>,
    /// Set while a person calls as the agent, in the Playground.
    pub(crate) requested_by: Option<Requester>,
}

impl Identity {
    pub fn with_idempotency_key(self, claim: KeyClaim) -> Self {
        let idempotency_key = Some(claim);
        match self {
            Self::Person(person) => Self::Person(Person { idempotency_key, ..person }),
            Self::Agent(caller) => Self::Agent(Caller { idempotency_key, ..caller }),
        }
    }
}

impl Person {
    pub(crate) fn of(tenant: TenantId, user: User) -> Self {
        Self { tenant, roles: user.roles.clone(), user, api_key: None, idempotency_key: None }
    }

    pub fn into_admin(self) -> Result<Admin> {
        match self.roles.is_admin() {
            true => Ok(Admin(self)),
            false => Err(Code::Forbidden.because("This needs the role `admin`.")),
        }
    }

    /// Refuses a request that has stayed open while its sender lost their access, or part of it.
    pub async fn confirm(&self, reader: &mut Reader) -> Result<()> {
        let user = active_user(reader, self.user.id).await?;
        let mut is_whole = self.user.roles.0.is_subset(&user.roles.0);
        if let Some(was) = &self.api_key {
            let key = reader.find::<ApiKey>(&was.id).await?;
            let key = key.ok_or_else(|| unauthenticated("This key has been revoked."))?;
            is_whole &= key.roles == was.roles && key.may_act_for_users == was.may_act_for_users;
        }
        match is_whole {
            true => Ok(()),
            false => Err(Code::Forbidden.because("Your roles changed during the request.")),
        }
    }

    pub(crate) fn actor(&self) -> Actor {
        let api_key_id = self.api_key.as_ref().map(|key| key.id);
        Actor::User { id: self.user.id, email: self.user.email.clone(), api_key_id }
    }

    /// An admin, or the agent's supervisor in person: a key made with fewer roles has only those.
    pub(crate) fn oversees(&self, agent: Option<&Agent>) -> bool {
        let supervises = agent.is_some_and(|agent| agent.supervisor_id == self.user.id);
        self.roles.is_admin() || supervises && self.api_key.is_none()
    }

    /// An admin, or the project's lead in person.
    pub(crate) fn leads(&self, project: &Project) -> bool {
        self.roles.is_admin() || project.lead_id == self.user.id && self.api_key.is_none()
    }
}

impl Deref for Admin {
    type Target = Person;

    fn deref(&self) -> &Person {
        &self.0
    }
}

impl Caller {
    pub(crate) fn new(tenant: TenantId, token: Token, name: Name, share: Share) -> Self {
        Self {
            tenant,
            token,
            name,
            share,
            node_mark: None,
            trace: None,
            idempotency_key: None,
            requested_by: None,
        }
    }

    pub fn in_trace(self, trace: Option<Trace>) -> Self {
        Self { trace, ..self }
    }

    pub(crate) fn traceparent(&self) -> Option<String> {
        traceparent(self.trace.as_ref())
    }

    /// A workflow's node matches no other call, and a person's call only their own.
    pub(crate) fn set_apart(&self, call_hash: String) -> String {
        let requester = self.requested_by.as_ref().map(|it| format!(" {}", it.user_id));
        call_hash + self.node_mark.as_deref().or(requester.as_deref()).unwrap_or_default()
    }

    pub(crate) fn actor(&self) -> Actor {
        Actor::Agent { id: self.token.agent_id, name: self.name.clone() }
    }

    /// Whatever revokes its token or pauses its agent is audited with one of these as the target.
    pub(crate) fn standing(&self) -> Vec<String> {
        let Token { id, parent_id, agent_id, .. } = self.token;
        let parent = parent_id.map(|parent| parent.to_string());
        [id.to_string(), agent_id.to_string()].into_iter().chain(parent).collect()
    }
}

impl Gateway {
    /// Whose API key or agent token this is. An agent's request is also admitted, or refused as `BUSY`.
    pub async fn identify(&self, presented: &SecretValue) -> Result<Identity> {
        let identified = match Bearer::parse(presented) {
            Some(key) if key.kind == BearerKind::ApiKey => self.key_holder(key).await,
            Some(token) if token.kind == BearerKind::AgentToken => self.token_holder(token).await,
            _ => Err(unauthenticated("This is neither an API key nor an agent's token.")),
        };
        identified.map_err(|problem| match problem.code {
            Code::NotFound => unauthenticated("This key or token is unknown, or has been revoked."),
            _ => problem,
        })
    }

    /// Check 1 once more, for a request that stays open.
    pub(crate) async fn check_still_live(&self, caller: &Caller) -> Result<()> {
        let snapshot = self.snapshot(caller.tenant).await?;
        let token = self.store.read(caller.tenant).find::<Token>(&caller.token.id).await?;
        match token.is_some() && self.is_live_unless_revoked(caller, &snapshot) {
            true => Ok(()),
            false => Err(Code::Unauthenticated.because("This token can no longer be used.")),
        }
    }

    pub(crate) fn is_live_unless_revoked(&self, caller: &Caller, snapshot: &Snapshot) -> bool {
        let agent = snapshot.config.agent(caller.token.agent_id);
        !self.has_expired(&caller.token) && agent.is_some_and(|it| it.status == AgentStatus::Active)
    }

    pub(crate) fn has_expired(&self, token: &Token) -> bool {
        token.expires_at.is_some_and(|at| at <= self.now())
    }

    /// The user of a console session, while they have access.
    pub async fn signed_in(&self, tenant: TenantId, user: UserId) -> Result<Person> {
        Ok(Person::of(tenant, active_user(&mut self.store.read(tenant), user).await?))
    }

    async fn key_holder(&self, Bearer { tenant, hash, .. }: Bearer) -> Result<Identity> {
        let _turn = self.lookups.keys.take().await?;
        let mut reader = self.store.read(tenant);
        let key: ApiKey = reader.one(Filter::by("hash", &hash)).await?;
        let user: User = reader.get(&key.owner_id).await?;
        check_resumed(&mut reader).await?;
        let roles = key_roles(&key.roles, &user.roles);
        Ok(Identity::Person(Person {
            tenant,
            user,
            roles,
            api_key: Some(key),
            idempotency_key: None,
        }))
    }

    async fn token_holder(&self, Bearer { tenant, hash, .. }: Bearer) -> Result<Identity> {
        let mut snapshot = self.snapshot(tenant).await?;
        let token = match snapshot.remembered_token(&hash) {
            Some(token) => token,
            None => {
                let _turn = self.lookups.tokens.take().await?;
                // In this order, so that a token is never kept by a snapshot from after its end.
                snapshot = self.latest_snapshot(tenant).await?;
                let token: Token = self.store.read(tenant).one(Filter::by("hash", &hash)).await?;
                snapshot.remember_token(hash, token.clone());
                token
            }
        };
        match snapshot.config.agent(token.agent_id) {
            _ if snapshot.awaits_review => Err(restore_pending()),
            _ if self.has_expired(&token) => Err(unauthenticated("This token has expired.")),
            Some(Agent { status: AgentStatus::Active, name, .. }) => {
                let (name, share) = (name.clone(), self.share_for_agent(tenant, token.agent_id)?);
                Ok(Identity::Agent(Caller::new(tenant, token, name, share)))
            }
            _ => Err(unauthenticated("This token's agent is paused.")),
        }
    }
}

async fn active_user(reader: &mut Reader, id: UserId) -> Result<User> {
    let user = reader.find::<User>(&id).await?;
    user.filter(User::is_active).ok_or_else(|| unauthenticated("This user's access has ended."))
}

fn unauthenticated(why: &str) -> Problem {
    Code::Unauthenticated.because(why)
}

/// A key never has a right that its owner lacks.
fn key_roles(key: &Roles, owner: &Roles) -> Roles {
    if key.is_admin() {
        return owner.clone();
    }
    Roles(key.0.iter().filter(|role| can_lend(owner, role)).cloned().collect())
}

/// An admin may decide as an approver does.
pub(crate) fn can_lend(owner: &Roles, role: &Role) -> bool {
    owner.has(role) || owner.is_admin() && &**role == Role::APPROVER
}
