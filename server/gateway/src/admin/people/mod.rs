//! Tenants, their users, and how those get in.

pub(crate) mod api_keys;
pub(crate) mod recovery;
pub(crate) mod restore;
pub(crate) mod sign_on;
pub(crate) mod tenant;
pub(crate) mod users;
