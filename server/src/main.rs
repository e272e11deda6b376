//! The binary: it reads the command line, starts the log and runs the command.

use std::process::ExitCode;

/// A call makes hundreds of small allocations, and frees many of them on another thread.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() -> ExitCode {
    let cli = bawwab::Cli::read();
    let log = cli.log;
    log.start();
    match cli.run().await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            log.report(&error);
            ExitCode::FAILURE
        }
    }
}
