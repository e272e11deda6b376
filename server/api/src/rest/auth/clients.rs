//! Routes for the MCP clients that an admin registers.

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(list_clients, create_client)).routes(routes!(
        read_client,
        update_client,
        delete_client
    ))
}

/// List the registered clients
#[utoipa::path(
    get, path = "/v1/oauth-clients", params(Paging), responses((status = 200, body = Page<RegisteredClient>))
)]
async fn list_clients(
    api: Api,
    me: Person,
    List(paging, _): List,
) -> Reply<Page<RegisteredClient>> {
    ok(api.config.read(&me).page(Filter::all(), &paging).await)
}

/// Register a client
///
/// People see it as verified, and it may present identity assertions.
#[utoipa::path(post, path = "/v1/oauth-clients", responses((status = 201, body = IssuedClient)))]
async fn create_client(
    api: Api,
    admin: Admin,
    Json(new): Json<NewClient>,
) -> Created<IssuedClient> {
    created(admin::create_client(&api.config, &admin, new).await)
}

/// Read a registered client
#[utoipa::path(get, path = "/v1/oauth-clients/{id}", responses((status = 200, body = RegisteredClient)))]
async fn read_client(api: Api, me: Person, Path(id): Path<ClientId>) -> Tagged<RegisteredClient> {
    tagged(api.config.read(&me).get(&id).await)
}

/// Change a registered client
#[utoipa::path(patch, path = "/v1/oauth-clients/{id}", responses((status = 200, body = RegisteredClient)))]
async fn update_client(
    api: Api,
    admin: Admin,
    Path(id): Path<ClientId>,
    Json(patch): Json<ClientPatch>,
) -> Tagged<RegisteredClient> {
    tagged(admin::update_client(&api.config, &admin, id, patch).await)
}

/// Delete a registered client, and end its sign-ins
#[utoipa::path(delete, path = "/v1/oauth-clients/{id}", responses((status = 204)))]
async fn delete_client(api: Api, admin: Admin, Path(id): Path<ClientId>) -> Deleted {
    deleted(admin::delete_client(&api.config, &admin, id).await)
}
