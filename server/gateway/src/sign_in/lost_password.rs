//! Sending a link to someone who has lost their password.

use std::sync::Arc;

use bawwab_model::{Actor, Code, Email, LostPassword, TenantId, User, UserId};
use bawwab_store::{Filter, Login, ProvisionedUser};

use super::SignInService;
use crate::{admin::people::users::are_passwords_on, outbox::email::PasswordLink, result::Result};

/// How many links an address is sent in 15 minutes.
const MOST_LINKS: u32 = 3;

impl SignInService {
    /// Emails a link to each user who signs in with this address and a password. Neither the answer
    /// nor its time tells whether there is one.
    pub async fn send_password_link(self: &Arc<Self>, asked: LostPassword) -> Result<()> {
        if !self.outbox.has_mail() {
            return Err(Code::NoMailServer
                .because("Bawwab sends no email. Ask an admin for a new invitation."));
        } else if self.store.count_password_reset(&asked.email).await? > MOST_LINKS {
            let why = "There were too many requests for this email. Try again in 15 minutes.";
            return Err(Code::TooManyAttempts.because(why).retry_after(15 * 60));
        }
        let this = self.clone();
        self.runtime.spawn("send a link for a lost password", async move {
            this.send_links(asked.email).await
        });
        Ok(())
    }

    async fn send_links(&self, email: Email) -> Result<()> {
        for (tenant, user) in self.store.locate::<User>(Filter::by("email", &email)).await? {
            self.send_link(tenant, user.id).await?;
        }
        Ok(())
    }

    /// Someone who has no password gets no link, or it would be a way round their provider. Nor does
    /// someone whom SCIM manages, since its key could have had the link sent to any address.
    async fn send_link(&self, tenant: TenantId, id: UserId) -> Result<()> {
        let mut change = self.store.change(tenant, Actor::System).await?;
        let user: User = change.get(&id).await?;
        let has_password =
            change.find::<Login>(&id).await?.is_some_and(|it| it.password_hash.is_some());
        let is_provisioned = change.find::<ProvisionedUser>(&id).await?.is_some();
        if has_password
            && !is_provisioned
            && !user.was_refused
            && are_passwords_on(&mut change).await?
        {
            let url = self
                .public_url
                .link(&format!("/invite/{}", change.begin_password_reset(id).await?));
            self.outbox.email_link(&mut change, &user, PasswordLink::LostPassword, &url).await?;
        }
        Ok(change.commit().await?)
    }
}
