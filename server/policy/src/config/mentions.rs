//! Which rules and agents have to do with one connector.

use std::collections::{BTreeSet, HashSet};

use bawwab_model::{Agent, Effect, Grant, HitlRule, Mentions, NodeId, Pattern};

use super::{AgentState, Config, ConnectorState, Rules};

impl Config {
    /// Lists whatever names the connector, oldest first.
    pub fn mentions(&self, state: &ConnectorState) -> Mentions {
        let slug = &state.connector.slug;
        let names = |pattern: &Pattern| pattern.head() == Some(slug);
        let in_rules = |rules: &[HitlRule]| rules.iter().any(|rule| names(&rule.tool_pattern));
        let pins = |it: &Grant| it.connection_id.is_some_and(|id| state.connection(id).is_some());

        let on_units = self.nodes.values().map(|(_, rules)| rules);
        let near = self.agents_with_head(|head| head.is_none_or(|it| it == &**slug));
        let on_agents = near.iter().map(|it| &it.rules);
        let (mut grants, mut approval_policies) = (Vec::new(), Vec::new());
        for rules in on_agents.chain(on_units).chain([&self.tenant.1]) {
            let granting = rules.grants.iter().filter(|it| names(&it.tool_pattern) || pins(it));
            grants.extend(granting.cloned());
            approval_policies
                .extend(rules.policies.iter().filter(|it| names(&it.tool_pattern)).cloned());
        }
        grants.sort_by_key(|it| it.id);
        approval_policies.sort_by_key(|it| it.id);

        let agents = near.iter().map(|it| &it.agent).filter(|it| it.patterns().any(names));
        let units = self.nodes.values().filter(|(node, _)| in_rules(&node.hitl_rules));
        let engagements = near.iter().flat_map(|it| it.engagements.values());
        let given = engagements.filter(|it| it.connector(slug).is_some());
        Mentions {
            grants,
            approval_policies,
            agent_ids: in_order(agents.map(|it| it.id)),
            node_ids: in_order(units.map(|(node, _)| node.id)),
            project_ids: in_order(given.map(|it| it.project_id)),
            in_settings: in_rules(&self.tenant.0),
        }
    }

    /// Lists, oldest first, the agents that have an allow which could reach a tool of the connector.
    /// No other agent needs its rules tried on each of those tools.
    pub fn agents_in_reach_of(&self, slug: &str) -> Vec<&Agent> {
        let fits = |head: Option<&str>| head.is_none_or(|it| it == slug || !self.is_slug(it));
        let could_reach = |rules: &Rules| {
            rules.grants.iter().any(|it| it.effect == Effect::Allow && fits(it.tool_pattern.head()))
        };
        let inherits = |id: &&NodeId| self.upwards(Some(**id)).any(|(_, rules)| could_reach(rules));
        let units: HashSet<&NodeId> = self.nodes.keys().filter(inherits).collect();
        let is_tenant_wide = could_reach(&self.tenant.1);

        let by_own = self.agents_with_head(fits).into_iter().filter(|it| could_reach(&it.rules));
        let mut agents: Vec<&Agent> = by_own.map(|it| &it.agent).collect();
        if is_tenant_wide || !units.is_empty() {
            let is_under = |it: &Agent| it.node_id.is_some_and(|id| units.contains(&id));
            agents.extend(self.agents().filter(|it| is_tenant_wide || is_under(it)));
        }
        agents.sort_unstable_by_key(|agent| agent.id);
        agents.dedup_by_key(|agent| agent.id);
        agents
    }

    fn agents_with_head(&self, fits: impl Fn(Option<&str>) -> bool) -> Vec<&AgentState> {
        self.by_head.find(fits).into_iter().filter_map(|id| self.agents.get(id)).collect()
    }
}

fn in_order<T: Ord>(ids: impl Iterator<Item = T>) -> Vec<T> {
    BTreeSet::from_iter(ids).into_iter().collect()
}
