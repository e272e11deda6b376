//! The calls that pass through the door, and their answers.

pub(crate) mod call;
pub(crate) mod elicitation;
pub(crate) mod git_call;
pub(crate) mod trial;
