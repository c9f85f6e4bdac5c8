//! For the systems on which another thread cannot be sampled.

use std::io;

/// Samples the stack of one thread, from another.
#[derive(Debug)]
pub enum Sampler {}

impl Sampler {
    /// Fails, on this system.
    pub fn of_this_thread() -> io::Result<Self> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "that needs Linux on x86-64"))
    }

    /// The thread's stack.
    pub fn sample(&mut self) -> io::Result<Option<Vec<usize>>> {
        match *self {}
    }
}
