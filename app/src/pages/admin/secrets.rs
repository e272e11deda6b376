//! Credentials: secrets, which are set and replaced but never read.

use percent_encoding::{CONTROLS, utf8_percent_encode};

use super::Tab;
use crate::pages::{connectors::is_failing, prelude::*};

pub fn routes() -> Router {
    Router::new()
        .route("/admin/secrets", post(add))
        .route("/admin/secrets/{name}", post(set))
        .route("/admin/secrets/{name}/delete", post(delete))
}

/// Whatever uses a secret.
struct Systems {
    connectors: Vec<ConnectorReport>,
    connections: Vec<ConnectionReport>,
    directory: Directory,
    vault: VaultAccess,
}

pub async fn page(visit: &Visit) -> Answer {
    let page: Page<Secret> = visit.list_secrets().after(visit.query.get("cursor")).await?;
    let connectors = visit.list_integrations().all().await?;
    let connections = visit.list_connections().all().await?;
    let (directory, vault) =
        (Directory::without_agents(visit).await?, visit.read_vault_access().await?);
    let systems = Systems { connectors, connections, directory, vault };
    let is_whole = page.next_cursor.is_none() && !visit.query.has("cursor");
    show(move || {
        let (spare, used): (Vec<&Secret>, Vec<&Secret>) =
            page.data.iter().partition(|secret| secret.used_by.is_empty());
        let used: Vec<Html> = used.into_iter().map(|it| used_entry(it, &systems)).collect();
        let spare: Vec<Html> = spare
            .into_iter()
            .filter(|it| !is_kept_elsewhere(it))
            .map(|it| spare_entry(it, &systems.vault))
            .collect();
        let others = card(t!("secret-others"), (add_form(&systems.vault), spare));
        let body = (connected(used, is_whole), others, pager(page.next_cursor.as_deref()));
        Tab::Credentials.sheet(body)
    })
}

/// An HTTP credential is beside the workflows, and the tenant's own secret is its single sign-on's.
fn is_kept_elsewhere(secret: &Secret) -> bool {
    secret.name.parse::<HttpCredentialId>().is_ok() || secret.name.parse::<TenantId>().is_ok()
}

/// One page of several cannot say that there are none.
fn connected(entries: Vec<Html>, is_whole: bool) -> Option<Html> {
    let content = match (entries.is_empty(), is_whole) {
        (false, _) => entries.into_html(),
        (true, true) => {
            empty(t!("secret-none"), button_link("/tools/connect", t!("connect-a-system")))
        }
        (true, false) => return None,
    };
    Some(card(t!("secret-connected"), content))
}

fn used_entry(secret: &Secret, systems: &Systems) -> Html {
    let connectors = systems.connectors.iter().filter(|it| secret.used_by.contains(&it.slug));
    let title = listed(connectors.map(|it| link(format!("/tools/{}", it.slug), name(&it.name))));
    let mut reports: Vec<&ConnectionReport> = systems.connections.iter().collect();
    reports.retain(|it| it.connection.secret.as_ref() == Some(&secret.name));
    let worst = reports.iter().map(|it| &it.health).min_by_key(|it| it.health);
    let places = listed(reports.iter().map(|it| match &it.connection.label {
        Some(label) => name(label),
        None => systems.directory.node(it.connection.node_id),
    }));
    // A connection's own secret is named with that connection's id, which tells nobody anything.
    let own_name = secret.name.parse::<ConnectionId>().is_err().then(|| code(&secret.name));
    let about = own_name.into_iter().chain([places]).chain(history(secret));
    item((
        headline(title, worst.map(health), ()),
        soft(dotted(about)),
        set_form(secret, &systems.vault),
    ))
}

/// Only a secret that nothing uses can be deleted.
fn spare_entry(secret: &Secret, vault: &VaultAccess) -> Html {
    let question = paragraph(say!("secret-delete", secret = code(&secret.name)));
    let delete = Form::new(format!("/admin/secrets/{}/delete", escaped(&secret.name)));
    let heading = headline(code(&secret.name), (), delete.confirmed(t!("delete"), question));
    item((heading, soft(dotted(history(secret))), set_form(secret, vault)))
}

fn history(secret: &Secret) -> Vec<Html> {
    let set = match (secret.set_at, &secret.set_by) {
        (Some(at), Some(email)) => say!("secret-set-by", when = ago(at), user = name(email)),
        (Some(at), None) => say!("secret-set-at", when = ago(at)),
        (None, _) => say!("secret-not-set"),
    };
    let bound = (!secret.origins.is_empty())
        .then(|| say!("secret-origins", origins = listed(secret.origins.iter().map(code))));
    let kept = secret
        .vault
        .as_ref()
        .map(|it| say!("secret-in-vault", path = code(&it.path), field = code(&it.field)));
    [set].into_iter().chain(kept).chain(bound).collect()
}

fn add_form(vault: &VaultAccess) -> Html {
    let form = Form::new("/admin/secrets");
    let controls = (
        form.field("name").label("secret-name").code(),
        value_fields(&form, vault, None),
        button(Weight::Primary, t!("secret-save")),
    );
    adding(&form, t!("secret-add"), None, controls)
}

fn set_form(secret: &Secret, vault: &VaultAccess) -> Html {
    let form = Form::new(format!("/admin/secrets/{}", escaped(&secret.name)));
    let label = if secret.is_set { t!("secret-rotate") } else { t!("secret-set") };
    let fields = value_fields(&form, vault, secret.vault.as_ref());
    form.folded(label, (fields, checking_button(Weight::Primary, t!("secret-save"))))
}

/// A value, or with a vault the place of one.
fn value_fields(form: &Form, vault: &VaultAccess, kept: Option<&VaultReference>) -> Html {
    let value = form.field("value").label("secret-value");
    if vault.paths.is_empty() {
        return value.secret("new-password");
    }
    let allowed = say!("secret-vault-paths", paths = listed(vault.paths.iter().map(code)));
    let field = |name: &str, value: Option<&Name>| {
        form.field(name).label(&format!("secret-vault-{name}")).optional().values(value)
    };
    let place = (
        field("path", kept.map(|it| &it.path)).hint(allowed).code(),
        columns((
            field("field", kept.map(|it| &it.field)).code(),
            field("username_field", kept.and_then(|it| it.username_field.as_ref())).code(),
        )),
    );
    (value.optional().secret("new-password"), group(say!("secret-or-vault"), place.into_html()))
        .into_html()
}

/// The API sets and rotates alike, and adding must not replace a value by accident.
async fn add(visit: Visit) -> Answer {
    let secret = visit.typed.get("name").parse::<SecretName>().map_err(|flaw| flaw.at("name"))?;
    if visit.read_secret(&secret).await.is_ok_and(|it| it.is_set) {
        return Err(Code::AlreadyExists.because(format!("`{secret}` has a value already.")).into());
    }
    set(visit, Path(secret)).await
}

async fn set(visit: Visit, Path(secret): Path<SecretName>) -> Answer {
    let typed = &visit.typed;
    let body = match typed.has("path") && !typed.has("value") {
        true => {
            let (path, field) = (typed.get("path"), typed.get("field"));
            let username_field = typed.given("username_field");
            body!(SetSecret { vault: body!(VaultReference { path, field, username_field }) })
        }
        false => body!(SetSecret { value: typed.get("value") }),
    };
    visit.set_secret(&secret, body).await?;
    let mut users: Vec<ConnectionReport> = visit.list_connections().all().await?;
    users.retain(|it| it.connection.secret.as_ref() == Some(&secret));
    if users.iter().any(|it| is_failing(&it.health)) {
        done("done-but-failing")
    } else {
        done("done-secret-set")
    }
}

async fn delete(visit: Visit, Path(secret): Path<SecretName>) -> Answer {
    visit.delete_secret(&secret).await?;
    done("done-deleted")
}

/// A name may be in any script. All its ASCII characters are safe in a path.
fn escaped(secret: &SecretName) -> String {
    utf8_percent_encode(secret, CONTROLS).to_string()
}
