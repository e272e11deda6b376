//! Workflows and their triggers.

pub(crate) mod credentials;
pub(crate) mod definition;
pub(crate) mod triggers;
