//! The rules that reach an agent: its own, those of its org units, and the tenant's.

use std::borrow::Cow;

use bawwab_model::{
    AgentId, ApprovalPolicy, Effect, EngagedConnector, Grant, HitlRule, Level, Manifest, NodeId,
    NodeKind, Role, Roles,
};

use super::{AgentState, ByPattern, Config, Rules};

/// The most rule levels: an agent, its unit, section and department, and the tenant.
const MOST_LEVELS: usize = 5;

/// One of an agent's manifests, and the levels whose rules reach it, nearest first.
#[derive(Clone)]
pub(crate) struct AgentRules<'a> {
    pub config: &'a Config,
    pub manifest: &'a Manifest,
    pub levels: Vec<RuleLevel<'a>>,
    /// In a project, the connectors that the agent was given there.
    pub given: Option<&'a [EngagedConnector]>,
    /// The roles of the call's person. A service agent's calls have no person.
    pub roles: Option<Cow<'a, Roles>>,
}

/// The rules written on one agent, on one org unit or on the tenant.
#[derive(Clone)]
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
        agent_rules.roles = agent.people.as_ref().map(|_| Cow::default());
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
        AgentRules { config: self, manifest, levels, given: None, roles: None }
    }
}

impl AgentRules<'_> {
    /// Whether a rule with this `role` applies to the call's person.
    pub(crate) fn has_role(&self, role: Option<&Role>) -> bool {
        role.is_none_or(|role| self.roles.as_ref().is_some_and(|roles| roles.has(role)))
    }

    /// Takes the person to have each role that an allow names, and `also`. That shows what an agent
    /// for people can reach for anyone.
    pub(crate) fn for_anyone(self, also: Option<&Role>) -> Self {
        let grants = self.levels.iter().flat_map(|rule_level| rule_level.grants.iter());
        let allowed = grants.filter(|it| it.effect == Effect::Allow).flat_map(|it| &it.role);
        let roles = || Cow::Owned(Roles(allowed.chain(also).cloned().collect()));
        Self { roles: self.roles.is_some().then(roles), ..self }
    }
}

fn level_of(kind: NodeKind) -> Level {
    match kind {
        NodeKind::Department => Level::Department,
        NodeKind::Section => Level::Section,
        NodeKind::Unit => Level::Unit,
    }
}
