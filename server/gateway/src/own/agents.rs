//! The agents that a person may use.

use std::{collections::HashMap, sync::Arc};

use bawwab_model::{
    Address, AgentStatus, Name, OwnAccess, Principal, Project, ProjectId, SignOn, UsableAgent,
};
use bawwab_store::Filter;

use crate::{
    config::ConfigService,
    identity::{InPerson, Person},
    result::Result,
    sign_in::identify::is_linked,
};

/// Returns the URL for a person's client, and what they can use there.
pub async fn own_access(
    config: &Arc<ConfigService>,
    public_url: &Address,
    me: &InPerson,
) -> Result<OwnAccess> {
    let mut reader = config.read(me);
    let can_link_identity = match reader.find::<SignOn>(&me.tenant).await? {
        Some(sign_on) => !is_linked(&mut reader, &sign_on, me.user.id).await?,
        None => false,
    };
    Ok(OwnAccess {
        mcp_url: public_url.link("/mcp"),
        agents: usable_agents(config, me).await?,
        can_link_identity,
    })
}

/// Lists the active agents that admit a person, each outside any project and in each that has hired
/// it. An agent that gives nothing outside its projects is listed only in them.
pub(crate) async fn usable_agents(
    config: &ConfigService,
    person: &Person,
) -> Result<Vec<UsableAgent>> {
    let snapshot = config.latest_snapshot(person.tenant).await?;
    let projects: Vec<Project> = config.read(person).all(Filter::all()).await?;
    let names: HashMap<ProjectId, Name> = projects.into_iter().map(|it| (it.id, it.name)).collect();
    let mut usable = Vec::new();
    for agent in snapshot
        .config
        .agents()
        .filter(|it| it.status == AgentStatus::Active && it.admits(&person.user.roles))
    {
        let within = |project_id: Option<ProjectId>| UsableAgent {
            agent_id: agent.id,
            agent_name: agent.name.clone(),
            project_id,
            project_name: project_id.and_then(|id| names.get(&id).cloned()),
            connectors: snapshot.config.usable(Principal {
                tenant: person.tenant,
                agent_id: agent.id,
                project_id,
                user_id: Some(person.user.id),
            }),
        };
        let in_projects: Vec<UsableAgent> =
            snapshot.config.projects_of(agent.id).map(Some).map(within).collect();
        usable.extend(
            Some(within(None)).filter(|it| in_projects.is_empty() || !it.connectors.is_empty()),
        );
        usable.extend(in_projects);
    }
    usable.sort_by_cached_key(|it| {
        (it.agent_name.to_string(), it.agent_id, it.project_name.as_deref().map(str::to_owned))
    });
    Ok(usable)
}
