//! What the islands ask of the browser.

use std::time::Duration;

use wasm_bindgen::{JsCast, UnwrapThrowExt, closure::Closure};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Document, DomParser, Element, Event, RequestInit, Response, SupportedType, Window};

pub fn window() -> Window {
    web_sys::window().unwrap_throw()
}

pub fn document() -> Document {
    window().document().unwrap_throw()
}

pub fn all(within: &Element, selector: &str) -> impl Iterator<Item = Element> + use<> {
    let found = within.query_selector_all(selector).into_iter();
    found.flat_map(|list| (0..list.length()).filter_map(move |at| list.get(at)?.dyn_into().ok()))
}

/// Listens on the window, for as long as the page lasts.
pub fn listen(event: &str, hear: impl Fn(Event) + 'static) {
    let hear = Closure::<dyn Fn(Event)>::new(hear).into_js_value();
    _ = window().add_event_listener_with_callback(event, hear.unchecked_ref());
}

pub fn after(pause: Duration, work: impl Future<Output = ()> + 'static) {
    let start = Closure::once_into_js(move || spawn_local(work));
    let ms = pause.as_millis().try_into().unwrap_or(i32::MAX);
    _ = window().set_timeout_with_callback_and_timeout_and_arguments_0(start.unchecked_ref(), ms);
}

pub async fn fetch(address: &str, request: &RequestInit) -> Option<Response> {
    JsFuture::from(window().fetch_with_str_and_init(address, request)).await.ok()?.dyn_into().ok()
}

pub async fn page_in(answer: Response) -> Option<Document> {
    let html = JsFuture::from(answer.text().ok()?).await.ok()?.as_string()?;
    DomParser::new().ok()?.parse_from_string(&html, SupportedType::TextHtml).ok()
}
