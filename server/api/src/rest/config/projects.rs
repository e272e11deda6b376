//! Projects, and the agents that they hire.

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list_projects, create_project))
        .routes(routes!(read_project, update_project, delete_project))
        .routes(routes!(list_engagements, create_engagement))
        .routes(routes!(read_engagement, update_engagement, delete_engagement))
}

/// List projects
#[utoipa::path(
    get, path = "/v1/projects", params(Paging, ProjectFilter),
    responses((status = 200, body = Page<Project>))
)]
async fn list_projects(
    api: Api,
    me: Person,
    List(paging, filter): List<ProjectFilter>,
) -> Reply<Page<Project>> {
    ok(admin::list_projects(&api.config, &me, filter, &paging).await)
}

/// Create a project
#[utoipa::path(post, path = "/v1/projects", responses((status = 201, body = Project)))]
async fn create_project(api: Api, admin: Admin, Json(new): Json<NewProject>) -> Created<Project> {
    created(admin::create_project(&api.config, &admin, new).await)
}

/// Read a project
#[utoipa::path(get, path = "/v1/projects/{id}", responses((status = 200, body = Project)))]
async fn read_project(api: Api, me: Person, Path(id): Path<ProjectId>) -> Tagged<Project> {
    tagged(api.config.read(&me).get(&id).await)
}

/// Change a project
#[utoipa::path(patch, path = "/v1/projects/{id}", responses((status = 200, body = Project)))]
async fn update_project(
    api: Api,
    admin: Admin,
    Path(id): Path<ProjectId>,
    Json(patch): Json<ProjectPatch>,
) -> Tagged<Project> {
    tagged(admin::update_project(&api.config, &admin, id, patch).await)
}

/// Delete a project
///
/// Its engagements end, and its tokens are revoked.
#[utoipa::path(delete, path = "/v1/projects/{id}", responses((status = 204)))]
async fn delete_project(api: Api, admin: Admin, Path(id): Path<ProjectId>) -> Deleted {
    deleted(admin::delete_project(&api.config, &api.approvals, &admin, id).await)
}

/// List a project's engagements
#[utoipa::path(
    get, path = "/v1/projects/{id}/engagements", params(Paging),
    responses((status = 200, body = Page<Engagement>))
)]
async fn list_engagements(
    api: Api,
    me: Person,
    Path(id): Path<ProjectId>,
    List(paging, _): List,
) -> Reply<Page<Engagement>> {
    ok(admin::list_engagements(&api.config, &me, id, &paging).await)
}

/// Hire an agent
///
/// For an admin or the project's lead.
#[utoipa::path(
    post, path = "/v1/projects/{id}/engagements", responses((status = 201, body = Engagement))
)]
async fn create_engagement(
    api: Api,
    me: Person,
    Path(id): Path<ProjectId>,
    Json(new): Json<NewEngagement>,
) -> Created<Engagement> {
    created(admin::hire(&api.config, &me, id, new).await)
}

/// Read an engagement
#[utoipa::path(
    get, path = "/v1/projects/{id}/engagements/{engagement_id}",
    responses((status = 200, body = Engagement))
)]
async fn read_engagement(
    api: Api,
    me: Person,
    Path((id, engagement_id)): Path<(ProjectId, EngagementId)>,
) -> Tagged<Engagement> {
    tagged(api.config.read(&me).one(Filter::by("id", &engagement_id).and("project_id", &id)).await)
}

/// Change an engagement's connectors and scopes
///
/// For an admin or the project's lead.
#[utoipa::path(
    patch, path = "/v1/projects/{id}/engagements/{engagement_id}",
    responses((status = 200, body = Engagement))
)]
async fn update_engagement(
    api: Api,
    me: Person,
    Path((id, engagement_id)): Path<(ProjectId, EngagementId)>,
    Json(patch): Json<EngagementPatch>,
) -> Tagged<Engagement> {
    tagged(admin::update_engagement(&api.config, &me, id, engagement_id, patch).await)
}

/// End an engagement
///
/// For an admin or the project's lead. The agent's waiting calls in the project are cancelled.
#[utoipa::path(
    delete, path = "/v1/projects/{id}/engagements/{engagement_id}", responses((status = 204))
)]
async fn delete_engagement(
    api: Api,
    me: Person,
    Path((id, engagement_id)): Path<(ProjectId, EngagementId)>,
) -> Deleted {
    deleted(admin::end_engagement(&api.config, &api.approvals, &me, id, engagement_id).await)
}
