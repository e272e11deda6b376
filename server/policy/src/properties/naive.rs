//! The rules as the manual states them, on plain text and with no index.

use std::collections::BTreeSet;

use bawwab_model::*;
use serde_json::{Value, json};

use super::random::{PLACES, id};
use crate::{ConnectionState, ConnectorState, Parts};

fn fits(pattern: &Pattern, name: &str) -> bool {
    let pattern = pattern.to_string();
    pattern.strip_suffix('*').map_or(name == pattern, |start| name.starts_with(start))
}

fn reaches(pattern: &Pattern, loosens: bool, slug: &str, name: &str) -> bool {
    let text = pattern.to_string();
    let names_a_connector = ["a.", "b.", "tools.", "run."].iter().any(|it| text.starts_with(*it));
    fits(pattern, &format!("{slug}.{name}"))
        || (fits(pattern, name) && !(loosens && names_a_connector))
}

fn rank(pattern: &Pattern) -> usize {
    let pattern = pattern.to_string();
    if pattern.ends_with('*') { pattern.len() } else { 1000 }
}

fn distance(agent: Option<AgentId>, node: Option<NodeId>) -> Option<usize> {
    let place = agent.map(|id| json!(id)).or(node.map(|id| json!(id)));
    PLACES[..5].iter().position(|short| place == (*short != "tenant").then(|| id(short)))
}

fn manifest(parts: &Parts) -> &Manifest {
    &parts.agents[0].published.as_ref().unwrap().manifest
}

fn ensure(holds: bool, code: Code) -> Result<(), Code> {
    if holds { Ok(()) } else { Err(code) }
}

fn strongest(parts: &Parts, source: Source, matches: impl Fn(&Grant) -> bool) -> Option<&Grant> {
    let mut candidates: Vec<&Grant> = parts.grants.iter().collect();
    candidates.retain(|grant| matches(grant) && grant.source.unwrap_or(source) == source);
    candidates.retain(|grant| distance(grant.agent_id, grant.node_id).is_some());
    candidates.sort_by_key(|grant| grant.connection_id.is_none());
    candidates.sort_by_key(|grant| grant.effect == Effect::Allow);
    candidates.sort_by_key(|grant| 1000 - rank(&grant.tool_pattern));
    candidates.sort_by_key(|grant| distance(grant.agent_id, grant.node_id));
    candidates.first().copied()
}

pub fn grant<'a>(parts: &'a Parts, slug: &str, name: &str) -> Option<&'a Grant> {
    let fits =
        |grant: &Grant| reaches(&grant.tool_pattern, grant.effect == Effect::Allow, slug, name);
    let among_all = strongest(parts, Source::Mcp, fits)?;
    match strongest(parts, Source::Mcp, |grant| fits(grant) && !grant.yields_to_denies) {
        Some(firm) if firm.effect == Effect::Deny => Some(firm),
        Some(firm) if firm.connection_id.is_some() && among_all.connection_id.is_none() => {
            Some(firm)
        }
        _ => Some(among_all),
    }
}

/// Whether the agent is under the deny, and gets this tool although the deny names it.
pub fn escapes(parts: &Parts, deny: &Grant, slug: &str, name: &str) -> bool {
    deny.effect == Effect::Deny
        && distance(deny.agent_id, deny.node_id).is_some()
        && matches!(deny.source, None | Some(Source::Mcp))
        && reaches(&deny.tool_pattern, false, slug, name)
        && grant(parts, slug, name).is_some_and(|it| it.effect == Effect::Allow)
}

pub fn has_builtin(parts: &Parts, builtin: Builtin) -> bool {
    let name = builtin.to_string();
    let is_firm = |grant: &Grant| fits(&grant.tool_pattern, &name) && !grant.yields_to_denies;
    let grant = strongest(parts, Source::Builtin, is_firm);
    manifest(parts).tools.builtin.contains(&builtin)
        && grant.is_none_or(|grant| grant.effect == Effect::Allow)
}

/// The connection and what the call waits for, or the code of the first check that fails.
pub fn door(
    parts: &Parts,
    slug: &str,
    name: &str,
) -> Result<(ConnectionId, Vec<Requirement>), Code> {
    let owner = parts.connectors.iter().find(|state| &*state.connector.slug == slug).unwrap();
    let tool = owner.tools.iter().find(|tool| tool.definition.name == name);
    // `None` if the connection never had a list.
    let sees = |state: &ConnectionState| {
        let inspection =
            state.last_inspection.as_ref().filter(|inspection| inspection.compared_at.is_some());
        inspection.map(|inspection| inspection.tools.iter().any(|live| live.name == name))
    };
    let is_live = owner.connections.iter().any(|state| {
        state.connection.enabled && state.credential_set_at.is_some() && sees(state) == Some(true)
    });
    let is_listed = manifest(parts).tools.allow.iter().any(|it| reaches(it, true, slug, name));

    ensure((tool.is_some() || is_live) && is_listed, Code::NotGranted)?;
    let grant = grant(parts, slug, name).filter(|grant| grant.effect == Effect::Allow);
    let grant = grant.ok_or(Code::NotGranted)?;
    ensure(owner.connector.status == ConnectorStatus::Active, Code::ConnectorInactive)?;
    let tool = tool.filter(|tool| tool.held.is_none()).ok_or(Code::ToolHeld)?;
    let requirements = requirements(parts, slug, tool)?;
    let found = connection(owner, grant).ok_or(Code::NoConnection)?;
    ensure(sees(found) != Some(false), Code::ToolHeld)?;
    Ok((found.connection.id, requirements))
}

fn connection<'a>(owner: &'a ConnectorState, grant: &Grant) -> Option<&'a ConnectionState> {
    let mut connections: Vec<&ConnectionState> = owner.connections.iter().collect();
    connections.retain(|state| state.connection.enabled);
    connections.retain(|state| match grant.connection_id {
        Some(pinned) => state.connection.id == pinned,
        None => distance(None, state.connection.node_id).is_some(),
    });
    connections.sort_by_key(|state| {
        (distance(None, state.connection.node_id), state.credential_set_at.is_none())
    });
    connections.first().copied().filter(|state| state.credential_set_at.is_some())
}

/// The most specific rules of each level, and how the door names each.
fn hitl_rules<'a>(parts: &'a Parts, slug: &str, name: &str) -> Vec<(Rule, &'a HitlRule)> {
    let nodes = &parts.nodes;
    let mut counted = Vec::new();
    for (level, node_id, rules) in [
        (Level::Agent, None, &manifest(parts).hitl.rules),
        (Level::Unit, Some(nodes[2].id), &nodes[2].hitl_rules),
        (Level::Section, Some(nodes[1].id), &nodes[1].hitl_rules),
        (Level::Department, Some(nodes[0].id), &nodes[0].hitl_rules),
        (Level::Tenant, None, &parts.hitl_rules),
    ] {
        let mut rules: Vec<&HitlRule> = rules.iter().collect();
        rules.retain(|it| reaches(&it.tool_pattern, it.action == HitlAction::Auto, slug, name));
        let best = rules.iter().map(|it| rank(&it.tool_pattern)).max();
        for hitl in rules.into_iter().filter(|it| Some(rank(&it.tool_pattern)) == best) {
            let tool_pattern = hitl.tool_pattern.clone();
            counted.push((Rule::HitlRule { level, node_id, tool_pattern }, hitl));
        }
    }
    counted
}

fn requirements(parts: &Parts, slug: &str, tool: &Tool) -> Result<Vec<Requirement>, Code> {
    let name = tool.definition.name.as_str();
    let rules = hitl_rules(parts, slug, name);
    ensure(tool.policy != ToolPolicy::Block, Code::ToolBlocked)?;
    ensure(rules.iter().all(|(_, hitl)| hitl.action != HitlAction::Block), Code::ToolBlocked)?;

    let anyone = |rule: Rule| Requirement {
        rule,
        approvers: Quorum::default(),
        role: None,
        risk_tier: None,
        sla_seconds: None,
        escalate_to_role: None,
        by_requester: false,
    };
    let mut asked = BTreeSet::new();
    if tool.policy == ToolPolicy::Approve {
        asked.insert(anyone(Rule::ToolPolicy { policy: tool.policy }));
    }
    if rules.is_empty() && manifest(parts).hitl.default == HitlDefault::Review {
        asked.insert(anyone(Rule::HitlDefault));
    }
    for (rule, hitl) in rules {
        if hitl.action == HitlAction::RequireApproval {
            asked.insert(Requirement {
                role: hitl.approver_role.clone(),
                sla_seconds: hitl.sla_seconds,
                escalate_to_role: (hitl.on_timeout == OnTimeout::Escalate).then(Role::admin),
                ..anyone(rule)
            });
        }
    }
    for policy in parts.policies.iter().cloned() {
        if distance(policy.agent_id, policy.node_id).is_some()
            && matches!(policy.source, None | Some(Source::Mcp))
            && reaches(&policy.tool_pattern, false, slug, name)
        {
            asked.insert(Requirement {
                rule: Rule::ApprovalPolicy {
                    id: policy.id,
                    tool_pattern: policy.tool_pattern,
                    when: policy.when,
                },
                approvers: policy.min_approvers,
                role: policy.approver_role,
                risk_tier: Some(policy.risk_tier),
                sla_seconds: policy.sla_seconds,
                escalate_to_role: policy.escalate_to_role,
                by_requester: false,
            });
        }
    }
    Ok(asked.into_iter().collect())
}

/// `None` if it is unclear. The arguments are flat, and their numbers are small and whole.
fn holds(Condition { argument, op, value }: &Condition, arguments: &Value) -> Option<bool> {
    let given = arguments.get(&**argument)?;
    if let (Some(text), Some(other)) = (given.as_str(), value.as_str()) {
        let test = |text: &str| match op {
            Operator::StartsWith => text.starts_with(other),
            Operator::EndsWith => text.ends_with(other),
            _ => text == other,
        };
        let is_clear = test(text) == test(&text.to_lowercase());
        return is_clear.then(|| test(text) != (*op == Operator::NotEqual));
    }
    let number = given.as_i64()?;
    Some(match op {
        Operator::In => value.as_array()?.iter().any(|it| *it == number),
        Operator::Equal => number == value.as_i64()?,
        Operator::NotEqual => number != value.as_i64()?,
        Operator::Less => number < value.as_i64()?,
        Operator::AtMost => number <= value.as_i64()?,
        Operator::Greater => number > value.as_i64()?,
        Operator::AtLeast => number >= value.as_i64()?,
        Operator::StartsWith | Operator::EndsWith => return None,
    })
}

/// Those of a tool's requirements that a call with these arguments has.
pub fn waits_for(mut requirements: Vec<Requirement>, arguments: &Value) -> Vec<Requirement> {
    requirements.retain(|it| {
        let Rule::ApprovalPolicy { when, .. } = &it.rule else { return true };
        let verdicts: Vec<Option<bool>> = when.iter().map(|it| holds(it, arguments)).collect();
        verdicts.contains(&None) || !verdicts.contains(&Some(false))
    });
    requirements
}

/// What a call of the agent's would cost a standing approval, if that covers it and has room.
/// `earlier` has the amount and the customer of each call that it has let through.
pub fn charge(
    standing: &StandingApproval,
    arguments: &Value,
    earlier: &[(i64, String)],
) -> Option<(i64, String)> {
    distance(standing.agent_id, standing.node_id)?;
    let Budget { sum, max, per, max_each, .. } = &standing.budget;
    let amount = sum.as_ref().map_or(Some(1), |name| arguments.get(&**name)?.as_i64())?;
    let customer = match per {
        Some(name) => arguments.get(&**name)?.to_string().replace('"', "").to_lowercase(),
        None => String::new(),
    };
    let fits = |max: &Amount, only: Option<&String>| {
        let counted = earlier.iter().filter(|(_, whose)| only.is_none_or(|only| whose == only));
        counted.map(|(spent, _)| spent).sum::<i64>() + amount <= max.to_string().parse().unwrap()
    };
    let is_covered = standing.when.iter().all(|it| holds(it, arguments) == Some(true))
        && amount > 0
        && fits(max, None)
        && max_each.as_ref().is_none_or(|max| fits(max, Some(&customer)));
    is_covered.then_some((amount, customer))
}
