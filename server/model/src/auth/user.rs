//! People, the keys that act for them, and their sessions.

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    ApiKeyId, Email, Name, NewPassword, Password, Role, SecretValue, TenantId, UserId, words,
};

/// A set of roles. Any set includes `member`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Roles(pub BTreeSet<Role>);

impl Roles {
    pub fn admin() -> Self {
        Self([Role::admin()].into())
    }

    pub fn has(&self, role: &str) -> bool {
        role == Role::MEMBER || self.0.iter().any(|held| &**held == role)
    }

    pub fn is_admin(&self) -> bool {
        self.has(Role::ADMIN)
    }
}

words!(Language { En, Ar });

words!(
    /// One who is not `active` has no roles, sessions, keys or password. An admin ends `suspended`.
    /// `lapsed` also ends when they sign on in a mapped group.
    UserStatus { Active, Suspended, Lapsed }
);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct User {
    pub id: UserId,
    pub email: Email,
    pub name: Name,
    pub roles: Roles,
    pub status: UserStatus,
    pub language: Option<Language>,
    pub created_at: DateTime<Utc>,
}

impl User {
    pub fn is_active(&self) -> bool {
        self.status == UserStatus::Active
    }

    pub fn is_admin(&self) -> bool {
        self.is_active() && self.roles.is_admin()
    }
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewUser {
    pub email: Email,
    pub name: Option<Name>,
    pub roles: Roles,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct UserPatch {
    pub name: Option<Name>,
    pub roles: Option<Roles>,
    pub status: Option<UserStatus>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct InvitedUser {
    #[serde(flatten)]
    pub user: User,
    /// Shown once. It sets the user's password, once, within 7 days.
    pub invite_url: String,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AcceptInvitation {
    /// From the `invite_url`.
    pub token: SecretValue,
    pub password: NewPassword,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ApiKey {
    pub id: ApiKeyId,
    pub name: Name,
    /// The user that it acts as. It never has a role that they lack.
    pub owner_id: UserId,
    pub roles: Roles,
    /// It may name the user on a decision.
    pub may_act_for_users: bool,
    pub created_at: DateTime<Utc>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewApiKey {
    pub name: Name,
    /// `admin` if left out.
    pub roles: Option<Roles>,
    #[serde(default)]
    pub may_act_for_users: bool,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ApiKeyPatch {
    pub name: Option<Name>,
    pub roles: Option<Roles>,
    pub may_act_for_users: Option<bool>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct IssuedApiKey {
    #[serde(flatten)]
    pub api_key: ApiKey,
    /// Shown once.
    pub key: String,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SignIn {
    pub email: Email,
    pub password: Password,
    /// The tenant's name. Needed only when the email and password fit more than one.
    pub tenant: Option<Name>,
}

/// Who is calling.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Session {
    pub tenant_id: TenantId,
    pub tenant_name: Name,
    pub user: User,
    /// The user's roles, or fewer when an API key is calling.
    pub roles: Roles,
    /// How many held calls wait for this person's decision.
    pub waiting: usize,
    /// How many scope questions this person can answer.
    pub questions: usize,
    /// How many stops are in force in the tenant.
    pub stops: u32,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SessionPatch {
    pub language: Language,
}
