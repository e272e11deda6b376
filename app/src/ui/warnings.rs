//! Likely mistakes in what a page shows.

use bawwab_model::Warning;

use super::{Icon, Tone, code, icon, notice};
use crate::{
    html::*,
    translate::{Word, say},
};

/// Says what each warning is about. `None` if there is none.
pub fn likely_mistakes(warnings: &[Warning]) -> Option<Html> {
    let lines = warnings.iter().map(|it| {
        view! { <p>{icon(Icon::Alert)}<span>{say!(it.code.key(), value = code(&it.value))}</span></p> }
    });
    (!warnings.is_empty()).then(|| notice(Tone::Wait, lines.collect_view()))
}
