//! Which rules and agents have to do with one connector.

use std::collections::{BTreeSet, HashSet};

use bawwab_model::{Agent, Effect, Grant, HitlRule, Mentions, NodeId, Pattern};

use super::{Config, ConnectorState, Rules};

impl Config {
    /// Lists whatever names the connector, oldest first.
    pub fn mentions(&self, state: &ConnectorState) -> Mentions {
        let slug = &state.connector.slug;
        let names = |pattern: &Pattern| pattern.head() == Some(slug);
        let in_rules = |rules: &[HitlRule]| rules.iter().any(|rule| names(&rule.tool_pattern));
        let pins = |it: &Grant| it.connection_id.is_some_and(|id| state.connection(id).is_some());

        let on_units = self.nodes.values().map(|(_, rules)| rules);
        let on_agents = self.agents.values().map(|it| &it.rules);
        let (mut grants, mut approval_policies) = (Vec::new(), Vec::new());
        for rules in on_agents.chain(on_units).chain([&self.tenant.1]) {
            let granting = rules.grants.iter().filter(|it| names(&it.tool_pattern) || pins(it));
            grants.extend(granting.cloned());
            approval_policies
                .extend(rules.policies.iter().filter(|it| names(&it.tool_pattern)).cloned());
        }
        grants.sort_by_key(|it| it.id);
        approval_policies.sort_by_key(|it| it.id);

        let agents = self.agents().filter(|it| it.names_connector(slug));
        let units = self.nodes.values().filter(|(node, _)| in_rules(&node.hitl_rules));
        let engagements = self.agents.values().flat_map(|it| it.engagements.values());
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
        let could_reach = |rules: &Rules| {
            let mut allows = rules.grants.iter().filter(|it| it.effect == Effect::Allow);
            allows.any(|it| it.tool_pattern.head().is_none_or(|it| it == slug || !self.is_slug(it)))
        };
        let inherits = |id: &&NodeId| self.upwards(Some(**id)).any(|(_, rules)| could_reach(rules));
        let units: HashSet<&NodeId> = self.nodes.keys().filter(inherits).collect();
        let is_tenant_wide = could_reach(&self.tenant.1);
        let reached = self.agents.values().filter(|it| {
            is_tenant_wide
                || it.agent.node_id.is_some_and(|id| units.contains(&id))
                || could_reach(&it.rules)
        });
        let mut agents: Vec<&Agent> = reached.map(|it| &it.agent).collect();
        agents.sort_unstable_by_key(|agent| agent.id);
        agents
    }
}

fn in_order<T: Ord>(ids: impl Iterator<Item = T>) -> Vec<T> {
    BTreeSet::from_iter(ids).into_iter().collect()
}
