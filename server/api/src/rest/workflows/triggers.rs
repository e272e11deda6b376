//! Routes that manage triggers. Their events arrive at `/hooks`.

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(list_triggers, create_trigger)).routes(routes!(
        read_trigger,
        update_trigger,
        delete_trigger
    ))
}

/// List triggers
#[utoipa::path(
    get, path = "/v1/triggers", params(Paging), responses((status = 200, body = Page<Trigger>))
)]
async fn list_triggers(api: Api, me: Person, List(paging, _): List) -> Reply<Page<Trigger>> {
    ok(admin::list_triggers(&api.config, &api.options.public_url, &me, &paging).await)
}

/// Create a trigger
#[utoipa::path(
    post, path = "/v1/triggers", responses((status = 201, body = IssuedTrigger))
)]
async fn create_trigger(
    api: Api,
    admin: Admin,
    Json(new): Json<NewTrigger>,
) -> Created<IssuedTrigger> {
    created(admin::create_trigger(&api.config, &api.options.public_url, &admin, new).await)
}

/// Read a trigger
#[utoipa::path(
    get, path = "/v1/triggers/{id}", responses((status = 200, body = Trigger))
)]
async fn read_trigger(api: Api, me: Person, Path(id): Path<TriggerId>) -> Tagged<Trigger> {
    tagged(admin::get_trigger(&api.config, &api.options.public_url, &me, id).await)
}

/// Change a trigger
#[utoipa::path(
    patch, path = "/v1/triggers/{id}", responses((status = 200, body = Trigger))
)]
async fn update_trigger(
    api: Api,
    admin: Admin,
    Path(id): Path<TriggerId>,
    Json(patch): Json<TriggerPatch>,
) -> Tagged<Trigger> {
    tagged(admin::update_trigger(&api.config, &api.options.public_url, &admin, id, patch).await)
}

/// Delete a trigger
#[utoipa::path(delete, path = "/v1/triggers/{id}", responses((status = 204)))]
async fn delete_trigger(api: Api, admin: Admin, Path(id): Path<TriggerId>) -> Deleted {
    deleted(admin::delete_trigger(&api.config, &admin, id).await)
}
