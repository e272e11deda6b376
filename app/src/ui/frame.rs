//! What stands around every page: the document, the navigation and the heading.

use bawwab_model::{Language, Session};
use leptos::prelude::*;

use super::{Fields, Form, Icon, icon, link, name, plain, strong, summary};
use crate::{
    islands::{Aids, Live},
    translate::{find, t, word},
    visit::visit,
};

/// A page with nothing but its frame, for `Live` to take the count of waiting calls from.
pub const BARE_PAGE: &str = "/waiting";

/// Each one's path and label, and whether it is for admins only.
const SECTIONS: [(&str, &str, bool); 9] = [
    ("/", "overview", false),
    ("/approvals", "approvals", false),
    ("/tools", "integrations", false),
    ("/agents", "agents", false),
    ("/projects", "projects", false),
    ("/runs", "runs", false),
    ("/workflows", "workflows", false),
    ("/audit", "audit-log", false),
    ("/admin", "administration", true),
];

/// A page's own content.
#[derive(Default)]
pub struct Sheet {
    title: String,
    back: Option<AnyView>,
    beside: Option<AnyView>,
    note: Option<AnyView>,
    actions: Option<AnyView>,
    body: Option<AnyView>,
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
        Self { beside: Some(badges.into_any()), ..self }
    }

    pub fn note(self, note: impl IntoView + 'static) -> Self {
        Self { note: Some(note.into_any()), ..self }
    }

    pub fn actions(self, actions: impl IntoView + 'static) -> Self {
        Self { actions: Some(actions.into_any()), ..self }
    }

    pub fn body(self, body: impl IntoView + 'static) -> Self {
        Self { body: Some(body.into_any()), ..self }
    }

    /// Keeps the page's `live` regions as they are at this address.
    pub fn live_from(self, source: String) -> Self {
        Self { source: Some(source), ..self }
    }

    /// One small form, in the middle of the page.
    pub fn narrow(self) -> Self {
        Self { narrow: true, ..self }
    }
}

pub fn document(assets: &str, notice: Option<&str>, sheet: impl Fn() -> Sheet) -> AnyView {
    let (visit, fields) = (visit(), Fields::default());
    provide_context(fields.clone());
    let options = LeptosOptions::builder().output_name("islands").build();
    let root = assets.to_owned();
    let scripts = view! { <HydrationScripts options=options islands=true root=root/> };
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
            </head>
            <body class=if visit.session.is_some() { "inside" } else { "outside" }>
                <a class="skip" href="#main">{t!("skip-to-content")}</a>
                {navigation()}
                {main(sheet, news)}
                {visit.session.is_some().then(|| view! { <Live/><Aids/> })}
            </body>
        </html>
    }
    .into_any()
}

/// A key that starts with `done-but-` is a warning.
fn what_was_done(key: &str) -> Option<AnyView> {
    let (class, mark) = match key.strip_prefix("done-")?.starts_with("but-") {
        true => ("notice bad", Icon::Alert),
        false => ("notice ok", Icon::Check),
    };
    let text = find(key)?;
    Some(view! { <p class=class role="status">{icon(mark)}{text}</p> }.into_any())
}

fn main(sheet: Sheet, news: Option<AnyView>) -> AnyView {
    let Sheet { title, back, beside, note, actions, body, source, narrow } = sheet;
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
            {news}
            {body}
        </main>
    }
    .into_any()
}

fn stop_banner(session: &Session) -> AnyView {
    let banner = (session.stops > 0).then(|| {
        let words = (strong(t!("stop-banner")), " ", link("/stops", t!("stop-banner-link")));
        view! { <p class="notice bad" role="status">{icon(Icon::Alert)}<span>{words}</span></p> }
    });
    view! { <div id="stopped" data-live="">{banner}</div> }.into_any()
}

fn navigation() -> AnyView {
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
    .into_any()
}

fn sections(session: &Session, path: &str) -> AnyView {
    let offered =
        SECTIONS.into_iter().filter(|(.., for_admins)| !for_admins || session.roles.is_admin());
    let links = offered.map(|(to, key, _)| {
        let is_open = path.split('/').nth(1) == to.strip_prefix('/');
        let count = (to == "/approvals").then(|| {
            let waiting = session.waiting + session.questions;
            let shown = (waiting > 0)
                .then(|| view! { <span class="badge wait" data-waiting="">{waiting}</span> });
            view! { <span id="waiting" data-live="">{shown}</span> }
        });
        view! { <a href=to aria-current=is_open.then_some("page")>{t!(key)}{count}</a> }
    });
    view! { <div class="sections">{links.collect_view()}</div> }.into_any()
}

fn account(session: &Session) -> AnyView {
    view! {
        <a class="wide" href="/docs">{t!("docs")}</a>
        {Form::new("/sign-out").wrap(view! { <button>{t!("sign-out")}</button> })}
        <p class="soft wide">{name(&session.user.email)}<br/>{name(&session.tenant_name)}</p>
    }
    .into_any()
}
