//! Reading what a REST request says, whichever route it is for.

pub(crate) mod input;
pub(crate) mod versions;
