//! Workflows, and their executions.

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list_workflows, create_workflow))
        .routes(routes!(read_workflow, update_workflow, delete_workflow))
        .routes(routes!(list_executions))
}

/// List workflows
#[utoipa::path(
    get, path = "/v1/workflows", params(Paging), responses((status = 200, body = Page<Workflow>))
)]
async fn list_workflows(api: Api, me: Person, List(paging, _): List) -> Reply<Page<Workflow>> {
    ok(api.config.read(&me).page(Filter::all(), &paging).await)
}

/// Create a workflow
#[utoipa::path(
    post, path = "/v1/workflows", responses((status = 201, body = Workflow))
)]
async fn create_workflow(
    api: Api,
    admin: Admin,
    Json(new): Json<NewWorkflow>,
) -> Created<Workflow> {
    created(admin::create_workflow(&api.config, &admin, new).await)
}

/// Read a workflow
#[utoipa::path(
    get, path = "/v1/workflows/{id}", responses((status = 200, body = Workflow))
)]
async fn read_workflow(api: Api, me: Person, Path(id): Path<WorkflowId>) -> Tagged<Workflow> {
    tagged(api.config.read(&me).get(&id).await)
}

/// Change a workflow
#[utoipa::path(
    patch, path = "/v1/workflows/{id}", responses((status = 200, body = Workflow))
)]
async fn update_workflow(
    api: Api,
    admin: Admin,
    Path(id): Path<WorkflowId>,
    Json(patch): Json<WorkflowPatch>,
) -> Tagged<Workflow> {
    tagged(admin::update_workflow(&api.config, &admin, id, patch).await)
}

/// Delete a workflow
#[utoipa::path(delete, path = "/v1/workflows/{id}", responses((status = 204)))]
async fn delete_workflow(api: Api, admin: Admin, Path(id): Path<WorkflowId>) -> Deleted {
    deleted(admin::delete_workflow(&api.config, &admin, id).await)
}

/// List a workflow's executions, newest first
#[utoipa::path(
    get, path = "/v1/workflows/{id}/executions", params(Paging),
    responses((status = 200, body = Page<Execution>))
)]
async fn list_executions(
    api: Api,
    me: Person,
    Path(id): Path<WorkflowId>,
    List(paging, _): List,
) -> Reply<Page<Execution>> {
    ok(admin::list_executions(&api.config, &me, id, &paging).await)
}
