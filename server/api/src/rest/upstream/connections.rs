//! Routes that manage and inspect connections.

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list_connections, create_connection))
        .routes(routes!(read_connection, update_connection, delete_connection))
        .routes(routes!(test_connection))
}

/// List connections
#[utoipa::path(
    get, path = "/v1/connections", params(Paging, ConnectionFilter),
    responses((status = 200, body = Page<ConnectionReport>))
)]
async fn list_connections(
    api: Api,
    me: Person,
    List(paging, filter): List<ConnectionFilter>,
) -> Reply<Page<ConnectionReport>> {
    ok(admin::list_connections(&api.config, &api.upstream, &me, filter, &paging).await)
}

/// Create a connection
///
/// It is checked at once. Give it the narrowest rights that do the job: Bawwab checks what is asked,
/// and the credential bounds what can happen.
#[utoipa::path(post, path = "/v1/connections", responses((status = 201, body = ConnectionReport)))]
async fn create_connection(
    api: Api,
    admin: Admin,
    Json(new): Json<NewConnection>,
) -> Created<ConnectionReport> {
    created(admin::create_connection(&api.config, &api.upstream, &admin, new).await)
}

/// Read a connection
#[utoipa::path(
    get, path = "/v1/connections/{id}", responses((status = 200, body = ConnectionReport))
)]
async fn read_connection(
    api: Api,
    me: Person,
    Path(id): Path<ConnectionId>,
) -> Tagged<ConnectionReport> {
    tagged(admin::get_connection(&api.config, &api.upstream, &me, id).await)
}

/// Change a connection
#[utoipa::path(
    patch, path = "/v1/connections/{id}", responses((status = 200, body = ConnectionReport))
)]
async fn update_connection(
    api: Api,
    admin: Admin,
    Path(id): Path<ConnectionId>,
    Json(patch): Json<ConnectionPatch>,
) -> Tagged<ConnectionReport> {
    tagged(admin::update_connection(&api.config, &api.upstream, &admin, id, patch).await)
}

/// Delete a connection
#[utoipa::path(delete, path = "/v1/connections/{id}", responses((status = 204)))]
async fn delete_connection(api: Api, admin: Admin, Path(id): Path<ConnectionId>) -> Deleted {
    deleted(admin::delete_connection(&api.config, &admin, id).await)
}

/// Check a connection now
#[utoipa::path(
    post, path = "/v1/connections/{id}/test", responses((status = 200, body = ConnectionReport))
)]
async fn test_connection(
    api: Api,
    admin: Admin,
    Path(id): Path<ConnectionId>,
) -> Tagged<ConnectionReport> {
    tagged(admin::test_connection(&api.config, &api.upstream, &admin, id).await)
}
