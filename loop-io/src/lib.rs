//! The I/O of [phaseloop](https://docs.rs/phaseloop): streams, sockets, files, children and signals.
//!
//! This crate makes no OS call. All of that crosses [`phaseloop_scheduler::PhaseScheduler`], so that it can be simulated.
//! Programs depend on `phaseloop`, which adds the backends.

#![forbid(unsafe_code)]

// What all handles are made of.
mod feed;
mod handle;
mod inbox;
mod intake;
mod layer;
mod read_all;
mod relay;

// What users call.
pub mod fs;
pub mod net;
pub mod os;
pub mod process;
pub mod signal;
pub mod stdio;
pub mod stream;
pub mod terminal;
#[cfg(feature = "tokio")]
mod tokio;

/// For phaseloop's own crates, which pin this one's version. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::layer::Settings;
    pub use crate::stdio::flush as flush_standard_streams;
}
