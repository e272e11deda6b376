//! Bawwab as one program: its command line, and the wiring of its parts.

mod apply;
mod backup;
mod cli;
mod data;
mod demo;
mod forms;
mod import;
mod log;
mod operate;
mod remote;
mod rotate;
mod serve;
mod spans;
mod text;
mod vault;
mod verify;

use std::process::ExitCode;

pub use self::serve::router;

/// Reads the command line, starts the log and runs the command. It is not in the binary's own
/// crate, since a crate that awaits an `async fn` compiles all of it again.
#[tokio::main]
pub async fn main() -> ExitCode {
    let cli = cli::Cli::read();
    let log = cli.log;
    log.start();
    match cli.run().await {
        Ok(status) => status,
        Err(error) => {
            log.report(&error);
            ExitCode::FAILURE
        }
    }
}
