//! What a standing approval is given for, and whose approval it needs.

use std::{borrow::Cow, collections::BTreeSet};

use bawwab_model::{
    Agent, AgentId, Amount, Budget, Condition, ConnectionId, Destination, FieldError, Flaw, Name,
    NewStandingApproval, NodeId, OpenRequirement, Requirement, Role, Roles, Rule, StandingApproval,
    Tool, ToolDefinition, UserId, trim,
};
use chrono::DateTime;

use crate::{
    Config, ConnectorState,
    approval::{self, Approver},
    condition::{self, declared_path},
    config::{AgentRules, Listing},
    gate::conditions_of,
};

/// Where some agents' calls of one tool go, and all that those calls may wait for.
#[derive(Debug, Default)]
pub struct Reach {
    pub destinations: BTreeSet<Destination>,
    requirements: BTreeSet<Requirement>,
}

/// A request for a standing approval, as it is stored.
#[derive(Debug)]
pub struct Terms {
    pub tool: String,
    pub fingerprint: String,
    pub when: Vec<Condition>,
    pub budget: Budget,
    pub reach: Reach,
}

impl Config {
    /// Checks a request for a standing approval against its tool, and returns its terms.
    pub fn terms(&self, new: &NewStandingApproval) -> Result<Terms, FieldError> {
        let refuse = |why: &str| Err(FieldError::invalid("tool", why));
        let listing = self.listing(trim(&new.tool)).ok_or(Flaw::NotFound.at("tool"))?;
        let Ok(reviewed) = listing.check_reviewed() else {
            return refuse("must be reviewed first");
        };
        let reach = self.reach(listing, new.agent_id, new.node_id, new.user_id);
        if reach.destinations.is_empty() {
            return refuse("is not one that these agents may call");
        } else if reach.requirements.is_empty() {
            return refuse("waits for nobody when these agents call it");
        } else if reach.requirements.iter().any(|it| it.rule == Rule::ForcedGate) {
            return refuse("is a database write, which a person approves one by one");
        }
        let definition = &reviewed.tool.definition;
        Ok(Terms {
            tool: listing.full_name.clone(),
            fingerprint: reviewed.tool.fingerprint.clone(),
            when: condition::clean(&[definition], &new.when)?,
            budget: clean_budget(definition, &new.budget)?,
            reach,
        })
    }

    /// Returns where the calls that a standing approval is for go now, and what they may wait for.
    pub fn reach_of(&self, standing: &StandingApproval) -> Reach {
        let StandingApproval { tool, agent_id, node_id, user_id, .. } = standing;
        let reach = |listing| self.reach(listing, *agent_id, *node_id, *user_id);
        self.listing(tool).map(|it| reach(it.as_ref())).unwrap_or_default()
    }

    pub(super) fn is_subject(
        &self,
        id: Option<AgentId>,
        node: Option<NodeId>,
        agent: &Agent,
    ) -> bool {
        id == Some(agent.id) || node.is_some_and(|node| self.sits_under(agent, node))
    }

    fn reach(
        &self,
        listing: &Listing,
        agent: Option<AgentId>,
        node: Option<NodeId>,
        user: Option<UserId>,
    ) -> Reach {
        let agents: Vec<AgentId> = match agent {
            Some(id) => vec![id],
            None => {
                self.agents().filter(|it| self.is_subject(None, node, it)).map(|it| it.id).collect()
            }
        };
        let mut reach = Reach::default();
        for agent_rules in agents.into_iter().filter_map(|id| self.published_rules(id)) {
            if let Some(person) = user.and_then(|id| self.member(id)) {
                reach.add(
                    &AgentRules { roles: Some(Cow::Borrowed(&person.roles)), ..agent_rules },
                    listing,
                );
                continue;
            }
            let policies = agent_rules.levels.iter().flat_map(|level| level.policies.iter());
            let narrowing: BTreeSet<Option<&Role>> =
                policies.map(|it| it.role.as_ref()).chain([None]).collect();
            for role in narrowing {
                reach.add(&agent_rules.clone().for_anyone(role), listing);
            }
        }
        reach
    }
}

impl Reach {
    /// Returns those of a person's roles for which their approval of these calls would count, or
    /// `None` if it would count for nothing.
    pub fn roles_that_count(&self, roles: &Roles) -> Option<Roles> {
        let asked = || self.requirements.iter().filter(|it| !it.by_requester);
        let named = asked().flat_map(|it| &it.role).filter(|role| roles.has(role));
        let mut counting: BTreeSet<Role> = named.cloned().collect();
        if asked().any(|it| it.role.is_none()) {
            let held = |name: &str| roles.0.iter().find(|role| &***role == name).cloned();
            counting.extend(held(Role::APPROVER).or_else(|| held(Role::ADMIN)));
        }
        (!counting.is_empty()).then_some(Roles(counting))
    }

    /// Lists the requirements that its calls can have and its givers do not meet. A requirement with
    /// conditions is on few calls, so the roles that it names count for no other.
    pub fn unmet_by(&self, standing: &StandingApproval) -> Vec<Requirement> {
        let approvers: Vec<Approver<'_>> = standing
            .givers
            .iter()
            .map(|it| Approver { user: it.id, roles: Some(&it.roles), is_requester: false })
            .collect();
        let mut asked: Vec<Requirement> = self.requirements.iter().cloned().collect();
        asked.retain(|it| !condition::exclude_each_other(conditions_of(it), &standing.when));
        let open = approval::open(&asked, DateTime::UNIX_EPOCH);
        let mut always = open.clone();
        always.retain(|it| conditions_of(&it.requirement).is_empty());
        let is_unmet = |one: &&OpenRequirement| {
            let all = [&always[..], std::slice::from_ref(*one)].concat();
            approval::lacking(one, &all, &approvers) > 0
        };
        open.iter().filter(is_unmet).map(|it| it.requirement.clone()).collect()
    }

    fn add(&mut self, agent_rules: &AgentRules<'_>, listing: &Listing) -> Option<()> {
        let (tool, owner) = (&listing.reviewed()?.tool, &listing.owner);
        let grant = agent_rules.allowing_grant(listing.named()).ok()?;
        let requirements = agent_rules.gate(listing.named(), tool.policy).ok()?;
        let connection_id = agent_rules.connection(owner, grant.connection_id).ok()?.connection.id;
        if self.destinations.iter().all(|it| it.connection_id != connection_id) {
            self.destinations.extend(destination_of(owner, connection_id, tool));
        }
        self.requirements.extend(requirements);
        Some(())
    }
}

/// Says where a tool's calls go through a connection, if the connector still has that.
pub(super) fn destination_of(
    owner: &ConnectorState,
    connection_id: ConnectionId,
    tool: &Tool,
) -> Option<Destination> {
    let credential_set_at = owner.connection(connection_id)?.credential_set_at;
    Some(Destination {
        connection_id,
        digest: owner.destination(connection_id, tool),
        credential_set_at,
    })
}

fn clean_budget(tool: &ToolDefinition, budget: &Budget) -> Result<Budget, FieldError> {
    let path = |typed: &Name, field: &str, kinds: &[&str]| {
        let (path, types) = declared_path(&[tool], typed, field)?;
        match types.is_empty() || kinds.iter().any(|kind| types.contains(*kind)) {
            true => Ok(path),
            false => {
                Err(FieldError::invalid(field, format!("must name a {}", kinds.join(" or a "))))
            }
        }
    };
    let check_limit = |limit: &Amount, field: &str| match budget.sum {
        _ if !limit.is_positive() => Err(FieldError::invalid(field, "must be more than 0")),
        _ if !limit.is_summable() => Err(Flaw::TooLong.at(field)),
        None if !limit.is_whole() => Err(Flaw::NotANumber.at(field)),
        _ => Ok(()),
    };
    check_limit(&budget.max, "budget.max")?;
    match (&budget.per, &budget.max_each) {
        (Some(_), Some(max_each)) => check_limit(max_each, "budget.max_each")?,
        (Some(_), None) => return Err(Flaw::Required.at("budget.max_each")),
        (None, Some(_)) => return Err(Flaw::Required.at("budget.per")),
        (None, None) => {}
    }
    Ok(Budget {
        sum: budget.sum.as_ref().map(|it| path(it, "budget.sum", &["number"])).transpose()?,
        per: budget
            .per
            .as_ref()
            .map(|it| path(it, "budget.per", &["string", "number"]))
            .transpose()?,
        ..budget.clone()
    })
}
