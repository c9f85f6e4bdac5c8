//! Stacks, for the diagnostics and the simulator of [phaseloop](https://docs.rs/phaseloop).
//!
//! A stack is first a list of return addresses, innermost first, which is cheap. [`resolve`] turns that into [`Frame`]s.

mod frame;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod sampler;
#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
#[path = "no_sampler.rs"]
mod sampler;
mod waker;

pub use frame::{Frame, resolve};
pub use sampler::Sampler;
pub use waker::lazy_waker;

/// The stack of the calling thread.
pub fn here() -> Vec<usize> {
    let mut addresses = Vec::new();
    backtrace::trace(|frame| (addresses.push(frame.ip().addr()), true).1);
    addresses
}
