//! What agents can call after an attachment, as if its connector were active.

use bawwab_model::{Agent, ConnectorId, Gain, ManifestChoice, Requirement, WithheldTool};

use super::Chosen;
use crate::{
    Config, Refusal,
    config::{AgentRules, Listing},
};

/// The chosen tools whose calls will wait for approval, and those that will be withheld.
#[derive(Debug, Default)]
pub struct ToolOutlook {
    pub waiting: Vec<String>,
    pub withheld: Vec<WithheldTool>,
}

/// Predicts which of the tools will wait or be withheld once the agent's latest manifest is
/// published.
pub fn prospects(config: &Config, agent: &Agent, tools: &[Chosen]) -> ToolOutlook {
    let mut prospects = ToolOutlook::default();
    let latest = agent.manifest(ManifestChoice::Draft);
    let Some(agent_rules) =
        latest.and_then(|latest| config.agent_rules(agent.id, &latest.manifest))
    else {
        return prospects;
    };
    for listing in tools.iter().filter_map(|tool| config.by_full_name(&tool.full_name)) {
        let name = listing.name.clone();
        match call(&agent_rules, listing) {
            Ok(requirements) if requirements.is_empty() => {}
            Ok(_) => prospects.waiting.push(name),
            Err(Refusal { code, rule }) => {
                prospects.withheld.push(WithheldTool { name, code, rule });
            }
        }
    }
    prospects
}

/// Lists the connector's tools that the agent gains between `before` and `after` without publishing
/// a new manifest. Returns `None` if it gains none.
pub fn gain(
    before: &Config,
    after: &Config,
    agent: &Agent,
    connector: ConnectorId,
) -> Option<Gain> {
    let was = before.published_rules(agent.id)?;
    let is = after.agent_rules(agent.id, was.manifest)?;
    let had = |name: &str| before.by_full_name(name).is_some_and(|it| right(&was, it).is_ok());
    let own = after.listings_of(connector);
    let gained = own.filter(|it| right(&is, it).is_ok() && !had(&it.full_name));
    let tools: Vec<String> = gained.map(|it| it.name.clone()).collect();
    (!tools.is_empty()).then(|| Gain { agent_id: agent.id, name: agent.name.clone(), tools })
}

/// Like [`right`], but also requires a connection to call the tool through.
fn call(agent_rules: &AgentRules<'_>, listing: &Listing) -> Result<Vec<Requirement>, Refusal> {
    let requirements = right(agent_rules, listing)?;
    agent_rules
        .connection(&listing.owner, agent_rules.allowing_grant(listing.named())?.connection_id)?;
    Ok(requirements)
}

/// What a call must wait for, or why the agent has no right to the tool.
fn right(agent_rules: &AgentRules<'_>, listing: &Listing) -> Result<Vec<Requirement>, Refusal> {
    agent_rules.allowing_grant(listing.named())?;
    let reviewed = listing.check_reviewed()?;
    let requirements = agent_rules.gate(listing.named(), reviewed.tool.policy)?;
    listing.check_confined(&reviewed.tool).and(Ok(requirements))
}
