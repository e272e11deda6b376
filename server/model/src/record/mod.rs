//! Calls, runs and the audit log, with their search and their proofs.

pub(crate) mod activity;
pub(crate) mod audit;
pub(crate) mod call;
pub(crate) mod proof;
pub(crate) mod run;
pub(crate) mod search;
pub(crate) mod simulation;
pub(crate) mod story;
pub(crate) mod stream;
pub(crate) mod suggestion;
