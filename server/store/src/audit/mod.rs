//! The audit log, and the chain of hashes that protects it.

pub(crate) mod feed;
pub(crate) mod head;
pub(crate) mod log;
mod pending;
pub(crate) mod subscription;
mod token_cache;
pub(crate) mod verify;
