//! Readiness of a descriptor that someone else reads or writes.

use super::descriptor::adopt;
use crate::feed::{Feed, FeedKind, Taker};
use crate::handle::Handle;
use futures_core::Stream;
use phaseloop_core::internal::{Core, Handler, Local, current};
use phaseloop_scheduler::{Direction, IoId, Readiness, Role, Site};
use std::os::fd::{AsFd, BorrowedFd};
use std::pin::Pin;
use std::task::{Context, Poll};
use std::{fmt, io};

type Watching = Handle<Feed<Direction>>;

impl FeedKind for Direction {
    type Item = ();

    const NAME: &'static str = "watch";

    fn take(&self, core: &Core, io: IoId) -> io::Result<()> {
        core.scheduler().descriptors()?.check_ready(io, *self)
    }

    fn has_items_when(&self, news: Readiness) -> bool {
        if *self == Self::Read { news.readable } else { news.writable }
    }
}

/// Tells when a descriptor can be read or written, like `uv_poll_t`: for an eventfd, inotify, a device or a C library.
///
/// It is level-triggered: it reports once a turn for as long as a call would not wait, which includes a hang-up and an
/// error. Readiness can be gone by the time it is reported, so the descriptor should be non-blocking.
///
/// It holds the loop while it has a callback or is awaited. It keeps a duplicate of the descriptor until it is closed,
/// or left with neither a handle nor a callback.
#[derive(Clone)]
pub struct Watch(Local<Taker<Direction>>);

impl Watch {
    /// Watches for reading. What is always ready, such as a regular file or `/dev/null`, is refused with `Unsupported`.
    #[track_caller]
    pub fn readable(fd: impl AsFd) -> io::Result<Self> {
        Self::new(fd.as_fd(), Direction::Read)
    }

    /// Watches for writing, and refuses the same.
    #[track_caller]
    pub fn writable(fd: impl AsFd) -> io::Result<Self> {
        Self::new(fd.as_fd(), Direction::Write)
    }

    #[track_caller]
    fn new(fd: BorrowedFd<'_>, direction: Direction) -> io::Result<Self> {
        let core = current("Watch");
        let io = adopt(&core, fd.try_clone_to_owned()?, Role::Watch)?;
        Ok(Self(Taker::of(&Watching::open_feed(&core, io, Site::caller(), 1, direction))))
    }

    /// Calls `f` in each poll phase in which the descriptor is ready. It replaces the previous callback.
    #[track_caller]
    pub fn on_ready(&self, mut f: impl FnMut(&Self, io::Result<()>) + 'static) {
        self.0.feed.set_item_callback(Handler::new(move |watching: &Watching, item: io::Result<()>| {
            f(&Self(Taker::of(watching)), item);
        }));
    }

    /// Waits until the descriptor is ready. Cancelling this loses nothing.
    pub async fn ready(&self) -> io::Result<()> {
        Taker::next(&self.0).await
    }

    /// Stops reporting for now.
    pub fn pause(&self) {
        self.0.feed.pause_items(true);
    }

    /// Undoes [`pause`](Self::pause).
    pub fn resume(&self) {
        self.0.feed.pause_items(false);
    }

    /// Stops for good, and closes the duplicate.
    pub fn close(&self) {
        self.0.feed.close_feed();
    }

    /// Sets whether watching holds the loop, as it does at first.
    pub fn set_ref(&self, referenced: bool) {
        self.0.feed.set_feed_ref(referenced);
    }

    /// Whether watching holds the loop.
    pub fn has_ref(&self) -> bool {
        self.0.feed.has_feed_ref()
    }
}

impl Stream for Watch {
    type Item = io::Result<()>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.0.poll_next(cx)
    }
}

impl fmt::Debug for Watch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.get().map_or(Ok(()), |taker| taker.feed.registration.describe(f, "Watch"))
    }
}
