//! Routes for secrets. None returns a value.

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list_secrets))
        .routes(routes!(read_vault_access))
        .routes(routes!(read_secret, set_secret, delete_secret))
}

/// List secrets
#[utoipa::path(
    get, path = "/v1/secrets", params(Paging), responses((status = 200, body = Page<Secret>))
)]
async fn list_secrets(api: Api, me: Person, List(paging, _): List) -> Reply<Page<Secret>> {
    ok(admin::list_secrets(&api.config, &me, &paging).await)
}

/// Read a secret's name and use, never its value
#[utoipa::path(get, path = "/v1/secrets/{name}", responses((status = 200, body = Secret)))]
async fn read_secret(api: Api, me: Person, Path(name): Path<SecretName>) -> Reply<Secret> {
    ok(admin::get_secret(&api.config, &me, &name).await)
}

/// Set or rotate a secret
///
/// Give it the narrowest rights that do the job. With `vault`, the value stays in the operator's
/// vault, and is read once now to see that it is there.
#[utoipa::path(put, path = "/v1/secrets/{name}", responses((status = 200, body = Secret)))]
async fn set_secret(
    api: Api,
    admin: Admin,
    Path(name): Path<String>,
    Json(set): Json<SetSecret>,
) -> Reply<Secret> {
    let name = name.parse().map_err(|flaw: Flaw| flaw.at("name"))?;
    ok(admin::set_secret(&api.config, &api.upstream, &admin, &name, set).await)
}

/// Delete a secret
#[utoipa::path(delete, path = "/v1/secrets/{name}", responses((status = 204)))]
async fn delete_secret(api: Api, admin: Admin, Path(name): Path<SecretName>) -> Deleted {
    deleted(admin::delete_secret(&api.config, &admin, &name).await)
}

/// List the paths in the operator's vault that secrets may refer to
#[utoipa::path(get, path = "/v1/vault", responses((status = 200, body = VaultAccess)))]
async fn read_vault_access(api: Api, me: Person) -> Reply<VaultAccess> {
    ok(Ok::<_, Problem>(admin::get_vault_access(&api.upstream, &me)))
}
