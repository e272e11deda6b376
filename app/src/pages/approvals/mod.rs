//! Held calls and scope questions: the queue or the history, beside the one that is open.

mod call;
mod question;

use super::prelude::*;

pub fn routes() -> Router {
    Router::new()
        .route("/approvals", get(async |visit: Visit| page(visit, None).await))
        .route("/approvals/{id}", get(async |visit: Visit, Path(id)| page(visit, Some(id)).await))
        .route("/approvals/{id}/decide", post(decide))
        .route("/approvals/{id}/reveal", post(reveal))
        .route("/approvals/{id}/cancel", post(cancel))
        .merge(question::routes())
}

async fn page(visit: Visit, id: Option<ApprovalId>) -> Answer {
    let query = visit.query.only(&["history", "cursor"]);
    let in_history = query.has("history");
    let asked = if in_history { query.clone() } else { query.with("status", "pending") };
    let list: Page<Approval> = visit.list_approvals().params(asked).await?;
    // By itself, since a list leaves out what is large.
    let open: Option<Approval> = match id.or(list.data.first().map(|first| first.id)) {
        Some(id) => Some(visit.read_approval(id).await?),
        None => None,
    };
    let questions = question::beside_calls(&visit, &query).await?;
    let waiting = visit.session.as_ref().map_or(0, |session| session.waiting);

    show(move || {
        let path_of = |approval: &Approval| query.at(&format!("/approvals/{}", approval.id));
        let open_id = open.as_ref().map(|open| open.id);
        let items = list.data.iter().map(|it| entry(it, path_of(it), Some(it.id) == open_id));
        let items = match (list.data.is_empty(), in_history) {
            (false, _) => items.collect_view().into_html(),
            (true, _) if !questions.is_empty() => ().into_html(),
            (true, false) => {
                empty(t!("no-approvals"), button_link("/approvals?history=true", t!("see-history")))
            }
            (true, true) => empty(t!("no-history"), ()),
        };
        let tabs = tabs([
            ("/approvals".to_owned(), t!("approvals-queue"), !in_history),
            ("/approvals?history=true".to_owned(), t!("history"), in_history),
        ]);
        let asked = questions.iter().map(question::entry).collect_view().into_html();
        let queue = (bare_card((asked, items)), pager(list.next_cursor.as_deref()));
        let body = view! {
            <div class="split" class:opened=id.is_some()>
                <div class="queue">{tabs}{live("queue", queue)}</div>
                {open.as_ref().map(call::card)}
            </div>
        };
        // From the open call's own address, so that another never takes its place under the cursor.
        let source = open.as_ref().map_or_else(|| query.at("/approvals"), path_of);
        let note = match waiting == 0 && questions.iter().any(|it| it.can_answer) {
            true => t!("question-waits"),
            false => t!("approvals-note", count = waiting),
        };
        let note = live("note", note);
        Sheet::new(t!("approvals")).note(note).live_from(source).body(body)
    })
}

fn entry(approval: &Approval, to: String, is_open: bool) -> Html {
    let (mark, when) = match approval.status {
        ApprovalStatus::Pending if approval.paused => {
            (approval.risk_tier.map(state), say!("stopped"))
        }
        ApprovalStatus::Pending => {
            (approval.risk_tier.map(state), say!("due", when = ahead(approval.due_at)))
        }
        status => (Some(state(status)), ago(approval.created_at)),
    };
    view! {
        <a class="item" href=to aria-current=is_open.then_some("true")>
            {row((code(&approval.tool), end(mark)))}
            {soft(dotted([name(&approval.agent_name), when]))}
        </a>
    }
    .into_html()
}

async fn decide(visit: Visit, Path(id): Path<ApprovalId>) -> Answer {
    let (decision, comment) = (visit.typed.given("decision"), visit.typed.given("comment"));
    visit.decide(id, body!(NewDecision { decision, comment })).await?;
    go(format!("/approvals/{id}"))
}

async fn reveal(visit: Visit, Path(id): Path<ApprovalId>) -> Answer {
    let revealed: Revealed = visit.reveal(id).await?;
    show_once(revealed.arguments)
}

async fn cancel(visit: Visit, Path(id): Path<ApprovalId>) -> Answer {
    visit.cancel(id, Body::default()).await?;
    go(format!("/approvals/{id}"))
}
