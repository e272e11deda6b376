//! Which grant decides a tool for an agent, and which connection its calls use.

use std::{cell::LazyCell, cmp::Reverse, sync::Arc};

use bawwab_model::{
    Agent, Code, ConnectionId, Effect, Grant, Level, Manifest, Pattern, Rule, Slug,
};

use crate::{
    ConnectionState, ConnectorState, Refusal,
    config::{AgentRules, Config, Listing},
    pattern::{MatchBias, Named, specificity},
};

impl Config {
    pub(crate) fn grant_reaches(&self, grant: &Grant, tool: Named<'_>) -> bool {
        let leaning = match grant.effect {
            Effect::Allow => MatchBias::Loosens,
            Effect::Deny => MatchBias::Restricts,
        };
        grant.source.is_none_or(|source| source == tool.source)
            && self.reaches(&grant.tool_pattern, leaning, tool)
    }

    /// Lists the full names of the tools that a grant matches.
    pub fn tools_matching(&self, grant: &Grant) -> Vec<&str> {
        self.reached_by(grant).into_iter().map(|tool| tool.full_name.as_str()).collect()
    }

    /// Finds up to `most` agents that escape a deny, in the order of their names.
    pub fn escaping(&self, deny: &Grant, most: usize) -> Vec<&Agent> {
        if deny.effect != Effect::Deny {
            return Vec::new();
        }
        let mut agents: Vec<&Agent> = self.agents().filter(|it| self.is_under(it, deny)).collect();
        agents.sort_unstable_by_key(|agent| (&*agent.name, agent.id));
        let denied = LazyCell::new(|| self.reached_by(deny));
        agents.into_iter().filter(|it| self.keeps_a_tool(it, deny, || &denied)).take(most).collect()
    }

    /// Whether an agent is under a deny, and another grant still gives it a tool that the deny names.
    pub fn escapes(&self, agent: &Agent, deny: &Grant) -> bool {
        let denied = self.reached_by(deny);
        self.is_under(agent, deny) && self.keeps_a_tool(agent, deny, || &denied)
    }

    fn is_under(&self, agent: &Agent, deny: &Grant) -> bool {
        (deny.role.is_none() || agent.people.is_some())
            && deny.agent_id.is_none_or(|id| id == agent.id)
            && deny.node_id.is_none_or(|node| self.sits_under(agent, node))
    }

    fn reached_by(&self, grant: &Grant) -> Vec<&Arc<Listing>> {
        let named = (grant.effect == Effect::Allow)
            .then(|| self.listings_named([&grant.tool_pattern].into_iter()));
        let mut tools = named.flatten().unwrap_or_else(|| self.listings());
        tools.retain(|tool| self.grant_reaches(grant, tool.named()));
        tools
    }

    fn keeps_a_tool<'a>(
        &'a self,
        agent: &Agent,
        deny: &Grant,
        denied: impl FnOnce() -> &'a Vec<&'a Arc<Listing>>,
    ) -> bool {
        let mut lists_all = Manifest::default();
        lists_all.tools.allow.push(Pattern::Any);
        let Some(rules) = self.agent_rules(agent.id, &lists_all) else { return false };
        let rules = rules.for_anyone(deny.role.as_ref());
        let is_allowed = |tool: &&Arc<Listing>| rules.allowing_grant(tool.named()).is_ok();
        match deny.tool_pattern {
            // It names every tool, so only the agent's allows can narrow the search.
            Pattern::Any => rules
                .candidates()
                .iter()
                .any(|it| self.grant_reaches(deny, it.named()) && is_allowed(it)),
            _ => denied().iter().any(is_allowed),
        }
    }
}

impl<'a> AgentRules<'a> {
    /// An allow that yields decides only where it undoes neither a deny nor a pinned connection.
    pub(crate) fn deciding_grant(&self, tool: Named<'_>) -> Option<(Level, &'a Grant)> {
        let nearest = self.nearest_grant(tool, |_| true)?;
        if !nearest.1.yields_to_denies {
            return Some(nearest);
        }
        let overrules = |(_, firm): &(Level, &Grant)| {
            firm.effect == Effect::Deny
                || firm.connection_id.is_some() && nearest.1.connection_id.is_none()
        };
        self.nearest_grant(tool, |grant| !grant.yields_to_denies)
            .filter(overrules)
            .or(Some(nearest))
    }

    /// The nearest level wins, then the most specific pattern, then deny. Among equal allows, one
    /// that pins a connection wins, then the oldest, so that the order of rules never matters.
    fn nearest_grant(
        &self,
        tool: Named<'_>,
        counts: fn(&Grant) -> bool,
    ) -> Option<(Level, &'a Grant)> {
        self.levels.iter().find_map(|rule_level| {
            let reaching = rule_level.grants.matching(tool).filter(|grant| {
                counts(grant)
                    && self.has_role(grant.role.as_ref())
                    && self.config.grant_reaches(grant, tool)
            });
            let strongest = reaching.max_by_key(|grant| {
                let pins = grant.connection_id.is_some();
                (specificity(&grant.tool_pattern), grant.effect, pins, Reverse(grant.id))
            })?;
            Some((rule_level.level, strongest))
        })
    }

    /// The first half of the `grant` check: the manifest lists the tool, and a grant allows it.
    pub(crate) fn allowing_grant(&self, tool: Named<'_>) -> Result<&'a Grant, Refusal> {
        let refuse = |rule: Rule| Err(Refusal::not_granted(rule));
        let mut listed = self.manifest.tools.allow.iter();
        if !listed.any(|pattern| self.config.reaches(pattern, MatchBias::Loosens, tool)) {
            return refuse(Rule::Manifest);
        }
        match self.deciding_grant(tool) {
            Some((_, grant)) if grant.effect == Effect::Allow => Ok(grant),
            Some((level, grant)) => refuse(rule_of(level, grant)),
            None => refuse(Rule::DefaultDeny),
        }
    }

    /// Every tool that could pass the `grant` check, in the order of their full names. It leaves
    /// out the connectors that no allow, or nothing in the manifest, can reach.
    pub(crate) fn candidates(&self) -> Vec<&'a Arc<Listing>> {
        let config = self.config;
        let named = [
            config.listings_named(self.allowed()),
            config.listings_named(self.manifest.tools.allow.iter()),
        ];
        named.into_iter().flatten().min_by_key(Vec::len).unwrap_or_else(|| config.listings())
    }

    /// The tools of every connector that an allow or the manifest could be about.
    pub(crate) fn related(&self) -> Vec<&'a Arc<Listing>> {
        let patterns = self.allowed().chain(&self.manifest.tools.allow);
        self.config.listings_named(patterns).unwrap_or_else(|| self.config.listings())
    }

    fn allowed(&self) -> impl Iterator<Item = &Pattern> {
        let grants = self.levels.iter().flat_map(|rule_level| rule_level.grants.iter());
        grants.filter(|it| it.effect == Effect::Allow).map(|it| &it.tool_pattern)
    }

    /// Like [`Self::candidates`], but with a slug it is all of that connector's tools.
    pub(crate) fn candidates_in(&self, only: Option<&Slug>) -> Vec<&'a Arc<Listing>> {
        only.map_or_else(|| self.candidates(), |slug| self.config.listings_under(slug).collect())
    }

    /// The `connection` check: the pinned connection, or else the nearest that is switched on. One
    /// that has no credential does not give way to a farther one, which may have more rights.
    pub(crate) fn connection<'c>(
        &self,
        owner: &'c ConnectorState,
        pinned: Option<ConnectionId>,
    ) -> Result<&'c ConnectionState, Refusal> {
        let enabled = || owner.connections.iter().filter(|state| state.connection.enabled);
        let found = match pinned {
            Some(id) => enabled().find(|state| state.connection.id == id),
            None => {
                self.levels.iter().filter(|rule_level| rule_level.level != Level::Agent).find_map(
                    |rule_level| {
                        let here = enabled()
                            .filter(|state| state.connection.node_id == rule_level.node_id);
                        here.min_by_key(|state| (!owner.has_credential(state), state.connection.id))
                    },
                )
            }
        };
        found.filter(|state| owner.has_credential(state)).ok_or_else(|| {
            let connection_id = pinned.or(found.map(|state| state.connection.id));
            Refusal { code: Code::NoConnection, rule: Rule::Connection { connection_id } }
        })
    }
}

pub(crate) fn rule_of(level: Level, grant: &Grant) -> Rule {
    Rule::Grant { id: grant.id, level, tool_pattern: grant.tool_pattern.clone() }
}

impl Config {
    /// Whether the pattern applies to the tool. A rule that loosens and starts with a slug reaches
    /// that connector only. Otherwise a server could borrow the rights of `crm` by naming a tool
    /// `crm.export`.
    pub(crate) fn reaches(&self, pattern: &Pattern, leaning: MatchBias, tool: Named<'_>) -> bool {
        let names_a_connector = || pattern.head().is_some_and(|head| self.is_slug(head));
        pattern.matches(tool.full)
            || pattern.matches(tool.bare) && !(leaning == MatchBias::Loosens && names_a_connector())
    }
}
