//! What a Unix backend has to bring of its own.

use crate::medium::Buffer;
use phaseloop_scheduler::{Left, Readiness};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::task::Waker;
use std::time::Duration;

/// A kernel interface that reports readiness.
///
/// A descriptor stays open until it has been given to [`deregister`](Self::deregister), or the poller has been dropped.
/// Tokens are small numbers, and one is used again only after that. After a `fork`, the child only drops the poller.
///
/// The methods that have a default are for a poller that can also receive and send data, as io_uring can.
pub trait Poller: 'static {
    /// Whether it has [`send_all`](Self::send_all). If not, every write goes to the kernel at once.
    const SENDS_BATCHES: bool = false;

    /// The backend's name.
    fn name(&self) -> &'static str;

    /// A waker that makes [`wait`](Self::wait) return.
    fn doorbell(&self) -> Waker;

    /// Watches both directions, edge-triggered. What is ready already counts as an edge.
    fn register(&mut self, fd: BorrowedFd<'_>, token: u32) -> io::Result<()>;

    /// Stops watching a descriptor, and closes it.
    fn deregister(&mut self, fd: OwnedFd, token: u32);

    /// Waits once, and reports a bounded number of events. Being interrupted is not an error.
    fn wait(&mut self, timeout: Option<Duration>, report: impl FnMut(Ready)) -> io::Result<()>;

    /// A descriptor that becomes readable when there is something new to report.
    fn wait_fd(&mut self) -> io::Result<OwnedFd>;

    /// Reports what there is, so that the next event makes [`wait_fd`](Self::wait_fd) readable. Returns `false` if there
    /// may be more.
    fn prepare_wait(&mut self, mut report: impl FnMut(Ready)) -> io::Result<bool> {
        let mut is_empty = true;
        self.wait(Some(Duration::ZERO), |ready| (is_empty = false, report(ready)).1).map(|()| is_empty)
    }

    /// Registers a TCP socket that no one else has. It need not be watched until one of the next two methods says so.
    fn register_connection(&mut self, fd: BorrowedFd<'_>, token: u32) -> io::Result<()> {
        self.register(fd, token)
    }

    /// That socket is connected, and is to be reported when it is readable.
    fn await_data(&mut self, _token: u32) {}

    /// A write or a connect would block, and the descriptor is to be reported when it is writable.
    fn await_room(&mut self, _fd: BorrowedFd<'_>, _token: u32) {}

    /// Someone else is getting the descriptor too, so its data has to stay with the kernel until it is read.
    fn share(&mut self, _token: u32) {}

    /// Hands out what the poller has received, or else calls `read`, which asks the kernel.
    #[inline]
    fn receive(
        &mut self,
        _token: u32,
        buffer: Buffer<'_>,
        read: impl FnOnce(Buffer<'_>) -> io::Result<(usize, Left)>,
    ) -> io::Result<(usize, Left)> {
        read(buffer)
    }

    /// Sends to several connections in one system call, in order and without waiting. A write that it leaves alone keeps
    /// `None` as its result, and is then sent in the usual way.
    fn send_all(&mut self, _writes: &mut dyn Iterator<Item = Outgoing<'_>>, _results: &mut [Sent]) {}
}

/// A connection, and the bytes for it.
pub type Outgoing<'a> = (BorrowedFd<'a>, &'a [u8]);

/// How many bytes the kernel has taken, or the number of its error.
pub type Sent = Option<Result<usize, i32>>;

/// An event of a [`Poller`]. A hint that turns out wrong is harmless, and a token may come more than once.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Ready {
    pub(crate) token: u32,
    pub(crate) readiness: Readiness,
    pub(crate) only_data: bool,
}

impl Ready {
    /// News of the token that was given to [`Poller::register`]. So far it is ready for nothing.
    #[inline]
    pub fn new(token: u32) -> Self {
        Self { token, readiness: Readiness::default(), only_data: false }
    }

    /// A read would not wait, perhaps because it would fail.
    #[inline]
    pub fn readable(self, readable: bool) -> Self {
        Self { readiness: Readiness { readable, ..self.readiness }, ..self }
    }

    /// A write would not wait, perhaps because it would fail.
    #[inline]
    pub fn writable(self, writable: bool) -> Self {
        Self { readiness: Readiness { writable, ..self.readiness }, ..self }
    }

    /// The poller is sure that only plain data is waiting, with no end of stream or error behind it. A short read then
    /// proves that the socket is drained, which saves a system call.
    #[inline]
    pub fn only_data(self, only_data: bool) -> Self {
        Self { only_data, ..self }
    }
}

/// For a `queue` whose own wait counts whole milliseconds: sleeps through a shorter time, and gives what to wait for there.
/// A longer time is cut short, so that its last part comes here again.
#[doc(hidden)]
#[inline]
pub fn in_whole_millis(queue: BorrowedFd<'_>, timeout: Option<Duration>) -> Option<Duration> {
    let whole = Duration::new(timeout?.as_secs(), timeout?.subsec_millis() * 1_000_000);
    if whole.is_zero() && timeout != Some(whole) {
        // The wait that follows meets any lasting error.
        _ = poll(&mut [PollFd::new(&queue, PollFlags::IN)], Timespec::try_from(timeout?).ok().as_ref());
    }
    Some(whole)
}
