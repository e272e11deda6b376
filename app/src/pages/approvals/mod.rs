//! Held calls and scope questions: the queue or the history, beside the one that is open.

mod call;
mod correction;
mod decide;
mod question;
mod queue;
mod several;
mod standing;
mod standing_form;

use super::prelude::*;

pub fn routes() -> Router {
    Router::new()
        .route("/approvals", get(async |visit: Visit| page(visit, None).await))
        .route("/approvals/{id}", get(async |visit: Visit, Path(id)| page(visit, Some(id)).await))
        .merge(decide::routes())
        .merge(correction::routes())
        .merge(several::routes())
        .merge(standing::routes())
        .merge(standing_form::routes())
        .merge(question::routes())
}

async fn page(visit: Visit, id: Option<ApprovalId>) -> Answer {
    let query = queue::place_in(&visit.query);
    let in_history = query.has("history");
    let list = queue::load(&visit, &query).await?;
    // By itself, since a list leaves out what is large.
    let open: Option<Approval> = match id.or(list.data.first().map(|first| first.id)) {
        Some(id) => Some(visit.read_approval(id).await?),
        None => None,
    };
    let projects = queue::projects_of(&visit, list.data.iter().chain(&open)).await?;
    let questions = question::beside_calls(&visit, &query).await?;
    let waiting = visit.session.as_ref().map_or(0, |session| session.waiting);

    show(move || {
        let items = match (list.data.is_empty(), in_history) {
            (false, _) => queue::entries(&list.data, &projects, open.as_ref().map(|it| it.id)),
            (true, _) if !questions.data.is_empty() => ().into_html(),
            (true, _) if queue::is_filtered(&query) => {
                let unfiltered = query.only(&["history"]).at("/approvals");
                empty(t!("no-calls-fit"), button_link(unfiltered, t!("clear-filters")))
            }
            (true, false) => {
                empty(t!("no-approvals"), button_link("/approvals?history=true", t!("see-history")))
            }
            (true, true) => empty(t!("no-history"), ()),
        };
        let entries = bare_card((question::entries(&questions), items));
        let entries = (several::entrance(&list.data), entries, pager(list.next_cursor.as_deref()));
        let tabs = tabs_with(if in_history { "history" } else { "approvals-queue" });
        let card = open.as_ref().map(|it| call::card(it, &list.data, &projects, id.is_some()));
        let body = view! {
            <div class="split" class:opened=id.is_some()>
                <div class="queue">{tabs}{live("filter", queue::filter(&list.data))}{live("queue", entries)}</div>
                {card}
            </div>
        };
        // From the open call's own address, so that another never takes its place under the cursor.
        let source =
            open.as_ref().map_or_else(|| query.at("/approvals"), |it| queue::address(it.id));
        let note = match waiting == 0 && questions.data.iter().any(|it| it.can_answer) {
            true => t!("question-waits"),
            false => t!("approvals-note", count = waiting),
        };
        let note = live("note", note);
        Sheet::new(t!("approvals")).note(note).live_from(source).body(body)
    })
}

/// `open` is the message of the open tab.
fn tabs_with(open: &str) -> Html {
    let all = [
        ("/approvals", "approvals-queue"),
        ("/approvals?history=true", "history"),
        (standing::PAGE, "standing-tab"),
    ];
    tabs(all.map(|(to, key)| (to.to_owned(), t!(key), key == open)))
}
