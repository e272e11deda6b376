//! How an agent clones through Bawwab with a new token.

use crate::pages::prelude::*;

/// The connectors that are git remotes.
pub struct Remotes(Vec<ConnectorReport>);

impl Remotes {
    pub async fn load(visit: &Visit) -> Result<Self, Problem> {
        let mut connectors: Vec<ConnectorReport> = visit.list_mcp_servers().all().await?;
        connectors.retain(|connector| connector.system.git().is_some());
        Ok(Self(connectors))
    }

    pub fn commands(&self, token: &str) -> Option<Html> {
        let base =
            visit().public_url.link("/git").replacen("://", &format!("://agent:{token}@"), 1);
        let commands = self.0.iter().map(|connector| {
            let command = format!("git clone {base}/{}/OWNER/REPO.git", connector.slug);
            part(name(&connector.name), copyable(&command))
        });
        let content = (soft(say!("git-clone-note")), commands.collect_view());
        (!self.0.is_empty()).then(|| card(t!("git-clone"), pad(content)))
    }
}
