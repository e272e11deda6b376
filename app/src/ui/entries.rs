//! What lists that people add to have in common.

use super::{Form, Icon, bare_card, button_link, end, icon, pad, paragraph, row, soft, strong};
use crate::{html::*, translate::t, visit::visit};

/// The first line of a list's item.
pub fn headline(
    title: Html,
    badges: impl IntoView + 'static,
    buttons: impl IntoView + 'static,
) -> Html {
    row((strong(title), badges, end(buttons)))
}

/// The form that adds to a list. It is open, under the reason, while the list is empty.
pub fn adding(
    form: &Form,
    label: String,
    why_empty: Option<String>,
    controls: impl IntoView + 'static,
) -> Html {
    match why_empty {
        Some(why) => pad((soft(why), form.wrap(controls))),
        None => pad(form.folded(label, controls)),
    }
}

/// Stands in place of a chooser once the form below it depends on the choice. A chooser that stayed
/// could show one thing while the form acted on another.
pub fn chosen(what: impl IntoView + 'static, field: &str) -> Html {
    let visit = visit();
    let change =
        button_link(visit.query.without(&[field, "lang"]).at(&visit.path), t!("choose-another"));
    bare_card(pad(row((what, end(change)))))
}

/// It takes the focus, so that nobody leaves the page without having met it.
pub fn shown_once(title: Html, content: impl IntoView + 'static) -> Html {
    let heading = paragraph((icon(Icon::Check), strong(title)));
    view! { <div class="notice ok" role="status" tabindex="-1" autofocus>{heading}{content}</div> }
        .into_html()
}
