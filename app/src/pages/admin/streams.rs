//! Streams: which SIEM is sent the record, and whether it has all of it.

use super::Tab;
use crate::pages::prelude::*;

pub fn routes() -> Router {
    Router::new()
        .route("/admin/streams", post(add))
        .route("/admin/streams/{id}", post(update))
        .route("/admin/streams/{id}/delete", post(delete))
}

pub async fn page(visit: &Visit) -> Answer {
    let page: Page<StreamReport> = visit.list_streams().after(visit.query.get("cursor")).await?;
    show(move || {
        let entries: Vec<Html> = page.data.iter().map(entry).collect();
        let list = card(Tab::Streams.title(), (add_form(page.data.is_empty()), entries));
        Tab::Streams.sheet((signing_secret(), list, pager(page.next_cursor.as_deref())))
    })
}

fn title(stream: &Stream) -> Html {
    name(stream.name.as_deref().unwrap_or(&stream.origin))
}

fn signing_secret() -> Option<Html> {
    let IssuedStream { report, signing_secret } = visit().issued()?;
    let content = (paragraph(t!("stream-added-note")), copyable(&signing_secret?));
    Some(shown_once(say!("stream-added", stream = title(&report.stream)), content))
}

fn entry(StreamReport { stream, behind, last_sent_at, last_error }: &StreamReport) -> Html {
    let path = format!("/admin/streams/{}", stream.id);
    let standing = match (stream.enabled, last_error, last_sent_at) {
        (false, ..) => badge(Tone::Plain, Icon::Off, t!("webhook-off")),
        (true, Some(_), _) => badge(Tone::Bad, Icon::Alert, t!("stream-failing")),
        (true, None, None) => badge(Tone::Wait, Icon::Clock, t!("stream-untried")),
        (true, None, Some(_)) => badge(Tone::Ok, Icon::Check, t!("stream-working")),
    };
    let question = paragraph(say!("stream-delete", stream = title(stream)));
    let delete = Form::new(format!("{path}/delete")).confirmed(t!("delete"), question);
    let about = [
        stream.name.is_some().then(|| code(&stream.origin)),
        Some(word(stream.format).into_html()),
        stream.include_payloads.then(|| say!("stream-has-payloads")),
        Some(say!("stream-behind", count = *behind as usize)),
        last_sent_at.map(|at| say!("stream-last-sent", when = ago(at))),
    ];
    let form = Form::editing(path, stream.version);
    let is_on = form.field("enabled").label("webhook-enabled").value(stream.enabled).check();
    let edit = form.folded(
        t!("edit"),
        (controls(&form, Some(stream)), is_on, button(Weight::Primary, t!("save"))),
    );
    item((
        headline(title(stream), standing, delete),
        soft(dotted(about.into_iter().flatten())),
        last_error.as_deref().map(|why| view! { <div lang="en" dir="ltr">{passage(why)}</div> }),
        edit,
    ))
}

fn add_form(is_first: bool) -> Html {
    let form = Form::new("/admin/streams");
    let format = form.field("format").label("webhook-format").value(StreamFormat::default());
    let controls = (
        format.radios(choices(StreamFormat::iter())),
        controls(&form, None),
        form.field("from_start").label("stream-from-start").check(),
        button(Weight::Primary, t!("stream-add")),
    );
    adding(&form, t!("stream-add"), is_first.then(|| t!("stream-none")), controls)
}

fn controls(form: &Form, stream: Option<&Stream>) -> Html {
    let (url, value) = match stream {
        Some(_) => (form.field("url").label("webhook-new-url").optional(), "stream-new-auth-value"),
        None => (form.field("url").label("stream-url"), "stream-auth-value"),
    };
    let header = form.field("auth_header").label("stream-auth-header").optional();
    let controls = (
        form.field("name").optional().values(stream.and_then(|it| it.name.as_ref())).text(),
        url.secret("new-password"),
        columns((
            header.values(stream.and_then(|it| it.auth_header.as_ref())).code(),
            form.field("auth_value").label(value).optional().secret("new-password"),
        )),
        form.field("include_payloads")
            .label("stream-payloads")
            .value(stream.is_some_and(|it| it.include_payloads))
            .check(),
    );
    controls.into_html()
}

fn body(typed: &Params) -> Body<(NewStream, StreamPatch)> {
    let body = body!((NewStream, StreamPatch) {
        name: typed.given("name"),
        url: typed.given("url"),
        auth_header: typed.given("auth_header"),
        include_payloads: typed.has("include_payloads"),
    });
    // A value that is left blank stays, unless its header is blank too.
    match (typed.given("auth_value"), typed.has("auth_header")) {
        (None, true) => body,
        (auth_value, _) => body!((NewStream, StreamPatch) { auth_value, ..body }),
    }
}

async fn add(visit: Visit) -> Answer {
    let typed = &visit.typed;
    let new = body!(NewStream {
        format: typed.get("format"),
        from_start: typed.has("from_start"),
        ..body(typed).for_new()
    });
    match visit.create_stream(new).await? {
        IssuedStream { signing_secret: None, .. } => done("done-stream-added"),
        issued => show_once(issued),
    }
}

async fn update(visit: Visit, Path(id): Path<StreamId>) -> Answer {
    let patch = body!(StreamPatch {
        enabled: visit.typed.has("enabled"),
        ..body(&visit.typed).for_patch()
    });
    visit.update_stream(id, patch).if_match(visit.seen()).await?;
    done("done-saved")
}

async fn delete(visit: Visit, Path(id): Path<StreamId>) -> Answer {
    visit.delete_stream(id).await?;
    done("done-deleted")
}
