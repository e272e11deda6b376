//! What an admin sets: agents, org units, projects and the rules on them.

pub(crate) mod agent;
pub(crate) mod approval_policy;
pub(crate) mod attach;
pub(crate) mod effective_config;
pub(crate) mod grant;
pub(crate) mod manifest;
pub(crate) mod mentions;
pub(crate) mod org;
pub(crate) mod project;
pub(crate) mod rule;
pub(crate) mod scope;
pub(crate) mod stop;
pub(crate) mod warning;
