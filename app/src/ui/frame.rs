//! What stands around every page: the document, the navigation and the heading.

use bawwab_model::{Language, Session};
use leptos::nonce::use_nonce;

use super::{Fields, Form, Icon, icon, link, name, plain, strong, summary};
use crate::{
    html::*,
    translate::{find, t, word},
    visit::visit,
};

/// A page with nothing but its frame, for the islands to take the count of waiting calls from.
pub const BARE_PAGE: &str = "/waiting";

/// Each one's path and label, and whether it is for admins only.
const SECTIONS: [(&str, &str, bool); 11] = [
    ("/", "overview", false),
    ("/me", "own-page", false),
    ("/approvals", "approvals", false),
    ("/tools", "integrations", false),
    ("/agents", "agents", false),
    ("/projects", "projects", false),
    ("/calls", "calls", false),
    ("/runs", "runs", false),
    ("/workflows", "workflows", false),
    ("/audit", "audit-log", false),
    ("/admin", "administration", true),
];

/// A page's own content.
#[derive(Default)]
pub struct Sheet {
    title: String,
    back: Option<Html>,
    beside: Option<Html>,
    note: Option<Html>,
    actions: Option<Html>,
    body: Option<Html>,
    source: Option<String>,
    narrow: bool,
}

impl Sheet {
    /// The title may be anyone's text.
    pub fn new(title: impl ToString) -> Self {
        Self { title: title.to_string(), ..Self::default() }
    }

    pub fn back(self, to: impl Into<String>, label: String) -> Self {
        Self { back: Some(link(to, (icon(Icon::Back), label))), ..self }
    }

    /// Badges beside the title.
    pub fn beside(self, badges: impl IntoView + 'static) -> Self {
        Self { beside: Some(badges.into_html()), ..self }
    }

    pub fn note(self, note: impl IntoView + 'static) -> Self {
        Self { note: Some(note.into_html()), ..self }
    }

    pub fn actions(self, actions: impl IntoView + 'static) -> Self {
        Self { actions: Some(actions.into_html()), ..self }
    }

    pub fn body(self, body: impl IntoView + 'static) -> Self {
        Self { body: Some(body.into_html()), ..self }
    }

    /// Keeps the page's `live` regions as they are at this address.
    pub fn live_from(self, source: String) -> Self {
        Self { source: Some(source), ..self }
    }

    /// Its content stays as it is, but it closes when its reader's session ends.
    pub fn watching_session(self) -> Self {
        self.live_from(BARE_PAGE.to_owned())
    }

    /// One small form, in the middle of the page.
    pub fn narrow(self) -> Self {
        Self { narrow: true, ..self }
    }
}

pub fn document(assets: &str, notice: Option<&str>, sheet: impl Fn() -> Sheet) -> Html {
    let (visit, fields) = (visit(), Fields::default());
    provide_context(fields.clone());
    let scripts = visit.session.is_some().then(|| islands(assets));
    let sheet = sheet();

    let refusal = visit.outcome.as_ref().and_then(|outcome| outcome.result.as_ref().err());
    let news = refusal.map(|problem| summary(problem, &fields)).or(notice.and_then(what_was_done));
    let styles = ["fonts/fonts", "console"]
        .map(|file| view! { <link rel="stylesheet" href=format!("{assets}/{file}.css")/> });
    let dir = if visit.language == Language::Ar { "rtl" } else { "ltr" };
    view! {
        <!DOCTYPE html>
        <html lang=visit.language.to_string() dir=dir>
            <head>
                <meta charset="utf-8"/>
                <meta name="viewport" content="width=device-width, initial-scale=1"/>
                <title>{format!("{} · {}", plain(&sheet.title), t!("bawwab"))}</title>
                <link rel="icon" href=format!("{assets}/icon.svg")/>
                {styles}
                {scripts}
                {visit.answers_a_form.then(forget_form)}
            </head>
            <body class=if visit.session.is_some() { "inside" } else { "outside" }>
                <a class="skip" href="#main">{t!("skip-to-content")}</a>
                {navigation()}
                {main(sheet, news)}
            </body>
        </html>
    }
    .into_html()
}

fn islands(assets: &str) -> Html {
    let script = format!("import start from '{assets}/pkg/islands.js'; start()");
    view! { <script type="module" nonce=use_nonce() inner_html=script></script> }.into_html()
}

/// Turns this entry of the browser's history into the form's page, so that Back and reload send
/// nothing again. It is no island, since signed-out pages have none.
fn forget_form() -> Html {
    let script = "history.replaceState(null, '', document.currentScript.dataset.page)";
    view! { <script nonce=use_nonce() data-page=visit().address() inner_html=script></script> }
        .into_html()
}

/// A key that starts with `done-but-` is a warning.
fn what_was_done(key: &str) -> Option<Html> {
    let (class, mark) = match key.strip_prefix("done-")?.starts_with("but-") {
        true => ("notice bad", Icon::Alert),
        false => ("notice ok", Icon::Check),
    };
    let text = find(key)?;
    Some(view! { <p class=class role="status">{icon(mark)}{text}</p> }.into_html())
}

fn main(sheet: Sheet, news: Option<Html>) -> Html {
    let Sheet { title, back, beside, note, actions, body, source, narrow } = sheet;
    let offline = source.is_some().then(|| {
        view! { <p id="offline" data-page=visit().address() class="notice bad" aria-live="assertive" hidden>{icon(Icon::Alert)}{t!("offline")}</p> }
    });
    // What a form was answered with must not be replaced under its reader.
    let source = source.filter(|_| visit().outcome.is_none());
    view! {
        <main id="main" class:narrow=narrow data-source=source.unwrap_or(BARE_PAGE.to_owned())>
            {visit().session.as_ref().map(stop_banner)}
            <header>
                <div>
                    {back.map(|back| view! { <p class="back">{back}</p> })}
                    <div class="row"><h1>{name(&title)}</h1>{beside}</div>
                    {note.map(|note| view! { <div class="soft">{note}</div> })}
                </div>
                {actions.map(super::end)}
            </header>
            {offline}
            {news}
            {body}
        </main>
    }
    .into_html()
}

fn stop_banner(session: &Session) -> Html {
    let banner = (session.stops > 0).then(|| {
        let words = (strong(t!("stop-banner")), " ", link("/stops", t!("stop-banner-link")));
        view! { <p class="notice bad" role="status">{icon(Icon::Alert)}<span>{words}</span></p> }
    });
    view! { <div id="stopped" data-live="">{banner}</div> }.into_html()
}

fn navigation() -> Html {
    let visit = visit();
    let other = if visit.language == Language::Ar { Language::En } else { Language::Ar };
    let switch = visit.query.with("lang", other).at(&visit.path);
    view! {
        <nav class="frame" aria-label=t!("navigation")>
            <a class="brand" href="/">{icon(Icon::Door)}{t!("bawwab")}</a>
            {visit.session.as_ref().map(|session| sections(session, &visit.path))}
            <div class="self">
                <a href=switch lang=other.to_string()>{word(other)}</a>
                {visit.session.as_ref().map(account)}
            </div>
        </nav>
    }
    .into_html()
}

fn sections(session: &Session, path: &str) -> Html {
    let offered =
        SECTIONS.into_iter().filter(|(.., for_admins)| !for_admins || session.roles.is_admin());
    let links = offered.map(|(to, key, _)| {
        let section =
            path.split('/').nth(1).map(|it| if it == "suggestions" { "tools" } else { it });
        let is_open = section == to.strip_prefix('/');
        let count = (to == "/approvals").then(|| {
            let waiting = session.waiting + session.questions;
            let shown = (waiting > 0)
                .then(|| view! { <span class="badge wait" data-waiting="">{waiting}</span> });
            view! { <span id="waiting" data-live="">{shown}</span> }
        });
        view! { <a href=to aria-current=is_open.then_some("page")>{t!(key)}{count}</a> }
    });
    view! { <div class="sections">{links.collect_view()}</div> }.into_html()
}

fn account(session: &Session) -> Html {
    view! {
        <a href="/docs">{t!("docs")}</a>
        {Form::new("/sign-out").wrap(view! { <button>{t!("sign-out")}</button> })}
        <p class="soft wide">{name(&session.user.email)}<br/>{name(&session.tenant_name)}</p>
    }
    .into_html()
}
