//! Finding out who a request is from.

pub(crate) mod identify;
pub(crate) mod session;
