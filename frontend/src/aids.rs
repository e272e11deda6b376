//! Small aids to forms. They listen on the window, so they also serve what `live` has replaced.

use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlElement, HtmlInputElement, SubmitEvent, Url};

use crate::{
    browser::{all, document, listen, window},
    picker, preview,
};

pub fn start() {
    listen("click", |event| {
        target(&event, "[data-copied]").and_then(|button| copy(&button));
        target(&event, "[data-preset]").and_then(|button| {
            event.prevent_default();
            picker::tick_preset(&button)
        });
    });
    listen("input", |event| {
        target(&event, "[data-filter]").and_then(picker::filter);
        target(&event, ".picker").and_then(|picker| picker::count(&picker));
        target(&event, "[name=endpoint]").and_then(propose_name);
        target(&event, "form:has([data-previewed])").and_then(preview::renew_soon);
    });
    listen("submit", |event| {
        event.dyn_ref().and_then(SubmitEvent::submitter).and_then(|button| look_busy(&button));
    });
    // The page comes back as it was left when someone presses Back.
    listen("pageshow", |_| {
        let root = document().document_element();
        root.iter().flat_map(|root| all(root, "[aria-busy]")).for_each(|it| _ = look_idle(&it));
    });
    scroll_to_open_call();
    // The stylesheet shows the controls that need this island once it is ready.
    document().document_element().map(|root| root.set_attribute("data-ready", ""));
}

/// The queue scrolls by itself, and would be back at its top after each decision.
fn scroll_to_open_call() -> Option<()> {
    let queue = document().get_element_by_id("queue")?;
    let open: HtmlElement = queue.query_selector("[aria-current]").ok()??.dyn_into().ok()?;
    queue.set_scroll_top(open.offset_top() - queue.client_height() / 3);
    Some(())
}

fn target(event: &Event, selector: &str) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()?
}

/// Selected too, for a page on plain HTTP, where a browser keeps its clipboard to itself.
fn copy(button: &Element) -> Option<()> {
    let text = button.previous_element_sibling()?;
    window().get_selection().ok()??.select_all_children(&text).ok()?;
    window().is_secure_context().then_some(())?;
    let _ = window().navigator().clipboard().write_text(&text.text_content()?);
    button.set_text_content(button.get_attribute("data-copied").as_deref());
    Some(())
}

fn look_busy(button: &Element) -> Option<()> {
    (!button.has_attribute("aria-busy")).then(|| swap_label(button))??;
    button.set_attribute("aria-busy", "true").ok()
}

fn look_idle(button: &Element) -> Option<()> {
    swap_label(button)?;
    button.remove_attribute("aria-busy").ok()
}

fn swap_label(button: &Element) -> Option<()> {
    let other = button.get_attribute("data-busy")?;
    button.set_attribute("data-busy", &button.text_content()?).ok()?;
    button.set_text_content(Some(&other));
    Some(())
}

/// As a placeholder: a name that is left empty becomes the host.
fn propose_name(address: Element) -> Option<()> {
    let name = address.closest("form").ok()??.query_selector("[name=name]").ok()??;
    let typed = address.dyn_into::<HtmlInputElement>().ok()?.value();
    let host = Url::new(&typed).map(|url| url.hostname()).unwrap_or_default();
    name.set_attribute("placeholder", &host).ok()
}
