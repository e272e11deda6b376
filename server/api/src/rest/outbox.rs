//! Routes for webhooks and their deliveries.

use super::prelude::*;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list_webhooks, create_webhook))
        .routes(routes!(read_webhook, update_webhook, delete_webhook))
        .routes(routes!(list_deliveries))
}

/// List webhooks
#[utoipa::path(
    get, path = "/v1/webhooks", params(Paging), responses((status = 200, body = Page<Webhook>))
)]
async fn list_webhooks(api: Api, me: Person, List(paging, _): List) -> Reply<Page<Webhook>> {
    ok(api.config.read(&me).page(Filter::all(), &paging).await)
}

/// Create a webhook
#[utoipa::path(post, path = "/v1/webhooks", responses((status = 201, body = IssuedWebhook)))]
async fn create_webhook(
    api: Api,
    admin: Admin,
    Json(new): Json<NewWebhook>,
) -> Created<IssuedWebhook> {
    created(admin::create_webhook(&api.config, &admin, new).await)
}

/// Read a webhook
#[utoipa::path(get, path = "/v1/webhooks/{id}", responses((status = 200, body = Webhook)))]
async fn read_webhook(api: Api, me: Person, Path(id): Path<WebhookId>) -> Tagged<Webhook> {
    tagged(api.config.read(&me).get(&id).await)
}

/// Change a webhook
#[utoipa::path(patch, path = "/v1/webhooks/{id}", responses((status = 200, body = Webhook)))]
async fn update_webhook(
    api: Api,
    admin: Admin,
    Path(id): Path<WebhookId>,
    Json(patch): Json<WebhookPatch>,
) -> Tagged<Webhook> {
    tagged(admin::update_webhook(&api.config, &admin, id, patch).await)
}

/// Delete a webhook
#[utoipa::path(delete, path = "/v1/webhooks/{id}", responses((status = 204)))]
async fn delete_webhook(api: Api, admin: Admin, Path(id): Path<WebhookId>) -> Deleted {
    deleted(admin::delete_webhook(&api.config, &admin, id).await)
}

/// List a webhook's deliveries, newest first
#[utoipa::path(
    get, path = "/v1/webhooks/{id}/deliveries", params(Paging),
    responses((status = 200, body = Page<Delivery>))
)]
async fn list_deliveries(
    api: Api,
    me: Person,
    Path(id): Path<WebhookId>,
    List(paging, _): List,
) -> Reply<Page<Delivery>> {
    ok(admin::list_deliveries(&api.config, &me, id, &paging).await)
}
