//! From what the provider says of a person to a user, whose roles follow their groups.

use bawwab_connectors::Claims;
use bawwab_model::{Code, NewUser, Problem, Role, Roles, SignOn, User, UserStatus};
use bawwab_store::{Change, ProvisionedUser, Reader};

use super::{
    SignInService,
    identify::{known_user, link_on_providers_word, unverified},
};
use crate::{
    admin::people::users::{add_user, has_another_admin, save_user},
    identity::Person,
    result::Result,
};

const FOLLOW_GROUPS: &str = "user.follow_groups";

impl SignInService {
    /// Finds or creates the user that the provider names. It returns `None` for a person who may
    /// not come in, whose user it may have changed.
    pub(super) async fn admit_person(
        &self,
        change: &mut Change,
        sign_on: &SignOn,
        claims: &Claims,
    ) -> Result<Option<User>> {
        let user = match known_user(change, sign_on, claims).await? {
            Some(User { status: UserStatus::Suspended, .. }) => {
                return Err(Code::UserSuspended.because("An admin has suspended this user."));
            }
            Some(user) => self.follow_groups(change, sign_on, user, claims).await?,
            None => match roles_of(change, sign_on, None, claims).await? {
                Some(roles) => Some(add_newcomer(change, claims, roles).await?),
                None => None,
            },
        };
        if let Some(user) = &user {
            change.actor = Person::of(sign_on.id, user.clone()).actor();
            link_on_providers_word(&self.approvals, change, sign_on, user.id, &claims.subject)
                .await?;
        }
        Ok(user)
    }

    /// Gives a user the roles of their groups, or has them lapse and returns `None` if they have no
    /// place here any more. The last admin stays one.
    pub(super) async fn follow_groups(
        &self,
        change: &mut Change,
        sign_on: &SignOn,
        user: User,
        claims: &Claims,
    ) -> Result<Option<User>> {
        let is_last_admin = user.is_admin() && !has_another_admin(change, user.id).await?;
        let Some(mut roles) = roles_of(change, sign_on, Some(&user), claims).await? else {
            if user.is_active() && !is_last_admin {
                save_user(
                    &self.approvals,
                    change,
                    FOLLOW_GROUPS,
                    User { status: UserStatus::Lapsed, ..user },
                )
                .await?;
            }
            return Ok(None);
        };
        roles.0.extend(is_last_admin.then(Role::admin));
        if user.is_active() && user.roles == roles {
            return Ok(Some(user));
        }
        let followed = User { roles, status: UserStatus::Active, ..user };
        save_user(&self.approvals, change, FOLLOW_GROUPS, followed).await.map(Some)
    }
}

pub(super) fn is_in_domains(sign_on: &SignOn, claims: &Claims) -> bool {
    sign_on.domains.iter().any(|it| Some(&**it) == claims.domain.as_deref())
}

/// Whether these claims would leave a user as they are.
pub(super) async fn keeps_roles(
    change: &mut Change,
    sign_on: &SignOn,
    user: &User,
    claims: &Claims,
) -> Result<bool> {
    let Some(mut roles) = roles_of(change, sign_on, Some(user), claims).await? else {
        return Ok(false);
    };
    if user.is_admin() && !has_another_admin(change, user.id).await? {
        roles.0.insert(Role::admin());
    }
    Ok(roles == user.roles)
}

/// Returns the roles that a person is to have, or `None` if they may not come in.
async fn roles_of(
    reader: &mut Reader,
    sign_on: &SignOn,
    user: Option<&User>,
    claims: &Claims,
) -> Result<Option<Roles>> {
    let mut groups = claims.groups.clone().unwrap_or_default();
    let mut is_member = is_in_domains(sign_on, claims);
    if let Some(user) = user {
        if sign_on.group_roles.is_empty() {
            return Ok(Some(user.roles.clone()));
        }
        groups.extend(reader.group_names(user.id).await?);
        is_member |= reader.find::<ProvisionedUser>(&user.id).await?.is_some();
    }
    Ok(sign_on.roles_of(&groups).or(is_member.then(Roles::default)))
}

/// Creates a user for a first sign-on. Some providers never say whether an email is verified, which
/// is acceptable where no existing user is at stake.
async fn add_newcomer(change: &mut Change, claims: &Claims, roles: Roles) -> Result<User> {
    let email = claims.email.clone().filter(|_| claims.is_verified != Some(false));
    let email = email.ok_or_else(unverified)?;
    add_user(change, NewUser { email, name: claims.name.clone(), roles }).await
}

pub(super) fn no_mapped_group(sign_on: &SignOn) -> Problem {
    Code::NoMappedGroup.because(match sign_on.group_roles.is_empty() {
        true => "This person is no user, and their email is in none of the `domains`.".to_owned(),
        false => format!("The provider's claim `{}` holds no mapped group.", sign_on.groups_claim),
    })
}
