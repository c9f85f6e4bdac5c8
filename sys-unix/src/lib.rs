//! What phaseloop's Unix backends share.
//!
//! [`scheduler`] builds a whole backend on any [`Poller`]. It brings the clock, sockets, files, children, signals and the pool.

#![cfg(unix)]
#![deny(unsafe_code)]

// Unix calls, which know no loop.
mod adopt;
#[cfg(target_os = "linux")]
mod cached;
mod channel;
mod child;
#[cfg(target_os = "linux")]
mod datagrams;
mod disks;
mod files;
mod fork;
mod inheritance;
#[cfg(target_os = "linux")]
mod inotify;
mod medium;
mod options;
mod passing;
mod pty;
mod raw_mode;
mod send_file;
mod signal_stack;
mod signals;
mod sigpipe;
mod socket;
mod spawn;

// The backend.
mod backend;
mod held;
mod poller;

pub use backend::scheduler;
pub use medium::Buffer;
pub use phaseloop_pool::PoolSizes;
pub use poller::{Outgoing, Poller, Ready, Sent};

/// For our own backends, which pin this crate's version. It may change in any release.
#[doc(hidden)]
pub use {fork::Process, poller::in_whole_millis};

use std::io;

fn invalid(message: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, message.into())
}

/// Makes a call again for as long as a signal interrupts it.
#[doc(hidden)]
#[inline(always)]
pub fn uninterrupted<T, E: Into<io::Error>>(mut call: impl FnMut() -> Result<T, E>) -> io::Result<T> {
    loop {
        match call().map_err(Into::into) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}
