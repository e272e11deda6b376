//! From what the provider says of a person to a user, whose roles follow their groups.

use bawwab_connectors::Claims;
use bawwab_model::{Code, NewUser, Problem, Role, Roles, SignOn, User, UserStatus};
use bawwab_store::{Change, Filter, ProviderAccount};
use serde_json::json;

use super::SignInService;
use crate::{
    admin::people::users::{add_user, has_another_admin, save_user},
    identity::Person,
    result::Result,
};

const FOLLOW_GROUPS: &str = "user.follow_groups";

impl SignInService {
    /// Finds or creates the user that the provider names, and commits their sign-in. A user with no
    /// mapped group is refused.
    pub(super) async fn admit_person(
        &self,
        mut change: Change,
        sign_on: &SignOn,
        claims: Claims,
    ) -> Result<Person> {
        let known = known_user(&mut change, sign_on, &claims).await?;
        if known.as_ref().is_some_and(|user| user.status == UserStatus::Suspended) {
            return Err(Code::UserSuspended.because("An admin has suspended this user."));
        }
        let user = match (known, roles_of(sign_on, &claims.groups)) {
            (Some(user), Some(roles)) => self.follow_groups(&mut change, user, roles).await?,
            (None, Some(roles)) => add_newcomer(&mut change, &claims, roles).await?,
            (Some(user), None) => {
                if user.is_active() && has_another_admin(&mut change, user.id).await? {
                    let lapsed = User { status: UserStatus::Lapsed, ..user };
                    save_user(&self.approvals, &mut change, FOLLOW_GROUPS, lapsed).await?;
                    change.commit().await?;
                }
                return Err(no_mapped_group(sign_on));
            }
            (None, None) => return Err(no_mapped_group(sign_on)),
        };

        let person = Person::of(sign_on.id, user);
        let id = person.user.id;
        change.actor = person.actor();
        let account =
            ProviderAccount { id, issuer: sign_on.issuer.clone(), subject: claims.subject };
        let details = json!({"issuer": account.issuer, "subject": account.subject});
        if change.find::<ProviderAccount>(&id).await?.is_none_or(|it| it.issuer != account.issuer) {
            change.put(&account).await?;
            change.audit("user.link", &id, None, Some(details.clone())).await?;
        }
        change.audit("session.create", &id, None, Some(details)).await?;
        change.commit().await?;
        Ok(person)
    }

    /// Gives a user the roles of their groups. The last admin stays one.
    async fn follow_groups(
        &self,
        change: &mut Change,
        user: User,
        mut roles: Roles,
    ) -> Result<User> {
        if user.is_admin() && !has_another_admin(change, user.id).await? {
            roles.0.insert(Role::admin());
        }
        if user.is_active() && user.roles == roles {
            return Ok(user);
        }
        let followed = User { roles, status: UserStatus::Active, ..user };
        save_user(&self.approvals, change, FOLLOW_GROUPS, followed).await
    }
}

/// The user with this subject, or else the one whose email the provider vouches for.
async fn known_user(
    change: &mut Change,
    sign_on: &SignOn,
    claims: &Claims,
) -> Result<Option<User>> {
    let at_issuer = Filter::by("issuer", &sign_on.issuer);
    let bound = at_issuer.clone().and("subject", &claims.subject);
    if let Some(account) = change.first::<ProviderAccount>(bound).await? {
        return Ok(Some(change.get::<User>(&account.id).await?));
    }
    let Some(email) = &claims.email else { return Ok(None) };
    let Some(user) = change.first::<User>(Filter::by("email", email)).await? else {
        return Ok(None);
    };
    if claims.is_verified != Some(true) {
        return Err(unverified());
    }
    // An address may pass to another person, who must not inherit the user.
    match change.count::<ProviderAccount>(at_issuer.and("id", &user.id)).await? {
        0 => Ok(Some(user)),
        _ => {
            Err(Code::EmailTaken.because(format!("{email} is another account's at the provider.")))
        }
    }
}

/// Creates a user for a first sign-on. Some providers never say whether an email is verified, which
/// is acceptable where no existing user is at stake.
async fn add_newcomer(change: &mut Change, claims: &Claims, roles: Roles) -> Result<User> {
    let email = claims.email.clone().filter(|_| claims.is_verified != Some(false));
    let email = email.ok_or_else(unverified)?;
    add_user(change, NewUser { email, name: claims.name.clone(), roles }).await
}

/// Returns the roles that the groups map to, or `None` if none of them is mapped.
fn roles_of(sign_on: &SignOn, groups: &[String]) -> Option<Roles> {
    let theirs = sign_on.group_roles.iter().filter(|it| groups.contains(&it.group.to_string()));
    theirs.map(|it| it.roles.0.clone()).reduce(|all, more| &all | &more).map(Roles)
}

fn no_mapped_group(sign_on: &SignOn) -> Problem {
    let claim = &sign_on.groups_claim;
    Code::NoMappedGroup.because(format!("The provider's claim `{claim}` holds no mapped group."))
}

fn unverified() -> Problem {
    Code::EmailUnverified.because("The provider gave no email that it has verified.")
}
