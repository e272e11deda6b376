//! Routes for what waits for people.

pub(crate) mod held_calls;
pub(crate) mod questions;
pub mod standing;
