//! Routes for HTTP credentials.

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list_http_credentials, create_http_credential))
        .routes(routes!(read_http_credential, update_http_credential, delete_http_credential))
}

/// List HTTP credentials
#[utoipa::path(
    get, path = "/v1/http-credentials", params(Paging), responses((status = 200, body = Page<HttpCredential>))
)]
async fn list_http_credentials(
    api: Api,
    me: Person,
    List(paging, _): List,
) -> Reply<Page<HttpCredential>> {
    ok(api.config.read(&me).page(Filter::all(), &paging).await)
}

/// Create an HTTP credential
#[utoipa::path(
    post, path = "/v1/http-credentials", responses((status = 201, body = HttpCredential))
)]
async fn create_http_credential(
    api: Api,
    admin: Admin,
    Json(new): Json<NewHttpCredential>,
) -> Created<HttpCredential> {
    created(admin::create_http_credential(&api.config, &admin, new).await)
}

/// Read an HTTP credential
#[utoipa::path(
    get, path = "/v1/http-credentials/{id}", responses((status = 200, body = HttpCredential))
)]
async fn read_http_credential(
    api: Api,
    me: Person,
    Path(id): Path<HttpCredentialId>,
) -> Tagged<HttpCredential> {
    tagged(api.config.read(&me).get(&id).await)
}

/// Change an HTTP credential
#[utoipa::path(
    patch, path = "/v1/http-credentials/{id}", responses((status = 200, body = HttpCredential))
)]
async fn update_http_credential(
    api: Api,
    admin: Admin,
    Path(id): Path<HttpCredentialId>,
    Json(patch): Json<HttpCredentialPatch>,
) -> Tagged<HttpCredential> {
    tagged(admin::update_http_credential(&api.config, &admin, id, patch).await)
}

/// Delete an HTTP credential
#[utoipa::path(delete, path = "/v1/http-credentials/{id}", responses((status = 204)))]
async fn delete_http_credential(
    api: Api,
    admin: Admin,
    Path(id): Path<HttpCredentialId>,
) -> Deleted {
    deleted(admin::delete_http_credential(&api.config, &admin, id).await)
}
