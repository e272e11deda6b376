//! Routes for the streams that send the record to a SIEM.

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(list_streams, create_stream)).routes(routes!(
        read_stream,
        update_stream,
        delete_stream
    ))
}

/// List streams
#[utoipa::path(
    get, path = "/v1/streams", params(Paging), responses((status = 200, body = Page<StreamReport>))
)]
async fn list_streams(api: Api, me: Person, List(paging, _): List) -> Reply<Page<StreamReport>> {
    ok(admin::list_streams(&api.config, &me, &paging).await)
}

/// Create a stream
#[utoipa::path(post, path = "/v1/streams", responses((status = 201, body = IssuedStream)))]
async fn create_stream(
    api: Api,
    admin: Admin,
    Json(new): Json<NewStream>,
) -> Created<IssuedStream> {
    created(admin::create_stream(&api.config, &admin, new).await)
}

/// Read a stream
#[utoipa::path(get, path = "/v1/streams/{id}", responses((status = 200, body = StreamReport)))]
async fn read_stream(api: Api, me: Person, Path(id): Path<StreamId>) -> Tagged<StreamReport> {
    tagged(admin::get_stream(&api.config, &me, id).await)
}

/// Change a stream
#[utoipa::path(patch, path = "/v1/streams/{id}", responses((status = 200, body = StreamReport)))]
async fn update_stream(
    api: Api,
    admin: Admin,
    Path(id): Path<StreamId>,
    Json(patch): Json<StreamPatch>,
) -> Tagged<StreamReport> {
    tagged(admin::update_stream(&api.config, &admin, id, patch).await)
}

/// Delete a stream
#[utoipa::path(delete, path = "/v1/streams/{id}", responses((status = 204)))]
async fn delete_stream(api: Api, admin: Admin, Path(id): Path<StreamId>) -> Deleted {
    deleted(admin::delete_stream(&api.config, &admin, id).await)
}
