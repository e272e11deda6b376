//! Who is calling. These values come only from a credential that was checked.

use std::ops::Deref;

use bawwab_model::{
    Actor, Agent, ApiKey, Code, Name, Problem, Project, Requester, Role, Roles, Run, TenantId,
    Token, Trace, User, UserId, traceparent,
};
use bawwab_store::{KeyClaim, Reader};

use crate::{admission::capacity::MemoryPermit, result::Result};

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

/// An active agent that has presented a live token.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Caller {
    pub tenant: TenantId,
    pub token: Token,
    pub name: Name,
    /// What its request holds of this node's capacity.
    pub memory: MemoryPermit,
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
    pub(crate) fn new(tenant: TenantId, token: Token, name: Name, memory: MemoryPermit) -> Self {
        Self {
            tenant,
            token,
            name,
            memory,
            node_mark: None,
            trace: None,
            idempotency_key: None,
            requested_by: None,
        }
    }

    pub fn in_trace(self, trace: Option<Trace>) -> Self {
        Self { trace, ..self }
    }

    /// The span of one call, which says whose it is on every line that the call logs.
    pub(crate) fn span(&self, run: &Run) -> tracing::Span {
        tracing::info_span!("call", tenant = %self.tenant, agent = %run.agent_id, run = %run.id)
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

pub(crate) async fn active_user(reader: &mut Reader, id: UserId) -> Result<User> {
    let user = reader.find::<User>(&id).await?;
    user.filter(User::is_active).ok_or_else(|| unauthenticated("This user's access has ended."))
}

pub(crate) fn unauthenticated(why: &str) -> Problem {
    Code::Unauthenticated.because(why)
}

/// An admin may decide as an approver does.
pub(crate) fn can_lend(owner: &Roles, role: &Role) -> bool {
    owner.has(role) || owner.is_admin() && &**role == Role::APPROVER
}
