//! What depends on an agent or an org node, for whoever is about to delete it.

use crate::pages::prelude::*;

/// Each kind's message, and how many there are of it.
pub struct Dependents(Vec<(&'static str, usize)>);

impl Dependents {
    pub async fn of_agent(visit: &Visit, id: AgentId) -> Result<Self, Problem> {
        let tokens = visit.list_tokens(id).all().await?.len();
        let rules = rules_on(visit, "agent_id", id.to_string()).await?;
        Ok(Self([("agent-tab-tokens", tokens)].into_iter().chain(rules).collect()))
    }

    pub async fn of_org_unit(
        visit: &Visit,
        directory: &Directory,
        id: NodeId,
    ) -> Result<Self, Problem> {
        let rules = rules_on(visit, "node_id", id.to_string()).await?;
        let connections = visit.list_connections().all().await?;
        let within = [
            ("org-nodes", directory.nodes.iter().filter(|it| it.parent_id == Some(id)).count()),
            ("agents", directory.agents.iter().filter(|it| it.node_id == Some(id)).count()),
            (
                "org-connections",
                connections.iter().filter(|it| it.connection.node_id == Some(id)).count(),
            ),
        ];
        Ok(Self(within.into_iter().chain(rules).collect()))
    }

    /// `None` if nothing depends on it.
    pub fn tally(&self) -> Option<Html> {
        let present = self.0.iter().copied().filter(|(_, many)| *many > 0);
        let rows: Vec<_> =
            present.map(|(key, many)| (t!(key), many.to_string().into_html())).collect();
        (!rows.is_empty()).then(|| facts(rows))
    }
}

/// `subject` is the field of a rule that has `id`.
async fn rules_on(
    visit: &Visit,
    subject: &str,
    id: String,
) -> Result<[(&'static str, usize); 2], Problem> {
    let grants = visit.list_grants().param(subject, &id).all().await?;
    let policies = visit.list_approval_policies().param(subject, &id).all().await?;
    Ok([("agent-grants", grants.len()), ("agent-policies", policies.len())])
}
