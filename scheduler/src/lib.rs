//! The interface between [phaseloop](https://docs.rs/phaseloop) and its backends. Start at [`PhaseScheduler`].
//!
//! A backend decides how the loop meets the operating system. The loop alone decides what runs when.

#![forbid(unsafe_code)]

mod backend;
mod call;
#[cfg(unix)]
mod descriptor;
mod file;
mod id;
mod key_map;
mod process;
mod signal;
mod simulation;
mod site;
mod socket;
mod stat;
mod stream;
mod table;
mod terminal;
mod watch;

pub use backend::{Event, Job, PhaseScheduler, Readiness, Threads, Wait, WorkerStart, unsupported};
pub use call::{Call, Label, Probe};
#[cfg(unix)]
pub use descriptor::{Credentials, DescriptorQueue, Descriptors, Direction, Role};
pub use file::{Access, Cached, FileCall, FileSystem, Files, OpenFile, OpenFlags};
pub use id::{IoId, OpId};
pub use process::{ExitStatus, Processes, Program, Spawned, Stdio};
pub use signal::Signal;
pub use simulation::{Checkpoint, Clock, Simulation};
pub use site::{Plain, Site};
pub use socket::{BindOptions, Endpoint, Lookup, NameService, SocketOption, SocketQuery, Sockets};
pub use stat::{DiskSpace, FileType, Stat};
pub use stream::{CHUNK_SIZE, Left, Streams, Written};
pub use terminal::{Terminals, WindowSize};
pub use watch::{EntryNotice, FolderId, Happening, Notice, WatchSet};

/// For phaseloop's own crates, which pin this one's version. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::call::{Answer, call};
    pub use crate::key_map::KeyMap;
    pub use crate::site::SiteScope;
    pub use crate::table::{Key, Table};
}
