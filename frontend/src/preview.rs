//! Renews a form's `[data-previewed]` regions as it is filled in. The server answers a form with no
//! button pressed with its own page, at an address that holds the answers.

use std::{cell::Cell, time::Duration};

use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Element, FormData, HtmlFormElement, RequestInit, UrlSearchParams};

use crate::browser::{after, all, document, fetch, page_in, window};

const PAUSE: Duration = Duration::from_millis(200);

thread_local! {
    /// Counts edits, so that the answer to an earlier one is never shown.
    static EDITS: Cell<u32> = const { Cell::new(0) };
}

pub fn renew_soon(form: Element) -> Option<()> {
    let (form, edit) = (form.dyn_into().ok()?, EDITS.get() + 1);
    EDITS.set(edit);
    after(PAUSE, async move { _ = renew(form, edit).await });
    Some(())
}

async fn renew(form: HtmlFormElement, edit: u32) -> Option<()> {
    let is_latest = || (EDITS.get() == edit).then_some(());
    is_latest()?;
    let typed = FormData::new_with_form(&form).ok()?;
    // A preview changes nothing, so it need not be remembered.
    typed.delete("_key");
    let body = UrlSearchParams::new_with_str_sequence_sequence(&typed).ok()?;
    let request = RequestInit::new();
    request.set_method("POST");
    request.set_body(&body);
    let answer = fetch(&form.action(), &request).await?;
    let (address, fresh) = (answer.url(), page_in(answer).await?);
    is_latest()?;
    for region in all(&form, "[data-previewed]") {
        let html = fresh.get_element_by_id(&region.id())?.inner_html();
        // A box in it that someone is ticking keeps the focus.
        let focused = region.query_selector(":focus").ok()?.map(|control| control.id());
        if html != region.inner_html() {
            region.set_inner_html(&html);
            let control = focused.and_then(|id| document().get_element_by_id(&id));
            control.and_then(|it| it.dyn_into::<web_sys::HtmlElement>().ok()?.focus().ok());
        }
    }
    window().history().ok()?.replace_state_with_url(&JsValue::NULL, "", Some(&address)).ok()
}
