//! The record of calls: writing it, reading it, counting it and purging it.
//!
//! A call is one row of `calls`, which also stands for the call's own steps. `steps` has only what
//! happens around calls, such as people's decisions.

pub(crate) mod activity;
mod call_row;
pub(crate) mod calls;
pub(crate) mod content;
mod form_results;
pub(crate) mod idempotency;
pub(crate) mod leases;
pub(crate) mod purge;
pub(crate) mod recorder;
mod step_row;
mod steps;
mod upgrade;
