//! The tenant's agents, org nodes and projects, so that a page has names in place of ids.

use super::prelude::*;

pub struct Directory {
    pub agents: Vec<Agent>,
    pub nodes: Vec<OrgNode>,
    pub projects: Vec<Project>,
}

impl Directory {
    pub async fn load(visit: &Visit) -> Result<Self, Problem> {
        let mut agents: Vec<Agent> = visit.list_agents().all().await?;
        agents.sort_by_key(|agent| agent.name.to_lowercase());
        let nodes = visit.list_org_nodes().all().await?;
        Ok(Self { agents, nodes, projects: visit.list_projects().all().await? })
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
        self.agents.iter().map(|agent| (agent.id.to_string(), plain(&agent.name))).collect()
    }

    pub fn org_unit_choices(&self) -> Vec<Choice> {
        let path = |id| self.lineage(id).into_iter().map(plain).collect::<Vec<_>>().join(" › ");
        let mut all: Vec<Choice> =
            self.nodes.iter().map(|it| (it.id.to_string(), path(it.id))).collect();
        all.sort_by(|(_, one), (_, other)| one.cmp(other));
        all
    }

    fn lineage(&self, id: NodeId) -> Vec<&str> {
        let find = |id: NodeId| self.nodes.iter().find(|node| node.id == id);
        let upwards = std::iter::successors(find(id), |node| find(node.parent_id?));
        let mut names: Vec<&str> = upwards.map(|node| &*node.name).collect();
        names.reverse();
        names
    }
}
