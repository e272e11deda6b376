//! Routes for connectors, their connections and their credentials.

pub(crate) mod catalog;
pub(crate) mod connections;
pub(crate) mod connectors;
pub(crate) mod databases;
pub(crate) mod http_credentials;
pub(crate) mod oauth;
pub(crate) mod openapi_connectors;
pub(crate) mod remote_agents;
pub(crate) mod review;
pub(crate) mod secrets;
