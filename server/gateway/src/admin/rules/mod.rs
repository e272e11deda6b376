//! What decides a call: org units, grants, approval policies and stops.

pub(crate) mod approval_policies;
pub(crate) mod grants;
pub(crate) mod org_units;
pub(crate) mod stops;
