//! Routes for a person's own agents, clients, tokens and calls.

use bawwab_gateway::own::{self, OwnTokens};

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(read_own_access))
        .routes(routes!(read_consent, answer_consent))
        .routes(routes!(list_own_clients))
        .routes(routes!(revoke_own_client))
        .routes(routes!(list_own_tokens, create_own_token))
        .routes(routes!(revoke_own_token))
        .routes(routes!(list_own_calls))
}

/// See the URL for your client, and what you can use there
///
/// For any member, in person.
#[utoipa::path(
    get, path = "/v1/me", responses((status = 200, body = OwnAccess)),
    security(("session" = []))
)]
async fn read_own_access(api: Api, me: InPerson) -> Reply<OwnAccess> {
    ok(own::own_access(&api.config, &api.options.public_url, &me).await)
}

/// See what a client asks of you
///
/// For any member, in person.
#[utoipa::path(
    get, path = "/v1/me/consent", params(AuthorizationRequest), responses((status = 200, body = ConsentQuestion)),
    security(("session" = []))
)]
async fn read_consent(
    api: Api,
    me: InPerson,
    Query(request): Query<AuthorizationRequest>,
) -> Reply<ConsentQuestion> {
    ok(api.authorization.question(&me, &request).await)
}

/// Let a client act for you, or refuse
///
/// For any member, in person.
#[utoipa::path(
    post, path = "/v1/me/consent", responses((status = 200, body = ConsentAnswered)),
    security(("session" = []))
)]
async fn answer_consent(
    api: Api,
    me: InPerson,
    Json(consent): Json<Consent>,
) -> Reply<ConsentAnswered> {
    ok(api.authorization.answer(&me, consent).await)
}

/// List the clients that you have signed in
///
/// For any member, in person.
#[utoipa::path(
    get, path = "/v1/me/clients", params(Paging), responses((status = 200, body = Page<Token>)),
    security(("session" = []))
)]
async fn list_own_clients(api: Api, me: InPerson, List(paging, _): List) -> Reply<Page<Token>> {
    ok(own::list_tokens(&api.config, &me, OwnTokens::Clients, &paging).await)
}

/// Sign one of your clients out
///
/// For any member, in person.
#[utoipa::path(
    delete, path = "/v1/me/clients/{id}", responses((status = 204)),
    security(("session" = []))
)]
async fn revoke_own_client(api: Api, me: InPerson, Path(id): Path<TokenId>) -> Deleted {
    deleted(own::revoke_token(&api.config, &me, OwnTokens::Clients, id).await)
}

/// List your tokens
///
/// For any member, in person.
#[utoipa::path(
    get, path = "/v1/me/tokens", params(Paging), responses((status = 200, body = Page<Token>)),
    security(("session" = []))
)]
async fn list_own_tokens(api: Api, me: InPerson, List(paging, _): List) -> Reply<Page<Token>> {
    ok(own::list_tokens(&api.config, &me, OwnTokens::Pasted, &paging).await)
}

/// Make a token for git, or for a client without OAuth
///
/// For any member, in person.
#[utoipa::path(
    post, path = "/v1/me/tokens", responses((status = 201, body = IssuedToken)),
    security(("session" = []))
)]
async fn create_own_token(
    api: Api,
    me: InPerson,
    Json(new): Json<NewOwnToken>,
) -> Created<IssuedToken> {
    created(own::create_token(&api.config, &api.sign_in, &me, new).await)
}

/// Revoke one of your tokens
///
/// For any member, in person.
#[utoipa::path(
    delete, path = "/v1/me/tokens/{id}", responses((status = 204)),
    security(("session" = []))
)]
async fn revoke_own_token(api: Api, me: InPerson, Path(id): Path<TokenId>) -> Deleted {
    deleted(own::revoke_token(&api.config, &me, OwnTokens::Pasted, id).await)
}

/// List your calls, newest first and without their values
///
/// For any member, in person.
#[utoipa::path(
    get, path = "/v1/me/calls", params(Paging), responses((status = 200, body = Page<CallRecord>)),
    security(("session" = []))
)]
async fn list_own_calls(api: Api, me: InPerson, List(paging, _): List) -> Reply<Page<CallRecord>> {
    ok(api.record.own_calls(&me, &paging).await)
}
