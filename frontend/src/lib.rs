//! The console's islands: what runs in the browser. Each adds to a page that already works without
//! it. They render nothing, so they need no framework, which would triple the time of their build.
#![cfg(target_arch = "wasm32")]

mod aids;
mod browser;
mod live;
mod picker;
mod preview;

use wasm_bindgen::prelude::wasm_bindgen;

/// Starts the islands, once the page is parsed.
#[wasm_bindgen(start)]
pub fn start() {
    live::start();
    aids::start();
}
