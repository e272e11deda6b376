//! The binary, which only chooses the allocator.

use std::process::ExitCode;

/// A call makes hundreds of small allocations, and frees many of them on another thread. SQLite uses
/// it too, so that its connections' threads do not each keep memory of their own.
#[global_allocator]
static ALLOCATOR: tikv_jemallocator::Jemalloc = tikv_jemallocator::Jemalloc;

fn main() -> ExitCode {
    bawwab::main()
}
