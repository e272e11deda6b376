//! Scope questions: an agent has met a locked connector, and a person says what it may touch.

use bawwab_model::{
    Agent, Code, Connector, Engagement, EngagementId, Page, Paging, Project, QuestionFilter,
    QuestionId, QuestionStatus, Run, ScopeQuestion, ScopeQuestionReport, Step, StepType,
};
use bawwab_policy::builtin::SCOPE_REQUEST;
use bawwab_store::{Change, Filter, Reader};

use super::Approvals;
use crate::{
    identity::{Caller, Person},
    outbox::notice::Notice,
    result::Result,
};

impl Approvals {
    /// Lists scope questions, newest first.
    pub async fn scope_questions(
        &self,
        person: &Person,
        asked: QuestionFilter,
        paging: &Paging,
    ) -> Result<Page<ScopeQuestionReport>> {
        let mut reader = self.config.read(person);
        let filter = Filter::all().maybe("status", asked.status).newest_first();
        let page: Page<ScopeQuestion> = reader.page(filter, paging).await?;
        let mut data = Vec::new();
        for question in page.data {
            data.push(report(&mut reader, person, question).await?);
        }
        Ok(Page { data, next_cursor: page.next_cursor })
    }

    /// Returns a scope question, and whether this person can answer it.
    pub async fn scope_question(
        &self,
        person: &Person,
        id: QuestionId,
    ) -> Result<ScopeQuestionReport> {
        let mut reader = self.config.read(person);
        let question: ScopeQuestion = reader.get(&id).await?;
        report(&mut reader, person, question).await
    }

    /// Counts the questions that this person can answer.
    pub(crate) async fn questions_for(&self, person: &Person) -> Result<usize> {
        let (mut reader, mut count) = (self.config.read(person), 0);
        let pending = Filter::by("status", &QuestionStatus::Pending);
        for question in reader.all::<ScopeQuestion>(pending).await? {
            count += usize::from(is_asked(&mut reader, person, &question).await?);
        }
        Ok(count)
    }

    /// Opens a question, unless one is open already or the connector is no longer locked.
    pub(crate) async fn ask_for_scope(
        &self,
        caller: &Caller,
        run: &Run,
        connector: &Connector,
    ) -> Result<()> {
        let mut change = self.store.change(caller.tenant, caller.actor()).await?;
        let hired = Filter::by("project_id", &run.project_id).and("agent_id", &run.agent_id);
        let is_locked =
            |it: &Engagement| it.connector(&connector.slug).is_some_and(|it| it.scope.is_empty());
        let Some(engagement) = change.first::<Engagement>(hired).await?.filter(is_locked) else {
            return Ok(());
        };
        let same = pending_in(engagement.id).and("connector", &connector.slug);
        if change.count::<ScopeQuestion>(same).await? > 0 {
            return Ok(());
        }
        let project: Project = change.get(&engagement.project_id).await?;
        let question = ScopeQuestion {
            id: QuestionId::generate(),
            status: QuestionStatus::Pending,
            engagement_id: engagement.id,
            project_id: project.id,
            project_name: project.name,
            agent_id: run.agent_id,
            agent_name: caller.name.clone(),
            run_id: run.id,
            connector: connector.slug.clone(),
            connector_name: connector.name.clone(),
            hint: connector.system.scope().and_then(|settings| settings.hint.clone()),
            scope: Vec::new(),
            answered_by: None,
            created_at: change.now,
            answered_at: None,
        };
        change.create(&question).await?;
        let step = Step::new(run.id, StepType::ScopeRequested, SCOPE_REQUEST, change.now);
        let detail = Some(connector.slug.to_string());
        change.record_step(run, Step { detail, traceparent: caller.traceparent(), ..step }).await?;
        self.outbox.announce(&mut change, Notice::scope_requested(&question)).await?;
        Ok(change.commit().await?)
    }
}

/// Closes the questions that a changed engagement has answered, or no longer raises.
pub(crate) async fn settle(
    change: &mut Change,
    person: &Person,
    engagement: &Engagement,
) -> Result<()> {
    for mut question in change.all::<ScopeQuestion>(pending_in(engagement.id)).await? {
        match engagement.connector(&question.connector) {
            None => change.delete(&question).await?,
            Some(given) if given.scope.is_empty() => {}
            Some(given) => {
                (question.status, question.scope) = (QuestionStatus::Answered, given.scope.clone());
                (question.answered_by, question.answered_at) =
                    (Some(person.user.id), Some(change.now));
                change.update_unversioned("scope_question.answer", &question).await?;
                let run: Run = change.get(&question.run_id).await?;
                let values: Vec<&str> = given.scope.iter().map(|value| &**value).collect();
                let detail = Some(format!("{}: {}", given.slug, values.join(", ")));
                let step = Step::new(run.id, StepType::ScopeAnswered, SCOPE_REQUEST, change.now);
                change.record_step(&run, Step { detail, ..step }).await?;
            }
        }
    }
    Ok(())
}

/// Deletes an engagement's unanswered questions.
pub(crate) async fn withdraw(change: &mut Change, engagement: EngagementId) -> Result<()> {
    Ok(change.delete_all::<ScopeQuestion>(pending_in(engagement)).await?)
}

fn pending_in(engagement: EngagementId) -> Filter {
    Filter::by("status", &QuestionStatus::Pending).and("engagement_id", &engagement)
}

/// Returns a question and its connector, or refuses if this person cannot answer it now.
pub(crate) async fn open_to(
    reader: &mut Reader,
    person: &Person,
    id: QuestionId,
) -> Result<(ScopeQuestion, Connector)> {
    let question: ScopeQuestion = reader.get(&id).await?;
    if !is_asked(reader, person, &question).await? {
        let why = "Only an admin, the project's lead or the agent's supervisor answers this.";
        return Err(Code::Forbidden.because(why));
    } else if question.status != QuestionStatus::Pending {
        return Err(Code::WrongStatus.because("This question has been answered already."));
    }
    let connector: Connector = reader.one(Filter::by("slug", &question.connector)).await?;
    Ok((question, connector))
}

async fn is_asked(reader: &mut Reader, person: &Person, question: &ScopeQuestion) -> Result<bool> {
    let agent = reader.find::<Agent>(&question.agent_id).await?;
    let project = reader.find::<Project>(&question.project_id).await?;
    Ok(answers(person, agent.as_ref(), project.as_ref()))
}

/// Whether a person answers this agent's questions in this project.
pub(super) fn answers(person: &Person, agent: Option<&Agent>, project: Option<&Project>) -> bool {
    person.oversees(agent) || project.is_some_and(|project| person.leads(project))
}

async fn report(
    reader: &mut Reader,
    person: &Person,
    question: ScopeQuestion,
) -> Result<ScopeQuestionReport> {
    let can_answer =
        question.status == QuestionStatus::Pending && is_asked(reader, person, &question).await?;
    Ok(ScopeQuestionReport { question, can_answer })
}
