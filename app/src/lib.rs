//! Bawwab's console. Pages are rendered on the server from what the REST API answers the
//! signed-in user, and every form works without the islands.

mod assets;
mod console;
mod html;
mod language;
mod once;
mod pages;
mod params;
mod reply;
mod rest;
mod translate;
mod ui;
mod visit;

pub use self::{
    assets::Islands,
    console::Console,
    once::{FormId, FormMemory, Sent},
    rest::InProcess,
};
