//! Engagements: hiring an agent, changing what it was given, and ending that.

use std::sync::Arc;

use bawwab_model::{
    Agent, AgentId, Code, Connector, EngagedConnector, Engagement, EngagementId, EngagementPatch,
    FieldError, Flaw, Name, NewEngagement, Page, Paging, Project, ProjectId, QuestionId,
    ScopeAnswer, ScopeQuestionReport, Token,
};
use bawwab_policy::scope;
use bawwab_store::{Change, Filter, Reader};

use crate::{
    approvals::{
        Approvals,
        questions::{self, open_to},
    },
    config::{
        ConfigService,
        references::{between, referred},
    },
    identity::Person,
    result::Result,
};

/// Lists a project's engagements.
pub async fn list_engagements(
    config: &Arc<ConfigService>,
    person: &Person,
    project: ProjectId,
    paging: &Paging,
) -> Result<Page<Engagement>> {
    let mut reader = config.read(person);
    reader.get::<Project>(&project).await?;
    reader.page(Filter::by("project_id", &project), paging).await
}

/// Hires an agent into a project, with connectors and their scopes. Only an admin or the project's
/// lead may.
pub async fn hire(
    config: &Arc<ConfigService>,
    person: &Person,
    project: ProjectId,
    new: NewEngagement,
) -> Result<Engagement> {
    let mut change = change_as_lead(config, person, project).await?;
    referred::<Agent>(&mut change, "agent_id", Some(new.agent_id)).await?;
    if change.count::<Engagement>(between(project, new.agent_id)).await? > 0 {
        let why = "This project has hired this agent already. Change that engagement.";
        return Err(Code::AlreadyExists.because(why));
    }
    let connectors = cleaned(&mut change, new.connectors).await?;
    let engagement = begin(&mut change, project, new.agent_id, connectors).await?;
    config.apply(change).await.and(Ok(engagement))
}

/// Replaces an engagement's connectors and scopes, and closes the questions that this answers.
pub async fn update_engagement(
    config: &Arc<ConfigService>,
    person: &Person,
    project: ProjectId,
    id: EngagementId,
    patch: EngagementPatch,
) -> Result<Engagement> {
    let mut change = change_as_lead(config, person, project).await?;
    let own = Filter::by("id", &id).and("project_id", &project);
    let mut engagement: Engagement = change.one(own).await?;
    if let Some(connectors) = patch.connectors {
        engagement.connectors = cleaned(&mut change, connectors).await?;
    }
    save(&mut change, person, &mut engagement).await?;
    config.apply(change).await.and(Ok(engagement))
}

/// Ends an engagement. The agent's tokens of this project are revoked, so that hiring it again
/// revives none.
pub async fn end_engagement(
    config: &Arc<ConfigService>,
    approvals: &Arc<Approvals>,
    person: &Person,
    project: ProjectId,
    id: EngagementId,
) -> Result<()> {
    let mut change = change_as_lead(config, person, project).await?;
    let own = Filter::by("id", &id).and("project_id", &project);
    let engagement: Engagement = change.one(own.clone()).await?;
    end_engagements(approvals, &mut change, own).await?;
    change.delete_all::<Token>(between(project, engagement.agent_id)).await?;
    config.apply(change).await.map(drop)
}

/// Deletes engagements and their open questions. Their held calls are cancelled, so that hiring the
/// agent again revives none.
pub(crate) async fn end_engagements(
    approvals: &Arc<Approvals>,
    change: &mut Change,
    which: Filter,
) -> Result<()> {
    for engagement in change.all::<Engagement>(which).await? {
        let calls = between(engagement.project_id, engagement.agent_id);
        approvals.cancel_calls(change, calls, "The agent's engagement ended").await?;
        questions::withdraw(change, engagement.id).await?;
        change.delete(&engagement).await?;
    }
    Ok(())
}

async fn change_as_lead(
    config: &Arc<ConfigService>,
    person: &Person,
    project: ProjectId,
) -> Result<Change> {
    let mut change = config.change(person).await?;
    let project: Project = change.get(&project).await?;
    match person.leads(&project) {
        true => Ok(change),
        false => Err(Code::Forbidden.because("Only an admin or the project's lead does this.")),
    }
}

/// Answers a scope question, by adding the scope to the agent's engagement.
pub async fn answer_question(
    config: &Arc<ConfigService>,
    approvals: &Arc<Approvals>,
    person: &Person,
    id: QuestionId,
    answer: ScopeAnswer,
) -> Result<ScopeQuestionReport> {
    let mut change = config.change(person).await?;
    let (question, connector) = open_to(&mut change, person, id).await?;
    let scope = scope::clean(connector.system.scope(), &answer.scope, "scope")?;
    if scope.is_empty() {
        return Err(Flaw::Required.at("scope").into());
    }
    let given = EngagedConnector { slug: connector.slug, scope };
    give(&mut change, person, question.project_id, question.agent_id, given).await?;
    config.apply(change).await?;
    approvals.scope_question(person, id).await
}

/// Adds a connector and clean scope values to what an agent has in a project, hiring it if need be.
pub(crate) async fn give(
    change: &mut Change,
    person: &Person,
    project: ProjectId,
    agent: AgentId,
    given: EngagedConnector,
) -> Result<()> {
    let Some(before) = change.first::<Engagement>(between(project, agent)).await? else {
        return begin(change, project, agent, vec![given]).await.map(drop);
    };
    let mut engagement = before.clone();
    match engagement.connectors.iter_mut().find(|had| had.slug == given.slug) {
        Some(had) => {
            let added: Vec<Name> =
                given.scope.into_iter().filter(|value| !had.scope.contains(value)).collect();
            had.scope.extend(added);
        }
        None => engagement.connectors.push(given),
    }
    if engagement == before { Ok(()) } else { save(change, person, &mut engagement).await }
}

async fn begin(
    change: &mut Change,
    project_id: ProjectId,
    agent_id: AgentId,
    connectors: Vec<EngagedConnector>,
) -> Result<Engagement> {
    let (id, created_at) = (EngagementId::generate(), change.now);
    let engagement = Engagement { id, project_id, agent_id, connectors, created_at, version: 1 };
    change.create(&engagement).await?;
    Ok(engagement)
}

async fn save(change: &mut Change, person: &Person, engagement: &mut Engagement) -> Result<()> {
    change.update(engagement).await?;
    questions::settle(change, person, engagement).await
}

async fn cleaned(
    reader: &mut Reader,
    typed: Vec<EngagedConnector>,
) -> Result<Vec<EngagedConnector>> {
    let mut connectors: Vec<EngagedConnector> = Vec::new();
    for (place, EngagedConnector { slug, scope: values }) in typed.into_iter().enumerate() {
        let field = |name: &str| format!("connectors[{place}].{name}");
        if connectors.iter().any(|earlier| earlier.slug == slug) {
            return Err(FieldError::invalid(field("slug"), "is named twice").into());
        }
        let connector = reader.first::<Connector>(Filter::by("slug", &slug)).await?;
        let connector = connector.ok_or_else(|| Flaw::NotFound.at(field("slug")))?;
        let scope = scope::clean(connector.system.scope(), &values, &field("scope"))?;
        connectors.push(EngagedConnector { slug, scope });
    }
    Ok(connectors)
}
