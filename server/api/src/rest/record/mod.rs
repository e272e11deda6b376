//! Routes for the record, and for what is worked out from it.

pub mod calls;
pub mod log;
pub mod runs;
pub mod simulations;
pub mod streams;
