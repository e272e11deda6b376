//! Defining a database. Its other routes are those that every connector has.

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(create_database)).routes(routes!(update_database))
}

/// Create a database connector
///
/// It starts as a draft. Its credentials are checked at once. Give the login the narrowest rights
/// that do the job.
#[utoipa::path(post, path = "/v1/connectors", responses((status = 201, body = ConnectorReport)))]
async fn create_database(
    api: Api,
    admin: Admin,
    Json(new): Json<NewDatabase>,
) -> Created<ConnectorReport> {
    created(admin::create_database(&api.config, &api.upstream, &admin, new).await)
}

/// Change a database connector
#[utoipa::path(patch, path = "/v1/connectors/{id}", responses((status = 200, body = ConnectorReport)))]
async fn update_database(
    api: Api,
    admin: Admin,
    Path(id): Path<ConnectorId>,
    Json(patch): Json<DatabasePatch>,
) -> Tagged<ConnectorReport> {
    tagged(admin::update_database(&api.config, &api.upstream, &admin, id, patch).await)
}
