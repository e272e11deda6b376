//! The grants that let an agent use a whole connector.

use std::{collections::HashMap, sync::Arc};

use bawwab_model::{
    AgentId, Connector, ConnectorId, Drift, Effect, Grant, Level, Manifest, NamedAgent, NewGrant,
    Pattern, Slug, ToolPolicy,
};

use crate::{
    Config,
    config::{AgentRules, Listing},
    pattern::specificity,
};

const MOST_RECEIVERS: usize = 100;

/// The grants that would give an agent a whole connector, and the denies that bear on it.
#[derive(Debug, PartialEq)]
pub struct Plan {
    /// To be made on the agent.
    pub grants: Vec<NewGrant>,
    /// The denies on its org units and the tenant that name the connector or decide one of its
    /// tools.
    pub inherited_denies: Vec<Grant>,
}

/// Names the connector's reviewed tools that the published manifest lists and a grant allows.
pub fn tools(config: &Config, agent: AgentId, slug: &Slug) -> Vec<String> {
    let used = used(config, agent, Some(slug));
    used.into_iter().map(|listing| listing.name.clone()).collect()
}

/// Lists the connectors of which the agent has any such [`tools`].
pub fn connectors(config: &Config, agent: AgentId) -> Vec<ConnectorId> {
    let mut ids = Vec::from_iter(used(config, agent, None).iter().map(|it| it.owner.connector.id));
    ids.dedup();
    ids
}

fn used<'a>(config: &'a Config, agent: AgentId, of: Option<&Slug>) -> Vec<&'a Arc<Listing>> {
    let Some(agent_rules) = config.published_rules(agent) else { return Vec::new() };
    let agent_rules = agent_rules.for_anyone(None);
    let mut used = agent_rules.candidates_in(of);
    used.retain(|it| agent_rules.allowing_grant(it.named()).is_ok() && it.reviewed().is_some());
    used
}

/// Names those of the agent's [`tools`] that are reviewed as `read`, and that a rule holds or blocks.
pub fn restricted(config: &Config, agent: AgentId, connector: ConnectorId) -> Vec<String> {
    let Some(agent_rules) = config.published_rules(agent) else { return Vec::new() };
    let agent_rules = agent_rules.for_anyone(None);
    let restricted = config.listings_of(connector).filter(|listing| {
        listing.reviewed().is_some_and(|it| it.tool.policy == ToolPolicy::Read)
            && agent_rules.allowing_grant(listing.named()).is_ok()
            && !agent_rules.gate(listing.named(), ToolPolicy::Read).is_ok_and(|it| it.is_empty())
    });
    restricted.map(|listing| listing.name.clone()).collect()
}

/// Notes on each added or changed tool which agents would get it as soon as it is adopted.
pub fn note_receivers(config: &Config, connector: &Connector, drift: &mut Drift) {
    if drift.added.is_empty() && drift.changed.is_empty() {
        return;
    }
    let listings: HashMap<&str, _> =
        config.listings_of(connector.id).map(|it| (&*it.name, it)).collect();
    let mut agents = config.agents_in_reach_of(&connector.slug);
    agents.sort_by_key(|agent| &*agent.name);
    for agent in agents {
        let Some(agent_rules) = config.published_rules(agent.id) else { continue };
        let agent_rules = agent_rules.for_anyone(None);
        for tool in drift.added.iter_mut().chain(&mut drift.changed) {
            let listing =
                listings.get(&*tool.name).filter(|_| tool.given_to.len() < MOST_RECEIVERS);
            if let Some(grant) = listing.and_then(|it| agent_rules.allowing_grant(it.named()).ok())
            {
                tool.given_to.push(NamedAgent { id: agent.id, name: agent.name.clone() });
                tool.is_granted_by_name |= matches!(grant.tool_pattern, Pattern::Exact(_));
            }
        }
    }
}

/// Plans the allow for a whole connector, which yields to denies unless it is to override them.
pub fn plan(
    config: &Config,
    agent: AgentId,
    connector: &Connector,
    override_denies: bool,
) -> Option<Plan> {
    let no_manifest = Manifest::default();
    let agent_rules = config.agent_rules(agent, &no_manifest)?;
    let whole = NewGrant {
        agent_id: Some(agent),
        node_id: None,
        tool_pattern: Pattern::whole_connector(&connector.slug),
        effect: Effect::Allow,
        source: None,
        role: None,
        connection_id: None,
        yields_to_denies: !override_denies,
    };
    let mut grants =
        if override_denies { overriding(&agent_rules, connector, whole) } else { vec![whole] };
    let own = agent_rules.levels.first()?.grants;
    grants.retain(|new| !own.iter().any(|old| does_the_work_of(old, new)));

    let decided =
        config.listings_of(connector.id).filter_map(|it| agent_rules.deciding_grant(it.named()));
    let deciding = decided.filter(|(level, _)| *level != Level::Agent).map(|(_, grant)| grant);
    // These may be waiting for a tool that is yet to come.
    let inherited =
        agent_rules.levels.iter().skip(1).flat_map(|rule_level| rule_level.grants.iter());
    let naming = inherited.filter(|grant| grant.tool_pattern.head() == Some(&connector.slug));
    let mut inherited_denies: Vec<Grant> =
        deciding.chain(naming).filter(|grant| grant.effect == Effect::Deny).cloned().collect();
    inherited_denies.sort_by_key(|deny| deny.id);
    inherited_denies.dedup();
    Some(Plan { grants, inherited_denies })
}

/// Allows that beat inherited denies, but neither the agent's own nor a pinned connection. Where
/// `whole` would, tools are allowed one by one.
fn overriding(
    agent_rules: &AgentRules<'_>,
    connector: &Connector,
    whole: NewGrant,
) -> Vec<NewGrant> {
    let (mut exact, mut beats_own_deny) = (Vec::new(), false);
    for listing in agent_rules.config.listings_of(connector.id) {
        match agent_rules.deciding_grant(listing.named()) {
            Some((Level::Agent, deny)) if deny.effect == Effect::Deny => {
                beats_own_deny |=
                    specificity(&deny.tool_pattern) < specificity(&whole.tool_pattern);
            }
            decided => exact.push(NewGrant {
                tool_pattern: Pattern::Exact(listing.full_name.clone()),
                connection_id: decided.and_then(|(_, grant)| grant.connection_id),
                ..whole.clone()
            }),
        }
    }
    if beats_own_deny {
        return exact;
    }
    [whole].into_iter().chain(exact.into_iter().filter(|it| it.connection_id.is_some())).collect()
}

fn does_the_work_of(old: &Grant, new: &NewGrant) -> bool {
    (&old.tool_pattern, old.effect, old.source, old.connection_id)
        == (&new.tool_pattern, new.effect, None, new.connection_id)
        && old.role.is_none()
        && (new.yields_to_denies || !old.yields_to_denies)
}
