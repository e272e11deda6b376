//! API keys, each of which acts as the user who made it.

use super::{Tab, roles};
use crate::pages::prelude::*;

pub fn routes() -> Router {
    Router::new()
        .route("/admin/keys", post(create))
        .route("/admin/keys/{id}", post(update))
        .route("/admin/keys/{id}/revoke", post(revoke))
}

pub async fn page(visit: &Visit) -> Answer {
    let page: Page<ApiKey> = visit.list_api_keys().after(visit.query.get("cursor")).await?;
    let users: Vec<User> = visit.list_users().all().await?;
    show(move || {
        let entries: Vec<Html> = page.data.iter().map(|key| entry(key, &users)).collect();
        let list = card(Tab::Keys.title(), (create_form(page.data.is_empty()), entries));
        Tab::Keys.sheet((new_key(), list, pager(page.next_cursor.as_deref())))
    })
}

fn new_key() -> Option<Html> {
    let IssuedApiKey { api_key, key } = visit().issued::<IssuedApiKey>()?;
    let tenant = visit().session.as_ref()?.tenant_id.to_string();
    let address = visit().public_url.link(&visit().read_session().address());
    let curl =
        format!("curl {address} -H 'Authorization: Bearer {key}' -H 'X-Tenant-Id: {tenant}'");
    let content = (
        copyable(&key),
        part(t!("settings-tenant-id"), copyable(&tenant)),
        part(t!("key-try"), copyable(&curl)),
    );
    Some(shown_once(say!("key-created", key = name(&api_key.name)), content))
}

fn entry(key: &ApiKey, users: &[User]) -> Html {
    let owner = users.iter().find(|user| user.id == key.owner_id);
    let owner = owner.map(|user| say!("key-owner", user = name(&user.email)));
    let about = owner
        .into_iter()
        .chain([say!("key-made", when = ago(key.created_at)), last_use(key.last_used_at)]);
    let about =
        prefix(key.prefix.as_deref()).into_iter().chain(about).chain(expiry(key.expires_at));
    let acts = key.may_act_for_users.then(|| badge(Tone::Wait, Icon::Triangle, t!("key-acts")));
    let question = paragraph(say!("key-revoke-question", key = name(&key.name)));
    let revoke = Form::new(format!("/admin/keys/{}/revoke", key.id));
    let revoke = revoke.confirmed(t!("key-revoke"), question);
    let heading = headline(name(&key.name), (roles::badges(&key.roles), acts), revoke);
    item((heading, soft(dotted(about)), edit_form(key)))
}

fn create_form(is_first: bool) -> Html {
    let form = Form::new("/admin/keys");
    let controls = (
        controls(&form, None),
        lifetime(form.field("days"), true),
        button(Weight::Primary, t!("key-create")),
    );
    adding(&form, t!("key-new"), is_first.then(|| t!("key-none")), controls)
}

fn edit_form(key: &ApiKey) -> Html {
    let form = Form::editing(format!("/admin/keys/{}", key.id), key.version);
    form.folded(t!("edit"), (controls(&form, Some(key)), button(Weight::Primary, t!("save"))))
}

/// A new key starts with no role, so that it gets only what someone chose.
fn controls(form: &Form, key: Option<&ApiKey>) -> Html {
    let held = key.map(|it| it.roles.clone()).unwrap_or_default();
    let acts = key.is_some_and(|it| it.may_act_for_users);
    let controls = (
        form.field("name").values(key.map(|it| &it.name)).text(),
        roles::controls(form, "key-roles", &held),
        form.field("may_act_for_users").label("key-may-act").value(acts).check(),
    );
    controls.into_html()
}

fn body(typed: &Params) -> Result<Body<(NewApiKey, ApiKeyPatch)>, FieldError> {
    let (roles, acts) = (roles::typed(typed)?, typed.has("may_act_for_users"));
    Ok(body!((NewApiKey, ApiKeyPatch) {
        name: typed.get("name"),
        roles,
        may_act_for_users: acts,
    }))
}

async fn create(visit: Visit) -> Answer {
    let (body, expires_at) = (body(&visit.typed)?.for_new(), typed_expiry(&visit.typed, visit.now));
    show_once(visit.create_api_key(body!(NewApiKey { expires_at, ..body })).await?)
}

async fn update(visit: Visit, Path(id): Path<ApiKeyId>) -> Answer {
    let body = body(&visit.typed)?;
    visit.update_api_key(id, body.for_patch()).if_match(visit.seen()).await?;
    done("done-saved")
}

async fn revoke(visit: Visit, Path(id): Path<ApiKeyId>) -> Answer {
    visit.delete_api_key(id).await?;
    done("done-key-revoked")
}
