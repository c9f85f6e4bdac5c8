//! What phaseloop's Unix backends share.
//!
//! [`readiness`] builds a whole backend on any poller. It brings the clock, sockets, files, children, signals and the pool.

#![cfg(unix)]
#![deny(unsafe_code)]

pub mod readiness;
#[doc(hidden)]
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

pub use phaseloop_pool::PoolSizes;

// These and `socket` are for the io_uring backend, which pins this crate's version. They may change in any release.
#[doc(hidden)]
pub use {
    medium::Medium,
    op_map::OpMap,
    system::{CHUNK_SIZE, System},
};

use std::io;

fn invalid(message: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, message.into())
}

/// Makes a call again for as long as a signal interrupts it.
#[doc(hidden)]
#[inline]
pub fn uninterrupted<T, E: Into<io::Error>>(mut call: impl FnMut() -> Result<T, E>) -> io::Result<T> {
    loop {
        match call().map_err(Into::into) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}
