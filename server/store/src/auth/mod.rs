//! Tokens, passwords, sessions and single sign-on.

pub(crate) mod bearer;
pub(crate) mod login;
pub(crate) mod setup;
pub(crate) mod sign_on;
