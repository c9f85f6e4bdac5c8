//! Child processes and signals.

use crate::id::IoId;
use crate::signal::Signal;
use crate::terminal::WindowSize;
use std::ffi::OsString;
use std::path::PathBuf;
use std::{fmt, io};

/// The part of a backend that deals with other processes and with signals. No method waits.
pub trait Processes {
    /// Starts a process. Its id is readable once it has exited. If that is closed first, the backend reaps it in time.
    fn spawn(&mut self, program: &Program) -> io::Result<Spawned>;

    /// Collects a child that has exited.
    fn reap(&mut self, child: IoId) -> io::Result<ExitStatus>;

    /// Signals any one process. The loop signals a child only until it has been reaped.
    fn kill(&mut self, pid: u32, signal: Signal) -> io::Result<()>;

    /// Signals a group of processes, and says whether it has any.
    fn kill_group(&mut self, id: u32, signal: Signal) -> io::Result<bool>;

    /// Whether there is a process with this id, whoever owns it.
    fn exists(&mut self, pid: u32) -> io::Result<bool>;

    /// Whether a group has any process.
    fn group_exists(&mut self, id: u32) -> io::Result<bool>;

    /// Opens a queue for caught signals, which is readable while it has any.
    fn open_signals(&mut self) -> io::Result<IoId>;

    /// Starts to catch a signal into that queue.
    fn catch(&mut self, queue: IoId, signal: Signal) -> io::Result<()>;

    /// Undoes [`catch`](Self::catch).
    fn stop_catching(&mut self, queue: IoId, signal: Signal);

    /// Takes a bounded number of signals from the queue, oldest first.
    fn take_signals(&mut self, queue: IoId) -> io::Result<Vec<Signal>>;
}

/// What a `process::Command` has been told.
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
    /// The output of another child, to be its standard input. The loop has not read from it, and closes it afterwards.
    pub input: Option<IoId>,
    /// Whether its piped output is going to be the [`input`](Self::input) of another child.
    pub feeds_next_child: bool,
    /// The size of a new pseudo-terminal, which takes the place of `stdio`. Its other end is the first two of [`Spawned::pipes`].
    pub terminal: Option<WindowSize>,
    /// Whether it gets a socket to this process.
    pub has_channel: bool,
    /// Whether it leads a process group of its own.
    pub has_own_group: bool,
    /// Whether it leads a session of its own.
    pub has_own_session: bool,
    /// Whether closing its id, or dropping the backend, kills it. If it leads a group, that kills the group, so the group's id must
    /// not be used again until then.
    pub is_killed_on_drop: bool,
    /// The user to run as.
    pub uid: Option<u32>,
    /// The group to run as.
    pub gid: Option<u32>,
}

impl Program {
    /// Whether it starts a session, which a terminal needs.
    pub fn leads_session(&self) -> bool {
        self.has_own_session || self.terminal.is_some()
    }

    /// Whether it starts a process group, which a session is too.
    pub fn leads_group(&self) -> bool {
        self.has_own_group || self.leads_session()
    }
}

/// A process that has started.
#[derive(Debug)]
pub struct Spawned {
    /// For waiting and reaping.
    pub io: IoId,
    /// Its process id.
    pub pid: u32,
    /// Our ends of its standard input, output and error, where they are piped.
    pub pipes: [Option<IoId>; 3],
    /// Our end of its channel.
    pub channel: Option<IoId>,
}

/// Where a child's standard stream goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stdio {
    /// To that of this process.
    Inherit,
    /// To `/dev/null`.
    Null,
    /// To a pipe, whose other end is in the `Child`.
    Piped,
}

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExitStatus {
    /// It exited with this code.
    Code(i32),
    /// A signal ended it.
    Signal(Signal),
    /// A signal that has no [`Signal`] ended it. This is the system's number.
    OtherSignal(i32),
}

impl ExitStatus {
    /// Whether it exited with code 0.
    pub fn success(self) -> bool {
        self == Self::Code(0)
    }

    /// Its code, unless a signal ended it.
    pub fn code(self) -> Option<i32> {
        if let Self::Code(code) = self { Some(code) } else { None }
    }
}

impl fmt::Display for ExitStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exit code {code}"),
            Self::Signal(signal) => write!(f, "signal {signal}"),
            Self::OtherSignal(number) => write!(f, "signal {number}"),
        }
    }
}
