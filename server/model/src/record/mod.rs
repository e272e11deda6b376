//! Runs, their steps, and the audit log.

pub(crate) mod activity;
pub(crate) mod audit;
pub(crate) mod call;
pub(crate) mod run;
