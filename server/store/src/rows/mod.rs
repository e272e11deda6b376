//! Reading and writing a tenant's rows as Rust values.

pub(crate) mod change;
pub(crate) mod column;
pub(crate) mod filter;
pub(crate) mod reader;
pub(crate) mod table;
pub(crate) mod version;
