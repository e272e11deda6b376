//! Held calls, the queue in which they wait, and standing approvals.

mod budget;
pub(crate) mod correction;
pub(crate) mod decided;
pub(crate) mod held_calls;
pub(crate) mod queue;
mod standing;
