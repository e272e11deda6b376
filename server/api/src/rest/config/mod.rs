//! Routes for agents, org units, projects and the rules on them.

pub(crate) mod agents;
pub(crate) mod org;
pub(crate) mod projects;
pub(crate) mod rules;
pub(crate) mod stops;
