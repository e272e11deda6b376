//! An agent's manifest: its draft, and publishing it.

use std::sync::Arc;

use bawwab_model::{
    Agent, AgentId, Code, Connector, ConnectorUsed, Flaw, Grant, HitlRule, Manifest,
    ManifestChoice, ManifestVersion, Pattern, Publication, UseConnector,
};
use bawwab_policy::uses;
use bawwab_store::{Change, Filter};

use super::definition::no_such_agent;
use crate::{
    admin::rules::grants::store_once, config::ConfigService, identity::Admin, result::Result,
};

/// Replaces an agent's draft manifest. Calls follow the published one until the draft is published.
pub async fn write_manifest(
    config: &Arc<ConfigService>,
    admin: &Admin,
    id: AgentId,
    manifest: Manifest,
) -> Result<Agent> {
    let mut change = config.change(admin).await?;
    let agent = replace_draft(config, &mut change, id, manifest).await?;
    config.apply(change).await.and(Ok(agent))
}

/// Publishes an agent's draft manifest. It refuses if the draft is not the one that the request
/// quotes.
pub async fn publish_agent(
    config: &Arc<ConfigService>,
    admin: &Admin,
    id: AgentId,
    asked: Publication,
) -> Result<Agent> {
    let mut change = config.change(admin).await?;
    let agent = publish_if_seen(&mut change, id, asked).await?;
    config.apply(change).await.and(Ok(agent))
}

/// Lists the whole connector in the draft manifest, and allows it on the agent.
pub async fn use_connector(
    config: &Arc<ConfigService>,
    admin: &Admin,
    id: AgentId,
    asked: UseConnector,
) -> Result<ConnectorUsed> {
    let mut change = config.change(admin).await?;
    let used = add_use(config, &mut change, id, asked).await?;
    config.apply(change).await.and(Ok(used))
}

/// Does what [`write_manifest`] does, as part of `change`.
pub(crate) async fn replace_draft(
    config: &ConfigService,
    change: &mut Change,
    id: AgentId,
    manifest: Manifest,
) -> Result<Agent> {
    let agent = change.get(&id).await?;
    config.snapshot_in(change).await?.config.check_manifest(&manifest, "")?;
    write_draft(change, agent, manifest).await
}

/// Does what [`publish_agent`] does, as part of `change`.
pub(crate) async fn publish_if_seen(
    change: &mut Change,
    id: AgentId,
    asked: Publication,
) -> Result<Agent> {
    let mut agent: Agent = change.get(&id).await?;
    // A draft keeps its version as it is edited, so only its content tells.
    if let (Some(seen), Some(draft)) = (&asked.manifest, &agent.draft)
        && *seen != draft.manifest
    {
        let why = "The draft has changed since you saw it. Read it again, then publish.";
        return Err(Code::DraftChanged.because(why));
    }
    publish_draft(change, &mut agent).await.and(Ok(agent))
}

/// Does what [`use_connector`] does, as part of `change`.
pub(crate) async fn add_use(
    config: &ConfigService,
    change: &mut Change,
    id: AgentId,
    asked: UseConnector,
) -> Result<ConnectorUsed> {
    let agent: Agent = change.get(&id).await?;
    let connector = change.first::<Connector>(Filter::by("slug", &asked.connector)).await?;
    let connector = connector.ok_or(Flaw::NotFound.at("connector"))?;
    let snapshot = config.snapshot_in(change).await?;
    let plan = uses::plan(&snapshot.config, id, &connector, asked.override_denies);
    let uses::Plan { grants: planned, inherited_denies } = plan.ok_or_else(no_such_agent)?;

    // An allow that overrides them, or was written directly, stands whatever is asked now.
    let is_escaped = |deny: &Grant| snapshot.config.escapes(&agent, deny);
    let denies_overridden = asked.override_denies || inherited_denies.iter().any(is_escaped);
    let mut grants = Vec::new();
    for allow in planned {
        grants.push(store_once(change, allow.made_at(change.now)).await?);
    }
    let latest = agent.manifest(ManifestChoice::Draft);
    let mut manifest = latest.map(|version| version.manifest.clone()).unwrap_or_default();
    let whole = Pattern::whole_connector(&connector.slug);
    if !manifest.tools.allow.contains(&whole) {
        manifest.tools.allow.push(whole);
    }
    let agent = write_draft(change, agent, manifest).await?;
    Ok(ConnectorUsed { agent, grants, inherited_denies, denies_overridden })
}

/// Makes an agent's draft its published manifest, as part of `change`.
pub(crate) async fn publish_draft(change: &mut Change, agent: &mut Agent) -> Result<()> {
    let no_draft = || Code::WrongStatus.because("This agent has no draft manifest to publish.");
    agent.published = Some(agent.draft.take().ok_or_else(no_draft)?);
    Ok(change.update_as("agent.publish", agent).await?)
}

/// Stores a manifest as an agent's draft, numbered after the published version.
pub(crate) async fn write_draft(
    change: &mut Change,
    mut agent: Agent,
    manifest: Manifest,
) -> Result<Agent> {
    HitlRule::check_all(&manifest.hitl.rules, "hitl.rules")?;
    let version = agent.published.as_ref().map_or(1, |published| published.version + 1);
    agent.draft = Some(ManifestVersion { version, manifest });
    change.update_as("agent.manifest.update", &mut agent).await?;
    Ok(agent)
}
