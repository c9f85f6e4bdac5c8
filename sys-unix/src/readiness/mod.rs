//! A backend for any poller: it turns "this socket is ready" into finished operations.

mod scheduler;
mod source;

use crate::PoolSizes;
use phaseloop_core::scheduler::PhaseScheduler;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::task::Waker;
use std::time::Duration;

/// Creates a backend on the poller `P`, with a pool of its own.
pub fn scheduler<P: Poller>(sizes: PoolSizes) -> io::Result<Box<dyn PhaseScheduler>> {
    Ok(Box::new(scheduler::ReadinessScheduler::<P>::new(sizes)?))
}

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
#[must_use]
pub struct Ready {
    token: u32,
    readable: bool,
    writable: bool,
    only_data: bool,
}

impl Ready {
    /// News of the token that was given to [`Poller::watch`]. So far it is ready for nothing.
    #[inline]
    pub fn new(token: u32) -> Self {
        Self { token, readable: false, writable: false, only_data: false }
    }

    /// A read would not wait, perhaps because it would fail.
    #[inline]
    pub fn readable(self, readable: bool) -> Self {
        Self { readable, ..self }
    }

    /// A write would not wait, perhaps because it would fail.
    #[inline]
    pub fn writable(self, writable: bool) -> Self {
        Self { writable, ..self }
    }

    /// The poller is sure that only plain data is waiting, with no end of stream or error behind it. A short read then
    /// proves that the socket is drained, which saves a system call.
    #[inline]
    pub fn only_data(self, only_data: bool) -> Self {
        Self { only_data, ..self }
    }
}
