//! Bawwab as one program: its command line, and the wiring of its parts.

mod apply;
mod backup;
mod cli;
mod data;
mod demo;
mod listen;
mod log;
mod operate;
mod rotate;
mod serve;

pub use self::{cli::Cli, serve::router};
