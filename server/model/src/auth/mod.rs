//! Tenants, their users, and the credentials that users and agents present to Bawwab.

pub(crate) mod client;
pub(crate) mod consent;
pub(crate) mod oauth_error;
pub(crate) mod restore;
pub(crate) mod scim;
pub(crate) mod sign_on;
pub(crate) mod tenant;
pub(crate) mod token;
pub(crate) mod user;
