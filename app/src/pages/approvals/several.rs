//! Deciding several calls at once. The page does not keep itself current, so what is sent is only
//! what was shown.

use super::{queue, standing};
use crate::pages::prelude::*;

const PAGE: &str = "/approvals/several";
/// The parameter that asks for only the calls like one, all ticked.
const LIKE: &str = "like";

pub fn routes() -> Router {
    Router::new().route(PAGE, get(page).post(decide))
}

/// The way here from a list, if there is more than one call to decide.
pub fn entrance(listed: &[Approval]) -> Option<Html> {
    let count = listed.iter().filter(|it| fits(it)).count();
    let to = queue::place_in(&visit().query).at(PAGE);
    (count > 1).then(|| button_link(to, t!("several")))
}

/// The way here from a call, for those like it.
pub fn like(call: &Approval, listed: &[Approval]) -> Option<Html> {
    let count = listed.iter().filter(|it| fits(it) && are_alike(it, call)).count();
    (fits(call) && count > 1).then(|| link(only_like(call), t!("several-like", count = count)))
}

fn fits(call: &Approval) -> bool {
    call.can_decide && !call.needs_own_decision && !call.truncated && call.arguments.is_some()
}

fn only_like(call: &Approval) -> String {
    visit().query.only(&queue::FILTERS).and(LIKE, call.id).at(PAGE)
}

/// Whether they are one caller's calls of one tool, and wait for the same reasons.
fn are_alike(one: &Approval, other: &Approval) -> bool {
    let reasons = |call: &Approval| {
        call.requirements.iter().map(|it| it.requirement.clone()).collect::<Vec<_>>()
    };
    (&one.tool, one.agent_id, &one.requested_by, one.project_id)
        == (&other.tool, other.agent_id, &other.requested_by, other.project_id)
        && one.over_budget_of == other.over_budget_of
        && reasons(one) == reasons(other)
}

async fn page(visit: Visit) -> Answer {
    let place = queue::place_in(&visit.query).without(&["history"]);
    let listed = match visit.query.parsed(LIKE) {
        None => queue::load(&visit, &place).await?.data,
        Some(id) => {
            let model: Approval = visit.read_approval(id).await?;
            let narrower = place.with("agent_id", model.agent_id).with("tool", &model.tool);
            queue::load(&visit, &narrower)
                .await?
                .data
                .into_iter()
                .filter(|it| are_alike(it, &model))
                .collect()
        }
    };
    let projects = queue::projects_of(&visit, listed.iter()).await?;
    show(move || {
        let form = Form::new(PAGE);
        let mut groups: Vec<Vec<&Approval>> = Vec::new();
        for call in listed.iter().filter(|it| fits(it)) {
            match groups
                .iter_mut()
                .find(|group| group.first().is_some_and(|it| are_alike(it, call)))
            {
                Some(group) => group.push(call),
                None => groups.push(vec![call]),
            }
        }
        let cards =
            groups.iter().enumerate().filter_map(|(at, calls)| group(&form, at, calls, &projects));
        let body = match groups.is_empty() {
            true => empty(t!("several-none"), button_link("/approvals", t!("approvals"))),
            false => form.wrap((no_default_button(), cards.collect_view(), buttons(&form))),
        };
        Sheet::new(t!("several"))
            .back(place.at("/approvals"), t!("approvals"))
            .note(t!("several-note"))
            .watching_session()
            .body((body, left_out(&listed, &projects)))
    })
}

/// Like calls: what they share, once, and then all that is each one's own.
fn group(form: &Form, at: usize, calls: &[&Approval], projects: &[Project]) -> Option<Html> {
    let (first, differing) = (calls.first()?, queue::differing(calls));
    let arguments = |call: &Approval| {
        call.arguments.as_ref().and_then(Value::as_object).cloned().unwrap_or_default()
    };
    let mut shared = arguments(first);
    shared.retain(|name, _| !differing.contains(&name.as_str()));
    let one = |call: &&Approval| {
        let own =
            arguments(call).into_iter().filter(|(name, _)| differing.contains(&name.as_str()));
        let own = own.map(|(name, value)| {
            view! { <span dir="ltr">{code(name)}": "{json_value(&value)}</span> }.into_html()
        });
        let untold =
            (!call.agent_was_told).then(|| badge(Tone::Wait, Icon::Alert, t!("several-not-told")));
        let open = link(format!("/approvals/{}", call.id), ago(call.created_at));
        (call.id.to_string(), dotted(own.chain(untold).chain([open])))
    };
    let is_meant = visit().query.has(LIKE);
    let ticks = form.field(&format!("ids:{at}")).label("several-calls");
    let ticks = ticks.values(calls.iter().map(|it| it.id).filter(|_| is_meant));
    let content = (
        row((soft(dotted(queue::whose(first, projects))), end(first.risk_tier.map(state)))),
        first.requirements.iter().map(|it| paragraph(requirement(&it.requirement))).collect_view(),
        standing::over_budget(first),
        (!shared.is_empty()).then(|| part(t!("several-shared"), fields(&Value::Object(shared)))),
        ticks.checks(calls.iter().map(one).collect()),
        (!is_meant).then(|| paragraph(link(only_like(first), t!("several-tick-all")))),
    );
    Some(card(code(&first.tool), pad(content)))
}

fn buttons(form: &Form) -> Html {
    bare_card(pad(inline((
        form.field("comment").label("field-decision-comment").optional().text(),
        choice(Weight::Plain, "decision", Verdict::Reject, t!("several-reject")),
        choice(Weight::Primary, "decision", Verdict::Approve, t!("several-approve")),
    ))))
}

fn left_out(listed: &[Approval], projects: &[Project]) -> Option<Html> {
    let calls: Vec<Approval> =
        listed.iter().filter(|it| it.can_decide && !fits(it)).cloned().collect();
    let title = (t!("several-left-out"), subtitle(t!("several-left-out-note")));
    (!calls.is_empty()).then(|| card(title, queue::entries(&calls, projects, None)))
}

async fn decide(visit: Visit) -> Answer {
    let typed = &visit.typed;
    let ids: Vec<&String> =
        typed.0.iter().filter(|(name, _)| name.starts_with("ids:")).map(|(_, id)| id).collect();
    if ids.is_empty() {
        return Err(Flaw::Required.at("ids:0").into());
    }
    let asked = body!(NewDecisions {
        ids,
        decision: typed.given("decision"),
        comment: typed.given("comment")
    });
    let queue =
        visit.at(typed.local_path(FORM_PAGE).as_ref()).query.only(&queue::FILTERS).at("/approvals");
    match visit.decide_several(asked).await?.skipped.is_empty() {
        true => done_at(queue, "done-several"),
        false => done_at(queue, "done-but-some-skipped"),
    }
}
