//! Emailing people about what waits for them. Holding a call only notes it. A timer finds who can
//! decide it and adds it to their digests, so that a burst becomes one email for each.

use std::collections::BTreeSet;

use bawwab_model::{
    Actor, Agent, ApprovalId, Language, Name, Project, QuestionStatus, ScopeQuestion, TenantId,
    User, UserId, UserStatus,
};
use bawwab_store::{Announcement, Change, Digest, Filter, Reader, StoredApproval};
use chrono::TimeDelta;

use super::{Approvals, questions::answers, rights::Viewer};
use crate::{
    identity::Person,
    outbox::{GATHERING, email::Draft, format::in_one_line, words::say},
    result::Result,
};

/// The least time between one person's digests.
const QUIET: TimeDelta = TimeDelta::minutes(5);
const AT_ONCE: u32 = 200;
const MOST_ITEMS: usize = 200;
const MOST_LISTED: usize = 10;

/// Something that waits for people.
enum Waiting {
    Call(Box<StoredApproval>),
    Question(Box<(ScopeQuestion, Option<Agent>, Option<Project>)>),
}

impl Approvals {
    /// Adds what was announced to people's digests, and writes the emails of those that are due.
    pub(crate) async fn write_digests(&self) -> Result<()> {
        if !self.outbox.has_mail() {
            return Ok(());
        }
        let announced = self.store.locate::<Announcement>(Filter::all().limit(AT_ONCE)).await?;
        for tenant in announced.iter().map(|(tenant, _)| *tenant).collect::<BTreeSet<_>>() {
            self.find_deciders(tenant).await?;
        }
        let due = Filter::all().at_most("due_at", &self.store.now()).limit(AT_ONCE);
        for (tenant, digest) in self.store.locate::<Digest>(due).await? {
            self.write_digest(tenant, digest.id).await?;
        }
        Ok(())
    }

    async fn find_deciders(&self, tenant: TenantId) -> Result<()> {
        // Before the tenant's lock is taken, since there may be many thousands.
        let mut reader = self.store.read(tenant);
        let users: Vec<User> = reader.all(Filter::by("status", &UserStatus::Active)).await?;
        let two_person_review = reader.settings().await?.two_person_review;

        let mut change = self.store.change(tenant, Actor::System).await?;
        let mut news = Vec::new();
        for announced in change.all::<Announcement>(Filter::all().limit(AT_ONCE)).await? {
            change.forget::<Announcement>(Filter::by("id", &announced.id)).await?;
            news.extend(Waiting::find(&mut change, &announced.id).await?.map(|it| (announced, it)));
        }
        for user in users {
            let person = Person::of(tenant, user);
            let viewer = Viewer { person: &person, two_person_review };
            let theirs: Vec<_> =
                news.iter().filter(|(_, it)| it.is_for(viewer)).map(|(it, _)| it).collect();
            add_to_digest(&mut change, person.user.id, &theirs).await?;
        }
        Ok(change.commit().await?)
    }

    /// Writes the email of a digest, about those of its items that still wait for its person.
    async fn write_digest(&self, tenant: TenantId, id: UserId) -> Result<()> {
        let mut change = self.store.change(tenant, Actor::System).await?;
        let still_due = Filter::by("id", &id).at_most("due_at", &change.now);
        let Some(digest) = change.first::<Digest>(still_due).await? else { return Ok(()) };
        let (person, settings) =
            (Person::of(tenant, change.get(&id).await?), change.settings().await?);
        let viewer = Viewer { person: &person, two_person_review: settings.two_person_review };
        let mut waiting = Vec::new();
        for item in &digest.items {
            waiting.extend(Waiting::find(&mut change, item).await?.filter(|it| it.is_for(viewer)));
        }
        let mut quiet_until = digest.quiet_until;
        let has_access = person.user.is_active() && !person.user.was_refused;
        if has_access && !waiting.is_empty() && !change.awaits_review().await? {
            let mut listed = Vec::new();
            for item in waiting.iter().take(MOST_LISTED) {
                listed
                    .push((item, item.arguments(&mut change, settings.arguments_in_email).await?));
            }
            let write = |language| self.draft(language, &settings.name, &listed, waiting.len());
            self.outbox.email(&mut change, &person.user, write).await?;
            quiet_until = change.now + QUIET;
        }
        change.put(&Digest { id, items: Vec::new(), due_at: None, quiet_until }).await?;
        Ok(change.commit().await?)
    }

    fn draft(
        &self,
        language: Language,
        tenant: &Name,
        listed: &[(&Waiting, Option<String>)],
        count: usize,
    ) -> Draft {
        let entry = |(item, arguments): &(&Waiting, Option<String>)| {
            let url = self.outbox.public_url.link(&item.path());
            let lines = [Some(item.sentence(language)), arguments.clone(), Some(url)];
            lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
        };
        let mut paragraphs: Vec<String> = listed.iter().map(entry).collect();
        if count > listed.len() {
            let more = say(language, "waiting-more", &[]);
            paragraphs.push(format!("{more}\n{}", self.outbox.public_url.link("/approvals")));
        }
        paragraphs.push(say(language, "waiting-closing", &[]));
        let values = [("count", count.into()), ("tenant", (&**tenant).into())];
        Draft { subject: say(language, "waiting-subject", &values), paragraphs }
    }
}

impl Waiting {
    async fn find(reader: &mut Reader, id: &str) -> Result<Option<Self>> {
        if let Ok(id) = id.parse::<ApprovalId>() {
            return Ok(reader.find(&id).await?.map(|call| Self::Call(Box::new(call))));
        }
        let pending = Filter::by("id", &id.to_owned()).and("status", &QuestionStatus::Pending);
        let Some(question) = reader.first::<ScopeQuestion>(pending).await? else { return Ok(None) };
        let (agent, project) =
            (reader.find(&question.agent_id).await?, reader.find(&question.project_id).await?);
        Ok(Some(Self::Question(Box::new((question, agent, project)))))
    }

    fn is_for(&self, viewer: Viewer<'_>) -> bool {
        match self {
            Self::Call(call) => viewer.is_awaited_by(call),
            Self::Question(asked) => answers(viewer.person, asked.1.as_ref(), asked.2.as_ref()),
        }
    }

    async fn arguments(&self, reader: &mut Reader, are_wanted: bool) -> Result<Option<String>> {
        let (Self::Call(call), true) = (self, are_wanted) else { return Ok(None) };
        Ok(reader.shown_values(call.id).await?.arguments.as_ref().map(in_one_line))
    }

    fn path(&self) -> String {
        match self {
            Self::Call(call) => format!("/approvals/{}", call.id),
            Self::Question(asked) => format!("/approvals/questions/{}", asked.0.id),
        }
    }

    fn sentence(&self, language: Language) -> String {
        let (key, agent, what) = match self {
            Self::Call(call) => ("waiting-call", &*call.agent_name, &*call.tool),
            Self::Question(asked) => {
                ("waiting-question", &*asked.0.agent_name, &*asked.0.connector_name)
            }
        };
        say(language, key, &[("agent", agent.into()), ("what", what.into())])
    }
}

async fn add_to_digest(change: &mut Change, id: UserId, news: &[&Announcement]) -> Result<()> {
    let Some(first) = news.iter().map(|it| it.at).min() else { return Ok(()) };
    if change.find::<User>(&id).await?.is_none() {
        return Ok(());
    }
    let empty = Digest { id, items: Vec::new(), due_at: None, quiet_until: first };
    let mut digest = change.find::<Digest>(&id).await?.unwrap_or(empty);
    digest.items.retain(|item| news.iter().all(|it| it.id != *item));
    digest.items.extend(news.iter().map(|it| it.id.clone()));
    digest.items.drain(..digest.items.len().saturating_sub(MOST_ITEMS));
    digest.due_at.get_or_insert(digest.quiet_until.max(first + GATHERING));
    Ok(change.put(&digest).await?)
}
