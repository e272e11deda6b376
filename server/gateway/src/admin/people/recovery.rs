//! The operator's way to let someone in when no admin can.

use bawwab_model::{Actor, Code, Email, Name, NewUser, Role, Roles, Settings, User, UserStatus};
use bawwab_store::{Filter, Store};

use super::{
    tenant::keep_named,
    users::{add_user, are_passwords_on, invite_path},
};
use crate::result::Result;

/// What [`recover_access`] did, and the links that it made.
#[derive(Debug)]
pub struct Recovered {
    pub tenant: Name,
    pub is_admin: bool,
    /// The path at which they choose a password.
    pub invite_path: String,
    /// The path of the review that must come first, after a restore.
    pub review_path: Option<String>,
}

/// Invites a user again and lifts the limit on their attempts to sign in, directly in the store.
/// They become active, and with `make_admin` an admin, even if they were no user.
pub async fn recover_access(
    store: &Store,
    email: &Email,
    tenant: Option<&Name>,
    make_admin: bool,
) -> Result<Recovered> {
    let Settings { tenant_id, name, .. } = tenant_meant(store, email, tenant).await?;
    let mut change = store.change(tenant_id, Actor::Operator).await?;
    let known: Option<User> = change.first(Filter::by("email", email)).await?;
    let mut user = match known {
        Some(user) => user,
        None if make_admin => {
            let new = NewUser { email: email.clone(), name: None, roles: Roles::admin() };
            add_user(&mut change, new).await?
        }
        None => {
            let why = format!("{email} is no user of {name}. `--make-admin` would add them.");
            return Err(Code::NotFound.because(why));
        }
    };
    let is_promoted = make_admin && user.roles.0.insert(Role::admin());
    if is_promoted || !user.is_active() {
        user.status = UserStatus::Active;
        change.update(&mut user).await?;
    }
    if !user.is_admin() && !are_passwords_on(&mut change).await? {
        return Err(Code::PasswordsOff.because(format!(
            "{name} has turned passwords off, so a link admits only an admin. `--make-admin` would make {email} one."
        )));
    }
    let invite_path = invite_path(&mut change, user.id).await?;
    let review_path = change.renew_restore_link().await?.map(|token| format!("/restore/{token}"));
    change.raise_journaled_version().await?;
    change.commit().await?;
    store.forget_attempts(email).await?;
    Ok(Recovered { tenant: name, is_admin: user.roles.is_admin(), invite_path, review_path })
}

/// Picks the tenant that is named, or the only one with this user, or the only one.
async fn tenant_meant(store: &Store, email: &Email, named: Option<&Name>) -> Result<Settings> {
    let mut tenants = store.tenants().await?;
    let names: Vec<String> = tenants.iter().map(|it| it.name.to_string()).collect();
    let accounts = store.locate::<User>(Filter::by("email", email)).await?;
    match named {
        Some(typed) => keep_named(&mut tenants, typed, |it| &it.name),
        None if accounts.is_empty() => {}
        None => tenants.retain(|it| accounts.iter().any(|(id, _)| *id == it.tenant_id)),
    }
    match (tenants.pop(), tenants.is_empty()) {
        (Some(only), true) => Ok(only),
        _ if names.is_empty() => Err(Code::NotFound.because("There is no tenant. Run `init`.")),
        _ => {
            let why = format!("`--tenant` must name one of these: {}.", names.join(", "));
            Err(Code::InvalidInput.because(why))
        }
    }
}
