//! The tenant's settings.

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(read_settings, update_settings))
}

/// Read the tenant's settings
#[utoipa::path(get, path = "/v1/settings", responses((status = 200, body = Settings)))]
async fn read_settings(api: Api, me: Person) -> Tagged<Settings> {
    tagged(api.config.read(&me).settings().await)
}

/// Change the tenant's settings
#[utoipa::path(patch, path = "/v1/settings", responses((status = 200, body = Settings)))]
async fn update_settings(
    api: Api,
    admin: Admin,
    Json(patch): Json<SettingsPatch>,
) -> Tagged<Settings> {
    tagged(admin::update_settings(&api.config, &admin, patch).await)
}
