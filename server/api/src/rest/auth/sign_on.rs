//! Single sign-on: its settings, and the two steps of a browser that signs on.

use axum::http::{HeaderMap, HeaderName, header};
use bawwab_gateway::TIME_TO_SIGN_ON;
use tower_sessions::{
    Session as SessionCookie,
    cookie::{Cookie, SameSite, time::Duration},
};

use crate::{auth::session, rest::prelude::*};

const ATTEMPT_COOKIE: &str = "bawwab_sign_on";

type SetCookie = [(HeaderName, String); 1];

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(read_sign_on, set_sign_on, delete_sign_on))
        .routes(routes!(read_sign_on_offer))
        .routes(routes!(begin_sign_on))
        .routes(routes!(link_identity))
        .routes(routes!(finish_sign_on))
}

/// Read the settings of single sign-on
#[utoipa::path(get, path = "/v1/sign-on", responses((status = 200, body = SignOnReport)))]
async fn read_sign_on(api: Api, me: Person) -> Tagged<SignOnReport> {
    tagged(admin::get_sign_on(&api.config, &api.options.public_url, &me).await)
}

/// Set up single sign-on, or change it
///
/// The provider's discovery document is read and checked first.
#[utoipa::path(put, path = "/v1/sign-on", responses((status = 200, body = SignOnReport)))]
async fn set_sign_on(api: Api, admin: Admin, Json(new): Json<SetSignOn>) -> Tagged<SignOnReport> {
    tagged(
        admin::set_sign_on(
            &api.config,
            &api.approvals,
            &api.egress,
            &api.options.public_url,
            &admin,
            new,
        )
        .await,
    )
}

/// Turn single sign-on off
#[utoipa::path(delete, path = "/v1/sign-on", responses((status = 204)))]
async fn delete_sign_on(api: Api, admin: Admin) -> Deleted {
    deleted(admin::delete_sign_on(&api.config, &api.approvals, &admin).await)
}

/// See whether single sign-on is offered
#[utoipa::path(
    get, path = "/v1/sign-on/offer", responses((status = 200, body = SignOnOffer)), security(())
)]
async fn read_sign_on_offer(api: Api) -> Reply<SignOnOffer> {
    ok(api.sign_in.sign_on_offer().await)
}

/// Begin signing on
///
/// Sets a cookie that lasts 10 minutes, and that finishing needs.
#[utoipa::path(
    post, path = "/v1/sign-on/begin", responses((status = 200, body = BegunSignOn)), security(())
)]
async fn begin_sign_on(
    api: Api,
    Json(asked): Json<BeginSignOn>,
) -> Done<(SetCookie, Json<BegunSignOn>)> {
    let (begun, attempt) = api.sign_in.begin_sign_on(asked).await?;
    Ok((attempt_cookie(&api, attempt, TIME_TO_SIGN_ON.num_seconds()), Json(begun)))
}

/// Begin linking your identity at the provider to your user
///
/// For any member, in person. It ends as a sign-on does.
#[utoipa::path(
    post, path = "/v1/me/identity", responses((status = 200, body = BegunSignOn)), security(("session" = []))
)]
async fn link_identity(api: Api, me: InPerson) -> Done<(SetCookie, Json<BegunSignOn>)> {
    let (begun, attempt) = api.sign_in.begin_linking(&me).await?;
    Ok((attempt_cookie(&api, attempt, TIME_TO_SIGN_ON.num_seconds()), Json(begun)))
}

/// Finish signing on
///
/// The console does this when the provider sends the browser back. It starts a session.
#[utoipa::path(
    post, path = "/v1/sign-on/callback", responses((status = 200, body = SignedOn)), security(())
)]
async fn finish_sign_on(
    api: Api,
    cookie: SessionCookie,
    headers: HeaderMap,
    Json(callback): Json<OauthCallback>,
) -> Done<(SetCookie, Json<SignedOn>)> {
    let (person, return_to) = api.sign_in.finish_sign_on(attempt_in(&headers), callback).await?;
    session::start(&cookie, &person).await?;
    let signed_on = SignedOn { session: api.sign_in.session(&person).await?, return_to };
    Ok((attempt_cookie(&api, String::new(), 0), Json(signed_on)))
}

/// Builds the cookie of one attempt. It is `Lax`, since it must come with the provider's redirect.
fn attempt_cookie(api: &Api, value: String, seconds: i64) -> SetCookie {
    let cookie = Cookie::build((ATTEMPT_COOKIE, value))
        .path("/")
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(session::cookies_are_secure(api))
        .max_age(Duration::seconds(seconds));
    [(header::SET_COOKIE, cookie.build().to_string())]
}

fn attempt_in(headers: &HeaderMap) -> Option<String> {
    let lines = headers.get_all(header::COOKIE).into_iter().filter_map(|line| line.to_str().ok());
    let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
    cookies.find(|cookie| cookie.name() == ATTEMPT_COOKIE).map(|cookie| cookie.value().to_owned())
}
