//! Storing and sending emails.

use bawwab_connectors::{Letter, Mailer};
use bawwab_model::{Actor, EmailId, Language, TenantId, User};
use bawwab_store::{Change, Filter, StoredEmail};
use futures::future::join_all;
use strum::IntoEnumIterator;

use super::{LEASE, Outbox, wait_after, words::say};
use crate::result::Result;

/// Mail servers allow few connections from one sender.
const SENT_AT_ONCE: u32 = 4;

/// An email in one language.
pub(crate) struct Draft {
    pub subject: String,
    pub paragraphs: Vec<String>,
}

/// Why someone is sent a link at which they choose a password.
#[derive(strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum PasswordLink {
    Invitation,
    LostPassword,
}

impl Outbox {
    /// Whether the operator has given Bawwab a mail server.
    pub fn has_mail(&self) -> bool {
        self.mailer.is_some()
    }

    /// Stores an email to a user as part of `change`, if there is a mail server. Someone who has
    /// chosen no language gets both.
    pub(crate) async fn email(
        &self,
        change: &mut Change,
        user: &User,
        write: impl Fn(Language) -> Draft,
    ) -> Result<()> {
        if !self.has_mail() {
            return Ok(());
        }
        let languages = Language::iter().filter(|it| user.language.is_none_or(|own| own == *it));
        let (subjects, texts): (Vec<String>, Vec<String>) =
            languages.map(write).map(|it| (it.subject, it.paragraphs.join("\n\n"))).unzip();
        let (subject, text) = (subjects.join(" · "), texts.join("\n\n\n") + "\n");
        let (id, letter) = (EmailId::generate(), Letter { to: user.email.clone(), subject, text });
        let content = self.store.keyring.seal_json(change.tenant(), id, &letter)?;
        let email = StoredEmail { id, user_id: user.id, content, attempts: 0, due_at: change.now };
        Ok(change.put(&email).await?)
    }

    /// Stores an email with the link at which a user chooses a password.
    pub(crate) async fn email_link(
        &self,
        change: &mut Change,
        user: &User,
        why: PasswordLink,
        url: &str,
    ) -> Result<()> {
        let tenant = change.settings().await?.name;
        let write = |language: Language| {
            let [subject, opening, closing] = ["subject", "opening", "closing"].map(|part| {
                say(language, &format!("{why}-{part}"), &[("tenant", (*tenant).into())])
            });
            Draft { subject, paragraphs: vec![opening, url.to_owned(), closing] }
        };
        self.email(change, user, write).await
    }

    /// Attempts the emails that are due.
    pub(crate) async fn send_due_emails(&self) -> Result<()> {
        let Some(mailer) = &self.mailer else { return Ok(()) };
        let due = || Filter::all().at_most("due_at", &self.store.now()).limit(SENT_AT_ONCE);
        let Ok(_only_round) = self.sending_email.try_lock() else { return Ok(()) };
        while !self.runtime.stopping.is_cancelled() {
            let found = self.store.locate::<StoredEmail>(due()).await?;
            if found.is_empty() {
                break;
            }
            let attempts: Vec<_> =
                found.into_iter().map(|(tenant, it)| self.send(mailer, tenant, it.id)).collect();
            join_all(attempts).await.into_iter().collect::<Result<()>>()?;
        }
        Ok(())
    }

    async fn send(&self, mailer: &Mailer, tenant: TenantId, id: EmailId) -> Result<()> {
        let mut change = self.store.change(tenant, Actor::System).await?;
        let still_due = Filter::by("id", &id).at_most("due_at", &change.now);
        let Some(mut email) = change.first::<StoredEmail>(still_due).await? else { return Ok(()) };
        (email.attempts, email.due_at) = (email.attempts + 1, change.now + LEASE);
        change.put(&email).await?;
        change.commit().await?;

        let sent = mailer.send(id, self.store.keyring.open_json(tenant, id, &email.content)?).await;
        if let Err(error) = &sent {
            self.runtime.note_failed_job(&format!("send an email to {}", email.user_id), error);
        }

        let mut change = self.store.change(tenant, Actor::System).await?;
        let this_one = Filter::by("id", &id);
        match wait_after(email.attempts).filter(|_| sent.is_err()) {
            // Its user may have gone meanwhile, and their emails with them.
            Some(wait) if change.count::<StoredEmail>(this_one.clone()).await? == 1 => {
                email.due_at = change.now + wait;
                change.put(&email).await?;
            }
            _ => change.forget::<StoredEmail>(this_one).await?,
        }
        Ok(change.commit().await?)
    }
}
