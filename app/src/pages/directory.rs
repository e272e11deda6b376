//! The tenant's agents, org nodes and projects, so that a page has names in place of ids.

use std::collections::BTreeSet;

use bawwab_client::Request;
use serde::de::DeserializeOwned;

use super::prelude::*;

/// Past so many agents, listing them all is quicker than reading each.
const MOST_READ_SINGLY: usize = 50;

pub struct Directory {
    /// In the order of their names.
    pub agents: Vec<AgentSummary>,
    pub nodes: Vec<OrgNode>,
    pub projects: Vec<Project>,
    people: Vec<User>,
}

impl Directory {
    /// With every agent, for a page that offers a choice of them.
    pub async fn load(visit: &Visit) -> Result<Self, Problem> {
        Ok(Self::without_agents(visit).await?.with(visit.list_agent_summaries().await?.data))
    }

    pub async fn without_agents(visit: &Visit) -> Result<Self, Problem> {
        let (nodes, projects) = (visit.list_org_nodes().all(), visit.list_projects().all());
        let (nodes, projects) = (nodes.await?, projects.await?);
        Ok(Self { agents: Vec::new(), nodes, people: Vec::new(), projects })
    }

    /// With the agents that a page names.
    pub async fn naming(visit: &Visit, ids: BTreeSet<AgentId>) -> Result<Self, Problem> {
        if ids.len() > MOST_READ_SINGLY {
            return Self::load(visit).await;
        }
        let mut agents = Vec::from_iter(whole_agents(visit, ids).await?.iter().map(Into::into));
        agents.sort_by_cached_key(|agent: &AgentSummary| agent.name.to_lowercase());
        Ok(Self::without_agents(visit).await?.with(agents))
    }

    /// With the agents that are in an org unit or under it.
    pub async fn under(visit: &Visit, top: NodeId) -> Result<Self, Problem> {
        let agents = visit.list_agent_summaries().param("under", top).await?.data;
        Ok(Self::without_agents(visit).await?.with(agents))
    }

    fn with(self, agents: Vec<AgentSummary>) -> Self {
        Self { agents, ..self }
    }

    /// A link to the agent, unless it has been deleted.
    pub fn agent(&self, id: AgentId) -> Html {
        match self.agents.iter().find(|agent| agent.id == id) {
            Some(agent) => link(format!("/agents/{id}"), name(&agent.name)),
            None => say!("deleted-one"),
        }
    }

    /// A link to the project, unless there is none or it has been deleted.
    pub fn project(&self, id: Option<ProjectId>) -> Html {
        match self.projects.iter().find(|project| Some(project.id) == id) {
            Some(project) => link(format!("/projects/{}", project.id), name(&project.name)),
            None if id.is_some() => say!("deleted-one"),
            None => say!("project-none"),
        }
    }

    /// Reads the emails of the people for whom some calls were made.
    pub async fn with_people(
        mut self,
        visit: &Visit,
        ids: impl IntoIterator<Item = UserId>,
    ) -> Result<Self, Problem> {
        for id in BTreeSet::from_iter(ids) {
            self.people.extend(unless_deleted(visit.read_user(id)).await?);
        }
        Ok(self)
    }

    /// A link to a person's calls, unless they have been deleted.
    pub fn person(&self, id: UserId) -> Html {
        match self.people.iter().find(|user| user.id == id) {
            Some(user) => link(format!("/calls?user_id={id}"), name(&user.email)),
            None => say!("deleted-one"),
        }
    }

    /// An agent, and the person whom it acted for.
    pub fn caller(&self, agent: AgentId, user: Option<UserId>) -> Html {
        dotted([self.agent(agent)].into_iter().chain(user.map(|id| self.person(id))))
    }

    /// "Finance › Payables", or the whole organisation for `None`.
    pub fn node(&self, id: Option<NodeId>) -> Html {
        match id {
            Some(id) => joined(self.lineage(id).into_iter().map(name), " › ".to_owned()),
            None => say!("whole-tenant"),
        }
    }

    /// Whom a grant or an approval policy is on.
    pub fn subject(&self, agent: Option<AgentId>, node: Option<NodeId>) -> Html {
        agent.map_or_else(|| self.node(node), |agent| self.agent(agent))
    }

    pub fn agent_choices(&self) -> Vec<Choice> {
        let namesakes = self.agents.chunk_by(|one, next| one.name == next.name);
        let choices = namesakes.flat_map(|all| {
            all.iter().map(move |agent| {
                let place = agent.node_id.filter(|_| all.len() > 1).map(|id| self.path_of(id));
                let paused = (agent.status == AgentStatus::Paused).then(|| word(agent.status));
                let parts = [plain(&agent.name)].into_iter().chain(place).chain(paused);
                (agent.id.to_string(), Vec::from_iter(parts).join(" · "))
            })
        });
        told_apart(choices.collect())
    }

    /// The org units, and then the agents.
    pub fn subject_choices(&self) -> Vec<Choice> {
        let agents =
            self.agent_choices().into_iter().map(|(id, name)| (id, t!("the-agent", name = name)));
        self.org_unit_choices().into_iter().chain(agents).collect()
    }

    pub fn org_unit_choices(&self) -> Vec<Choice> {
        let mut all: Vec<Choice> =
            self.nodes.iter().map(|it| (it.id.to_string(), self.path_of(it.id))).collect();
        all.sort_by(|(_, one), (_, other)| one.cmp(other));
        all
    }

    fn path_of(&self, id: NodeId) -> String {
        self.lineage(id).into_iter().map(plain).collect::<Vec<_>>().join(" › ")
    }

    fn lineage(&self, id: NodeId) -> Vec<&str> {
        let find = |id: NodeId| self.nodes.iter().find(|node| node.id == id);
        let upwards = std::iter::successors(find(id), |node| find(node.parent_id?));
        let mut names: Vec<&str> = upwards.map(|node| &*node.name).collect();
        names.reverse();
        names
    }
}

/// Reads these agents with their manifests. It leaves out any that has been deleted.
pub async fn whole_agents(visit: &Visit, ids: BTreeSet<AgentId>) -> Result<Vec<Agent>, Problem> {
    let mut agents = Vec::new();
    if ids.len() > MOST_READ_SINGLY {
        agents = visit.list_agents().all().await?;
        agents.retain(|agent| ids.contains(&agent.id));
    } else {
        for id in ids {
            agents.extend(unless_deleted(visit.read_agent(id)).await?);
        }
    }
    Ok(agents)
}

async fn unless_deleted<T: DeserializeOwned + 'static>(
    read: Request<T>,
) -> Result<Option<T>, Problem> {
    match read.await.map_err(Problem::from) {
        Err(problem) if problem.code == Code::NotFound => Ok(None),
        row => row.map(Some),
    }
}
