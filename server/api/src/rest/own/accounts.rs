//! Routes for a person's own accounts.

use bawwab_gateway::own;

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list_accounts))
        .routes(routes!(read_account, set_account, remove_account))
        .routes(routes!(begin_account_oauth))
        .routes(routes!(finish_account_oauth))
}

/// List your accounts, and those that you have yet to connect
///
/// For any member, in person.
#[utoipa::path(
    get, path = "/v1/me/accounts", params(Paging), responses((status = 200, body = Page<AccountReport>)),
    security(("session" = []))
)]
async fn list_accounts(
    api: Api,
    me: InPerson,
    List(paging, _): List,
) -> Reply<Page<AccountReport>> {
    ok(own::list_accounts(&api.config, &me, &paging).await)
}

/// See where your account at a connector stands
///
/// For any member, in person.
#[utoipa::path(
    get, path = "/v1/me/accounts/{slug}", responses((status = 200, body = AccountReport)),
    security(("session" = []))
)]
async fn read_account(api: Api, me: InPerson, Path(slug): Path<Slug>) -> Reply<AccountReport> {
    ok(own::get_account(&api.config, &me, &slug).await)
}

/// Connect your account with a pasted credential
///
/// For any member, in person.
#[utoipa::path(
    put, path = "/v1/me/accounts/{slug}", responses((status = 200, body = AccountReport)),
    security(("session" = []))
)]
async fn set_account(
    api: Api,
    me: InPerson,
    Path(slug): Path<Slug>,
    Json(given): Json<SetAccount>,
) -> Reply<AccountReport> {
    ok(own::set_account(&api.config, &me, &slug, given).await)
}

/// Remove your account, and revoke its grant at the provider
///
/// For any member, in person.
#[utoipa::path(
    delete, path = "/v1/me/accounts/{slug}", responses((status = 204)),
    security(("session" = []))
)]
async fn remove_account(api: Api, me: InPerson, Path(slug): Path<Slug>) -> Deleted {
    deleted(own::remove_account(&api.config, &me, &slug).await)
}

/// Begin connecting your account with OAuth
///
/// For any member, in person.
#[utoipa::path(
    post, path = "/v1/me/accounts/{slug}/oauth", responses((status = 200, body = OauthSignIn)),
    security(("session" = []))
)]
async fn begin_account_oauth(api: Api, me: InPerson, Path(slug): Path<Slug>) -> Reply<OauthSignIn> {
    ok(own::begin_account_oauth(&api.config, &api.egress, &api.options.public_url, &me, &slug)
        .await)
}

/// Finish connecting your account
///
/// For any member, in person.
#[utoipa::path(
    post, path = "/v1/me/oauth/callback", responses((status = 200, body = OauthOutcome)),
    security(("session" = []))
)]
async fn finish_account_oauth(
    api: Api,
    me: InPerson,
    Json(callback): Json<OauthCallback>,
) -> Reply<OauthOutcome> {
    ok(own::finish_account_oauth(&api.config, &api.upstream, &api.egress, &me, callback).await)
}
