//! Files, without blocking the loop.
//!
//! Every call is a [`Request`](crate::Request) that is reported in the poll phase, failures included, and no sooner
//! than the next turn if it is made from there. Calls that are in flight together may finish in any order, except as
//! [`File`] says. An error names the operation and the path; [`os_error_code`](crate::os_error_code) gives its number.
//!
//! Each call also has a [`blocking`] form.

mod call;
mod entry;
mod file;
mod futures;
mod metadata;
mod open;
mod options;
mod paths;

pub use entry::DirEntry;
pub use file::File;
pub use metadata::{Access, FileType, Metadata};
pub use options::OpenOptions;
pub use paths::requests::*;

/// The same calls, blocking the loop until they end, like Node's `readFileSync`.
///
/// Unlike those of `std::fs`, they go through the loop's backend, and so can be simulated.
pub mod blocking {
    pub use super::file::BlockingFile as File;
    pub use super::paths::blocking::*;
}
