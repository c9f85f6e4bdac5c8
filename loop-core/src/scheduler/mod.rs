//! The seam between the loop and the world, for authors of backends.
//!
//! A backend decides how the phases meet the operating system. The loop alone fixes their order.
//!
//! A later release may add a variant to any enum here, and a method with a default to the trait. So end each `match` on
//! a request with [`unsupported`].

mod checkpoint;
mod describe;
mod file;
mod op;
mod program;
mod reply;
mod socket;
mod stat;

pub use crate::diagnostics::observer::{Clock, Probe};
pub use crate::signal::name::signal_byte;
pub use crate::threads::job::Job;
pub use crate::worker::start::WorkerStart;
pub use checkpoint::Checkpoint;
pub use file::{FileOp, OpenFileOp, OpenFlags};
#[cfg(unix)]
pub use op::Role;
pub use op::{Control, Direction, IoId, Label, Op, OpId};
pub use program::{Program, Spawned};
pub use reply::{Event, Reply};
pub use socket::{Endpoint, Lookup, Resolver, SocketOption, SocketQuery};
pub use stat::Stat;

use crate::time::Instant;
use std::io::{self, IoSlice};
use std::task::Waker;
use std::time::Duration;

/// The clock, the sockets, the files and the threads of one loop.
///
/// The loop never holds a scheduler borrowed while it runs a callback, and a scheduler never calls the loop.
/// A request that a backend does not know is answered with [`unsupported`].
pub trait PhaseScheduler: 'static {
    /// What [`backend_name`](crate::backend_name) returns.
    fn name(&self) -> &'static str;

    /// A reading of a clock that never goes back.
    fn now(&self) -> Instant;

    /// The clock for diagnostics, if time is virtual.
    fn virtual_clock(&self) -> Option<Clock> {
        None
    }

    /// Called only if there is a [`virtual_clock`](Self::virtual_clock). An error ends the run.
    fn checkpoint(&mut self, _: Checkpoint<'_>) -> io::Result<()> {
        Ok(())
    }

    /// A waker that ends the current or the next wait. It works from any thread, and does no harm once the
    /// scheduler is gone.
    fn notifier(&self) -> Waker;

    /// Carries out a request before it returns.
    fn control(&mut self, request: Control<'_>) -> io::Result<Reply>;

    /// Starts an operation. After `Ok`, exactly one event for `id` is the [last](Event::is_last).
    ///
    /// That event comes no sooner than the batch of the next [`poll_phase`](Self::poll_phase).
    fn submit(&mut self, id: OpId, op: Op, label: Label) -> io::Result<()>;

    /// Asks for an operation to end with [`Reply::Cancelled`]. Data may still come first, and the operation may
    /// end in another way. An unknown `id` is ignored.
    fn cancel(&mut self, id: OpId);

    /// Writes what fits without waiting, or fails with [`WouldBlock`](io::ErrorKind::WouldBlock).
    fn try_write(&mut self, io: IoId, data: &[IoSlice<'_>]) -> io::Result<usize>;

    /// Waits once and gathers a bounded batch of events. It may return early, with none.
    ///
    /// Events that were not taken from the previous batch stay in front, and there is then no wait.
    fn poll_phase(&mut self, wait: Wait) -> io::Result<()>;

    /// The next event of the batch.
    ///
    /// Events are pulled singly so that a callback can pause or close a socket before its next read.
    fn next_event(&mut self) -> Option<Event>;

    /// Releases an id. Its operations have been cancelled first, except for file calls, which carry on.
    /// A listener's address is free when this returns.
    fn close(&mut self, io: IoId);

    /// Takes back the buffer of an [`Op::Receive`] or an [`Op::ReceiveFrom`] event.
    fn recycle(&mut self, buffer: Vec<u8>) {
        drop(buffer);
    }

    /// Hands the kernel whatever was being saved for the next poll, because that may never come.
    fn flush(&mut self) {}

    /// Gets ready for someone else to sleep on [`wait_fd`](Self::wait_fd) until the next poll. Returns `false` if
    /// there are events already, so that they must not.
    fn prepare_wait(&mut self) -> io::Result<bool> {
        Err(unsupported(self.name(), "waiting in another loop"))
    }

    /// A descriptor that becomes readable on the first event or wake after [`prepare_wait`](Self::prepare_wait).
    #[cfg(unix)]
    fn wait_fd(&mut self) -> io::Result<std::os::fd::OwnedFd> {
        Err(unsupported(self.name(), "waiting in another loop"))
    }
}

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
