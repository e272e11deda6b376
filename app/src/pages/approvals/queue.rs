//! The list of held calls, with its filters.

use std::collections::{BTreeMap, HashMap};

use crate::pages::prelude::*;

pub const FILTERS: [&str; 4] = ["agent_id", "user_id", "tool", "risk_tier"];
/// As many as one agent can have waiting.
const PENDING_SHOWN: usize = 100;
const ARGUMENTS_SHOWN: usize = 3;
const LONGEST_VALUE: usize = 32;

/// Keeps the parameters that say which part of which list is shown.
pub fn place_in(query: &Params) -> Params {
    query.only(&[&FILTERS[..], &["history", "cursor"]].concat())
}

pub fn is_filtered(query: &Params) -> bool {
    FILTERS.iter().any(|name| query.has(name))
}

/// A call's page, beside this same list. Never `/approvals`, where another call may be open by then.
pub fn address(id: ApprovalId) -> String {
    place_in(&visit().query).at(&format!("/approvals/{id}"))
}

pub async fn load(visit: &Visit, place: &Params) -> Result<Page<Approval>, Problem> {
    let asked = match place.has("history") {
        true => place.clone(),
        false => place.with("status", ApprovalStatus::Pending).and("limit", PENDING_SHOWN),
    };
    Ok(visit.list_approvals().params(asked).await?)
}

/// Reads the projects, if any of these calls is in one.
pub async fn projects_of(
    visit: &Visit,
    calls: impl Iterator<Item = &Approval>,
) -> Result<Vec<Project>, Problem> {
    match calls.filter_map(|it| it.project_id).count() {
        0 => Ok(Vec::new()),
        _ => Ok(visit.list_projects().all().await?),
    }
}

/// A call's agent, person and project.
pub fn whose(call: &Approval, projects: &[Project]) -> Vec<Html> {
    let person = call.requested_by.as_ref().map(|it| name(&it.email));
    let project =
        projects.iter().find(|it| Some(it.id) == call.project_id).map(|it| name(&it.name));
    [Some(name(&call.agent_name)), person, project].into_iter().flatten().collect()
}

/// Names the arguments whose values are not the same in all of these calls.
pub fn differing<'a>(calls: &[&'a Approval]) -> Vec<&'a str> {
    let all: Vec<&JsonObject> =
        calls.iter().filter_map(|it| it.arguments.as_ref()?.as_object()).collect();
    let mut sharers = HashMap::<&str, usize>::new();
    let mut names = Vec::new();
    for (name, value) in all.iter().copied().flatten() {
        let count = sharers.entry(name).or_insert_with(|| {
            names.push(name.as_str());
            0
        });
        *count += usize::from(all.first().is_some_and(|first| first.get(name) == Some(value)));
    }
    names.retain(|name| sharers.get(name) != Some(&all.len()));
    names
}

pub fn entries(calls: &[Approval], projects: &[Project], open: Option<ApprovalId>) -> Html {
    let mut by_tool = HashMap::<&str, Vec<&Approval>>::new();
    calls.iter().for_each(|it| by_tool.entry(&it.tool).or_default().push(it));
    let telling: HashMap<&str, Vec<&str>> =
        by_tool.iter().map(|(tool, it)| (*tool, differing(it))).collect();
    let one = |call: &Approval| {
        let telling = telling.get(&*call.tool).map(Vec::as_slice).unwrap_or_default();
        entry(call, arguments(call, telling), projects, Some(call.id) == open)
    };
    calls.iter().map(one).collect_view().into_html()
}

/// It offers the agents, people and tools of the calls that are listed.
pub fn filter(calls: &[Approval]) -> Option<Html> {
    let (form, query) = (Form::filter().sent_to("/approvals"), visit().query.clone());
    let select = |field: &str, label: &str, of: fn(&Approval) -> Option<(String, &str)>| {
        let mut offered: BTreeMap<String, String> =
            calls.iter().filter_map(of).map(|(id, name)| (id, plain(name))).collect();
        query.given(field).map(|id| offered.entry(id.to_owned()).or_insert_with(|| plain(id)));
        (!offered.is_empty()).then(|| {
            form.field(field)
                .label(label)
                .select(or_none(t!("filter-all"), offered.into_iter().collect()))
        })
    };
    let controls = (
        carry(&query.only(&["history"])),
        select("agent_id", "agent", |it| Some((it.agent_id.to_string(), &it.agent_name))),
        select("user_id", "person", |it| {
            Some((it.user_id?.to_string(), &it.requested_by.as_ref()?.email))
        }),
        select("tool", "tool", |it| Some((it.tool.clone(), &it.tool))),
        form.field("risk_tier").select(or_none(t!("filter-all"), choices(RiskTier::iter()))),
        button(Weight::Plain, t!("filter")),
    );
    let is_open = is_filtered(&query);
    (is_open || calls.len() > 1).then(|| {
        view! { <details class="fold" open=is_open><summary>{t!("filter")}</summary>{form.wrap(controls)}</details> }.into_html()
    })
}

fn entry(call: &Approval, arguments: Option<Html>, projects: &[Project], is_open: bool) -> Html {
    let (mark, when) = match call.status {
        ApprovalStatus::Pending if call.paused => (call.risk_tier.map(state), say!("stopped")),
        ApprovalStatus::Pending => {
            (call.risk_tier.map(state), say!("due", when = ahead(call.due_at)))
        }
        status => (Some(state(status)), ago(call.created_at)),
    };
    view! {
        <a class="item" href=address(call.id) aria-current=is_open.then_some("true")>
            {row((code(&call.tool), end(mark)))}
            {arguments}
            {soft(dotted(whose(call, projects).into_iter().chain([when])))}
        </a>
    }
    .into_html()
}

/// A few arguments, cut short: those that tell the call from its neighbours, or else its first.
fn arguments(call: &Approval, telling: &[&str]) -> Option<Html> {
    let all = call.arguments.as_ref()?.as_object()?.iter();
    let shown = all.filter(|(name, _)| telling.is_empty() || telling.contains(&name.as_str()));
    let one = |(name, value): (&String, &Value)| {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let mark = if text.chars().count() > LONGEST_VALUE { "…" } else { "" };
        code(format!("{name:.LONGEST_VALUE$}: {text:.LONGEST_VALUE$}{mark}"))
    };
    Some(
        view! { <p class="telling">{dotted(shown.take(ARGUMENTS_SHOWN).map(one))}</p> }.into_html(),
    )
}
