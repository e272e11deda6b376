//! Reading a request and writing its answer, whichever route it is for.

pub(crate) mod body;
pub(crate) mod idempotency;
pub(crate) mod input;
pub(crate) mod repeated_keys;
pub(crate) mod reply;
pub(crate) mod versions;
