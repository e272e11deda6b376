//! The result type of this crate.

/// The result of an operation. Its error is what the caller is told.
pub type Result<T, E = bawwab_model::Problem> = std::result::Result<T, E>;
