//! Routes for API keys.

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(list_api_keys, create_api_key)).routes(routes!(
        read_api_key,
        update_api_key,
        delete_api_key
    ))
}

/// List API keys
#[utoipa::path(
    get, path = "/v1/api-keys", params(Paging), responses((status = 200, body = Page<ApiKey>))
)]
async fn list_api_keys(api: Api, me: Person, List(paging, _): List) -> Reply<Page<ApiKey>> {
    ok(api.config.read(&me).page(Filter::all(), &paging).await)
}

/// Create an API key
#[utoipa::path(post, path = "/v1/api-keys", responses((status = 201, body = IssuedApiKey)))]
async fn create_api_key(
    api: Api,
    admin: Admin,
    Json(new): Json<NewApiKey>,
) -> Created<IssuedApiKey> {
    created(admin::create_api_key(&api.config, &admin, new).await)
}

/// Read an API key
#[utoipa::path(get, path = "/v1/api-keys/{id}", responses((status = 200, body = ApiKey)))]
async fn read_api_key(api: Api, me: Person, Path(id): Path<ApiKeyId>) -> Tagged<ApiKey> {
    tagged(api.config.read(&me).get(&id).await)
}

/// Change an API key
#[utoipa::path(patch, path = "/v1/api-keys/{id}", responses((status = 200, body = ApiKey)))]
async fn update_api_key(
    api: Api,
    admin: Admin,
    Path(id): Path<ApiKeyId>,
    Json(patch): Json<ApiKeyPatch>,
) -> Tagged<ApiKey> {
    tagged(admin::update_api_key(&api.config, &admin, id, patch).await)
}

/// Delete an API key
#[utoipa::path(delete, path = "/v1/api-keys/{id}", responses((status = 204)))]
async fn delete_api_key(api: Api, admin: Admin, Path(id): Path<ApiKeyId>) -> Deleted {
    deleted(admin::delete_api_key(&api.config, &admin, id).await)
}
