//! Tenants, their people, and the credentials with which they and agents get in.

pub(crate) mod restore;
pub(crate) mod sign_on;
pub(crate) mod tenant;
pub(crate) mod token;
pub(crate) mod user;
