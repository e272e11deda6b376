//! Routes for approving calls in advance.

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list_standing_approvals, give_standing_approval))
        .routes(routes!(read_standing_approval, revoke_standing_approval))
        .routes(routes!(join_standing_approval))
}

/// List standing approvals, newest first
#[utoipa::path(
    get, path = "/v1/standing-approvals", params(Paging, StandingApprovalFilter),
    responses((status = 200, body = Page<StandingApprovalReport>))
)]
async fn list_standing_approvals(
    api: Api,
    me: Person,
    List(paging, filter): List<StandingApprovalFilter>,
) -> Reply<Page<StandingApprovalReport>> {
    ok(api.approvals.standing_approvals(&me, filter, &paging).await)
}

/// Approve calls in advance
///
/// For someone who could approve them one by one. It counts as their approval and no more.
#[utoipa::path(
    post, path = "/v1/standing-approvals", responses((status = 201, body = StandingApprovalReport))
)]
async fn give_standing_approval(
    api: Api,
    me: Person,
    Json(new): Json<NewStandingApproval>,
) -> Created<StandingApprovalReport> {
    created(api.approvals.give_standing(&me, new).await)
}

/// Read a standing approval
#[utoipa::path(
    get, path = "/v1/standing-approvals/{id}",
    responses((status = 200, body = StandingApprovalReport))
)]
async fn read_standing_approval(
    api: Api,
    me: Person,
    Path(id): Path<StandingApprovalId>,
) -> Reply<StandingApprovalReport> {
    ok(api.approvals.standing_approval(&me, id).await)
}

/// Join a standing approval
///
/// For someone who could approve its calls. It then counts as their approval too.
#[utoipa::path(
    post, path = "/v1/standing-approvals/{id}/join",
    responses((status = 200, body = StandingApprovalReport))
)]
async fn join_standing_approval(
    api: Api,
    me: Person,
    Path(id): Path<StandingApprovalId>,
) -> Reply<StandingApprovalReport> {
    ok(api.approvals.join_standing(&me, id).await)
}

/// Revoke a standing approval
///
/// For an approver, an admin, the agent's supervisor or its own person. It stays listed, as `revoked`.
#[utoipa::path(delete, path = "/v1/standing-approvals/{id}", responses((status = 204)))]
async fn revoke_standing_approval(
    api: Api,
    me: Person,
    Path(id): Path<StandingApprovalId>,
) -> Deleted {
    deleted(api.approvals.revoke_standing(&me, id).await)
}
