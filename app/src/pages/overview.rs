//! What needs someone now, and the last day's calls.

use super::{connectors, prelude::*};

pub fn routes() -> Router {
    Router::new().route("/", get(page))
}

async fn page(visit: Visit) -> Answer {
    let connectors: Vec<ConnectorReport> = visit.list_integrations().all().await?;
    let activity: Activity = visit.read_activity().await?;
    let runs: Page<RunReport> = visit.list_runs().param("limit", 1).await?;
    let streams: Vec<StreamReport> = visit.list_streams().all().await?;
    let is_new = visit.is_admin() && runs.data.is_empty();
    let agents: Vec<Agent> = if is_new { visit.list_agents().all().await? } else { Vec::new() };
    let (waiting, asked) = visit.session.as_ref().map_or((0, 0), |it| (it.waiting, it.questions));
    show(move || {
        let calls = (waiting > 0).then(|| {
            need(
                "/approvals".to_owned(),
                say!("approvals-waiting", count = waiting),
                state(ApprovalStatus::Pending),
            )
        });
        let questions = (asked > 0).then(|| {
            let pending = badge(Tone::Wait, Icon::Key, t!("question-pending"));
            need("/approvals".to_owned(), t!("question-waits").into_html(), pending)
        });
        let systems =
            connectors.iter().flat_map(needs_of).chain(streams.iter().filter_map(stalled));
        let unknown = activity.unknown_outcomes.iter().map(|step| {
            let what = say!("needs-checking", tool = code(&step.tool), when = ago(step.at));
            let to =
                step.call_id.map_or(format!("/runs/{}", step.run_id), |id| format!("/calls/{id}"));
            need(to, what, state(ApprovalStatus::OutcomeUnknown))
        });
        let needs: Vec<Html> =
            calls.into_iter().chain(questions).chain(systems).chain(unknown).collect();
        let needs =
            if needs.is_empty() { empty(t!("nothing-needed"), ()) } else { needs.into_html() };
        let body = (
            is_new.then(|| first_steps(&connectors, &agents)),
            card(t!("needs-attention"), live("needs", needs)),
            (!is_new).then(|| {
                card(
                    (t!("last-day"), subtitle(t!("last-day-note"))),
                    pad(live("chart", last_day(&activity))),
                )
            }),
        );
        Sheet::new(t!("overview")).actions(stop_link(None)).live_from("/".to_owned()).body(body)
    })
}

fn last_day(activity: &Activity) -> Html {
    let calls = button_link("/calls", t!("calls"));
    chart(&activity.hours, 3600).unwrap_or_else(|| empty(t!("no-calls-today"), calls))
}

fn needs_of(connector: &ConnectorReport) -> Vec<Html> {
    let say = |key: &str| say!(key, connector = name(&connector.name));
    let path = format!("/tools/{}", connector.slug);
    let drifted =
        connectors::held(connector).map(|held| need(path.clone(), say("needs-review"), held));
    let in_review = (connector.status == ConnectorStatus::Review)
        .then(|| need(path.clone(), say("needs-activation"), state(connector.status)));
    let is_in_use = connector.health.health != Health::Disabled;
    let down = (is_in_use && connectors::is_failing(&connector.health)).then(|| {
        need(format!("{path}?tab=connections"), say("needs-repair"), health(&connector.health))
    });
    let exposed = (!connector.credentials_to_rotate.is_empty()).then(|| {
        need(path.clone(), say("needs-rotation"), badge(Tone::Bad, Icon::Key, t!("rotate-badge")))
    });
    [drifted, in_review, down, exposed].into_iter().flatten().collect()
}

fn stalled(StreamReport { stream, last_error, .. }: &StreamReport) -> Option<Html> {
    (stream.enabled && last_error.is_some()).then(|| {
        let what =
            say!("needs-stream", stream = name(stream.name.as_deref().unwrap_or(&stream.origin)));
        need(
            "/admin?tab=streams".to_owned(),
            what,
            badge(Tone::Bad, Icon::Alert, t!("stream-failing")),
        )
    })
}

fn need(to: String, what: Html, state: Html) -> Html {
    view! { <a class="item" href=to>{row((paragraph(what), end(state)))}</a> }.into_html()
}

/// The way to a first call. Only the next step has a button.
fn first_steps(connectors: &[ConnectorReport], agents: &[Agent]) -> Html {
    let connected = connectors.iter().find(|it| {
        it.health.health == Health::Connected || super::connectors::openapi::is_untried(it)
    });
    let published = agents.iter().find(|agent| agent.published.is_some());
    let (place, to) = match (connected, published) {
        (None, _) => (0, "/tools/connect".to_owned()),
        (Some(connector), None) => {
            (1, format!("/tools/connect/tools?connector={}", connector.slug))
        }
        (Some(_), Some(agent)) => (2, format!("/agents/{}/playground", agent.id)),
    };
    let steps = ["connect", "give", "call"].into_iter().enumerate().map(|(at, key)| {
        let next = (at == place).then(|| primary_link(to.clone(), t!(format!("first-{key}.action"))));
        let past = (at < place).then(|| badge(Tone::Ok, Icon::Check, t!("wizard-done")));
        let words = view! { <div>{strong(t!(format!("first-{key}")))}{soft(t!(format!("first-{key}.hint")))}</div> };
        item(row((words, end((next, past)))))
    });
    card(t!("first-steps"), steps.collect_view())
}
