//! Secrets, OAuth tokens, and what else is kept about connected systems.

pub(crate) mod account;
pub(crate) mod mcp;
pub(crate) mod oauth;
pub(crate) mod remote;
pub(crate) mod revocation;
pub(crate) mod secret;
