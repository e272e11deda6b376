//! The record of calls: writing it, reading it and counting it.
//!
//! A call is one row of `calls`, which also stands for the call's own steps. `steps` has only what
//! happens around calls, such as people's decisions.

pub(crate) mod activity;
mod call_row;
pub(crate) mod calls;
pub(crate) mod content;
mod form_results;
pub(crate) mod head;
pub(crate) mod idempotency;
pub(crate) mod last_uses;
pub(crate) mod leases;
mod packed;
pub(crate) mod recorder;
pub(crate) mod replay;
mod runs;
pub(crate) mod simulations;
pub(crate) mod step_row;
mod steps;
pub(crate) mod stored_call;
pub(crate) mod unlogged;
mod upgrade;
