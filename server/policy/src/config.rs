//! One tenant's configuration, indexed for deciding calls.

mod agent_rules;
mod by_head;
mod mentions;
mod people;
mod rules;
mod state;
mod toolset;

use std::{collections::HashMap, hash::Hash, iter, sync::Arc};

use bawwab_model::{
    Agent, AgentId, AgentStatus, ApprovalPolicy, ConnectorId, Engagement, Grant, HitlRule, NodeId,
    OrgNode, ProjectId, Slug, Stop, UserId,
};
use rpds::HashTrieMapSync;

use self::{by_head::AgentsByHead, toolset::Toolset};

pub(crate) use self::{
    agent_rules::{AgentRules, RuleLevel},
    rules::ByPattern,
    toolset::{Listing, Reviewed},
};
pub use self::{
    people::Member,
    rules::Rules,
    state::{ConnectionState, ConnectorState, LastInspection},
};

/// Everything that a [`Config`] is made from.
#[derive(Debug, Clone, Default)]
pub struct Parts {
    pub hitl_rules: Vec<HitlRule>,
    pub nodes: Vec<OrgNode>,
    pub agents: Vec<Agent>,
    pub grants: Vec<Grant>,
    pub policies: Vec<ApprovalPolicy>,
    pub connectors: Vec<ConnectorState>,
    pub engagements: Vec<Engagement>,
}

/// One tenant's configuration, which decides its calls. A clone copies nothing, and goes on sharing
/// whatever is not replaced in it.
#[derive(Debug, Clone, Default)]
pub struct Config {
    tenant: Arc<(Vec<HitlRule>, Rules)>,
    pub(crate) stops: Arc<[Stop]>,
    nodes: HashTrieMapSync<NodeId, (OrgNode, Rules)>,
    agents: HashTrieMapSync<AgentId, AgentState>,
    by_head: AgentsByHead,
    people: HashTrieMapSync<UserId, Member>,
    by_id: HashTrieMapSync<ConnectorId, Arc<Toolset>>,
    by_slug: HashTrieMapSync<String, Arc<Toolset>>,
}

#[derive(Debug, Clone)]
struct AgentState {
    agent: Agent,
    rules: Rules,
    engagements: HashMap<ProjectId, Engagement>,
}

impl Config {
    /// Indexes a whole configuration.
    pub fn new(parts: Parts) -> Self {
        let mut grants = grouped(parts.grants, |it| level(it.agent_id, it.node_id));
        let mut policies = grouped(parts.policies, |it| level(it.agent_id, it.node_id));
        let mut engagements = grouped(parts.engagements, |it| it.agent_id);
        let mut rules_on = |agent: Option<AgentId>, node: Option<NodeId>| {
            let grants = grants.remove(&(agent, node)).unwrap_or_default();
            Rules::new(grants, policies.remove(&(agent, node)).unwrap_or_default())
        };

        let mut config = Self::default();
        config.put_tenant(parts.hitl_rules, rules_on(None, None));
        for node in parts.nodes {
            let rules = rules_on(None, Some(node.id));
            config.put_org_unit(node, rules);
        }
        for agent in parts.agents {
            let rules = rules_on(Some(agent.id), None);
            let engagements = engagements.remove(&agent.id).unwrap_or_default();
            config.put_agent(agent, rules, engagements);
        }
        for connector in parts.connectors {
            config.put_connector(connector);
        }
        config
    }

    /// Replaces the tenant-wide approval rules, grants and approval policies.
    pub fn put_tenant(&mut self, hitl_rules: Vec<HitlRule>, rules: Rules) {
        self.tenant = Arc::new((hitl_rules, rules));
    }

    /// Replaces the stops that are in force.
    pub fn put_stops(&mut self, stops: Vec<Stop>) {
        self.stops = stops.into();
    }

    /// Lifts every stop, and resumes every paused agent.
    pub fn lift_stops_and_pauses(&mut self) {
        self.put_stops(Vec::new());
        let paused = self.agents().filter(|it| it.status == AgentStatus::Paused).map(|it| it.id);
        for id in Vec::from_iter(paused) {
            self.agents
                .get_mut(&id)
                .into_iter()
                .for_each(|it| it.agent.status = AgentStatus::Active);
        }
    }

    /// Adds or replaces an org unit, with the rules on it.
    pub fn put_org_unit(&mut self, node: OrgNode, rules: Rules) {
        self.nodes.insert_mut(node.id, (node, rules));
    }

    /// Removes an org unit, with the rules on it.
    pub fn remove_org_unit(&mut self, id: NodeId) {
        self.nodes.remove_mut(&id);
    }

    /// Adds or replaces an agent, with its rules and engagements.
    pub fn put_agent(&mut self, agent: Agent, rules: Rules, engagements: Vec<Engagement>) {
        let engagements = engagements.into_iter().map(|it| (it.project_id, it)).collect();
        let (id, state) = (agent.id, AgentState { agent, rules, engagements });
        self.by_head.update(id, self.agents.get(&id), Some(&state));
        self.agents.insert_mut(id, state);
    }

    /// Removes an agent, with its rules and engagements.
    pub fn remove_agent(&mut self, id: AgentId) {
        self.by_head.update(id, self.agents.get(&id), None);
        self.agents.remove_mut(&id);
    }

    /// Adds or replaces a connector. Its unchanged tools keep their compiled schemas.
    pub fn put_connector(&mut self, state: ConnectorState) {
        let (id, slug) = (state.connector.id, state.connector.slug.to_string());
        let previous = self.by_id.get(&id).map(Arc::as_ref);
        let toolset = Arc::new(Toolset::new(Arc::new(state), previous));
        self.remove_connector(id);
        self.by_id.insert_mut(id, toolset.clone());
        self.by_slug.insert_mut(slug, toolset);
    }

    /// Removes a connector, with its tools and connections.
    pub fn remove_connector(&mut self, id: ConnectorId) {
        let Some(slug) = self.connector(id).map(|it| it.connector.slug.to_string()) else { return };
        self.by_id.remove_mut(&id);
        // Its successor may have taken the slug already.
        if self.toolset(&slug).is_some_and(|it| it.owner.connector.id == id) {
            self.by_slug.remove_mut(slug.as_str());
        }
    }

    /// Finds an agent, whatever its status.
    pub fn agent(&self, id: AgentId) -> Option<&Agent> {
        self.agents.get(&id).map(|state| &state.agent)
    }

    /// Lists every agent, in no particular order.
    pub fn agents(&self) -> impl Iterator<Item = &Agent> {
        self.agents.values().map(|state| &state.agent)
    }

    /// Finds the agent's engagement in a project.
    pub fn engagement(&self, agent: AgentId, project: ProjectId) -> Option<&Engagement> {
        self.agents.get(&agent)?.engagements.get(&project)
    }

    /// Lists the projects that have hired the agent, in no particular order.
    pub fn projects_of(&self, agent: AgentId) -> impl Iterator<Item = ProjectId> {
        self.agents.get(&agent).into_iter().flat_map(|state| state.engagements.keys().copied())
    }

    /// Whether there is such an org unit.
    pub(crate) fn has_org_unit(&self, id: NodeId) -> bool {
        self.nodes.contains_key(&id)
    }

    /// Whether the agent is in the org unit `node`, or in one below it.
    pub fn sits_under(&self, agent: &Agent, node: NodeId) -> bool {
        self.upwards(agent.node_id).any(|(above, _)| above.id == node)
    }

    /// Finds a connector, with its tools and connections.
    pub fn connector(&self, id: ConnectorId) -> Option<&Arc<ConnectorState>> {
        self.by_id.get(&id).map(|toolset| &toolset.owner)
    }

    /// Lists every connector, in no particular order.
    pub fn connectors(&self) -> impl Iterator<Item = &Arc<ConnectorState>> {
        self.by_id.values().map(|toolset| &toolset.owner)
    }

    /// Whether `text` is a connector's slug or a reserved one.
    pub fn is_slug(&self, text: &str) -> bool {
        self.toolset(text).is_some() || Slug::RESERVED.contains(&text)
    }

    fn toolset(&self, slug: &str) -> Option<&Toolset> {
        self.by_slug.get(slug).map(Arc::as_ref)
    }

    /// An org unit, then each above it.
    fn upwards(&self, from: Option<NodeId>) -> impl Iterator<Item = &(OrgNode, Rules)> {
        let node = move |id: Option<NodeId>| self.nodes.get(&id?);
        iter::successors(node(from), move |(below, _)| node(below.parent_id))
    }
}

/// A rule that names an agent is the agent's.
fn level(agent: Option<AgentId>, node: Option<NodeId>) -> (Option<AgentId>, Option<NodeId>) {
    (agent, node.filter(|_| agent.is_none()))
}

fn grouped<T, K: Eq + Hash>(rows: Vec<T>, key: impl Fn(&T) -> K) -> HashMap<K, Vec<T>> {
    let mut groups = HashMap::<K, Vec<T>>::new();
    for row in rows {
        groups.entry(key(&row)).or_default().push(row);
    }
    groups
}
