//! A backend for any poller: it turns "this socket is ready" into finished operations.

mod scheduler;
mod source;

pub use scheduler::ReadinessScheduler;

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::task::Waker;
use std::time::Duration;

/// A kernel interface that reports readiness.
///
/// Its own descriptor is readable while it has something to report.
pub trait Poller: AsFd + Sized + 'static {
    /// A descriptor that is being watched. Dropping it ends the watch first, and then closes it.
    type Watched: AsFd;

    /// Creates one.
    fn new() -> io::Result<Self>;

    /// The backend's name.
    fn name(&self) -> &'static str;

    /// A waker that makes [`wait`](Self::wait) return.
    fn doorbell(&self) -> Waker;

    /// Watches both directions, edge-triggered. What is ready already counts as an edge.
    fn watch(&mut self, fd: OwnedFd, token: u32) -> io::Result<Self::Watched>;

    /// Waits once, and reports a bounded number of events. Being interrupted is not an error.
    fn wait(&mut self, timeout: Option<Duration>, report: impl FnMut(Ready)) -> io::Result<()>;
}

/// An event of a [`Poller`]. A hint that turns out wrong is harmless, and a token may come more than once.
#[derive(Clone, Copy, Debug)]
pub struct Ready {
    /// As given to [`Poller::watch`].
    pub token: u32,
    /// A read would not wait, perhaps because it would fail.
    pub readable: bool,
    /// A write would not wait, perhaps because it would fail.
    pub writable: bool,
    /// The poller is sure that only plain data is waiting, with no end of stream or error behind it. A short read then
    /// proves that the socket is drained, which saves a system call.
    pub only_data: bool,
}
