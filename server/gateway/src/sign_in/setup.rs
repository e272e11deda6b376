//! The one-time link that makes the first admin.

use bawwab_model::{Code, NewUser, Roles, Setup};
use bawwab_store::PasswordHash;

use super::{SignInService, session::SignedIn};
use crate::{admin::people::users::add_user, identity::Person, result::Result};

impl SignInService {
    /// Makes a one-time link for creating the first admin, if there is none yet.
    pub async fn setup_link(&self) -> Result<Option<String>> {
        let token = self.store.offer_setup().await?;
        Ok(token.map(|token| self.public_url.link(&format!("/setup/{token}"))))
    }

    /// Uses the set-up link to create the first tenant and its admin, and signs them in.
    pub async fn set_up(&self, setup: Setup) -> Result<SignedIn> {
        let Setup { token, tenant, email, name, password } = setup;
        if !self.store.is_setup_token(&token).await? {
            let why = "This set-up link has been used, or a later start of Bawwab has replaced it.";
            return Err(Code::LinkInvalid.because(why));
        }
        let password = PasswordHash::of(password.0).await?;
        let mut change = self.store.create_tenant(&tenant, Some(&token)).await?;
        let user = add_user(&mut change, NewUser { email, name, roles: Roles::admin() }).await?;
        let browser = self.store.vouch_for_browser(&password)?;
        change.set_password(user.id, password).await?;
        let admin = Person::of(change.tenant(), user);
        change.commit().await?;
        Ok(SignedIn { person: admin, browser })
    }
}
