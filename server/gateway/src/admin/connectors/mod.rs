//! Connectors of each kind, and their review.

pub(crate) mod adopt;
pub(crate) mod catalog;
pub(crate) mod database;
pub(crate) mod definition;
pub(crate) mod embedded;
pub(crate) mod import;
pub(crate) mod mcp;
pub(crate) mod mentions;
pub(crate) mod openapi;
pub(crate) mod remote_agent;
pub(crate) mod review;
pub(crate) mod stdio;
