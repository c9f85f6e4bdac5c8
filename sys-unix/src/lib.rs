//! What phaseloop's Unix backends share.
//!
//! [`System`] is the part that does not depend on how a kernel reports events: the clock, the table of descriptors,
//! socket set-up, file calls and the pool. [`readiness`] builds a whole backend on any poller.

#![cfg(unix)]
#![forbid(unsafe_code)]

pub mod readiness;
pub mod socket;

mod files;
mod notifier;
mod offload;
mod system;

pub use offload::{Blocking, Finished};
pub use phaseloop_pool::{Lane, PoolSizes};
pub use system::{CHUNK_SIZE, System};
