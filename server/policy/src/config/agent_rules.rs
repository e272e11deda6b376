//! The rules that reach an agent: its own, those of its org units, and the tenant's.

use bawwab_model::{
    AgentId, ApprovalPolicy, EngagedConnector, Grant, HitlRule, Level, Manifest, NodeId, NodeKind,
};

use super::{AgentState, ByPattern, Config, Rules};

/// The most rule levels: an agent, its unit, section and department, and the tenant.
const MOST_LEVELS: usize = 5;

/// One of an agent's manifests, and the levels whose rules reach it, nearest first.
pub(crate) struct AgentRules<'a> {
    pub config: &'a Config,
    pub manifest: &'a Manifest,
    pub levels: Vec<RuleLevel<'a>>,
    /// In a project, the connectors that the agent was given there.
    pub given: Option<&'a [EngagedConnector]>,
}

/// The rules written on one agent, on one org unit or on the tenant.
pub(crate) struct RuleLevel<'a> {
    pub level: Level,
    pub node_id: Option<NodeId>,
    pub grants: &'a ByPattern<Grant>,
    pub policies: &'a ByPattern<ApprovalPolicy>,
    pub hitl: &'a [HitlRule],
}

impl Rules {
    fn rule_level<'a>(
        &'a self,
        level: Level,
        node_id: Option<NodeId>,
        hitl: &'a [HitlRule],
    ) -> RuleLevel<'a> {
        RuleLevel { level, node_id, grants: &self.grants, policies: &self.policies, hitl }
    }
}

impl Config {
    /// The agent's rules under its published manifest.
    pub(crate) fn published_rules(&self, agent: AgentId) -> Option<AgentRules<'_>> {
        self.agent_rules(agent, &self.agent(agent)?.published.as_ref()?.manifest)
    }

    pub(crate) fn agent_rules<'a>(
        &'a self,
        agent: AgentId,
        manifest: &'a Manifest,
    ) -> Option<AgentRules<'a>> {
        let AgentState { agent, rules, .. } = self.agents.get(&agent)?;
        let mut agent_rules = self.inherited_rules(agent.node_id, manifest);
        agent_rules.levels.insert(0, rules.rule_level(Level::Agent, None, &manifest.hitl.rules));
        Some(agent_rules)
    }

    /// The rules that any agent in this org unit inherits.
    pub(crate) fn inherited_rules<'a>(
        &'a self,
        node: Option<NodeId>,
        manifest: &'a Manifest,
    ) -> AgentRules<'a> {
        let mut levels = Vec::with_capacity(MOST_LEVELS);
        for (node, rules) in self.upwards(node) {
            levels.push(rules.rule_level(level_of(node.kind), Some(node.id), &node.hitl_rules));
        }
        let (hitl, rules) = &*self.tenant;
        levels.push(rules.rule_level(Level::Tenant, None, hitl));
        AgentRules { config: self, manifest, levels, given: None }
    }
}

fn level_of(kind: NodeKind) -> Level {
    match kind {
        NodeKind::Department => Level::Department,
        NodeKind::Section => Level::Section,
        NodeKind::Unit => Level::Unit,
    }
}
