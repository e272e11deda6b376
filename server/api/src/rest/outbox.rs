//! Routes for webhooks and their deliveries.

use super::prelude::*;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list_webhooks, create_webhook))
        .routes(routes!(read_webhook, update_webhook, delete_webhook))
        .routes(routes!(list_deliveries))
        .routes(routes!(test_webhook))
        .routes(routes!(retry_delivery))
        .routes(routes!(renew_signing_secret))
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

/// Send a webhook a test
///
/// The answer says whether it arrived. A test that fails is not tried again.
#[utoipa::path(post, path = "/v1/webhooks/{id}/test", responses((status = 200, body = Delivery)))]
async fn test_webhook(api: Api, admin: Admin, Path(id): Path<WebhookId>) -> Reply<Delivery> {
    ok(admin::test_webhook(&api.config, &api.outbox, &admin, id).await)
}

/// Try a delivery again now
#[utoipa::path(
    post, path = "/v1/webhooks/{id}/deliveries/{delivery_id}/retry",
    responses((status = 200, body = Delivery))
)]
async fn retry_delivery(
    api: Api,
    admin: Admin,
    Path((id, delivery_id)): Path<(WebhookId, DeliveryId)>,
) -> Reply<Delivery> {
    ok(admin::retry_delivery(&api.config, &api.outbox, &admin, (id, delivery_id)).await)
}

/// Replace a webhook's signing secret
///
/// The old one signs nothing more.
#[utoipa::path(
    post, path = "/v1/webhooks/{id}/signing-secret", responses((status = 200, body = IssuedWebhook))
)]
async fn renew_signing_secret(
    api: Api,
    admin: Admin,
    Path(id): Path<WebhookId>,
) -> Reply<IssuedWebhook> {
    ok(admin::renew_signing_secret(&api.config, &admin, id).await)
}
