//! Tenants, their users, and the credentials that users and agents present to Bawwab.

pub(crate) mod restore;
pub(crate) mod sign_on;
pub(crate) mod tenant;
pub(crate) mod token;
pub(crate) mod user;
