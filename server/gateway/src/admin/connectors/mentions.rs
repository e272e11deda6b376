//! What names a connector, and so keeps it from being deleted.

use std::sync::Arc;

use bawwab_model::{ConnectorId, Mentions};

use crate::{config::ConfigService, identity::Admin, result::Result};

/// Lists the rules, manifests and projects that name a connector.
pub async fn get_mentions(
    config: &Arc<ConfigService>,
    admin: &Admin,
    id: ConnectorId,
) -> Result<Mentions> {
    let snapshot = config.latest_snapshot(admin.tenant).await?;
    Ok(snapshot.config.mentions(snapshot.connector(id)?))
}

/// Describes the first of them, if there are any.
pub(super) fn first_of(mentions: &Mentions) -> Option<String> {
    let found = [
        mentions.grants.first().map(|it| format!("grant {}", it.id)),
        mentions.approval_policies.first().map(|it| format!("approval policy {}", it.id)),
        mentions.agent_ids.first().map(|id| format!("the manifest of agent {id}")),
        mentions.node_ids.first().map(|id| format!("a rule of org node {id}")),
        mentions.project_ids.first().map(|id| format!("project {id}")),
        mentions.in_settings.then(|| "a rule in the tenant's settings".to_owned()),
    ];
    found.into_iter().flatten().next()
}
