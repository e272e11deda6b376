//! The Merkle log of calls, after RFC 9162. Each call has an entry for its end, and one for being
//! held. An entry's leaf is a statement about the call, which is made again from its row when it is
//! needed. The log stores only the leaf's hash, so it outlives a purge and keeps no value.

mod append;
pub(crate) mod checkpoint;
mod entries;
pub(crate) mod follow;
mod head;
pub(crate) mod receipt;
mod start;
mod statement;
mod tree;
pub(crate) mod verify;
