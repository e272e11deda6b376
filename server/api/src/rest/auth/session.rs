//! Signing in and out. These routes set and clear the console's cookie.

use axum::{
    Extension,
    http::{HeaderMap, StatusCode},
};
use bawwab_gateway::SignedIn;
use tower_sessions::Session as Cookie;

use crate::{
    auth::session::{self, KnownBrowser},
    rest::prelude::*,
};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(read_session, sign_in, update_session, sign_out))
        .routes(routes!(accept_invitation))
        .routes(routes!(check_link))
        .routes(routes!(read_password_reset_offer, send_password_link))
        .routes(routes!(set_up))
}

/// See who is calling
#[utoipa::path(get, path = "/v1/session", responses((status = 200, body = Session)))]
async fn read_session(api: Api, me: Person) -> Reply<Session> {
    ok(api.sign_in.session(&me).await)
}

/// Sign in
///
/// An email has 10 attempts in 15 minutes. A browser that has signed in before has 10 of its own.
#[utoipa::path(post, path = "/v1/session", responses((status = 201, body = Session)), security(()))]
async fn sign_in(
    api: Api,
    cookie: Cookie,
    headers: HeaderMap,
    Json(typed): Json<SignIn>,
) -> Started {
    let browser = session::known_browser(&headers);
    start(&api, &cookie, api.sign_in.sign_in(typed, browser.as_deref()).await?).await
}

/// Choose one's own language
///
/// For any member.
#[utoipa::path(patch, path = "/v1/session", responses((status = 200, body = Session)))]
async fn update_session(api: Api, me: Person, Json(patch): Json<SessionPatch>) -> Reply<Session> {
    ok(api.sign_in.update_session(&me, patch).await)
}

/// Sign out
///
/// For any member.
#[utoipa::path(delete, path = "/v1/session", responses((status = 204)))]
async fn sign_out(api: Api, me: Person, cookie: Cookie) -> Deleted {
    session::end(&cookie).await?;
    deleted(api.sign_in.sign_out(&me).await)
}

/// Choose a password with an invitation, and sign in
#[utoipa::path(
    post, path = "/v1/invitations/accept", responses((status = 201, body = Session)), security(())
)]
async fn accept_invitation(
    api: Api,
    cookie: Cookie,
    Json(accepted): Json<AcceptInvitation>,
) -> Started {
    start(&api, &cookie, api.sign_in.accept_invitation(accepted).await?).await
}

/// See whether an invitation, a link for a lost password or the set-up link still works
#[utoipa::path(post, path = "/v1/invitations/check", responses((status = 204)), security(()))]
async fn check_link(api: Api, Json(opened): Json<OpenedLink>) -> Deleted {
    deleted(api.sign_in.check_link(opened).await)
}

/// See whether a lost password can be replaced by email
#[utoipa::path(
    get, path = "/v1/password-reset", responses((status = 200, body = PasswordResetOffer)), security(())
)]
async fn read_password_reset_offer(api: Api) -> Json<PasswordResetOffer> {
    Json(PasswordResetOffer { offered: api.outbox.has_mail() })
}

/// Ask for a link at which to choose a new password
///
/// The answer is the same whether or not anyone has this email. An email has 3 requests in 15
/// minutes.
#[utoipa::path(post, path = "/v1/password-reset", responses((status = 204)), security(()))]
async fn send_password_link(api: Api, Json(asked): Json<LostPassword>) -> Done<StatusCode> {
    api.sign_in.send_password_link(asked).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Make the first tenant and its admin, and sign in
#[utoipa::path(post, path = "/v1/setup", responses((status = 201, body = Session)), security(()))]
async fn set_up(api: Api, cookie: Cookie, Json(setup): Json<Setup>) -> Started {
    start(&api, &cookie, api.sign_in.set_up(setup).await?).await
}

type Started = Done<(StatusCode, Extension<KnownBrowser>, Json<Session>)>;

async fn start(api: &Api, cookie: &Cookie, SignedIn { person, browser }: SignedIn) -> Started {
    session::start(cookie, &person).await?;
    Ok((
        StatusCode::CREATED,
        Extension(KnownBrowser(browser)),
        Json(api.sign_in.session(&person).await?),
    ))
}
