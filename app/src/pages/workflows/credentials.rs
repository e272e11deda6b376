//! HTTP credentials. A value goes in, and is never shown again.

use super::Tab;
use crate::pages::{connectors::system, prelude::*};

pub fn routes() -> Router {
    Router::new()
        .route("/workflows/credentials", post(add))
        .route("/workflows/credentials/{id}", post(update))
        .route("/workflows/credentials/{id}/delete", post(delete))
}

pub async fn page(visit: &Visit) -> Answer {
    let credentials: Vec<HttpCredential> = visit.list_http_credentials().all().await?;
    show(move || {
        let entries: Vec<Html> = credentials.iter().map(entry).collect();
        let why_empty = credentials.is_empty().then(|| t!("http-credential-none"));
        Tab::Credentials.sheet(card(t!("http-credentials"), (add_form(why_empty), entries)))
    })
}

fn entry(credential: &HttpCredential) -> Html {
    let is_admin = visit().is_admin();
    let delete = is_admin.then(|| {
        let question = say!("http-credential-delete", credential = name(&credential.name));
        let action = format!("/workflows/credentials/{}/delete", credential.id);
        Form::new(action).confirmed(t!("delete"), paragraph(question))
    });
    let format =
        [credential.auth_header.as_ref().map(code), credential.auth_prefix.as_ref().map(code)];
    let format = format.into_iter().flatten();
    item((
        headline(name(&credential.name), (), delete),
        soft(dotted(
            [code(&credential.base_url), word(credential.kind).into_html()]
                .into_iter()
                .chain(format),
        )),
        is_admin.then(|| edit_form(credential)),
    ))
}

fn add_form(why_empty: Option<String>) -> Option<Html> {
    if !visit().is_admin() {
        return why_empty.map(|why| empty(why, ()));
    }
    let form = Form::new("/workflows/credentials");
    let kind = form.field("kind").label("http-credential-kind").value(HttpAuthKind::Bearer);
    let (kind, format) =
        (kind.radios(choices(HttpAuthKind::iter())), system::auth_format(&form, (None, None)));
    let controls = (
        form.field("name").text(),
        form.field("base_url").label("http-credential-base-url").code(),
        view! { <div class="authentication">{kind}{format}</div> },
        username(&form),
        form.field("credentials").label("http-credential-value").secret("new-password"),
        button(Weight::Primary, t!("http-credential-add")),
    );
    Some(adding(&form, t!("http-credential-new"), why_empty, controls))
}

fn edit_form(credential: &HttpCredential) -> Html {
    let form =
        Form::editing(format!("/workflows/credentials/{}", credential.id), credential.version);
    let value = form.field("credentials").label("http-credential-new-value").optional();
    let controls = (
        hidden("kind", credential.kind),
        form.field("name").value(&credential.name).text(),
        form.field("base_url").label("http-credential-base-url").value(&credential.base_url).code(),
        (credential.kind == HttpAuthKind::Basic).then(|| username(&form)),
        value.secret("new-password"),
        button(Weight::Primary, t!("save")),
    );
    form.folded(t!("edit"), controls)
}

fn username(form: &Form) -> Html {
    form.field("username").label("http-credential-username").optional().sensitive().code()
}

/// The one secret field, under the name that the kind gives it.
fn entered(typed: &Params) -> Body<Credentials> {
    let field = match typed.parsed::<HttpAuthKind>("kind") {
        Some(HttpAuthKind::Basic) => "password",
        Some(HttpAuthKind::ApiKey) => "api_key",
        Some(HttpAuthKind::Bearer) | None => "token",
    };
    body!(Credentials { username: typed.given("username") })
        .with(field, &typed.given("credentials"))
}

fn body(
    typed: &Params,
    credentials: Option<Body<Credentials>>,
) -> Body<(NewHttpCredential, HttpCredentialPatch)> {
    body!((NewHttpCredential, HttpCredentialPatch) {
        name: typed.get("name"),
        base_url: typed.get("base_url"),
        credentials,
    })
}

async fn add(visit: Visit) -> Answer {
    let typed = &visit.typed;
    let shared = body(typed, Some(entered(typed))).for_new();
    let [auth_header, auth_prefix] = system::typed_auth_format(typed, "kind", None);
    let new =
        body!(NewHttpCredential { kind: typed.get("kind"), auth_header, auth_prefix, ..shared });
    visit.create_http_credential(new).await?;
    done("done-saved")
}

async fn update(visit: Visit, Path(id): Path<HttpCredentialId>) -> Answer {
    let typed = &visit.typed;
    let rotated = (typed.has("credentials") || typed.has("username")).then(|| entered(typed));
    visit
        .update_http_credential(id, body(typed, rotated).for_patch())
        .if_match(visit.seen())
        .await?;
    done("done-saved")
}

async fn delete(visit: Visit, Path(id): Path<HttpCredentialId>) -> Answer {
    visit.delete_http_credential(id).await?;
    done("done-deleted")
}
