//! What an agent can call, why a tool waits, and why it cannot call the rest.

use super::people;
use super::{paged, profile::Profile};
use crate::pages::{prelude::*, projects};

/// What bears on an agent's tools beside its rules.
pub struct Context<'a> {
    pub hirers: &'a [Project],
    pub stops: &'a [Stop],
    pub connectors: &'a [ConnectorReport],
}

#[derive(Clone, Copy)]
enum Reach<'a> {
    Given(&'a GivenTool),
    Withheld(&'a WithheldTool),
}

/// `None` for an agent that has no manifest yet, where every answer would be the same.
pub fn tools(profile: &Profile, config: &EffectiveConfig, context: &Context<'_>) -> Option<Html> {
    profile.agent.manifest(ManifestChoice::Draft)?;
    let found = matching(config, trim(visit().query.get("tool")));
    let (shown, pages) = paged(&found);
    let headings = [t!("tool"), t!("status"), t!("agent-why"), t!("actions")];
    let list = match found.is_empty() {
        true => {
            let all = visit().query.only(&["tab", "version", "project_id"]).at(&visit().path);
            empty(t!("agent-no-such-tool"), button_link(all, t!("clear-filters")))
        }
        false => table(headings, shown.iter().map(|tool| cells(profile, *tool, context))),
    };
    Some(card(t!("agent-reach"), (pad(question(profile, context.hirers)), list, pages.map(pad))))
}

fn question(profile: &Profile, hirers: &[Project]) -> Html {
    let form = Form::filter();
    let tool = form.field("tool").label("agent-ask-why").optional().code();
    let ask = inline((
        tool,
        projects::picker(&form, hirers),
        people::picker(&form, &profile.people, t!("person-any")),
        button(Weight::Plain, t!("agent-explain")),
    ));
    form.wrap((hidden("version", profile.version), ask))
}

/// Those that the manifest never asked for come last, since there may be very many.
fn matching<'a>(config: &'a EffectiveConfig, asked: &str) -> Vec<Reach<'a>> {
    // A client's log has the wire name, with underscores for dots.
    let loosely = |text: &str| text.to_lowercase().replace('.', "_").replace("__", "_");
    let asked = loosely(asked);
    let given = config.tools.iter().map(Reach::Given);
    let all = given.chain(config.withheld.iter().map(Reach::Withheld));
    let fits = |tool: &Reach<'_>| asked.is_empty() || loosely(tool.full_name()).contains(&asked);
    let mut found: Vec<_> = all.filter(fits).collect();
    found.sort_by_key(|tool| matches!(tool, Reach::Withheld(it) if it.rule == Rule::Manifest));
    found
}

/// Says why none of a tool's calls would run now, whatever the rules give.
fn halt(profile: &Profile, tool: &str, context: &Context<'_>) -> Option<(String, Html)> {
    let (agent, slug) = (&profile.agent, tool.split('.').next().unwrap_or_default());
    let connector = context.connectors.iter().find(|it| *it.slug == *slug).map(|it| it.id);
    let visit = visit();
    let principal = Principal {
        tenant: visit.session.as_ref()?.tenant_id,
        agent_id: agent.id,
        project_id: None,
        user_id: visit.query.parsed("user_id"),
    };
    match context.stops.iter().find(|stop| stop.covers(principal, connector)) {
        _ if agent.status == AgentStatus::Paused => {
            Some((word(agent.status), say!("agent-tool-paused")))
        }
        stop => stop.map(|stop| (t!("agent-tool-stopped"), rule(&Rule::Stop { id: stop.id }))),
    }
}

fn cells(profile: &Profile, tool: Reach<'_>, context: &Context<'_>) -> [Html; 4] {
    let agent = profile.agent.id;
    let (verdict, why) = match (tool, halt(profile, tool.full_name(), context)) {
        (Reach::Withheld(it), _) => {
            let why = linked_rule(&it.rule, true, agent);
            (badge(Tone::Plain, Icon::Off, t!("agent-tool-withheld")), why)
        }
        (_, Some((label, why))) => (badge(Tone::Bad, Icon::Off, label), why),
        (Reach::Given(it), _) if it.requires_approval => {
            let why =
                joined(it.held_by.iter().map(|it| linked_rule(it, false, agent)), " ".to_owned());
            (badge(Tone::Wait, Icon::Clock, t!("agent-tool-waits")), why)
        }
        (Reach::Given(it), _) => {
            let grant =
                it.grant_id.map(|id| (" ", link(rule_address("grants", id), t!("rule-open"))));
            let why = (say!("agent-tool-free"), grant).into_html();
            (badge(Tone::Ok, Icon::Check, t!("agent-tool-runs")), why)
        }
    };
    let query = visit()
        .query
        .only(&["user_id", "project_id"])
        .and("tool", tool.full_name())
        .and("version", profile.version);
    let attempt = (!GitService::is_named(tool.full_name()))
        .then(|| button_link(query.at(&profile.path("playground")), t!("agent-try")));
    [code(tool.full_name()), verdict, soft(why), row(end(attempt))]
}

impl<'a> Reach<'a> {
    fn full_name(self) -> &'a str {
        match self {
            Self::Given(tool) => &tool.name,
            Self::Withheld(tool) => &tool.name,
        }
    }
}
