//! Downloads of the record. Each is sent a page at a time, so its size does not matter.

mod audit_log;
mod calls;
mod file;

pub use self::file::download;
