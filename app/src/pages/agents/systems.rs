//! An agent's first tab: the systems that it uses, and what it can call there.

use std::collections::HashSet;

use super::{
    profile::{Profile, Tab},
    reach, uses,
};
use crate::pages::{prelude::*, projects};

struct Systems {
    used: Vec<ConnectorReport>,
    unused: Vec<ConnectorReport>,
    connections: Vec<ConnectionReport>,
    /// Only admins get it.
    config: Option<EffectiveConfig>,
}

pub async fn page(visit: &Visit, profile: Profile) -> Answer {
    let systems = Systems::load(visit, &profile).await?;
    let denies = uses::inherited_denies(visit, &profile).await?;
    let hirers = projects::hiring(visit, profile.agent.id).await?;
    let stops: Vec<Stop> = visit.list_stops().all().await?.into_iter().map(|it| it.stop).collect();
    show(move || {
        let context = reach::Context { hirers: &hirers, stops: &stops, connectors: &systems.used };
        let config = systems.config.as_ref();
        let adding = config.map(|_| pad(uses::form(&profile, &systems.unused, &denies)));
        let body = (
            uses::outcome(&profile),
            other_version(&profile),
            card(t!("agent-tab-systems"), (systems.list(), adding)),
            config.and_then(|config| reach::tools(&profile, config, &context)),
        );
        profile.sheet(Tab::Systems, body.into_html())
    })
}

impl Systems {
    async fn load(visit: &Visit, profile: &Profile) -> Result<Self, Problem> {
        let config = if visit.is_admin() { Some(profile.config(visit).await?) } else { None };
        let connections: Vec<ConnectionReport> = visit.list_connections().all().await?;
        let connectors: Vec<ConnectorReport> = visit.list_integrations().all().await?;
        let granted = config.as_ref().map(granted_connectors);
        let (used, unused): (Vec<_>, Vec<_>) =
            connectors.into_iter().partition(|it| match &granted {
                Some(granted) => granted.contains(&*it.slug),
                None => is_listed(profile, &it.slug),
            });
        Ok(Self { used, unused, connections, config })
    }

    fn list(&self) -> Html {
        match self.used.is_empty() {
            true => empty(t!("agent-no-systems"), ()),
            false => self.used.iter().map(|it| self.entry(it)).collect_view().into_html(),
        }
    }

    fn entry(&self, connector: &ConnectorReport) -> Html {
        let offered = self.config.iter().flat_map(|config| &config.tools);
        let given: Vec<&GivenTool> =
            offered.filter(|it| belongs(&it.name, &connector.slug)).collect();
        let report = self.health_for(&given).unwrap_or(&connector.health);
        let title = link(format!("/tools/{}", connector.slug), name(&connector.name));
        let withheld = self.config.iter().flat_map(|config| &config.withheld);
        let elsewhere =
            withheld.filter(|it| needs_project(it) && belongs(&it.name, &connector.slug));
        let count = self.config.is_some().then(|| match (given.len(), elsewhere.count()) {
            (0, 1..) => say!("agent-only-in-projects"),
            (count, _) => say!("tool-count", count = count),
        });
        let about = soft(dotted([code(&connector.slug)].into_iter().chain(count)));
        let badges = end((health(report), state(connector.status)));
        item((row((title, badges)), about, health_reason(report)))
    }

    /// That of the connections which these tools use, since the connector may have others.
    fn health_for(&self, tools: &[&GivenTool]) -> Option<&HealthReport> {
        let is_used = |id: ConnectionId| tools.iter().any(|tool| tool.connection_id == Some(id));
        let used = self.connections.iter().filter(|it| is_used(it.connection.id));
        used.map(|it| &it.health).min_by_key(|report| report.health)
    }
}

/// A tool that a later check withholds is still listed and granted.
fn granted_connectors(config: &EffectiveConfig) -> HashSet<&str> {
    let withheld =
        config.withheld.iter().filter(|it| it.code != Code::NotGranted || needs_project(it));
    let names = config.tools.iter().map(|it| &it.name).chain(withheld.map(|it| &it.name));
    names.filter_map(|name| Some(name.split_once('.')?.0)).collect()
}

fn needs_project(tool: &WithheldTool) -> bool {
    matches!(tool.rule, Rule::ProjectNeeded | Rule::Engagement)
}

fn is_listed(profile: &Profile, slug: &str) -> bool {
    let shown = profile.agent.manifest(profile.version);
    let mut patterns = shown.into_iter().flat_map(|it| &it.manifest.tools.allow);
    patterns.any(|pattern| *pattern == Pattern::Any || pattern.head() == Some(slug))
}

fn belongs(tool: &str, slug: &str) -> bool {
    tool.split_once('.').is_some_and(|(head, _)| head == slug)
}

fn other_version(profile: &Profile) -> Option<Html> {
    let (shown, other, label) = match profile.version {
        ManifestChoice::Published => {
            (t!("agent-showing-published"), ManifestChoice::Draft, t!("agent-show-draft"))
        }
        ManifestChoice::Draft => {
            (t!("agent-showing-draft"), ManifestChoice::Published, t!("agent-show-published"))
        }
    };
    let to = format!("{}&version={other}", profile.address(Tab::Systems));
    let switch = profile.has_both_versions().then(|| link(to, label));
    profile.agent.draft.is_some().then(|| soft((shown, " ", switch)))
}
