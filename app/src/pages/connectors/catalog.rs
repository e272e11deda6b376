//! The catalog's cards, and its reasons beside a tool.

use super::system;
use crate::pages::prelude::*;

pub async fn tab(visit: Visit) -> Answer {
    let entries: Vec<CatalogEntry> = visit.list_catalog().all().await?;
    show(move || {
        let cards = tiles_of(entries.iter().map(entry_tile).collect_view());
        super::frame::sheet("catalog", (cards, soft(t!("catalog-untried"))))
    })
}

/// For an admin it leads to the wizard, with its form filled in.
pub fn entry_tile(entry: &CatalogEntry) -> Html {
    let about = (soft(code(&entry.endpoint)), soft(t!("catalog-brings")));
    match visit().is_admin() {
        true => {
            tile(format!("/tools/connect/verify?catalog={}", entry.key), name(&entry.name), about)
        }
        false => card(name(&entry.name), pad(about)),
    }
}

/// The entry that a page's address or a form names, if it names one.
pub async fn named(visit: &Visit, answers: &Params) -> Result<Option<CatalogEntry>, Reply> {
    let Some(key) = answers.given("catalog") else { return Ok(None) };
    let entries: Vec<CatalogEntry> = visit.list_catalog().all().await?;
    entries.into_iter().find(|entry| *entry.key == *key).map(Some).ok_or_else(not_found)
}

/// The wizard's second step, filled in.
pub fn fields(form: &Form, entry: &CatalogEntry) -> Html {
    let headers = entry.headers.iter().map(|(name, value)| format!("{name}: {value}"));
    let name = form.field("name").label("connector-name").optional().value(&entry.name);
    let sign_in = (entry.auth_kind == AuthKind::Oauth).then(|| system::sign_in(form));
    (
        (hidden("catalog", &entry.key), hidden("auth_kind", entry.auth_kind)),
        form.field("endpoint").value(&entry.endpoint).code(),
        (sign_in, system::credential(form, entry.auth_kind, false)),
        entry.git.secret.as_ref().map(|_| {
            form.field("git_token").label("catalog-git-token").optional().secret("new-password")
        }),
        columns((name.text(), form.field("slug").optional().value(&entry.key).code())),
        form.field("headers").optional().values(headers).lines(),
    )
        .into_html()
}

pub fn reasons(advice: Option<&Advice>) -> Option<Html> {
    let said = advice?.reasons.iter().map(|reason| prose(&word(*reason)));
    Some(soft((strong(t!("catalog-says")), " ", joined(said, " ".to_owned()))))
}

/// For a tool that is yet to be adopted: the reasons, and the limits that come with it.
pub fn preselected(advice: Option<&Advice>) -> Html {
    let limits = advice
        .and_then(|advice| advice.limits.as_ref())
        .map(|limits| folded_json(t!("catalog-limits"), &json!(limits)));
    (reasons(advice), limits).into_html()
}
