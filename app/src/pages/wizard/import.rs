//! Another way into the wizard: the servers of an MCP client's own configuration.

use super::{CHOOSE, IMPORT, VERIFY, sheet};
use crate::pages::prelude::*;

pub async fn page(visit: Visit) -> Answer {
    visit.needs_admin()?;
    show(move || {
        let form = Form::new(IMPORT);
        let buttons = (
            button_link(CHOOSE, t!("back")),
            end(checking_button(Weight::Primary, t!("import-submit"))),
        );
        let file = form.field("file").label("import-file").sensitive().lines();
        let form = card(t!("import-title"), pad(form.wrap((file, row(buttons)))));
        sheet(CHOOSE, None, (visit.issued::<Import>().map(|import| outcome(&import)), form))
    })
}

pub async fn submit(visit: Visit) -> Answer {
    show_once(visit.import_mcp_servers(body!(NewImport { file: visit.typed.get("file") })).await?)
}

fn outcome(import: &Import) -> Html {
    let servers = card(t!("import-done"), import.servers.iter().map(entry).collect_view());
    let local = import.stdio_servers.as_deref().map(|file| {
        card(t!("import-local"), pad((paragraph(say!("import-local-note")), copyable(file))))
    });
    (servers, local).into_html()
}

fn entry(server: &ImportedServer) -> Html {
    let next = server.slug.as_ref().map(|slug| {
        button_link(Params::default().and("connector", slug).at(VERIFY), t!("continue"))
    });
    let token = server.secret.as_ref().map(|secret| match server.needs_token {
        true => warning(t!("import-needs-token")),
        false => soft(say!("import-token-moved", secret = code(secret))),
    });
    let notes = server
        .notes
        .iter()
        .map(|note| view! { <div lang="en" dir="ltr">{soft(prose(note))}</div> });
    item((headline(name(&server.name), state(server.outcome), next), token, notes.collect_view()))
}

impl State for ImportOutcome {
    fn look(self) -> (Tone, Icon) {
        match self {
            Self::Drafted => (Tone::Plain, Icon::Ring),
            Self::Exists => (Tone::Plain, Icon::Dot),
            Self::ForOperator => (Tone::Wait, Icon::Clock),
            Self::Skipped => (Tone::Bad, Icon::Cross),
        }
    }
}
