//! Routes for agents, org units, projects, the rules on them, and stops.

pub(crate) mod agents;
pub(crate) mod org;
pub(crate) mod projects;
pub(crate) mod rules;
pub(crate) mod stops;
