//! Held calls, and the queue in which they wait.

pub(crate) mod held_calls;
pub(crate) mod queue;
