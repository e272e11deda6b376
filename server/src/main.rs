//! The binary, which only chooses the allocator.

use std::process::ExitCode;

/// A call makes hundreds of small allocations, and frees many of them on another thread.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    bawwab::main()
}
