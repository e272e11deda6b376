//! An agent's first tab: the systems that it uses, and what it can call there.

use std::collections::{HashMap, HashSet};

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
        // A search is for any tool, since it may be one that the agent has nothing to do with.
        let config = profile.config(visit).param("related", !visit.query.has("tool"));
        let config = if visit.is_admin() { Some(config.await?) } else { None };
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
        if self.used.is_empty() {
            return empty(t!("agent-no-systems"), ());
        }
        let (mut given, mut elsewhere) = (HashMap::<_, Vec<_>>::new(), HashSet::new());
        if let Some(config) = &self.config {
            config.tools.iter().for_each(|it| given.entry(slug_of(&it.name)).or_default().push(it));
            let in_projects = config.withheld.iter().filter(|it| needs_project(it));
            elsewhere.extend(in_projects.map(|it| slug_of(&it.name)));
        }
        let entries = self.used.iter().map(|it| {
            let given = given.remove(&*it.slug).unwrap_or_default();
            self.entry(it, &given, elsewhere.contains(&*it.slug))
        });
        entries.collect_view().into_html()
    }

    fn entry(&self, connector: &ConnectorReport, given: &[&GivenTool], in_projects: bool) -> Html {
        let report = self.health_for(given).unwrap_or(&connector.health);
        let title = link(format!("/tools/{}", connector.slug), name(&connector.name));
        let count = self.config.is_some().then(|| match given.len() {
            0 if in_projects => say!("agent-only-in-projects"),
            count => say!("tool-count", count = count),
        });
        let about = soft(dotted([code(&connector.slug)].into_iter().chain(count)));
        let badges = end((health(report), state(connector.status)));
        item((row((title, badges)), about, health_reason(report)))
    }

    /// That of the connections which these tools use, since the connector may have others.
    fn health_for(&self, tools: &[&GivenTool]) -> Option<&HealthReport> {
        let ids: HashSet<ConnectionId> = tools.iter().filter_map(|it| it.connection_id).collect();
        let used = self.connections.iter().filter(|it| ids.contains(&it.connection.id));
        used.map(|it| &it.health).min_by_key(|report| report.health)
    }
}

/// A tool that a later check withholds is still listed and granted.
fn granted_connectors(config: &EffectiveConfig) -> HashSet<&str> {
    let withheld =
        config.withheld.iter().filter(|it| it.code != Code::NotGranted || needs_project(it));
    let names = config.tools.iter().map(|it| &it.name).chain(withheld.map(|it| &it.name));
    names.map(|name| slug_of(name)).collect()
}

fn needs_project(tool: &WithheldTool) -> bool {
    matches!(tool.rule, Rule::ProjectNeeded | Rule::Engagement)
}

fn is_listed(profile: &Profile, slug: &str) -> bool {
    let shown = profile.agent.manifest(profile.version);
    let mut patterns = shown.into_iter().flat_map(|it| &it.manifest.tools.allow);
    patterns.any(|pattern| *pattern == Pattern::Any || pattern.head() == Some(slug))
}

fn slug_of(tool: &str) -> &str {
    tool.split_once('.').map_or("", |(slug, _)| slug)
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
