//! Grants and approval policies.

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list_warnings))
        .routes(routes!(list_grants, create_grant))
        .routes(routes!(read_grant, update_grant, delete_grant))
        .routes(routes!(narrow_grant))
        .routes(routes!(list_approval_policies, create_approval_policy))
        .routes(routes!(read_approval_policy, update_approval_policy, delete_approval_policy))
}

/// List grants
#[utoipa::path(
    get, path = "/v1/tool-grants", params(Paging, GrantFilter),
    responses((status = 200, body = Page<GrantReport>))
)]
async fn list_grants(
    api: Api,
    me: Person,
    List(paging, filter): List<GrantFilter>,
) -> Reply<Page<GrantReport>> {
    ok(admin::list_grants(&api.config, &me, filter, &paging).await)
}

/// Create a grant
#[utoipa::path(post, path = "/v1/tool-grants", responses((status = 201, body = GrantReport)))]
async fn create_grant(api: Api, admin: Admin, Json(new): Json<NewGrant>) -> Created<GrantReport> {
    created(admin::create_grant(&api.config, &admin, new).await)
}

/// Read a grant
#[utoipa::path(get, path = "/v1/tool-grants/{id}", responses((status = 200, body = GrantReport)))]
async fn read_grant(api: Api, me: Person, Path(id): Path<GrantId>) -> Tagged<GrantReport> {
    tagged(admin::get_grant(&api.config, &me, id).await)
}

/// Change a grant
#[utoipa::path(patch, path = "/v1/tool-grants/{id}", responses((status = 200, body = GrantReport)))]
async fn update_grant(
    api: Api,
    admin: Admin,
    Path(id): Path<GrantId>,
    Json(patch): Json<GrantPatch>,
) -> Tagged<GrantReport> {
    tagged(admin::update_grant(&api.config, &admin, id, patch).await)
}

/// Replace an allow with one for each of some of its tools
///
/// The new allows keep its other fields. All of it happens, or none.
#[utoipa::path(
    post, path = "/v1/tool-grants/{id}/narrow", responses((status = 200, body = Page<GrantReport>))
)]
async fn narrow_grant(
    api: Api,
    admin: Admin,
    Path(id): Path<GrantId>,
    Json(narrowing): Json<Narrowing>,
) -> Reply<Page<GrantReport>> {
    ok(admin::narrow_grant(&api.config, &admin, id, narrowing).await)
}

/// Delete a grant
#[utoipa::path(delete, path = "/v1/tool-grants/{id}", responses((status = 204)))]
async fn delete_grant(api: Api, admin: Admin, Path(id): Path<GrantId>) -> Deleted {
    deleted(admin::delete_grant(&api.config, &admin, id).await)
}

/// List approval policies
#[utoipa::path(
    get, path = "/v1/approval-policies", params(Paging, SubjectFilter),
    responses((status = 200, body = Page<ApprovalPolicyReport>))
)]
async fn list_approval_policies(
    api: Api,
    me: Person,
    List(paging, filter): List<SubjectFilter>,
) -> Reply<Page<ApprovalPolicyReport>> {
    ok(admin::list_approval_policies(&api.config, &me, filter, &paging).await)
}

/// Create an approval policy
#[utoipa::path(
    post, path = "/v1/approval-policies", responses((status = 201, body = ApprovalPolicyReport))
)]
async fn create_approval_policy(
    api: Api,
    admin: Admin,
    Json(new): Json<NewApprovalPolicy>,
) -> Created<ApprovalPolicyReport> {
    created(admin::create_approval_policy(&api.config, &admin, new).await)
}

/// Read an approval policy
#[utoipa::path(
    get, path = "/v1/approval-policies/{id}", responses((status = 200, body = ApprovalPolicyReport))
)]
async fn read_approval_policy(
    api: Api,
    me: Person,
    Path(id): Path<ApprovalPolicyId>,
) -> Tagged<ApprovalPolicyReport> {
    tagged(admin::get_approval_policy(&api.config, &me, id).await)
}

/// Change an approval policy
#[utoipa::path(
    patch, path = "/v1/approval-policies/{id}",
    responses((status = 200, body = ApprovalPolicyReport))
)]
async fn update_approval_policy(
    api: Api,
    admin: Admin,
    Path(id): Path<ApprovalPolicyId>,
    Json(patch): Json<ApprovalPolicyPatch>,
) -> Tagged<ApprovalPolicyReport> {
    tagged(admin::update_approval_policy(&api.config, &admin, id, patch).await)
}

/// Delete an approval policy
#[utoipa::path(delete, path = "/v1/approval-policies/{id}", responses((status = 204)))]
async fn delete_approval_policy(
    api: Api,
    admin: Admin,
    Path(id): Path<ApprovalPolicyId>,
) -> Deleted {
    deleted(admin::delete_approval_policy(&api.config, &admin, id).await)
}

/// List the likely mistakes in the settings, or in an agent, an org unit, a workflow or a webhook
///
/// A grant and an approval policy have theirs in their own `warnings`.
#[utoipa::path(
    get, path = "/v1/warnings", params(WarningQuery), responses((status = 200, body = Page<Warning>))
)]
async fn list_warnings(
    api: Api,
    me: Person,
    Query(of): Query<WarningQuery>,
) -> Reply<Page<Warning>> {
    ok(admin::list_warnings(&api.config, &me, of).await)
}
