//! The audit log: who changed what, and when.

mod entry;
mod filter;
mod names;
mod sentence;

use self::names::Names;
use super::prelude::*;

pub fn routes() -> Router {
    Router::new().route("/audit", get(page))
}

/// Items for a card, for a page that shows the history of one thing.
pub fn entries(entries: &[AuditEntry]) -> Html {
    entry::items(entries, &Names::among(entries))
}

async fn page(visit: Visit) -> Answer {
    let asked = filter::asked(&visit.query);
    let paged = asked.with("cursor", visit.query.get("cursor"));
    let page: Page<AuditEntry> = visit.list_audit_log().params(paged).await?;
    let directory = Directory::load(&visit).await?;
    let users: Vec<User> = visit.list_users().all().await?;
    let names = Names::among(&page.data).and_current(&visit, &directory, &users).await?;
    show(move || {
        let log = match page.data.is_empty() {
            true => empty(t!("audit-no-match"), button_link("/audit", t!("clear-filters"))),
            false => bare_card(entry::items(&page.data, &names)),
        };
        let exports = (!page.data.is_empty()).then(|| exports(&asked));
        let body = (filter::form(&users, &directory), log, pager(page.next_cursor.as_deref()));
        Sheet::new(t!("audit-log")).note(t!("audit-note")).actions(exports).body(body)
    })
}

fn exports(asked: &Params) -> Html {
    let address = |format: ExportFormat| visit().audit_log_export(asked.with("format", format));
    let csv = button_link(address(ExportFormat::Csv), t!("audit-export-csv"));
    (csv, button_link(address(ExportFormat::Jsonl), t!("audit-export-jsonl"))).into_html()
}
