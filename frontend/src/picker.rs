//! The wizard's list of tools: presets, the filter, and the note about choosing many.

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlInputElement};

use crate::browser::all;

/// Each box's `data-presets` names the presets that tick it. A row that the filter hides stays as
/// it is, except that "None" clears every row.
pub fn tick_preset(button: &Element) -> Option<()> {
    let (picker, preset) = (button.closest(".picker").ok()??, button.get_attribute("data-preset")?);
    let ticks =
        if preset == "none" { "[data-presets]" } else { ".item:not([hidden]) [data-presets]" };
    for tick in all(&picker, ticks) {
        let is_in = tick.get_attribute("data-presets")?.split(' ').any(|name| name == preset);
        tick.dyn_into::<HtmlInputElement>().ok()?.set_checked(is_in);
    }
    count(&picker)
}

pub fn filter(field: Element) -> Option<()> {
    let picker = field.closest(".picker").ok()??;
    let wanted = field.dyn_into::<HtmlInputElement>().ok()?.value().trim().to_lowercase();
    for row in all(&picker, ".item") {
        let fits = row.text_content()?.to_lowercase().contains(&wanted);
        row.toggle_attribute_with_force("hidden", !fits).ok()?;
    }
    Some(())
}

pub fn count(picker: &Element) -> Option<()> {
    let note = picker.query_selector("[data-many]").ok()??;
    let is_few =
        all(picker, ":checked").count() <= note.get_attribute("data-many")?.parse().ok()?;
    note.toggle_attribute_with_force("hidden", is_few).ok().map(drop)
}
