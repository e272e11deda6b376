//! Reading and writing a tenant's rows as Rust values.

pub(crate) mod change;
pub(crate) mod reader;
pub(crate) mod version;
