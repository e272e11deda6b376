//! Signing a connection in to its server with OAuth.

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(begin_oauth))
        .routes(routes!(finish_oauth))
        .routes(routes!(sign_in_as_client))
}

/// Begin signing a connection in
///
/// Finds the server's provider, and answers with the address at which you consent.
#[utoipa::path(
    post, path = "/v1/connections/{id}/oauth", responses((status = 200, body = OauthSignIn))
)]
async fn begin_oauth(
    api: Api,
    admin: Admin,
    Path(id): Path<ConnectionId>,
    Json(new): Json<NewOauthSignIn>,
) -> Reply<OauthSignIn> {
    ok(admin::begin_oauth(&api.config, &api.egress, &api.options.public_url, &admin, id, new).await)
}

/// Finish signing a connection in
///
/// The console does this when the provider sends the browser back. A `state` works once, and only
/// for the admin who began.
#[utoipa::path(post, path = "/v1/oauth/callback", responses((status = 200, body = OauthOutcome)))]
async fn finish_oauth(
    api: Api,
    admin: Admin,
    Json(callback): Json<OauthCallback>,
) -> Reply<OauthOutcome> {
    ok(admin::finish_oauth(&api.config, &api.upstream, &api.egress, &admin, callback).await)
}

/// Sign a connection in with client credentials
///
/// No person consents. The client's secret gets each new token.
#[utoipa::path(
    post, path = "/v1/connections/{id}/client-credentials", responses((status = 200, body = ConnectionReport))
)]
async fn sign_in_as_client(
    api: Api,
    admin: Admin,
    Path(id): Path<ConnectionId>,
    Json(given): Json<ClientCredentials>,
) -> Reply<ConnectionReport> {
    ok(admin::sign_in_as_client(&api.config, &api.upstream, &api.egress, &admin, id, given).await)
}
