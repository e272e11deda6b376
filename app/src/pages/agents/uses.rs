//! Letting an agent use a connector. A deny that it inherits is lifted only when someone says so.

use super::{draft, profile::Profile};
use crate::pages::prelude::*;

/// The denies on the agent's org nodes and on the tenant.
pub async fn inherited_denies(visit: &Visit, profile: &Profile) -> Result<Vec<Grant>, Problem> {
    let reports = visit.list_grants().param("effect", Effect::Deny).all().await?;
    let mut grants: Vec<Grant> = reports.into_iter().map(|it| it.grant).collect();
    let nodes = &profile.directory.nodes;
    let parent = |id: &NodeId| nodes.iter().find(|node| node.id == *id)?.parent_id;
    let above: Vec<NodeId> = std::iter::successors(profile.agent.node_id, parent).collect();
    grants.retain(|grant| {
        grant.agent_id.is_none() && grant.node_id.is_none_or(|id| above.contains(&id))
    });
    Ok(grants)
}

pub fn form(profile: &Profile, unused: &[ConnectorReport], denies: &[Grant]) -> Html {
    let reviewed = unused.iter().filter(|connector| connector.tool_count > 0);
    let offered: Vec<Choice> = reviewed.map(|it| (it.slug.to_string(), plain(&it.name))).collect();
    if offered.is_empty() {
        return row(button_link("/tools/connect", t!("connect-a-system")));
    }
    let form = Form::new(profile.path("uses"));
    let connector = form.field("connector").label("agent-use").select(offered);
    let lifting = (!denies.is_empty()).then(|| {
        let lift = form.field("override_denies").label("agent-lift-denies").check();
        part(t!("agent-inherited-denies"), (deny_list(profile, denies), lift))
    });
    form.wrap((connector, lifting, save_or_try(t!("agent-use-add"))))
}

pub async fn add(visit: Visit, Path(id): Path<AgentId>) -> Answer {
    let typed = &visit.typed;
    let body = body!(UseConnector {
        connector: typed.get("connector"),
        override_denies: typed.has("override_denies"),
    });
    let request = visit.use_connector(id, body);
    if visit.is_trying() {
        return draft::try_published(&visit, id, request.proposed()).await;
    }
    let agent: Agent = visit.read_agent(id).await?;
    // The API would begin one that holds every call.
    if agent.manifest(ManifestChoice::Draft).is_none() {
        visit.write_manifest(id, Body::from(&Manifest::first())).await?;
    }
    let used: ConnectorUsed = request.await?;
    match used.inherited_denies.is_empty() {
        true => done_at(format!("/agents/{id}?tab=systems&version=draft"), "done-agent-uses"),
        false => show_once(used),
    }
}

/// What became of the denies that the connector just added has met.
pub fn outcome(profile: &Profile) -> Option<Html> {
    let answer = visit().shown(&profile.path("uses"))?.clone();
    let used: ConnectorUsed = serde_json::from_value(answer).ok()?;
    let text =
        if used.denies_overridden { t!("agent-denies-lifted") } else { t!("agent-denies-kept") };
    Some(notice(Tone::Ok, (paragraph(text), deny_list(profile, &used.inherited_denies))))
}

fn deny_list(profile: &Profile, denies: &[Grant]) -> Html {
    bullets(denies.iter().map(|deny| {
        let place = profile.directory.node(deny.node_id);
        dotted([code(&deny.tool_pattern), place])
    }))
}
