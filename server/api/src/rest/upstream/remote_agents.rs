//! Defining a remote agent. Its other routes are those that every connector has.

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(create_remote_agent)).routes(routes!(update_remote_agent))
}

/// Create a remote agent
///
/// It starts as a draft. Credentials that come with it are checked at once.
#[utoipa::path(post, path = "/v1/a2a/remote-agents", responses((status = 201, body = ConnectorReport)))]
async fn create_remote_agent(
    api: Api,
    admin: Admin,
    Json(new): Json<NewRemoteAgent>,
) -> Created<ConnectorReport> {
    created(admin::create_remote_agent(&api.config, &api.upstream, &admin, new).await)
}

/// Change a remote agent
#[utoipa::path(
    patch, path = "/v1/a2a/remote-agents/{id}", responses((status = 200, body = ConnectorReport))
)]
async fn update_remote_agent(
    api: Api,
    admin: Admin,
    Path(id): Path<ConnectorId>,
    Json(patch): Json<RemoteAgentPatch>,
) -> Tagged<ConnectorReport> {
    tagged(admin::update_remote_agent(&api.config, &api.upstream, &admin, id, patch).await)
}
