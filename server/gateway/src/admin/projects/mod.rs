//! Projects, and the agents that they hire.

pub(crate) mod definition;
pub(crate) mod engagements;
