//! How Rust values map to columns, tables and conditions.

pub(crate) mod column;
pub(crate) mod filter;
pub(crate) mod table;
