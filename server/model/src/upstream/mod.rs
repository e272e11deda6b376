//! Connected systems: connectors of each kind, their connections, credentials and tools.

pub(crate) mod account;
pub(crate) mod catalog;
pub(crate) mod connection;
pub(crate) mod connector;
pub(crate) mod database;
pub(crate) mod endpoint;
pub(crate) mod git;
pub(crate) mod git_name;
pub(crate) mod http_api;
pub(crate) mod import;
pub(crate) mod kind;
pub(crate) mod oauth;
pub(crate) mod openapi;
pub(crate) mod primitive;
pub(crate) mod remote_agent;
pub(crate) mod secret;
pub(crate) mod tool;
