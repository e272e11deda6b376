//! Bawwab's console. Pages are rendered on the server from what the REST API answers the
//! signed-in user, and every form works without the islands.

pub mod islands;

#[cfg(feature = "ssr")]
mod assets;
#[cfg(feature = "ssr")]
mod console;
#[cfg(feature = "ssr")]
mod language;
#[cfg(feature = "ssr")]
mod pages;
#[cfg(feature = "ssr")]
mod params;
#[cfg(feature = "ssr")]
mod reply;
#[cfg(feature = "ssr")]
mod rest;
#[cfg(feature = "ssr")]
mod translate;
#[cfg(feature = "ssr")]
mod ui;
#[cfg(feature = "ssr")]
mod visit;

#[cfg(feature = "ssr")]
pub use self::{assets::Islands, console::Console};
