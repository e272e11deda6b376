//! The record of calls: writing its steps, counting them and purging them.

pub(crate) mod activity;
pub(crate) mod idempotency;
pub(crate) mod purge;
pub(crate) mod recorder;
pub(crate) mod steps;
