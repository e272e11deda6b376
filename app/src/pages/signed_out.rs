//! The frame of the pages that someone sees before they have signed in.

use crate::pages::prelude::*;

pub fn sheet(title: String, note: String, form: Html) -> Sheet {
    Sheet::new(title).note(note).narrow().body(bare_card(pad(form)))
}
