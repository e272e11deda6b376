//! Who is calling. These values come only from a credential that was verified.

use std::{ops::Deref, sync::Arc};

use bawwab_model::{
    Actor, Agent, ApiKey, Code, Comment, Name, Principal, Problem, Project, Requester, Role, Roles,
    Run, TenantId, Token, Trace, User, UserId, traceparent,
};
use bawwab_store::{KeyClaim, Reader};

use crate::{
    admission::capacity::MemoryPermit, dialog::Dialog, precondition::Precondition, result::Result,
};

/// Whoever presented an API key or a token.
#[derive(Debug, Clone)]
#[expect(clippy::large_enum_variant, reason = "each request has one, and soon takes it apart")]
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
    /// Whether they have the tenant's `auditor_role`, and are no admin.
    pub(crate) is_auditor: bool,
    /// The idempotency key of the request that they are making.
    pub(crate) idempotency_key: Option<KeyClaim>,
    /// The request's `If-Match`.
    pub(crate) precondition: Option<Precondition>,
    /// The request's comment for the audit log.
    pub(crate) comment: Option<Comment>,
}

/// A person who has the role `admin`.
#[derive(Debug, Clone)]
pub struct Admin(Person);

/// A person who is signed in to the console. No API key is one, so only they can reach their own
/// accounts, clients and tokens.
#[derive(Debug, Clone)]
pub struct InPerson(Person);

/// An API key that may manage users and groups through SCIM.
#[derive(Debug, Clone)]
pub struct Provisioner(Person);

/// An active agent that has presented a live token.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Caller {
    pub tenant: TenantId,
    pub token: Arc<Token>,
    pub name: Name,
    /// The memory permit of its request.
    pub memory: MemoryPermit,
    /// Identifies the workflow step that is calling as the agent, if one is.
    pub(crate) step_mark: Option<String>,
    /// The trace of the call that it is making.
    pub(crate) trace: Option<Trace>,
    /// The idempotency key of the request that it is making.
    pub(crate) idempotency_key: Option<KeyClaim>,
    /// Set while a person calls as the agent, in the Playground.
    pub(crate) requested_by: Option<Requester>,
    /// Set if its client can be asked questions, or can follow a task.
    pub(crate) dialog: Option<Arc<Dialog>>,
}

impl Identity {
    /// Attaches the request's idempotency key, so that the operation can note that it has acted.
    pub fn with_idempotency_key(self, claim: KeyClaim) -> Self {
        let idempotency_key = Some(claim);
        match self {
            Self::Person(person) => Self::Person(Person { idempotency_key, ..person }),
            Self::Agent(caller) => Self::Agent(Caller { idempotency_key, ..caller }),
        }
    }
}

impl Person {
    /// Makes a person who has all of the user's roles and uses no API key.
    pub(crate) fn of(tenant: TenantId, user: User) -> Self {
        let roles = user.roles.clone();
        Self {
            tenant,
            roles,
            user,
            api_key: None,
            is_auditor: false,
            idempotency_key: None,
            precondition: None,
            comment: None,
        }
    }

    /// Looks up whether the person is an auditor.
    pub(crate) async fn with_audit_rights(self, reader: &mut Reader) -> Result<Self> {
        let is_auditor = !self.roles.is_admin() && self.has_auditor_role(reader).await?;
        Ok(Self { is_auditor, ..self })
    }

    async fn has_auditor_role(&self, reader: &mut Reader) -> Result<bool> {
        Ok(reader.settings().await?.auditor_role.is_some_and(|role| self.roles.has(&role)))
    }

    /// Whether they read all of the record, as an admin or an auditor.
    pub(crate) fn reads_record(&self) -> bool {
        self.roles.is_admin() || self.is_auditor
    }

    /// Has the person's change refused unless this holds.
    pub fn expecting(self, precondition: Precondition) -> Self {
        Self { precondition: Some(precondition), ..self }
    }

    /// Has the person's change carry this comment in the audit log.
    pub fn commenting(self, comment: Comment) -> Self {
        Self { comment: Some(comment), ..self }
    }

    /// Returns this person as an admin, or refuses if they lack the role.
    pub fn into_admin(self) -> Result<Admin> {
        match self.roles.is_admin() {
            true => Ok(Admin(self)),
            false => Err(Code::Forbidden.because("This needs the role `admin`.")),
        }
    }

    /// Returns this person as themselves, or refuses an API key.
    pub fn in_person(self) -> Result<InPerson> {
        match self.api_key {
            None => Ok(InPerson(self)),
            Some(_) => Err(Code::Forbidden
                .because("This needs the person's own session. No API key acts as them here.")),
        }
    }

    /// Returns this person's key as a provisioner, or refuses if it has neither role for that.
    pub fn into_provisioner(self) -> Result<Provisioner> {
        match self.api_key.is_some() && (self.roles.is_admin() || self.roles.has(Role::SCIM)) {
            true => Ok(Provisioner(self)),
            false => Err(Code::Forbidden.because("This needs an API key with the role `scim`.")),
        }
    }

    /// Whether this is that very user, and no API key of theirs.
    pub(crate) fn is(&self, user: Option<UserId>) -> bool {
        user == Some(self.user.id) && self.api_key.is_none()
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
        is_whole &= !self.is_auditor || self.has_auditor_role(reader).await?;
        match is_whole {
            true => Ok(()),
            false => Err(Code::Forbidden.because("Your roles changed during the request.")),
        }
    }

    /// Returns the actor that the audit log names for this person.
    pub(crate) fn actor(&self) -> Actor {
        let api_key_id = self.api_key.as_ref().map(|key| key.id);
        Actor::User { id: self.user.id, email: self.user.email.clone(), api_key_id }
    }

    /// Whether this is an admin, or the agent's supervisor in person. Supervising does not pass to
    /// an API key, which has only the roles that it was made with.
    pub(crate) fn oversees(&self, agent: Option<&Agent>) -> bool {
        let supervises = agent.is_some_and(|agent| agent.supervisor_id == self.user.id);
        self.roles.is_admin() || supervises && self.api_key.is_none()
    }

    /// Whether this is an admin, or the project's lead in person and not through an API key.
    pub(crate) fn leads(&self, project: &Project) -> bool {
        self.roles.is_admin() || project.lead_id == self.user.id && self.api_key.is_none()
    }
}

macro_rules! is_a_person {
    ($($kind:ty),*) => {$(
        impl Deref for $kind {
            type Target = Person;

            fn deref(&self) -> &Person {
                &self.0
            }
        }
    )*};
}

is_a_person!(Admin, InPerson, Provisioner);

impl Caller {
    pub(crate) fn new(
        tenant: TenantId,
        token: Arc<Token>,
        name: Name,
        memory: MemoryPermit,
    ) -> Self {
        Self {
            tenant,
            token,
            name,
            memory,
            step_mark: None,
            trace: None,
            idempotency_key: None,
            requested_by: None,
            dialog: None,
        }
    }

    /// Sets the trace that the caller's call belongs to.
    pub fn in_trace(self, trace: Option<Trace>) -> Self {
        Self { trace, ..self }
    }

    /// Lets the server of the caller's call ask questions.
    pub fn in_dialog(self, dialog: Option<Arc<Dialog>>) -> Self {
        Self { dialog, ..self }
    }

    /// Returns whom the caller's calls are made for.
    pub(crate) fn principal(&self) -> Principal {
        self.token.principal(self.tenant)
    }

    /// Makes the span of one call, which says whose it is on every line that the call logs.
    pub(crate) fn span(&self, run: &Run) -> tracing::Span {
        let (tenant, agent, id) = (self.tenant, run.agent_id, tracing::field::Empty);
        tracing::info_span!("call", %tenant, %agent, run = %run.id, id)
    }

    pub(crate) fn traceparent(&self) -> Option<String> {
        traceparent(self.trace.as_ref())
    }

    /// Marks a call's hash with the workflow step or the person behind it. A step's call then
    /// matches no other, and a person's call only their own.
    pub(crate) fn set_apart(&self, call_hash: String) -> String {
        let requester = self.requested_by.as_ref().map(|it| format!(" {}", it.user_id));
        call_hash + self.step_mark.as_deref().or(requester.as_deref()).unwrap_or_default()
    }

    /// Returns the actor that the audit log names for this agent.
    pub(crate) fn actor(&self) -> Actor {
        Actor::Agent { id: self.token.agent_id, name: self.name.clone() }
    }

    /// Lists the audit targets to subscribe to for this caller. Whatever revokes its token or
    /// pauses its agent is audited with one of them.
    pub(crate) fn standing(&self) -> Vec<String> {
        let Token { id, parent_id, agent_id, .. } = *self.token;
        let parent = parent_id.map(|parent| parent.to_string());
        [id.to_string(), agent_id.to_string()].into_iter().chain(parent).collect()
    }
}

/// Reads a user, and refuses if they are gone or no longer active.
pub(crate) async fn active_user(reader: &mut Reader, id: UserId) -> Result<User> {
    let user = reader.find::<User>(&id).await?;
    user.filter(User::is_active).ok_or_else(|| unauthenticated("This user's access has ended."))
}

pub(crate) fn unauthenticated(why: &str) -> Problem {
    Code::Unauthenticated.because(why)
}

/// Whether `owner` can give this role to an API key. An admin can give `approver` and `scim`
/// without having them, since an admin may do what those allow.
pub(crate) fn can_lend(owner: &Roles, role: &Role) -> bool {
    owner.has(role) || owner.is_admin() && [Role::APPROVER, Role::SCIM].contains(&&**role)
}
