//! Users, the API keys that act for them, and their sessions.

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{
    ApiKeyId, Email, Name, NewPassword, Password, Role, SecretValue, TenantId, UserId, words,
};

/// A set of roles. `member` is always implied, even when it is not listed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Roles(pub BTreeSet<Role>);

impl Roles {
    /// Returns a set with only the role `admin`.
    pub fn admin() -> Self {
        Self([Role::admin()].into())
    }

    /// Says whether the set has this role. Every set has `member`.
    pub fn has(&self, role: &str) -> bool {
        role == Role::MEMBER || self.0.iter().any(|held| &**held == role)
    }

    /// Says whether the set has the role `admin`.
    pub fn is_admin(&self) -> bool {
        self.has(Role::ADMIN)
    }
}

words!(
    /// A language of the console: English or Arabic.
    Language { En, Ar }
);

words!(
    /// Whether a user has access. A user who is not `active` has no roles, sessions, API keys or
    /// password. Only an admin can reactivate a `suspended` user. A `lapsed` user signed on while
    /// in no mapped group, and is also reactivated by signing on in one.
    UserStatus { Active, Suspended, Lapsed }
);

/// A person in a tenant.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct User {
    pub id: UserId,
    pub email: Email,
    pub name: Name,
    pub roles: Roles,
    pub status: UserStatus,
    /// The sign-on provider no longer vouches for them, so no agent acts for them until they sign
    /// on again.
    pub needs_sign_on: bool,
    /// The provider has refused them, so their password and API keys wait for that too.
    pub was_refused: bool,
    pub language: Option<Language>,
    pub created_at: DateTime<Utc>,
    /// Rises with each change. In `If-Match`, it has a request refused if there has been another.
    pub version: u32,
}

impl User {
    /// Says whether the user is neither suspended nor lapsed.
    pub fn is_active(&self) -> bool {
        self.status == UserStatus::Active
    }

    /// Says whether the user is active and has the role `admin`.
    pub fn is_admin(&self) -> bool {
        self.is_active() && self.roles.is_admin()
    }
}

/// A request to invite a user.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewUser {
    pub email: Email,
    pub name: Option<Name>,
    pub roles: Roles,
}

/// Changes to a user. A field that is left out stays as it is.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct UserPatch {
    pub name: Option<Name>,
    pub roles: Option<Roles>,
    pub status: Option<UserStatus>,
}

/// A user, with the link that invites them.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct InvitedUser {
    #[serde(flatten)]
    pub user: User,
    /// The link at which the user sets a password. It is shown only once, and works once within 7
    /// days.
    pub invite_url: String,
    /// Whether the link is also being sent to the user by email.
    pub emailed: bool,
}

/// A request for a link with which to choose a new password.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct LostPassword {
    pub email: Email,
}

/// Whether people can get a link by email when they have lost their password.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct PasswordResetOffer {
    pub offered: bool,
}

/// A request to accept an invitation by setting a password.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AcceptInvitation {
    /// The token from the `invite_url`, or from the link that was sent for a lost password.
    pub token: SecretValue,
    pub password: NewPassword,
}

/// Which users to list.
#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct UserFilter {
    /// Lists only those who were invited, and have neither chosen a password nor signed on.
    #[serde(default)]
    pub invited: bool,
}

/// A link that someone has opened.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OpenedLink {
    /// The token of an invitation, of the link for a lost password, or of the set-up link.
    pub token: SecretValue,
}

/// A key that lets a program act as a user, without its secret value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ApiKey {
    pub id: ApiKeyId,
    pub name: Name,
    /// How its value begins. `null` for a key that is older than this field.
    pub prefix: Option<String>,
    /// The user that the key acts as. The key never has more rights than they do.
    pub owner_id: UserId,
    pub roles: Roles,
    /// Whether the key may decide a held call in another user's name.
    pub may_act_for_users: bool,
    pub expires_at: Option<DateTime<Utc>>,
    /// When it was last used, to within a minute.
    pub last_used_at: Option<DateTime<Utc>>,
    pub created_at: DateTime<Utc>,
    /// Rises with each change. In `If-Match`, it has a request refused if there has been another.
    pub version: u32,
}

/// A request to create an API key, which the caller will own.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewApiKey {
    pub name: Name,
    /// The key's roles: `admin` if left out.
    pub roles: Option<Roles>,
    #[serde(default)]
    pub may_act_for_users: bool,
    #[serde(default, deserialize_with = "crate::values::time::optional")]
    pub expires_at: Option<DateTime<Utc>>,
}

/// Changes to an API key. A field that is left out stays as it is.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ApiKeyPatch {
    pub name: Option<Name>,
    pub roles: Option<Roles>,
    pub may_act_for_users: Option<bool>,
}

/// A new API key, with its secret value.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct IssuedApiKey {
    #[serde(flatten)]
    pub api_key: ApiKey,
    /// The value that the program presents. It is shown only once.
    pub key: String,
}

/// A request to sign in with an email address and a password.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SignIn {
    pub email: Email,
    pub password: Password,
    /// The tenant's name. Needed only when the email and password match in more than one tenant.
    pub tenant: Option<Name>,
}

/// The user who is calling, with counts of what needs their attention.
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
    /// Whether there is an agent for people that this person may use.
    pub has_agents: bool,
    /// Whether this person reads all of the record, as an admin or an auditor.
    pub reads_record: bool,
}

/// A change to the caller's own preferences.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SessionPatch {
    pub language: Language,
}
