//! Importing an API. Its other routes are those that every connector has.

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(create_openapi_connector))
        .routes(routes!(update_openapi_connector))
        .routes(routes!(read_openapi_spec))
}

/// Import an API from its OpenAPI document
///
/// It starts as a draft. Credentials that come with it are checked at once.
#[utoipa::path(post, path = "/v1/openapi-connectors", responses((status = 201, body = ConnectorReport)))]
async fn create_openapi_connector(
    api: Api,
    admin: Admin,
    Json(new): Json<NewOpenApiConnector>,
) -> Created<ConnectorReport> {
    created(admin::create_openapi_connector(&api.config, &api.upstream, &admin, new).await)
}

/// Change an imported API
#[utoipa::path(
    patch, path = "/v1/openapi-connectors/{id}", responses((status = 200, body = ConnectorReport))
)]
async fn update_openapi_connector(
    api: Api,
    admin: Admin,
    Path(id): Path<ConnectorId>,
    Json(patch): Json<OpenApiConnectorPatch>,
) -> Tagged<ConnectorReport> {
    tagged(admin::update_openapi_connector(&api.config, &api.upstream, &admin, id, patch).await)
}

/// Read the document that was pasted for an imported API
///
/// This needs the role `admin`, since a document's examples may hold credentials.
#[utoipa::path(
    get, path = "/v1/openapi-connectors/{id}/spec", responses((status = 200, body = PastedSpec))
)]
async fn read_openapi_spec(
    api: Api,
    admin: Admin,
    Path(id): Path<ConnectorId>,
) -> Reply<PastedSpec> {
    ok(admin::get_pasted_spec(&api.config, &admin, id).await)
}
