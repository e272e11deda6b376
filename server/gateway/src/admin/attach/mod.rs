//! Attaching a connector: its review, the rules and the agents' manifests, as one change.

mod hire;
mod review;
mod rules;

use std::sync::Arc;

use bawwab_model::{
    Agent, AgentId, AgentStatus, Attached, AttachedAgent, Attachment, Code, Connector,
    ConnectorStatus, FieldError, Flaw, Gain, ManifestChoice, NewAgent, OrgNode, ToolChoice,
};
use bawwab_policy::{
    Config,
    attach::{self, Chosen, Subject, ToolOutlook},
};
use bawwab_store::{Change, Filter};
use serde_json::json;

use super::agents::{
    definition::add_agent,
    manifest::{publish_draft, write_draft},
};
use crate::{
    config::{ConfigService, references::referred},
    identity::Admin,
    result::Result,
    upstream::Upstream,
};

/// Gives agents some of a connector's tools, writing the review, rules and manifests in one change.
/// A dry run does the same work, and does not commit it.
pub async fn attach(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    admin: &Admin,
    asked: Attachment,
) -> Result<Attached> {
    let by_slug = Filter::by("slug", &asked.connector);
    let connector = config.read(admin).first::<Connector>(by_slug).await?;
    let connector = connector.ok_or(Flaw::NotFound.at("connector"))?;
    let tools = chosen(&connector, &asked.tools)?;
    if connector.status == ConnectorStatus::Draft && !asked.dry_run {
        upstream.inspect_connector(admin, connector.id).await?;
    }

    let mut change = config.change(admin).await?;
    let named = named_agents(&mut change, admin, &asked).await?;
    let before = config.preview(&mut change).await?;
    let reached = before.config.agents().filter(|agent| {
        named.contains(&agent.id)
            || asked.node_id.is_some_and(|node| before.config.sits_under(agent, node))
    });
    let mut agents: Vec<Agent> = reached.cloned().collect();
    agents.sort_unstable_by_key(|agent| agent.id);
    let state = before.connector(connector.id)?;
    let obstacle = obstacle_to_publishing(admin, &state.connector, &agents);
    if let Some(why) = obstacle.filter(|_| asked.publish) {
        return Err(Code::WrongStatus.because(why));
    }

    let reviewed = review::settle(&mut change, admin, &before.config, state, &asked).await?;
    let mut subjects: Vec<Subject> = named.into_iter().map(Subject::Agent).collect();
    subjects.extend(asked.node_id.map(Subject::Node));
    let (grants, overridden_denies) =
        rules::grant(&mut change, &before.config, &subjects, &tools, asked.override_denies).await?;
    let approval_policies = rules::hold(&mut change, &subjects, &tools).await?;
    for agent in &mut agents {
        *agent = list_tools(&mut change, &before.config, agent.clone(), &tools).await?;
        if asked.publish && agent.draft.is_some() {
            publish_draft(&mut change, agent).await?;
        }
    }
    hire::into_project(&mut change, admin, &state.connector, &agents, &asked).await?;

    let after = config.preview(&mut change).await?;
    let in_reach = after.config.agents_in_reach_of(&connector.slug);
    let immediate_gains: Vec<Gain> = in_reach
        .into_iter()
        .filter_map(|agent| attach::gain(&before.config, &after.config, agent, connector.id))
        .collect();
    let agents: Vec<AttachedAgent> =
        agents.iter().map(|it| report(&after.config, it, &tools, &immediate_gains)).collect();
    if !asked.dry_run {
        check_consent(&asked, &immediate_gains)?;
        let agent_ids = agents.iter().map(|agent| agent.id).collect();
        let summary = Attachment { agent_ids, ..asked };
        change.audit("integration.attach", &connector.id, None, Some(json!(summary))).await?;
        config.apply(change).await?;
    }
    Ok(Attached {
        connector_status: after.connector(connector.id)?.connector.status,
        reviewed,
        grants,
        approval_policies,
        overridden_denies,
        agents,
        immediate_gains,
        may_publish: obstacle.is_none(),
    })
}

fn chosen(connector: &Connector, choices: &[ToolChoice]) -> Result<Vec<Chosen>, FieldError> {
    if choices.is_empty() {
        return Err(Flaw::Required.at("tools"));
    }
    let choose = |(place, choice): (usize, &ToolChoice)| {
        let invalid = |detail: &str| FieldError::invalid(format!("tools[{place}].name"), detail);
        if choices.iter().take(place).any(|earlier| earlier.name == choice.name) {
            return Err(invalid("is named twice"));
        }
        Chosen::new(connector, choice).ok_or_else(|| invalid("cannot be named alone in a rule"))
    };
    choices.iter().enumerate().map(choose).collect()
}

/// Lists the agents that get rules of their own, each once. It also creates the new agent, if one
/// is asked for.
async fn named_agents(
    change: &mut Change,
    admin: &Admin,
    asked: &Attachment,
) -> Result<Vec<AgentId>> {
    referred::<OrgNode>(change, "node_id", asked.node_id).await?;
    let mut ids = asked.agent_ids.clone();
    ids.sort();
    ids.dedup();
    for id in &ids {
        referred::<Agent>(change, "agent_ids", Some(*id)).await?;
    }
    if let Some(name) = &asked.new_agent {
        // A form that is sent twice must not make two.
        if change.count::<Agent>(Filter::by("name", name)).await? > 0 {
            return Err(FieldError::invalid("new_agent", "is an agent's name already").into());
        }
        let new = NewAgent {
            people: None,
            name: name.clone(),
            status: AgentStatus::Active,
            node_id: None,
            supervisor_id: None,
            hold_seconds: None,
            calls_per_minute: None,
            manifest: None,
        };
        ids.push(add_agent(change, admin, new).await?.id);
    }
    if ids.is_empty() && asked.node_id.is_none() {
        return Err(Flaw::Required.at("agent_ids").into());
    }
    Ok(ids)
}

/// Adds the tools to an agent's draft manifest. A manifest that needs no change gets no draft.
async fn list_tools(
    change: &mut Change,
    config: &Config,
    agent: Agent,
    tools: &[Chosen],
) -> Result<Agent> {
    let manifest = attach::manifest(config, &agent, tools);
    if agent.manifest(ManifestChoice::Draft).is_some_and(|latest| latest.manifest == manifest) {
        return Ok(agent);
    }
    write_draft(change, agent, manifest).await
}

/// Says why the attachment cannot publish, if so. It must not publish or approve someone else's
/// work.
fn obstacle_to_publishing(
    admin: &Admin,
    connector: &Connector,
    agents: &[Agent],
) -> Option<&'static str> {
    if agents.iter().any(|agent| agent.status != AgentStatus::Active || agent.draft.is_some()) {
        return Some(
            "An agent is paused or has a draft already. Save to draft, then publish each.",
        );
    }
    (connector.status == ConnectorStatus::Review && connector.submitted_by != Some(admin.user.id))
        .then_some("Someone else submitted this connector. Review and approve it first.")
}

fn report(config: &Config, agent: &Agent, tools: &[Chosen], gains: &[Gain]) -> AttachedAgent {
    let ToolOutlook { waiting, withheld } = attach::prospects(config, agent, tools);
    AttachedAgent {
        id: agent.id,
        name: agent.name.clone(),
        version: agent.manifest(ManifestChoice::Draft).map_or(1, |latest| latest.version),
        published: agent.draft.is_none(),
        has_other_changes: attach::has_other_changes(config, agent, tools),
        gains_at_once: gains.iter().any(|gain| gain.agent_id == agent.id),
        waiting_tools: waiting,
        withheld_tools: withheld,
    }
}

fn check_consent(asked: &Attachment, gains: &[Gain]) -> Result<(), FieldError> {
    match gains.first() {
        Some(Gain { name, .. }) if !asked.allow_immediate => {
            let detail = format!("is needed, since \"{name}\" would gain a tool at once");
            Err(FieldError::invalid("allow_immediate", detail))
        }
        _ => Ok(()),
    }
}
