//! From a request to its page. A form's action does one thing and answers with a redirect; if it
//! is refused, the page that the form was on is shown again, with what was typed.

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    body::{Body, to_bytes},
    extract::{FromRequestParts, Request, State},
    http::{HeaderValue, Method, StatusCode, header, request::Parts},
    response::{AppendHeaders, IntoResponse, Redirect, Response},
};
use bawwab_model::{Address, CONSENT_PAGE, Code, Language, Problem};
use chrono::{DateTime, Utc};
use cookie::{Cookie, SameSite, time};
use leptos::{nonce::Nonce, prelude::provide_context};
use tokio::time::timeout;
use tower::ServiceExt;

use crate::{
    Islands, assets,
    once::{self, FormMemory},
    pages,
    params::Params,
    reply::{Reply, not_found},
    ui::{self, FORM_PAGE, Sheet},
    visit::{LANGUAGE_COOKIE, Outcome, Visit, cookie},
};

const NOTICE_COOKIE: &str = "bawwab_notice";
const LARGEST_FORM: usize = 1024 * 1024;
/// Anybody can send a form, and those that need no session are small.
const LARGEST_SIGNED_OUT_FORM: usize = 16 * 1024;
const MOST_SIGNED_OUT_FIELDS: usize = 100;
const LONGEST_UPLOAD: Duration = Duration::from_secs(60);
const YEAR: u32 = 365 * 24 * 3600;

/// The console, and what it is given.
pub struct Console {
    /// The REST router.
    pub api: Router,
    pub forms: Arc<dyn FormMemory>,
    pub public_url: Address,
    pub now: Box<dyn Fn() -> DateTime<Utc> + Send + Sync>,
}

struct Site {
    console: Console,
    pages: Router,
    assets: String,
}

impl Console {
    /// Answers every path that no other router has.
    pub fn router(self, islands: Islands) -> Router {
        // It fails only if the executor is set already.
        let _ = any_spawner::Executor::init_tokio();
        let (assets, files) = assets::routes(islands);
        let site = Site { console: self, pages: pages::routes(), assets };
        Router::new().fallback(answer).with_state(Arc::new(site)).merge(files)
    }
}

async fn answer(State(site): State<Arc<Site>>, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let is_form = parts.method == Method::POST;
    let Console { api, public_url, now, .. } = &site.console;
    let mut visit =
        Visit::begin(api.clone(), public_url.clone(), now(), &parts.uri, &parts.headers).await;
    let reply = match parts.method {
        Method::POST => site.submit(&mut visit, body).await,
        Method::GET => site.show(&mut visit).await,
        method => route(site.pages.clone(), method, visit.clone()).await,
    };

    visit.answers_a_form = is_form;
    let mut cookies = visit.transport.cookies();
    if let Some(language) = visit.query.parsed::<Language>("lang") {
        cookies.extend(set_cookie(LANGUAGE_COOKIE, &language.to_string(), YEAR));
    }
    let notice = cookie(&parts.headers, NOTICE_COOKIE).map(str::to_owned);
    cookies.extend(notice.as_ref().and_then(|_| set_cookie(NOTICE_COOKIE, "", 0)));
    let notice = notice.or(visit.notice.map(str::to_owned));

    let response = match reply {
        Reply::Redirect(to, notice) => {
            cookies.extend(notice.and_then(|notice| set_cookie(NOTICE_COOKIE, &notice, 30)));
            Redirect::to(&to.unwrap_or_else(|| visit.address())).into_response()
        }
        Reply::Refused(problem) if problem.code == Code::Unauthenticated => {
            let was_in_vain = is_form && parts.uri.path() != "/sign-out";
            cookies.extend(
                set_cookie(NOTICE_COOKIE, "done-but-signed-out", 30).filter(|_| was_in_vain),
            );
            let next = Params::default().and("next", visit.address());
            Redirect::to(&next.at("/sign-in")).into_response()
        }
        Reply::Refused(problem) => {
            if problem.code == Code::Internal {
                tracing::error!(error = format!("{problem:#}"), "a page failed");
            }
            let status = problem.code.status();
            (status, site.render(visit, None, move || ui::problem_sheet(&problem)).await)
                .into_response()
        }
        Reply::Page(sheet) => {
            let refusal = visit.outcome.as_ref().and_then(|it| it.result.as_ref().err());
            let status = refusal.map_or(StatusCode::OK, |problem| problem.code.status());
            (status, site.render(visit, notice, move || sheet()).await).into_response()
        }
        Reply::Shown(_) => StatusCode::NO_CONTENT.into_response(),
    };
    let cookies = AppendHeaders(cookies.into_iter().map(|it| (header::SET_COOKIE, it)));
    (cookies, [(header::CACHE_CONTROL, "no-store")], response).into_response()
}

/// Hands a page the visit that [`route`] put in its request.
impl<S: Sync> FromRequestParts<S> for Visit {
    type Rejection = Reply;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Reply> {
        parts.extensions.remove().ok_or_else(not_found)
    }
}

async fn route(pages: Router, method: Method, visit: Visit) -> Reply {
    let request = Request::builder().method(method).uri(&visit.path).extension(visit);
    let Ok(request) = request.body(Body::empty()) else { return not_found() };
    let Ok(mut response) = pages.oneshot(request).await;
    response.extensions_mut().remove().unwrap_or_else(not_found)
}

impl Site {
    async fn show(&self, visit: &mut Visit) -> Reply {
        match once::take_result(&*self.console.forms, visit).await {
            Ok(()) => route(self.pages.clone(), Method::GET, visit.clone()).await,
            Err(problem) => problem.into(),
        }
    }

    /// Runs a form's action, and leaves `visit` at the form's page.
    async fn submit(&self, visit: &mut Visit, body: Body) -> Reply {
        // Or another site could have its own values shown, ready to save.
        if visit.transport.is_from_another_site() {
            return Code::CrossOrigin.because("The form is from another site.").into();
        }
        visit.typed = match read_form(body, visit.session.is_some()).await {
            Ok(typed) => typed,
            Err(problem) => return problem.into(),
        };
        let page = visit.typed.local_path(FORM_PAGE);
        let at_page = visit.at(page.as_ref());
        let action = route(self.pages.clone(), Method::POST, visit.clone());
        let reply = once::act(&self.console.forms, visit, at_page.address(), action).await;

        let action = std::mem::replace(visit, at_page).path;
        let result = match reply.unwrap_or_else(Reply::from) {
            Reply::Shown(shown) => {
                if let Some(page) = shown.page {
                    *visit = visit.at(page.parse().ok().as_ref());
                }
                Ok(shown.result)
            }
            Reply::Refused(problem) if page.is_some() && problem.code != Code::CrossOrigin => {
                Err(*problem)
            }
            other => return other,
        };
        visit.outcome = Some(Arc::new(Outcome { action, result }));
        route(self.pages.clone(), Method::GET, visit.clone()).await
    }

    async fn render(
        &self,
        visit: Visit,
        notice: Option<String>,
        sheet: impl Fn() -> Sheet + Clone + Send + Sync + 'static,
    ) -> Response {
        let (visit, assets, nonce) = (Arc::new(visit), self.assets.clone(), Nonce::new());
        // A browser holds the redirects after a form to this too, and consent's lead to a client.
        let forms = if visit.path == CONSENT_PAGE { "" } else { "form-action 'self'; " };
        let policy = format!(
            "default-src 'self'; script-src 'self' 'nonce-{nonce}' 'wasm-unsafe-eval'; \
             img-src 'self' data:; object-src 'none'; base-uri 'none'; {forms}frame-ancestors 'none'"
        );
        let context = move || {
            provide_context(visit.clone());
            provide_context(nonce.clone());
        };
        let document = move || ui::document(&assets, notice.as_deref(), sheet.clone());
        let render = leptos_axum::render_app_async_with_context(context, document);
        let headers = [
            (header::CONTENT_SECURITY_POLICY, policy.as_str()),
            // An invitation's token is in its path.
            (header::REFERRER_POLICY, "same-origin"),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        ];
        (headers, render(Request::default()).await).into_response()
    }
}

async fn read_form(body: Body, is_signed_in: bool) -> Result<Params, Problem> {
    let limit = if is_signed_in { LARGEST_FORM } else { LARGEST_SIGNED_OUT_FORM };
    let read = timeout(LONGEST_UPLOAD, to_bytes(body, limit)).await;
    match read.ok().and_then(Result::ok).map(|body| Params::parse(&body)) {
        Some(typed) if is_signed_in || typed.0.len() <= MOST_SIGNED_OUT_FIELDS => Ok(typed),
        None if is_signed_in => {
            Err(Code::BodyTooLarge.because("The form is over 1 MiB, or took over a minute."))
        }
        _ => Err(Code::Unauthenticated.because("Sign in.")),
    }
}

fn set_cookie(name: &str, value: &str, seconds: u32) -> Option<HeaderValue> {
    let cookie = Cookie::build((name, value)).path("/").http_only(true).same_site(SameSite::Lax);
    cookie.max_age(time::Duration::seconds(seconds.into())).to_string().parse().ok()
}
