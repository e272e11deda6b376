//! Users, their roles and their invitations.

use std::sync::Arc;

use bawwab_model::{
    Agent, ApiKey, Code, Connector, FieldError, InvitedUser, Name, NewUser, Project, Roles, SignOn,
    Slug, Stop, User, UserId, UserPatch, UserStatus,
};
use bawwab_store::{
    Change, Filter, Login, PasswordReset, ProviderAccount, ProviderSession, Reader, StoredAccount,
    StoredEmail, StoredSession,
};

use super::leaving::{end_access_without_role, end_personal_access};
use crate::{
    admin::edit::{refuse_if_used_by, set},
    approvals::Approvals,
    config::ConfigService,
    identity::Admin,
    outbox::{Outbox, email::PasswordLink},
    result::Result,
};

/// Creates a user, and returns the link at which they choose a password.
pub async fn create_user(
    config: &Arc<ConfigService>,
    outbox: &Outbox,
    admin: &Admin,
    new: NewUser,
) -> Result<InvitedUser> {
    let mut change = config.change(admin).await?;
    let user = add_user(&mut change, new).await?;
    finish_inviting(config, outbox, change, user).await
}

/// Makes a new invitation link for an active user. Whoever has it can sign in as them, so it ends
/// their clients and accounts.
pub async fn invite_again(
    config: &Arc<ConfigService>,
    approvals: &Arc<Approvals>,
    outbox: &Outbox,
    admin: &Admin,
    id: UserId,
) -> Result<InvitedUser> {
    let mut change = config.change(admin).await?;
    let user: User = change.get(&id).await?;
    if !user.is_active() {
        let why = format!("{} is `{}`. Make them `active` first.", user.email, user.status);
        return Err(Code::WrongStatus.because(why));
    }
    end_personal_access(approvals, &mut change, id).await?;
    finish_inviting(config, outbox, change, user).await
}

/// Changes a user's name, status or roles, and ends whatever rested on the access that they lose.
pub async fn update_user(
    config: &Arc<ConfigService>,
    approvals: &Arc<Approvals>,
    admin: &Admin,
    id: UserId,
    patch: UserPatch,
) -> Result<User> {
    let mut change = config.change(admin).await?;
    let mut user: User = change.get(&id).await?;
    set(&mut user.name, patch.name);
    set(&mut user.status, patch.status);
    if !user.is_active() && patch.roles.as_ref().is_some_and(|roles| !roles.0.is_empty()) {
        return Err(FieldError::invalid("roles", "can be given only to an active user").into());
    }
    set(&mut user.roles, patch.roles);
    let user = save_user(approvals, &mut change, "user.update", user).await?;
    config.apply(change).await.and(Ok(user))
}

/// Deletes a user with their API keys, sessions, clients and accounts, and withdraws their approvals. It refuses the
/// last admin, an agent's supervisor and a project's lead.
pub async fn delete_user(
    config: &Arc<ConfigService>,
    approvals: &Arc<Approvals>,
    admin: &Admin,
    id: UserId,
) -> Result<()> {
    let mut change = config.change(admin).await?;
    let user: User = change.get(&id).await?;
    remove_user(approvals, &mut change, &user).await?;
    config.apply(change).await.map(drop)
}

/// Removes a person's own account at a connector. They can connect it again.
pub async fn remove_users_account(
    config: &Arc<ConfigService>,
    admin: &Admin,
    id: UserId,
    slug: &Slug,
) -> Result<()> {
    let mut change = config.change(admin).await?;
    let connector: Connector = change.one(Filter::by("slug", slug)).await?;
    let own = Filter::by("user_id", &id).and("connector_id", &connector.id);
    change.one::<StoredAccount>(own.clone()).await?;
    change.remove_accounts(own).await?;
    Ok(change.commit().await?)
}

/// Deletes a user in a change. If it refuses as `IN_USE`, nothing of theirs has been deleted.
pub(super) async fn remove_user(
    approvals: &Approvals,
    change: &mut Change,
    user: &User,
) -> Result<()> {
    let id = user.id;
    end_admin_powers(change, id).await?;
    refuse_if_used_by::<Agent>(change, Filter::by("supervisor_id", &id)).await?;
    refuse_if_used_by::<Project>(change, Filter::by("lead_id", &id)).await?;
    end_personal_access(approvals, change, id).await?;
    change.delete_all::<ApiKey>(Filter::by("owner_id", &id)).await?;
    change.delete_all::<Stop>(Filter::by("user_id", &id)).await?;
    change.delete(user).await?;
    approvals.withdraw_approvals(change, id, None).await
}

/// Stores the user, and ends all that rested on the access or the roles that they have lost. The
/// change must be applied, since calls depend on it.
pub(crate) async fn save_user(
    approvals: &Approvals,
    change: &mut Change,
    action: &str,
    mut user: User,
) -> Result<User> {
    if !user.is_admin() {
        end_admin_powers(change, user.id).await?;
    }
    // What is on its way to their mailbox is no longer theirs to have.
    if !user.is_active() || change.get::<User>(&user.id).await?.email != user.email {
        change.forget::<PasswordReset>(Filter::by("id", &user.id)).await?;
        change.forget::<StoredEmail>(Filter::by("user_id", &user.id)).await?;
    }
    if !user.is_active() {
        user.roles = Roles::default();
        change.delete_all::<ApiKey>(Filter::by("owner_id", &user.id)).await?;
        change.forget::<StoredSession>(Filter::by("user_id", &user.id)).await?;
        change.forget::<Login>(Filter::by("id", &user.id)).await?;
        change.forget::<ProviderSession>(Filter::by("id", &user.id)).await?;
        end_personal_access(approvals, change, user.id).await?;
    } else {
        end_access_without_role(approvals, change, &user).await?;
    }
    change.update_as(action, &mut user).await?;
    approvals.withdraw_approvals(change, user.id, user.is_active().then_some(&user.roles)).await?;
    Ok(user)
}

async fn finish_inviting(
    config: &Arc<ConfigService>,
    outbox: &Outbox,
    mut change: Change,
    user: User,
) -> Result<InvitedUser> {
    let invite_url = outbox.public_url.link(&invite_path(&mut change, user.id).await?);
    // Where people sign on through a provider, the link would only be refused.
    let emailed = outbox.has_mail() && (user.is_admin() || are_passwords_on(&mut change).await?);
    if emailed {
        outbox.email_link(&mut change, &user, PasswordLink::Invitation, &invite_url).await?;
    }
    config.apply(change).await?;
    Ok(InvitedUser { user, invite_url, emailed })
}

/// Adds an active user to a change, unless their email is taken.
pub(crate) async fn add_user(change: &mut Change, new: NewUser) -> Result<User> {
    let NewUser { email, name, roles } = new;
    if change.count::<User>(Filter::by("email", &email)).await? > 0 {
        return Err(Code::AlreadyExists.because(format!("{email} is a user already.")));
    }
    let name = name.unwrap_or_else(|| Name::from(&email));
    let (id, status) = (UserId::generate(), UserStatus::Active);
    let user = User {
        id,
        email,
        name,
        roles,
        status,
        needs_sign_on: false,
        was_refused: false,
        language: None,
        created_at: change.now,
        version: 1,
    };
    change.create(&user).await?;
    Ok(user)
}

/// Invites a user, and returns the path of their link.
pub(super) async fn invite_path(change: &mut Change, user: UserId) -> Result<String> {
    Ok(format!("/invite/{}", change.invite(user).await?))
}

/// Whether the tenant has another admin who can get in. An invitation that nobody has opened does
/// not count.
pub(crate) async fn has_another_admin(change: &mut Change, besides: UserId) -> Result<bool> {
    let others: Vec<User> = change.all(Filter::all().not("id", &besides)).await?;
    for admin in others.iter().filter(|user| user.is_admin()) {
        if can_get_in(change, admin.id).await? {
            return Ok(true);
        }
    }
    Ok(false)
}

async fn can_get_in(change: &mut Change, admin: UserId) -> Result<bool> {
    let has_password =
        change.find::<Login>(&admin).await?.is_some_and(|it| it.password_hash.is_some());
    let keys: Vec<ApiKey> = change.all(Filter::by("owner_id", &admin)).await?;
    let sign_on = change.first::<SignOn>(Filter::all()).await?;
    let account = change.find::<ProviderAccount>(&admin).await?;
    Ok(has_password && are_passwords_on(change).await?
        || keys.iter().any(|key| key.roles.is_admin())
        || sign_on.zip(account).is_some_and(|(sign_on, account)| sign_on.issuer == account.issuer))
}

/// Revokes the invitations made by a user who will be no admin. It refuses if they are the last
/// admin.
async fn end_admin_powers(change: &mut Change, leaving: UserId) -> Result<()> {
    if change.get::<User>(&leaving).await?.is_admin() && !has_another_admin(change, leaving).await?
    {
        return Err(Code::LastAdmin.because(
            "This is the only admin who can sign in. Make another first, and let them sign in.",
        ));
    }
    Ok(change.revoke_invitations_by(leaving).await?)
}

pub(crate) async fn are_passwords_on(reader: &mut Reader) -> Result<bool> {
    Ok(reader.count::<SignOn>(Filter::by("passwords", &false)).await? == 0)
}
