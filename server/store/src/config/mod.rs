//! Tenants, and the journal by which an instance learns of a change to one.

pub(crate) mod journal;
pub(crate) mod tenant;
