//! Step 1: a new system, or one that is connected already.

use super::{CHOOSE, IMPORT, TOOLS, VERIFY, sheet, stdio};
use crate::pages::{
    connectors::{catalog, connector_tile},
    prelude::*,
};

pub async fn page(visit: Visit) -> Answer {
    visit.needs_admin()?;
    let connectors: Vec<ConnectorReport> = visit.list_integrations().all().await?;
    let entries: Vec<CatalogEntry> = visit.list_catalog().all().await?;
    let declared: Vec<StdioServer> = visit.list_stdio_servers().all().await?;
    show(move || {
        let known =
            shelf(t!("choose-catalog"), entries.iter().map(catalog::entry_tile).collect_view());
        let custom = ConnectorKind::iter().map(|kind| {
            let about = soft(t!(format!("custom-{kind}")));
            let to = match kind {
                ConnectorKind::Mcp => VERIFY.to_owned(),
                _ => format!("{VERIFY}?kind={kind}"),
            };
            tile(to, word(kind.source()), about)
        });
        let import = tile(IMPORT.to_owned(), t!("import-title"), soft(say!("import-about")));
        let custom = (custom.collect_view(), import);
        let local = declared.iter().map(stdio::server_tile).collect_view();
        let local = (!declared.is_empty()).then(|| shelf(t!("choose-stdio"), local));
        let existing = connectors.iter().map(|connector| {
            let step = if connector.health.health == Health::Connected { TOOLS } else { VERIFY };
            // The answers that Back brought here are about one connector's tools.
            let answers = match visit.query.get("connector") == connector.slug.to_string() {
                true => visit.query.without(&["lang"]),
                false => Params::default().and("connector", &connector.slug),
            };
            connector_tile(connector, answers.at(step))
        });
        let existing =
            (!connectors.is_empty()).then(|| shelf(t!("choose-existing"), existing.collect_view()));
        sheet(CHOOSE, None, (known, shelf(t!("choose-custom"), custom), local, existing))
    })
}

fn shelf(title: String, tiles: impl IntoView + 'static) -> Html {
    view! { <section class="shelf"><h2>{title}</h2>{tiles_of(tiles)}</section> }.into_html()
}
