//! Keeps a page current by asking the server for it again, so nothing is rendered twice.
//!
//! `<main data-source>` says what to fetch. Each `[data-live]` element then takes the content of
//! the element with its id there. If the source itself has changed, so does all of `<main>`.
//! A page says when it cannot be kept current, and is loaded again once its reader is barred from it.

use std::time::Duration;

use wasm_bindgen::JsCast;
use web_sys::{AbortSignal, Document, Element, HtmlElement, RequestInit};

use crate::browser::{self, after, all, document, page_in, window};

const PAUSE: Duration = Duration::from_secs(2);
const PATIENCE_MS: u32 = 8000;

pub fn start() {
    follow(None);
}

/// Compares with `last` and not with the page, where someone may have opened a disclosure.
fn follow(last: Option<Document>) {
    let last = last.or_else(|| document().clone_node_with_deep(true).ok()?.dyn_into().ok());
    after(PAUSE, async move {
        let fresh = fetch().await;
        if let Some((last, fresh)) = last.as_ref().zip(fresh.as_ref()) {
            update(last, fresh);
        }
        follow(fresh.or(last));
    });
}

fn main_of(page: &Document) -> Option<(Element, String)> {
    let main = page.get_element_by_id("main")?;
    main.get_attribute("data-source").map(|source| (main, source))
}

async fn fetch() -> Option<Document> {
    let (_, source) = main_of(&document()).filter(|_| !document().hidden())?;
    let request = RequestInit::new();
    request.set_signal(Some(&AbortSignal::timeout_with_u32(PATIENCE_MS)));
    let answer = browser::fetch(&source, &request).await;
    let is_barred =
        answer.as_ref().is_some_and(|it| it.redirected() || matches!(it.status(), 401 | 403 | 404));
    let fresh = match answer.filter(|it| it.ok() && !is_barred) {
        Some(answer) => page_in(answer).await,
        None => None,
    };
    // Only a page that claims to be current has this notice.
    if let Some(notice) = document().get_element_by_id("offline") {
        _ = notice.toggle_attribute_with_force("hidden", fresh.is_some() || is_barred);
        // Not a reload, which would send a refused form again.
        if let Some(page) = notice.get_attribute("data-page").filter(|_| is_barred) {
            _ = window().location().replace(&page);
        }
    }
    fresh
}

fn update(last: &Document, fresh: &Document) -> Option<()> {
    let ((main, source), (fresh_main, fresh_source)) = (main_of(&document())?, main_of(fresh)?);
    if source != fresh_source {
        main.set_outer_html(&fresh_main.outer_html());
    }
    for region in all(&document().document_element()?, "[data-live]") {
        let content = |page: &Document| Some(page.get_element_by_id(&region.id())?.inner_html());
        let compared = |page: &Document| Some(content(page)?.replace(&form_key(page)?, ""));
        if let Some(html) = content(fresh).filter(|_| compared(last) != compared(fresh)) {
            renew(&region, &html);
        }
    }
    Some(())
}

/// Returns the key in a page's forms, which is new at each showing and so is no change.
fn form_key(page: &Document) -> Option<String> {
    page.query_selector("[name=_key]").ok()??.get_attribute("value")
}

/// Keeps what was typed, what was opened and the focus, wherever the new content has them too.
fn renew(region: &Element, html: &str) -> Option<()> {
    let inputs: Vec<Element> = all(region, "input[id], textarea[id]").collect();
    let folds: Vec<bool> = all(region, "details").map(|it| it.has_attribute("open")).collect();
    let questions: Vec<Element> = all(region, ":popover-open").collect();
    let focused = document().active_element().filter(|it| region.contains(Some(it.as_ref())));
    region.set_inner_html(html);

    let successor = |old: &Element| document().get_element_by_id(&old.id());
    for input in &inputs {
        _ = successor(input).map(|blank| blank.replace_with_with_node_1(input));
    }
    for (fold, _) in all(region, "details").zip(folds).filter(|(_, was_open)| *was_open) {
        _ = fold.set_attribute("open", "");
    }
    for question in questions.iter().filter_map(successor) {
        _ = question.dyn_ref::<HtmlElement>().map(HtmlElement::show_popover);
    }
    let focused = tag(&focused?)?;
    let same =
        all(region, "a, button, input, textarea").find(|it| tag(it).as_ref() == Some(&focused))?;
    same.dyn_ref::<HtmlElement>()?.focus().ok()
}

/// An element without its content. It tells one link or button from another, which have no ids.
fn tag(element: &Element) -> Option<String> {
    Some(element.clone_node().ok()?.dyn_ref::<Element>()?.outer_html())
}
