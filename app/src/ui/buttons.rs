//! The buttons that send a form.

use crate::{html::*, translate::t};

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Weight {
    Primary,
    Plain,
    Danger,
}

pub fn button(weight: Weight, label: String) -> Html {
    view! { <button class=weight.to_string()>{label}</button> }.into_html()
}

/// For what waits on another system. It says "Checking…" once pressed.
pub fn checking_button(weight: Weight, label: String) -> Html {
    view! { <button class=weight.to_string() data-busy=t!("checking")>{label}</button> }.into_html()
}

/// One of several buttons, which sends `name=value`.
pub fn choice(weight: Weight, name: &'static str, value: impl ToString, label: String) -> Html {
    view! { <button class=weight.to_string() name=name value=value.to_string()>{label}</button> }
        .into_html()
}

/// Enter in a field presses its form's first button. With this first, Enter does nothing.
pub fn no_default_button() -> Html {
    view! { <button disabled hidden></button> }.into_html()
}

/// With this first, Enter does what the form's plain button does, and not what an earlier `choice` does.
pub fn default_button() -> Html {
    view! { <button hidden></button> }.into_html()
}
