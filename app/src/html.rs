//! Views that are rendered as soon as they are made.
//!
//! Leptos's `AnyView` compiles every view for building, updating, hydrating and streaming too. The
//! console only renders, so it leaves all that out, which halves its code.

pub use leptos::prelude::{
    AriaAttributes, ClassAttribute, CollectView, CustomAttribute, ElementChild, GlobalAttributes,
    InnerHtmlAttribute, IntoView, expect_context, provide_context, view,
};
use leptos::{prelude::RenderHtml, tachys::html::InertElement};

/// A finished piece of a page, with its text escaped. Make one only with [`IntoHtml`].
pub type Html = InertElement;

/// Renders any view.
pub trait IntoHtml: RenderHtml + Sized {
    fn into_html(self) -> Html {
        InertElement::new(self.to_html())
    }
}

impl<T: RenderHtml> IntoHtml for T {}
