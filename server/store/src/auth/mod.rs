//! Tokens, passwords, sessions, clients and single sign-on.

pub(crate) mod bearer;
pub(crate) mod clients;
pub(crate) mod grants;
mod last_use;
pub(crate) mod login;
pub(crate) mod password_reset;
pub(crate) mod scim;
pub(crate) mod setup;
pub(crate) mod sign_on;
