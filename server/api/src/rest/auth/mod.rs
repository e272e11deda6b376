//! Routes for tenants, people and signing in.

pub(crate) mod api_keys;
pub(super) mod clients;
pub(crate) mod restore;
pub(crate) mod session;
pub(crate) mod settings;
pub(crate) mod sign_on;
pub(crate) mod users;
