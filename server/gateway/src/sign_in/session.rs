//! A person's session.

use bawwab_model::{Session, SessionPatch, Stop, User};

use super::SignInService;
use crate::{identity::Person, record::view::visible_to, result::Result};

/// A person who has just signed in with a password or a link.
pub struct SignedIn {
    pub person: Person,
    /// The value of a cookie that gives this browser sign-in attempts of its own from now on.
    pub browser: String,
}

impl SignInService {
    /// Audits a person's signing out. The API ends the session itself.
    pub async fn sign_out(&self, person: &Person) -> Result<()> {
        self.note_session(person, "session.delete").await
    }

    /// Describes a person's session: who they are, and how much waits for them.
    pub async fn session(&self, person: &Person) -> Result<Session> {
        let snapshot = self.config.latest_snapshot(person.tenant).await?;
        let has_agents = snapshot.config.agents().any(|agent| agent.admits(&person.user.roles));
        let person = &person.clone().with_audit_rights(&mut self.config.read(person)).await?;
        Ok(Session {
            has_agents,
            reads_record: person.reads_record(),
            tenant_id: person.tenant,
            tenant_name: self.config.read(person).settings().await?.name,
            user: self.config.read(person).get(&person.user.id).await?,
            roles: person.roles.clone(),
            waiting: self.approvals.waiting_for(person).await?,
            questions: self.approvals.questions_for(person).await?,
            stops: self.config.read(person).count::<Stop>(visible_to(person)).await?,
        })
    }

    /// Changes a person's language, and returns their session.
    pub async fn update_session(&self, person: &Person, patch: SessionPatch) -> Result<Session> {
        let mut change = self.config.change(person).await?;
        let mut user =
            User { language: Some(patch.language), ..change.get(&person.user.id).await? };
        change.update(&mut user).await?;
        change.commit().await?;
        self.session(person).await
    }

    /// Audits the start or the end of a session.
    pub(super) async fn note_session(&self, person: &Person, action: &str) -> Result<()> {
        let mut change = self.config.change(person).await?;
        change.audit(action, &person.user.id, None, None).await?;
        Ok(change.commit().await?)
    }
}
