//! What someone can do with the open call.

use super::{correction, queue, standing_form};
use crate::pages::prelude::*;

pub fn routes() -> Router {
    Router::new()
        .route("/approvals/{id}/decide", post(decide))
        .route("/approvals/{id}/reveal", post(reveal))
        .route("/approvals/{id}/cancel", post(cancel))
}

pub fn form(approval: &Approval, action: &str) -> Form {
    Form::new(format!("/approvals/{}/{action}", approval.id))
        .returning_to(queue::address(approval.id))
}

pub fn controls(approval: &Approval) -> Option<Html> {
    if approval.status != ApprovalStatus::Pending {
        return None;
    }
    let me = visit().user_id();
    let mine = approval.decisions.iter().find(|decision| Some(decision.user_id) == me);
    if !approval.can_decide && mine.is_none_or(|it| it.standing_approval_id.is_none()) {
        let why = match approval.requested_by.as_ref().map(|it| it.user_id) == me {
            _ if mine.is_some() => t!("you-have-decided"),
            true => t!("your-own-call"),
            false if approval.requirements.iter().all(|it| it.requirement.by_requester) => {
                t!("for-its-person")
            }
            false => t!("not-yours"),
        };
        return Some(pad(soft(why)));
    }
    let form = form(approval, "decide");
    let approve = match approval.completes_quorum && !approval.paused && approval.obstacle.is_none()
    {
        true if approval.user_id.is_some() && approval.user_id == me => t!("confirm-and-run"),
        true => t!("approve-and-run"),
        false => t!("approve"),
    };
    // What was typed before Reveal was pressed.
    let comment = form
        .field("comment")
        .label("field-decision-comment")
        .values(visit().typed.given("comment"));
    let controls = inline((
        comment.optional().text(),
        choice(Weight::Plain, "decision", Verdict::Reject, t!("reject")),
        choice(Weight::Primary, "decision", Verdict::Approve, approve),
    ));
    let others = (standing_form::entrance(approval), correction::form(approval));
    Some(pad((form.wrap((no_default_button(), controls)), others)))
}

/// For someone who can decide, it sends their comment too, so that they get it back.
pub fn reveal_button(approval: &Approval) -> Html {
    let (action, note) = (format!("/approvals/{}/reveal", approval.id), soft(t!("reveal-note")));
    let button = match approval.can_decide {
        true => row((form(approval, "decide").distant_button(action, t!("reveal")), note)),
        false => form(approval, "reveal").wrap(row((button(Weight::Plain, t!("reveal")), note))),
    };
    live("reveal", button)
}

/// Sends a decision, and leads to the next call in the list that the form was beside.
pub async fn send(visit: &Visit, id: ApprovalId, decision: Body<NewDecision>) -> Answer {
    let place = queue::place_in(&visit.at(visit.typed.local_path(FORM_PAGE).as_ref()).query);
    let listed = queue::load(visit, &place).await?.data;
    let later = listed.iter().skip_while(|it| it.id != id);
    let next = later.chain(&listed).find(|it| it.can_decide && it.id != id);

    let decided: Approval = visit.decide(id, decision).await?;
    let page = |id: ApprovalId| place.at(&format!("/approvals/{id}"));
    match (next, decided.status) {
        (None, _) => go(page(id)),
        (Some(next), ApprovalStatus::Rejected) => done_at(page(next.id), "done-rejected-next"),
        (Some(next), _) => done_at(page(next.id), "done-approved-next"),
    }
}

async fn decide(visit: Visit, Path(id): Path<ApprovalId>) -> Answer {
    let (decision, comment) = (visit.typed.given("decision"), visit.typed.given("comment"));
    send(&visit, id, body!(NewDecision { decision, comment })).await
}

async fn reveal(visit: Visit, Path(id): Path<ApprovalId>) -> Answer {
    let revealed: Revealed = visit.reveal(id).await?;
    show_once_keeping(revealed.arguments, &visit.typed.only(&["comment"]))
}

async fn cancel(visit: Visit, Path(id): Path<ApprovalId>) -> Answer {
    visit.cancel(id, Body::default()).await?;
    go(format!("/approvals/{id}"))
}
