//! Icons, drawn on a grid of 16. A word always stands beside one.

use crate::html::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Icon {
    Alert,
    Back,
    Check,
    Clock,
    Cross,
    Dot,
    Door,
    Key,
    Next,
    Off,
    Ring,
    Triangle,
}

pub fn icon(icon: Icon) -> Html {
    let (class, path) = match icon {
        Icon::Alert => ("icon", "M8 2 14.5 13.5h-13zM8 6.5v3M8 11.5v.1"),
        Icon::Back => ("icon mirrored", "M13 8H3M7 4 3 8l4 4"),
        Icon::Check => ("icon", "m3 8.5 3.5 3.5L13 4.5"),
        Icon::Clock => ("icon", "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 5v3l2 1.5"),
        Icon::Cross => ("icon", "m4 4 8 8M12 4l-8 8"),
        Icon::Dot => ("icon solid", "M8 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8z"),
        Icon::Door => ("icon", "M2.5 15V7.5C2.5 4.5 5 2.5 8 1c3 1.5 5.5 3.5 5.5 6.5V15zM8 15V8"),
        Icon::Key => ("icon", "M5 8a3 3 0 1 0 0 6 3 3 0 0 0 0-6zM7.2 8.8 13.5 2.5M11 5l2 2"),
        Icon::Next => ("icon mirrored", "M3 8h10M9 4l4 4-4 4"),
        Icon::Off => ("icon", "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM4 12l8-8"),
        Icon::Ring => ("icon", "M8 3a5 5 0 1 0 0 10A5 5 0 0 0 8 3z"),
        Icon::Triangle => ("icon solid", "m8 4 4.5 8h-9z"),
    };
    view! { <svg class=class viewBox="0 0 16 16" aria-hidden="true"><path d=path/></svg> }
        .into_html()
}
