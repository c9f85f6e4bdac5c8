//! The io_uring backend of phaseloop. It needs Linux 6.1; on other systems this crate is empty.
//!
//! Accepting and receiving are multishot, received data lands in a ring of provided buffers, and a turn with nothing
//! to submit or reap makes no system call.

#![cfg(target_os = "linux")]

mod buffers;
mod doorbell;
mod files;
mod incoming;
mod once;
mod ring;
mod scheduler;
mod waiting;

use phaseloop_core::scheduler::PhaseScheduler;
use phaseloop_unix::PoolSizes;
use std::io;

/// The sizes of the rings, each a power of two. Any sizes are correct: they only change the speed.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RingSizes {
    /// Entries of the submission queue.
    pub submissions: u32,
    /// Entries of the completion queue, which is also the most that one turn reaps.
    pub completions: u32,
    /// The most receive buffers. They are allocated as the traffic needs them.
    pub buffers: u16,
}

impl Default for RingSizes {
    /// About 70 KiB of locked memory, so that an ordinary user's 8 MiB allows a hundred loops.
    fn default() -> Self {
        Self { submissions: 256, completions: 2048, buffers: 1024 }
    }
}

/// Creates the backend, or says why the kernel refuses it.
pub fn scheduler(pool: PoolSizes, rings: RingSizes) -> io::Result<Box<dyn PhaseScheduler>> {
    Ok(Box::new(scheduler::IoUring::new(pool, rings)?))
}
