//! Routes for workflows and their triggers.

pub(crate) mod definitions;
pub(crate) mod triggers;
