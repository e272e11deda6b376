//! Agents and their tokens.

pub(crate) mod definition;
pub(crate) mod tokens;
