//! Routes that list the catalog and install its entries.

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(list_catalog)).routes(routes!(install_from_catalog))
}

/// List the catalog
#[utoipa::path(
    get, path = "/v1/catalog", params(Paging), responses((status = 200, body = Page<CatalogEntry>))
)]
async fn list_catalog(me: Person, List(paging, _): List) -> Reply<Page<CatalogEntry>> {
    Ok(Json(admin::list_catalog(&me, &paging)))
}

/// Install an entry of the catalog
///
/// It makes a draft connector, with no credential and no tools.
#[utoipa::path(
    post, path = "/v1/catalog/{key}/install", responses((status = 201, body = ConnectorReport))
)]
async fn install_from_catalog(
    api: Api,
    admin: Admin,
    Path(key): Path<Slug>,
    Json(asked): Json<CatalogInstall>,
) -> Created<ConnectorReport> {
    created(
        admin::install_from_catalog(
            &api.config,
            &api.upstream,
            &api.options.stdio_servers,
            &admin,
            &key,
            asked,
        )
        .await,
    )
}
