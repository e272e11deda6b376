//! Tenants, their users, and how those get in.

pub(crate) mod api_keys;
pub(crate) mod clients;
pub(crate) mod leaving;
pub(crate) mod recovery;
pub(crate) mod restore;
pub(crate) mod scim_groups;
pub(crate) mod scim_users;
pub(crate) mod sign_on;
pub(crate) mod tenant;
pub(crate) mod users;
