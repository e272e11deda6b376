//! Routes for the people who decide held calls.

use axum::Extension;

use crate::rest::{idempotency::ShownOnce, prelude::*};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list_approvals))
        .routes(routes!(read_approval))
        .routes(routes!(reveal))
        .routes(routes!(decide))
        .routes(routes!(decide_several))
        .routes(routes!(cancel))
}

/// List held calls
#[utoipa::path(
    get, path = "/v1/approvals", params(Paging, ApprovalFilter),
    responses((status = 200, body = Page<Approval>))
)]
async fn list_approvals(
    api: Api,
    me: Person,
    List(paging, filter): List<ApprovalFilter>,
) -> Reply<Page<Approval>> {
    ok(api.approvals.list(&me, filter, &paging).await)
}

/// Read a held call
#[utoipa::path(get, path = "/v1/approvals/{id}", responses((status = 200, body = Approval)))]
async fn read_approval(api: Api, me: Person, Path(id): Path<ApprovalId>) -> Reply<Approval> {
    ok(api.approvals.get(&me, id).await)
}

/// See a held call's exact arguments
///
/// For those who see its redacted ones. It is audited each time, so a replay leaves them out.
#[utoipa::path(
    post, path = "/v1/approvals/{id}/reveal", responses((status = 200, body = Revealed))
)]
async fn reveal(
    api: Api,
    me: Person,
    Path(id): Path<ApprovalId>,
) -> Done<(Extension<ShownOnce>, Json<Revealed>)> {
    Ok((Extension(ShownOnce), Json(api.approvals.reveal(&me, id).await?)))
}

/// Approve or reject a held call
///
/// Needs a role that one of its requirements names, or for a confirmation the session of the
/// call's own person.
#[utoipa::path(
    post, path = "/v1/approvals/{id}/decisions", responses((status = 201, body = Approval))
)]
async fn decide(
    api: Api,
    me: Person,
    Path(id): Path<ApprovalId>,
    Json(new): Json<NewDecision>,
) -> Created<Approval> {
    created(api.approvals.decide(&me, id, new).await)
}

/// Approve or reject several held calls
///
/// Each is decided as it would be by itself, except that one with `needs_own_decision` is not
/// approved. If none can be decided, the answer is the first one's refusal.
#[utoipa::path(post, path = "/v1/approvals/decisions", responses((status = 200, body = DecidedCalls)))]
async fn decide_several(
    api: Api,
    me: Person,
    Json(new): Json<NewDecisions>,
) -> Reply<DecidedCalls> {
    ok(api.approvals.decide_several(&me, new).await)
}

/// Cancel a held call
///
/// For an admin or the agent's supervisor.
#[utoipa::path(
    post, path = "/v1/approvals/{id}/cancel", responses((status = 200, body = Approval))
)]
async fn cancel(
    api: Api,
    me: Person,
    Path(id): Path<ApprovalId>,
    Json(asked): Json<Cancellation>,
) -> Reply<Approval> {
    ok(api.approvals.cancel(&me, id, asked).await)
}
