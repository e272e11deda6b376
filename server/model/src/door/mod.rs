//! Calls, and what they are answered.

pub(crate) mod call;
pub(crate) mod git_call;
pub(crate) mod trial;
