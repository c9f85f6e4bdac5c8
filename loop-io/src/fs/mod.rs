//! Files, without blocking the loop.
//!
//! Every call is a [`Request`](phaseloop_core::Request) that is reported in the poll phase, failures included, and no sooner
//! than the next turn if it is made from there. Calls that are in flight together may finish in any order, except as
//! [`File`] says. An error names the operation and the path; [`os_error_code`](phaseloop_core::os_error_code) gives its number.
//!
//! A call that changes a file is always finished once it has started, even if the task that waits for it gives up. If it is
//! still under way when `block_on` returns or the loop is dropped, that waits for it. Cancelling any other call withdraws it.
//!
//! Each call also has a [`blocking`] form.

mod call;
mod entry;
mod file;
mod futures;
mod line;
mod metadata;
mod open;
mod options;
mod paths;
mod unfinished;
mod watch;

pub use entry::DirEntry;
pub use file::File;
pub use metadata::Metadata;
pub use options::OpenOptions;
pub use paths::requests::*;
pub use phaseloop_scheduler::{Access, DiskSpace, FileType};
pub use watch::{Change, WatchOptions, Watcher, watch};

/// The same calls, blocking the loop until they end, like Node's `readFileSync`.
///
/// Unlike those of `std::fs`, they go through the loop's backend, and so can be simulated.
pub mod blocking {
    pub use super::file::BlockingFile as File;
    pub use super::paths::blocking::*;
    pub use super::watch::watch_blocking as watch;
}
