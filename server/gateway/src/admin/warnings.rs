//! Likely mistakes in the settings, or in one agent, org unit, workflow or webhook.

use bawwab_model::{Agent, Flaw, OrgNode, Page, User, Warning, WarningQuery, Webhook, Workflow};
use bawwab_policy::mistakes::Mistakes;
use bawwab_store::Filter;
use std::sync::Arc;

use crate::{config::ConfigService, identity::Person, result::Result};

/// Lists the warnings about one thing, as the rest of the configuration stands now.
pub async fn list_warnings(
    config: &Arc<ConfigService>,
    person: &Person,
    WarningQuery { target }: WarningQuery,
) -> Result<Page<Warning>> {
    let (snapshot, mut reader) =
        (config.latest_snapshot(person.tenant).await?, config.read(person));
    let users: Vec<User> = reader.all(Filter::all()).await?;
    let mut mistakes = Mistakes::new(&snapshot.config, &users);
    let id = target.as_deref().unwrap_or_default();
    if id.is_empty() {
        let settings = reader.settings().await?;
        mistakes.hitl_rules("hitl_rules", &settings.hitl_rules);
        mistakes.roles("auditor_role", &settings.auditor_role);
    } else if let Ok(id) = id.parse() {
        mistakes.agent(&reader.get::<Agent>(&id).await?);
    } else if let Ok(id) = id.parse() {
        mistakes.hitl_rules("hitl_rules", &reader.get::<OrgNode>(&id).await?.hitl_rules);
    } else if let Ok(id) = id.parse() {
        mistakes.workflow(person.tenant, &reader.get::<Workflow>(&id).await?);
    } else {
        let id = id.parse().map_err(|flaw: Flaw| flaw.at("target"))?;
        mistakes.roles("roles", &reader.get::<Webhook>(&id).await?.roles);
    }
    Ok(Page { data: mistakes.found, next_cursor: None })
}
