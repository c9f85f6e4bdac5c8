//! Starting a process, as a scheduler sees it.

use super::IoId;
use crate::process::Stdio;
use std::ffi::OsString;
use std::path::PathBuf;

/// What a [`Command`](crate::process::Command) has been told.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Program {
    /// A path, or a name to look for in `PATH`.
    pub name: OsString,
    /// What it is told that its name is, if not that.
    pub arg0: Option<OsString>,
    /// The arguments after the name.
    pub args: Vec<OsString>,
    /// Whether to start from an empty environment.
    pub clears_env: bool,
    /// Variables to set or remove, in order.
    pub env: Vec<(OsString, Option<OsString>)>,
    /// The working directory.
    pub dir: Option<PathBuf>,
    /// Standard input, output and error. `None` is inherited.
    pub stdio: [Option<Stdio>; 3],
    /// Further descriptors, by the number that each has in the child. They take the place of `stdio`.
    #[cfg(unix)]
    pub descriptors: std::collections::BTreeMap<u16, std::sync::Arc<std::os::fd::OwnedFd>>,
    /// Whether it leads a process group of its own.
    pub has_own_group: bool,
    /// The user to run as.
    pub uid: Option<u32>,
    /// The group to run as.
    pub gid: Option<u32>,
}

/// A process that has started.
#[derive(Debug)]
#[non_exhaustive]
pub struct Spawned {
    /// For waiting, signalling and reaping.
    pub io: IoId,
    /// Its process id.
    pub pid: u32,
    /// Our ends of its standard input, output and error, where they are piped.
    pub pipes: [Option<IoId>; 3],
}

impl Spawned {
    /// Takes the fields in their order.
    pub fn new(io: IoId, pid: u32, pipes: [Option<IoId>; 3]) -> Self {
        Self { io, pid, pipes }
    }
}
