//! What the pages share that someone sees before they have signed in.

use crate::pages::prelude::*;

pub fn sheet(title: String, note: String, form: Html) -> Sheet {
    Sheet::new(title).note(note).narrow().body(bare_card(pad(form)))
}

/// Where someone goes once they are in: where they were going, or else to their own page if they
/// are here to use an agent.
pub fn landing(session: &Session, next: &str) -> String {
    let next = local_or(next, "/");
    let is_a_user = session.has_agents && !session.roles.is_admin() && session.waiting == 0;
    if next == "/" && is_a_user { OWN_PAGE.to_owned() } else { next }
}
