//! Narrowing the calls.

use crate::pages::{prelude::*, projects};

const FILTERS: [&str; 11] = [
    "q",
    "agent_id",
    "user_id",
    "project_id",
    "connector",
    "tool",
    "outcome",
    "grant_id",
    "stop_id",
    "since",
    "until",
];

/// What the form offers beside the directory's agents and projects.
pub struct Offered {
    connectors: Vec<ConnectorReport>,
    people: Vec<User>,
}

impl Offered {
    pub async fn load(visit: &Visit, directory: &Directory) -> Result<Self, Problem> {
        let has_people = directory.agents.iter().any(|it| it.for_people);
        let people = if has_people { visit.list_users().all().await? } else { Vec::new() };
        Ok(Self { connectors: visit.list_integrations().all().await?, people })
    }
}

/// The page's query as the API takes it.
pub fn asked(query: &Params) -> Params {
    query.only(&FILTERS).with_whole_days()
}

pub fn form(directory: &Directory, Offered { connectors, people }: &Offered) -> Html {
    let (form, query) = (Form::filter(), visit().query.only(&FILTERS));
    // What a link has set stays set, even if it has been deleted since.
    let select = |name: &str, label: &str, mut offered: Vec<Choice>| {
        let unlisted = query.given(name).filter(|id| offered.iter().all(|(known, _)| known != id));
        offered.extend(unlisted.map(|id| (id.to_owned(), plain(id))));
        (!offered.is_empty())
            .then(|| form.field(name).label(label).select(or_none(t!("filter-all"), offered)))
    };
    let connectors = connectors.iter().map(|it| (it.slug.to_string(), plain(&it.name))).collect();
    let search = (
        form.field("q").label("calls-search").optional().text(),
        select("agent_id", "agent", directory.agent_choices()),
        select("outcome", "status", choices(RecordedOutcome::iter())),
        button(Weight::Primary, t!("calls-find")),
        (!query.0.is_empty()).then(|| button_link("/calls", t!("clear-filters"))),
    );
    let more = inline((
        select("user_id", "person", user_choices(people)),
        select("project_id", "field-project_id", projects::offered(&directory.projects)),
        select("connector", "calls-connector", connectors),
        form.field("tool").label("tool").hint(t!("calls-tool-hint")).optional().code(),
        form.field("since").label("audit-since").optional().date(),
        form.field("until").label("audit-until").optional().date(),
    ));
    let is_open = !query.without(&["q", "agent_id", "outcome", "grant_id", "stop_id"]).0.is_empty();
    let more = view! { <details class="fold" open=is_open><summary>{t!("calls-more-filters")}</summary>{more}</details> };
    let by_link =
        [("grant_id", "calls-of-grant"), ("stop_id", "calls-of-stop")].map(|(name, key)| {
            query.given(name).map(|id| {
                (
                    hidden(name, id),
                    soft(link(Params::default().and("target", id).at("/audit"), t!(key))),
                )
            })
        });
    form.wrap((inline(search), more, by_link))
}
