//! The rules, manifests and projects that name a connector. The API keeps it while there are any.

use std::collections::BTreeSet;

use crate::pages::prelude::*;

/// Lists the agents that [`list`] names.
pub fn agents_in(mentions: &Mentions) -> BTreeSet<AgentId> {
    let granted = mentions.grants.iter().filter_map(|it| it.agent_id);
    let held = mentions.approval_policies.iter().filter_map(|it| it.agent_id);
    granted.chain(held).chain(mentions.agent_ids.iter().copied()).collect()
}

/// Each with a link to where it is changed. `None` if nothing names the connector.
pub fn list(mentions: &Mentions, directory: &Directory) -> Option<Html> {
    let grants = mentions.grants.iter().map(|it| {
        let pattern = link(rules_on("grants", it.agent_id, it.node_id), code(&it.tool_pattern));
        dotted([pattern, directory.subject(it.agent_id, it.node_id)])
    });
    let policies = mentions.approval_policies.iter().map(|it| {
        let to = rules_on("policies", it.agent_id, it.node_id);
        dotted([link(to, code(&it.tool_pattern)), directory.subject(it.agent_id, it.node_id)])
    });
    let manifests = mentions.agent_ids.iter().map(|id| {
        let manifest = link(format!("/agents/{id}?tab=manifest"), t!("agent-tab-manifest"));
        dotted([manifest, directory.agent(*id)])
    });
    let nodes = mentions.node_ids.iter();
    let nodes = nodes.map(|id| link(format!("/agents/nodes/{id}"), directory.node(Some(*id))));
    let settings = mentions.in_settings.then(|| link("/admin?tab=settings", t!("whole-tenant")));
    let projects = mentions.project_ids.iter().map(|id| directory.project(Some(*id)));
    let kinds: [(String, Vec<Html>); 5] = [
        (t!("integrations-grants"), grants.collect()),
        (t!("integrations-policies"), policies.collect()),
        (t!("agents"), manifests.collect()),
        (t!("hitl-rules"), nodes.chain(settings).collect()),
        (t!("projects"), projects.collect()),
    ];
    let present = kinds.into_iter().filter(|(_, found)| !found.is_empty());
    let rows: Vec<_> = present.map(|(kind, found)| (kind, bullets(found))).collect();
    (!rows.is_empty()).then(|| facts(rows))
}

fn rules_on(tab: &str, agent: Option<AgentId>, node: Option<NodeId>) -> String {
    let subject = agent.map(|id| id.to_string()).or(node.map(|id| id.to_string()));
    format!("/tools?tab={tab}&subject={}", subject.unwrap_or_default())
}
