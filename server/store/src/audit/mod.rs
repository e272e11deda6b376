//! The audit log, and the chain of hashes that protects it.

pub(crate) mod head;
pub(crate) mod log;
pub(crate) mod verify;
