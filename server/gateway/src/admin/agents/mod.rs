//! Agents and their tokens.

pub(crate) mod definition;
pub(crate) mod manifest;
pub(crate) mod tokens;
