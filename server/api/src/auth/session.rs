//! Console sessions. They live in our own table, hashed, and an ended one cannot come back.

use std::fmt;

use async_trait::async_trait;
use axum::{
    http::{HeaderMap, header},
    response::Response,
};
use bawwab_gateway::Person;
use bawwab_model::{Code, Problem, TenantId, UserId};
use chrono::TimeDelta;
use serde_json::json;
use tower_sessions::{
    Expiry, Session, SessionManagerLayer, SessionStore,
    cookie::{Cookie, SameSite, time},
    session::{Id, Record},
    session_store::{self, Error},
};

use crate::Api;

pub const COOKIE: &str = "bawwab_session";
const BROWSER_COOKIE: &str = "bawwab_browser";
const DAYS: i64 = 7;
const USER: &str = "user";

/// Builds the layer that keeps the session's cookie. It is `Lax`, so that a link from a chat
/// arrives signed in. `identify` checks the origin of the rest.
pub fn layer(api: &Api) -> SessionManagerLayer<Sessions> {
    SessionManagerLayer::new(Sessions(api.store.clone()))
        .with_name(COOKIE)
        .with_same_site(SameSite::Lax)
        .with_secure(cookies_are_secure(api))
        .with_expiry(Expiry::OnInactivity(time::Duration::days(DAYS)))
}

/// Marks the response to a sign-in with the value of the cookie that recognises its browser later.
#[derive(Clone)]
pub struct KnownBrowser(pub String);

pub fn known_browser(headers: &HeaderMap) -> Option<String> {
    let lines = headers.get_all(header::COOKIE).into_iter().filter_map(|line| line.to_str().ok());
    let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
    cookies.find(|cookie| cookie.name() == BROWSER_COOKIE).map(|cookie| cookie.value().to_owned())
}

/// Sets the cookie of a [`KnownBrowser`]. It runs outside the session's layer, so that a client
/// which keeps one cookie keeps the session's.
pub async fn remember_browser(api: Api, mut response: Response) -> Response {
    if let Some(KnownBrowser(value)) = response.extensions_mut().remove() {
        let cookie = Cookie::build((BROWSER_COOKIE, value))
            .path("/")
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(cookies_are_secure(&api))
            .max_age(time::Duration::days(365));
        let line = cookie.to_string().parse().ok();
        line.map(|line| response.headers_mut().append(header::SET_COOKIE, line));
    }
    response
}

pub fn cookies_are_secure(api: &Api) -> bool {
    api.options.public_url.scheme() == "https"
}

/// Returns the person who is signed in to this session, if any.
pub async fn person(api: &Api, session: &Session) -> Result<Option<Person>, Problem> {
    let _turn = api.admission.lookups.sessions.take().await?;
    let found = session.get::<(TenantId, UserId)>(USER).await.map_err(unavailable)?;
    let Some((tenant, user)) = found else { return Ok(None) };
    match api.auth.signed_in(tenant, user).await {
        // The session began just as its user's access ended.
        Err(problem) if problem.code == Code::Unauthenticated => Ok(None),
        person => person.map(Some),
    }
}

/// Signs `person` in. The session gets a new id, so that one planted in the browser is worth
/// nothing.
pub async fn start(session: &Session, person: &Person) -> Result<(), Problem> {
    session.cycle_id().await.map_err(unavailable)?;
    session.insert(USER, (person.tenant, person.user.id)).await.map_err(unavailable)
}

pub async fn end(session: &Session) -> Result<(), Problem> {
    session.flush().await.map_err(unavailable)
}

fn unavailable(error: tower_sessions::session::Error) -> Problem {
    tracing::error!(%error, "cannot use a session");
    Code::StoreUnavailable.because("Sessions cannot be used right now. Try again shortly.")
}

/// Keeps `tower_sessions`' records in the store.
#[derive(Clone)]
pub struct Sessions(bawwab_store::Store);

impl fmt::Debug for Sessions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Sessions")
    }
}

#[async_trait]
impl SessionStore for Sessions {
    async fn create(&self, record: &mut Record) -> session_store::Result<()> {
        let user = record.data.get(USER).cloned().unwrap_or_default();
        let (tenant, user) = serde_json::from_value(user).map_err(backend)?;
        let life = TimeDelta::days(DAYS);
        self.0.start_session(&record.id.to_string(), tenant, user, life).await.map_err(backend)
    }

    /// A session holds only its user, who never changes.
    async fn save(&self, _: &Record) -> session_store::Result<()> {
        Ok(())
    }

    async fn load(&self, id: &Id) -> session_store::Result<Option<Record>> {
        let Some((tenant, session)) = self.0.session(&id.to_string()).await.map_err(backend)?
        else {
            return Ok(None);
        };
        let expiry = time::OffsetDateTime::from_unix_timestamp(session.expires_at.timestamp());
        let data = [(USER.to_owned(), json!((tenant, session.user_id)))].into();
        Ok(Some(Record { id: *id, data, expiry_date: expiry.map_err(backend)? }))
    }

    async fn delete(&self, id: &Id) -> session_store::Result<()> {
        self.0.end_session(&id.to_string()).await.map_err(backend)
    }
}

fn backend(error: impl ToString) -> Error {
    Error::Backend(error.to_string())
}
