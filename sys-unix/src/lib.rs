//! What phaseloop's Unix backends share.
//!
//! [`System`] is the part that does not depend on how a kernel reports events: the clock, the table of descriptors,
//! socket set-up, file calls, children, signals and the pool. [`readiness`] builds a whole backend on any poller.

#![cfg(unix)]
#![deny(unsafe_code)]

pub mod readiness;
pub mod socket;

mod adopt;
#[cfg_attr(not(target_os = "linux"), path = "uncached.rs")]
mod cached;
mod child;
mod control;
mod files;
mod medium;
mod notifier;
mod offload;
mod op_map;
mod options;
mod signals;
mod sigpipe;
mod system;

pub use medium::Medium;
pub use op_map::OpMap;
pub use phaseloop_pool::PoolSizes;
pub use system::{CHUNK_SIZE, System};

use std::io;

fn invalid(message: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, message.into())
}
