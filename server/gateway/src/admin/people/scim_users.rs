//! Users, as an organisation's provider manages them through SCIM.

use std::sync::Arc;

use bawwab_model::{
    Code, Email, Flaw, Name, NewUser, Problem, Roles, ScimEmail, ScimSearch, ScimUser, User,
    UserId, UserStatus,
};
use bawwab_store::{Change, Filter, Membership, ProvisionedUser, Reader};
use chrono::{DateTime, Utc};

use super::{
    scim_groups::roles_from_groups,
    users::{add_user, remove_user, save_user},
};
use crate::{approvals::Approvals, config::ConfigService, identity::Provisioner, result::Result};

const PROVISION: &str = "user.provision";

/// A user or a group as SCIM shows it.
pub struct Provisioned<Id, T> {
    pub id: Id,
    pub created_at: DateTime<Utc>,
    pub attributes: T,
}

type Shown = Provisioned<UserId, ScimUser>;

/// Counts the users that fit a search, and returns one page of them. Those whom the provider did
/// not make are among them, so that it can take them over.
pub async fn search_scim_users(
    config: &Arc<ConfigService>,
    key: &Provisioner,
    search: &ScimSearch,
) -> Result<(u32, Vec<Shown>)> {
    let mut reader = config.store.read_at_once(key.tenant).await?;
    let (total, users) = reader.search_users(search).await?;
    let mut page = Vec::new();
    for user in users {
        page.push(shown(&mut reader, &user).await?);
    }
    Ok((total, page))
}

/// Returns a user.
pub async fn get_scim_user(
    config: &Arc<ConfigService>,
    key: &Provisioner,
    id: UserId,
) -> Result<Shown> {
    let mut reader = config.read(key);
    let user = reader.get(&id).await?;
    shown(&mut reader, &user).await
}

/// Creates a user, who has no password and signs on at the provider.
pub async fn create_scim_user(
    config: &Arc<ConfigService>,
    approvals: &Arc<Approvals>,
    key: &Provisioner,
    profile: ScimUser,
) -> Result<Shown> {
    let mut change = config.change(key).await?;
    let email = profile.email().map_or_else(placeholder_email, Ok)?;
    let user = match returning_user(&mut change, &email, &profile).await? {
        Some(user) => user,
        None => {
            add_user(
                &mut change,
                NewUser { email, name: Some(profile.shown_name()), roles: Roles::default() },
            )
            .await?
        }
    };
    store_profile(config, approvals, change, user, profile).await
}

/// Replaces a user's attributes with what `edit` makes of them.
pub async fn update_scim_user<E: From<Problem>>(
    config: &Arc<ConfigService>,
    approvals: &Arc<Approvals>,
    key: &Provisioner,
    id: UserId,
    edit: impl FnOnce(ScimUser) -> Result<ScimUser, E>,
) -> Result<Shown, E> {
    let mut change = config.change(key).await?;
    let user: User = change.get(&id).await.map_err(Problem::from)?;
    let profile = edit(shown(&mut change, &user).await?.attributes)?;
    Ok(store_profile(config, approvals, change, user, profile).await?)
}

/// Deletes a user. One who supervises an agent or leads a project is suspended instead, and hidden
/// from SCIM.
pub async fn delete_scim_user(
    config: &Arc<ConfigService>,
    approvals: &Arc<Approvals>,
    key: &Provisioner,
    id: UserId,
) -> Result<()> {
    let mut change = config.change(key).await?;
    let user: User = change.get(&id).await?;
    let profile = ScimUser { active: Some(false), ..shown(&mut change, &user).await?.attributes };
    match remove_user(approvals, &mut change, &user).await {
        Err(problem) if problem.code == Code::InUse => {
            let user_name = id.to_string();
            change
                .put(&ProvisionedUser {
                    id,
                    user_name,
                    external_id: None,
                    profile,
                    is_deleted: true,
                })
                .await?;
            change.forget::<Membership>(Filter::by("user_id", &id)).await?;
            save_user(
                approvals,
                &mut change,
                PROVISION,
                User { status: UserStatus::Suspended, ..user },
            )
            .await?;
        }
        removed => removed?,
    }
    config.apply(change).await.map(drop)
}

/// Returns the deleted user whom this profile brings back. One who only had the same email gives it
/// up, so that a newcomer inherits nothing.
async fn returning_user(
    change: &mut Change,
    email: &Email,
    profile: &ScimUser,
) -> Result<Option<User>> {
    let Some(user) = change.first::<User>(Filter::by("email", email)).await? else {
        return Ok(None);
    };
    match change.find::<ProvisionedUser>(&user.id).await?.filter(|it| it.is_deleted) {
        Some(it)
            if profile.external_id.is_some() && it.profile.external_id == profile.external_id =>
        {
            return Ok(Some(user));
        }
        Some(_) => {
            change.update_as(PROVISION, &mut User { email: placeholder_email()?, ..user }).await?
        }
        None => {}
    }
    Ok(None)
}

async fn store_profile(
    config: &Arc<ConfigService>,
    approvals: &Approvals,
    mut change: Change,
    before: User,
    profile: ScimUser,
) -> Result<Shown> {
    let (id, user_name) = (before.id, profile.user_name.to_lowercase());
    let email = profile.email().unwrap_or_else(|| before.email.clone());
    if change.users_named(&user_name).await?.iter().any(|other| *other != id)
        || change.count::<User>(Filter::by("email", &email).not("id", &id)).await? > 0
    {
        return Err(Code::AlreadyExists.because("Another user has this user name or email."));
    }
    let earlier = change.find::<ProvisionedUser>(&id).await?;
    let was_deactivated = earlier.as_ref().is_some_and(|it| it.profile.active == Some(false));
    let mut user = User { email, name: profile.shown_name(), ..before.clone() };
    let mut profile = profile;
    match (before.status, profile.active != Some(false)) {
        // An admin's suspension is not the provider's to lift, now or by switching off and on.
        (UserStatus::Suspended, _) if !was_deactivated => profile.active = None,
        (_, false) => user.status = UserStatus::Suspended,
        (UserStatus::Active, true) => {}
        (_, true) => {
            (user.status, user.roles) =
                (UserStatus::Active, roles_from_groups(&mut change, id).await?)
        }
    }
    let is_news = user != before || earlier.is_none_or(|it| it.profile != profile);
    let external_id = profile.external_id.clone();
    change.put(&ProvisionedUser { id, user_name, external_id, profile, is_deleted: false }).await?;
    if is_news {
        user = save_user(approvals, &mut change, PROVISION, user).await?;
    }
    let stored = shown(&mut change, &user).await?;
    config.apply(change).await.and(Ok(stored))
}

async fn shown(reader: &mut Reader, user: &User) -> Result<Shown> {
    // An email can be longer than a name.
    let address = user.email.parse().unwrap_or_else(|_| Name::from(&user.email));
    let mut attributes = match reader.find::<ProvisionedUser>(&user.id).await? {
        Some(it) if it.is_deleted => return Err(Code::NotFound.because("There is no such user.")),
        Some(it) => it.profile,
        None => ScimUser {
            user_name: address.clone(),
            external_id: None,
            display_name: Some(user.name.clone()),
            name: None,
            emails: vec![ScimEmail {
                value: Some(address),
                kind: "work".parse().ok(),
                primary: Some(true),
            }],
            active: Some(true),
        },
    };
    if !user.is_active() {
        attributes.active = Some(false);
    }
    Ok(Provisioned { id: user.id, created_at: user.created_at, attributes })
}

/// SCIM needs no email and every user here has one, so this is in a domain that cannot exist.
fn placeholder_email() -> Result<Email> {
    let email = format!("{}@scim.invalid", UserId::generate());
    Ok(email.parse().map_err(|flaw: Flaw| flaw.at("emails"))?)
}
