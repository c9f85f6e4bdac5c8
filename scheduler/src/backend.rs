//! The trait that a backend implements.

use crate::call::{Call, Label};
#[cfg(unix)]
use crate::descriptor::Descriptors;
use crate::file::Files;
use crate::id::{IoId, OpId};
use crate::process::Processes;
use crate::simulation::Simulation;
use crate::socket::Sockets;
use crate::stream::Streams;
use crate::terminal::Terminals;
use std::task::Waker;
use std::time::Duration;
use std::{fmt, io};

/// A backend: the clock, the wait and the I/O of one loop.
///
/// Five methods are required, and they are enough for timers and tasks. Each further part, such as
/// [`sockets`](Self::sockets), is a trait of its own. Without it, the calls that need it fail with `Unsupported`.
///
/// # Handles
///
/// A socket, a pipe or a child has an [`IoId`]. A method that takes one never waits: it fails with
/// [`WouldBlock`](io::ErrorKind::WouldBlock). The backend then owes the loop an [`Event::Ready`] for that direction, once
/// a call could get further. A new handle is treated as if a read had just failed in that way, and a write is tried at
/// once. An event that turns out to be wrong does no harm.
///
/// The loop decides how much it takes from each handle in a turn, and remembers what it has left. A backend needs no
/// budget, and does not report that input again.
///
/// # Work on other threads
///
/// A file call, a lookup or a job is a [`Call`] with an [`OpId`]. The backend runs it, and then reports one
/// [`Event::Finished`]. The result does not pass through the backend.
///
/// # What the loop promises
///
/// It calls the backend from one thread, and never runs a callback while a method is running. It closes each handle once,
/// and uses no id after that, except that it leaves handles open when it drops the backend. A backend never calls the loop.
pub trait PhaseScheduler: 'static {
    /// What `phaseloop::backend_name` returns.
    fn name(&self) -> &'static str;

    /// The time since some fixed moment. It never goes back.
    fn now(&self) -> Duration;

    /// A waker that ends the current or the next wait. It works from any thread, and does no harm once the
    /// backend is gone.
    fn notifier(&self) -> Waker;

    /// Waits once, and gathers a bounded batch of events. It may return early, with none.
    ///
    /// Events that were not taken from the previous batch stay in front, and there is then no wait.
    fn poll_phase(&mut self, wait: Wait) -> io::Result<()>;

    /// The next event of the batch. What happens after `poll_phase` has returned belongs to the next batch.
    fn next_event(&mut self) -> Option<Event>;

    /// While this is set, the backend may take small writes and send them together, by the time that
    /// [`next_event`](Self::next_event) has no more. The loop unsets it whenever it stops running, and all must then be sent.
    fn allow_held_writes(&mut self, _is_allowed: bool) {}

    /// Closes a handle. A listener's address is free when this returns.
    fn close(&mut self, _io: IoId) {}

    /// Takes a call back, and says so, if it is still waiting for a thread. It then has no event.
    fn cancel(&mut self, _id: OpId) -> bool {
        false
    }

    /// Reading and writing bytes.
    fn streams(&mut self) -> io::Result<&mut dyn Streams> {
        Err(unsupported(self.name(), "streams"))
    }

    /// Sockets and the lookup of names.
    fn sockets(&mut self) -> io::Result<&mut dyn Sockets> {
        Err(unsupported(self.name(), "sockets"))
    }

    /// Files.
    fn files(&mut self) -> io::Result<&mut dyn Files> {
        Err(unsupported(self.name(), "files"))
    }

    /// Child processes and signals.
    fn processes(&mut self) -> io::Result<&mut dyn Processes> {
        Err(unsupported(self.name(), "processes or signals"))
    }

    /// Terminals.
    fn terminals(&mut self) -> io::Result<&mut dyn Terminals> {
        Err(unsupported(self.name(), "terminals"))
    }

    /// Jobs and workers.
    fn threads(&mut self) -> io::Result<&mut dyn Threads> {
        Err(unsupported(self.name(), "threads"))
    }

    /// Descriptors from elsewhere.
    #[cfg(unix)]
    fn descriptors(&mut self) -> io::Result<&mut dyn Descriptors> {
        Err(unsupported(self.name(), "real descriptors"))
    }

    /// For a backend whose time is virtual.
    fn simulation(&mut self) -> Option<&mut dyn Simulation> {
        None
    }

    /// Gets ready for another loop to sleep on `wait_fd` or `wait_handle` until the next poll. Returns `false` if
    /// there are events already, so that it must not.
    fn prepare_wait(&mut self) -> io::Result<bool> {
        Err(unsupported(self.name(), "waiting in another loop"))
    }

    /// A descriptor that becomes readable on the first event or wake after [`prepare_wait`](Self::prepare_wait).
    #[cfg(unix)]
    fn wait_fd(&mut self) -> io::Result<std::os::fd::OwnedFd> {
        Err(unsupported(self.name(), "waiting in another loop"))
    }

    /// An object that is signalled on the first event or wake after [`prepare_wait`](Self::prepare_wait).
    #[cfg(windows)]
    fn wait_handle(&mut self) -> io::Result<std::os::windows::io::OwnedHandle> {
        Err(unsupported(self.name(), "waiting in another loop"))
    }
}

/// News from a backend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A call on a handle may get further now, if only to an error.
    Ready(IoId, Readiness),
    /// A call has been run, or a worker has ended.
    Finished(OpId),
}

/// The directions in which a handle is ready.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Readiness {
    /// It has data, a connection, a signal or an exit to give.
    pub readable: bool,
    /// It has room, or its connect has ended.
    pub writable: bool,
}

/// The part of a backend that runs the user's code on other threads. Each method leads to one [`Event::Finished`].
pub trait Threads {
    /// Runs a closure of `spawn_blocking`. Jobs start in order.
    fn start_job(&mut self, id: OpId, job: Job, label: Label) -> io::Result<()>;

    /// Runs a worker on a thread of its own.
    fn start_worker(&mut self, id: OpId, worker: WorkerStart, label: Label) -> io::Result<()>;
}

/// A closure of the user's. It does not panic.
pub type Job = Call<()>;

/// A worker for a backend to start.
#[expect(missing_debug_implementations, reason = "it holds a closure")]
pub struct WorkerStart {
    /// The name for its thread.
    pub name: String,
    /// The size for its thread's stack, if not the default.
    pub stack_size: Option<usize>,
    /// Runs the worker's loop to its end, on a backend that was made on the new thread. It does not panic.
    pub run: Box<RunWorker>,
}

impl fmt::Display for WorkerStart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "worker {:?}", self.name)
    }
}

type RunWorker = dyn FnOnce(io::Result<Box<dyn PhaseScheduler>>) + Send;

/// How long a loop may sleep. A shorter wait is the lesser.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wait {
    /// Not at all.
    No,
    /// Until an event, for at most this long.
    For(Duration),
    /// Until an event.
    Forever,
}

impl Wait {
    /// The wait as most event loops take it, where `None` is no limit.
    pub fn timeout(self) -> Option<Duration> {
        match self {
            Self::No => Some(Duration::ZERO),
            Self::For(timeout) => Some(timeout),
            Self::Forever => None,
        }
    }
}

/// The error for a request that `backend` does not implement.
pub fn unsupported(backend: &str, what: &str) -> io::Error {
    io::Error::new(io::ErrorKind::Unsupported, format!("the {backend} backend does not support {what}"))
}
