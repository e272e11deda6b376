//! Workflows and their triggers.

pub(crate) mod definition;
pub(crate) mod trigger;
