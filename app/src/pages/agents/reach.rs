//! What an agent can call, why a tool waits, and why it cannot call the rest.

use super::people;
use super::{paged, profile::Profile};
use crate::pages::prelude::*;

#[derive(Clone, Copy)]
enum Reach<'a> {
    Given(&'a GivenTool),
    Withheld(&'a WithheldTool),
}

/// `None` for an agent that has no manifest yet, where every answer would be the same.
pub fn tools(profile: &Profile, config: &EffectiveConfig) -> Option<Html> {
    profile.agent.manifest(ManifestChoice::Draft)?;
    let found = matching(config, trim(visit().query.get("tool")));
    let (shown, pages) = paged(&found);
    let headings = [t!("tool"), t!("status"), t!("agent-why"), t!("actions")];
    let list = match found.is_empty() {
        true => {
            let all = visit().query.only(&["tab", "version"]).at(&visit().path);
            empty(t!("agent-no-such-tool"), button_link(all, t!("clear-filters")))
        }
        false => table(headings, shown.iter().map(|tool| cells(profile, *tool))),
    };
    Some(card(t!("agent-reach"), (pad(question(profile)), list, pages.map(pad))))
}

fn question(profile: &Profile) -> Html {
    let form = Form::filter();
    let tool = form.field("tool").label("agent-ask-why").optional().code();
    let ask = inline((
        tool,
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
    let mut found: Vec<_> = all.filter(|tool| loosely(tool.full_name()).contains(&asked)).collect();
    found.sort_by_key(|tool| matches!(tool, Reach::Withheld(it) if it.rule == Rule::Manifest));
    found
}

fn cells(profile: &Profile, tool: Reach<'_>) -> [Html; 4] {
    let (verdict, why) = match tool {
        Reach::Given(it) if it.requires_approval => {
            let why = joined(it.held_by.iter().map(rule), " ".to_owned());
            (badge(Tone::Wait, Icon::Clock, t!("agent-tool-waits")), why)
        }
        Reach::Given(_) => {
            (badge(Tone::Ok, Icon::Check, t!("agent-tool-runs")), say!("agent-tool-free"))
        }
        Reach::Withheld(it) => {
            (badge(Tone::Plain, Icon::Off, t!("agent-tool-withheld")), rule(&it.rule))
        }
    };
    let query = visit()
        .query
        .only(&["user_id"])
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
