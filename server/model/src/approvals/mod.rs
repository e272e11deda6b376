//! Held calls, the decisions on them, and the approvals that are given in advance.

pub(crate) mod decision;
pub(crate) mod held_call;
pub(crate) mod standing;
