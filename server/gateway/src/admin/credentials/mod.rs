//! Secrets, and the connections and HTTP credentials that use them.

pub(crate) mod connections;
pub(crate) mod entered;
pub(crate) mod http;
pub(crate) mod oauth;
pub(crate) mod oauth_attempt;
pub(crate) mod origins;
pub(crate) mod secrets;
pub(crate) mod tenant_wide;
