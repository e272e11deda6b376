//! Making, changing and deleting agents.

use std::sync::Arc;

use bawwab_model::{
    Agent, AgentId, AgentPatch, AgentSummary, AgentSummaryQuery, ApprovalPolicy, Code,
    EffectiveConfig, EffectiveConfigQuery, Flaw, Grant, HitlRule, ManifestVersion, NewAgent,
    OrgNode, Page, Principal, Problem, Project, RegisteredClient, Stop, User, Workflow,
};
use bawwab_policy::Among;
use bawwab_store::{Change, Filter, Reader};

use crate::{
    admin::{
        edit::{refuse_if_used_by, set},
        people::leaving::end_access_to_agent,
        projects::engagements::end_engagements,
    },
    approvals::Approvals,
    config::{
        ConfigService,
        references::{check_chosen_person, referred},
    },
    identity::{Admin, Person},
    result::Result,
};

/// Lists the agents without their manifests, in the order of their names.
pub async fn list_agent_summaries(
    config: &Arc<ConfigService>,
    person: &Person,
    AgentSummaryQuery { under }: AgentSummaryQuery,
) -> Result<Page<AgentSummary>> {
    let config = &config.latest_snapshot(person.tenant).await?.config;
    let agents = config.agents().filter(|it| under.is_none_or(|node| config.sits_under(it, node)));
    let mut data: Vec<AgentSummary> = agents.map(AgentSummary::from).collect();
    data.sort_by_cached_key(|agent| (agent.name.to_lowercase(), agent.id));
    Ok(Page { data, next_cursor: None })
}

/// Creates an agent. A manifest that comes with it becomes its draft.
pub async fn create_agent(
    config: &Arc<ConfigService>,
    admin: &Admin,
    new: NewAgent,
) -> Result<Agent> {
    let mut change = config.change(admin).await?;
    if let Some(manifest) = &new.manifest {
        config.snapshot_in(&mut change).await?.config.check_manifest(manifest, "manifest.")?;
    }
    let agent = add_agent(&mut change, admin, new).await?;
    config.apply(change).await.and(Ok(agent))
}

/// Changes an agent's name, status, people, org unit, supervisor or limits.
pub async fn update_agent(
    config: &Arc<ConfigService>,
    approvals: &Arc<Approvals>,
    admin: &Admin,
    id: AgentId,
    patch: AgentPatch,
) -> Result<Agent> {
    let mut change = config.change(admin).await?;
    let mut agent: Agent = change.get(&id).await?;
    set(&mut agent.name, patch.name);
    set(&mut agent.status, patch.status);
    set(&mut agent.node_id, patch.node_id);
    set(&mut agent.supervisor_id, patch.supervisor_id);
    set(&mut agent.hold_seconds, patch.hold_seconds);
    set(&mut agent.calls_per_minute, patch.calls_per_minute);
    let has_other_people = patch.people.as_ref().is_some_and(|people| *people != agent.people);
    set(&mut agent.people, patch.people);
    check_references(&mut change, &agent).await?;
    change.update(&mut agent).await?;
    if has_other_people {
        refuse_if_used_by::<Workflow>(&mut change, Filter::by("agent_id", &id)).await?;
        end_access_to_agent(approvals, &mut change, &agent).await?;
    }
    config.apply(change).await.and(Ok(agent))
}

/// Deletes an agent with its tokens, engagements and rules, and cancels its held calls. Its runs
/// and approvals stay on the record.
pub async fn delete_agent(
    config: &Arc<ConfigService>,
    approvals: &Arc<Approvals>,
    admin: &Admin,
    id: AgentId,
) -> Result<()> {
    let mut change = config.change(admin).await?;
    let agent: Agent = change.get(&id).await?;
    refuse_if_used_by::<Workflow>(&mut change, Filter::by("agent_id", &id)).await?;
    refuse_if_used_by::<RegisteredClient>(&mut change, Filter::by("agent_id", &id)).await?;
    approvals
        .cancel_calls(&mut change, Filter::by("agent_id", &id), "The agent was deleted")
        .await?;
    end_engagements(approvals, &mut change, Filter::by("agent_id", &id)).await?;
    change.delete_all::<Grant>(Filter::by("agent_id", &id)).await?;
    change.delete_all::<Stop>(Filter::by("agent_id", &id)).await?;
    change.delete_all::<ApprovalPolicy>(Filter::by("agent_id", &id)).await?;
    change.delete(&agent).await?;
    config.apply(change).await.map(drop)
}

/// Lists the tools that an agent is given and those withheld from it, with the reason for each.
pub async fn effective_config(
    config: &Arc<ConfigService>,
    admin: &Admin,
    id: AgentId,
    asked: EffectiveConfigQuery,
) -> Result<EffectiveConfig> {
    referred::<Project>(&mut config.read(admin), "project_id", asked.project_id).await?;
    let snapshot = config.latest_snapshot(admin.tenant).await?;
    let agent = snapshot.config.agent(id).ok_or_else(no_such_agent)?;
    let EffectiveConfigQuery { version, project_id, user_id, tool, related } = asked;
    let among =
        tool.as_deref().map_or(if related { Among::Related } else { Among::All }, Among::One);
    check_chosen_person(&mut config.read(admin), agent, user_id).await?;
    let principal = Principal { tenant: admin.tenant, agent_id: id, project_id, user_id };
    snapshot.config.effective_config(principal, version, among).ok_or_else(no_such_agent)
}

pub(super) fn no_such_agent() -> Problem {
    Code::NotFound.because("There is no such agent.")
}

async fn check_references(reader: &mut Reader, agent: &Agent) -> Result<()> {
    if agent.people.as_ref().is_some_and(|people| people.roles.0.is_empty()) {
        return Err(Flaw::Required.at("people.roles").into());
    }
    referred::<OrgNode>(reader, "node_id", agent.node_id).await?;
    referred::<User>(reader, "supervisor_id", Some(agent.supervisor_id)).await.map(drop)
}

/// Adds an agent to a change. Its supervisor is the admin unless another is named.
pub(crate) async fn add_agent(change: &mut Change, admin: &Admin, new: NewAgent) -> Result<Agent> {
    new.manifest
        .iter()
        .try_for_each(|it| HitlRule::check_all(&it.hitl.rules, "manifest.hitl.rules"))?;
    let agent = Agent {
        id: AgentId::generate(),
        name: new.name,
        status: new.status,
        people: new.people,
        node_id: new.node_id,
        supervisor_id: new.supervisor_id.unwrap_or(admin.user.id),
        hold_seconds: new.hold_seconds,
        calls_per_minute: new.calls_per_minute,
        draft: new.manifest.map(|manifest| ManifestVersion { version: 1, manifest }),
        published: None,
        created_at: change.now,
        version: 1,
    };
    check_references(change, &agent).await?;
    change.create(&agent).await?;
    Ok(agent)
}
