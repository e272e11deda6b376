//! What the tabs of Integrations have in common.

use crate::pages::prelude::*;

/// The heading and the tabs, around one tab's content.
pub fn sheet(open: &str, content: impl IntoView + 'static) -> Sheet {
    let own = ["connectors", "catalog", "grants", "policies"]
        .map(|tab| (format!("/tools?tab={tab}"), tab));
    let suggestions = visit().reads_record().then(|| ("/suggestions".to_owned(), "suggestions"));
    let tabs = tabs(
        own.into_iter()
            .chain(suggestions)
            .map(|(to, tab)| (to, t!(format!("integrations-{tab}")), tab == open)),
    );
    let sheet = Sheet::new(t!("integrations")).note(t!("integrations-note"));
    sheet.actions(connect_link()).body((tabs, content))
}

pub fn connect_link() -> Option<Html> {
    visit().is_admin().then(|| primary_link("/tools/connect", t!("connect-a-system")))
}
