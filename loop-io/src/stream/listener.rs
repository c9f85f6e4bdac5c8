//! A listener's two faces.

use super::ByteStream;
use crate::feed::{Feed, FeedKind, Taker};
use crate::handle::{Handle, Registration};
use crate::layer::Layer;
use futures_core::Stream;
use phaseloop_core::internal::{Core, Handler, Local};
use phaseloop_scheduler::{IoId, Site};
use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::{fmt, io};

type Listening = Handle<Feed<Connections>>;

struct Connections;

impl FeedKind for Connections {
    type Item = IoId;

    const NAME: &'static str = "listener";
    const ALWAYS_HOLDS: bool = true;

    fn take(&self, core: &Core, io: IoId) -> io::Result<IoId> {
        core.scheduler().sockets()?.accept(io)
    }
}

/// A socket that accepts connections, such as a [`TcpListener`](crate::net::TcpListener).
///
/// It holds the loop until it is closed. Clones share the socket, and one that is left with neither a handle nor a
/// callback closes. As a [`Stream`] it yields connections until then.
///
/// It takes a connection from the kernel only when a callback or a task is there for it. The rest wait in the backlog.
///
/// An error in accepting, such as running out of descriptors, is reported in place of a connection. The listener then
/// rests for 100 ms and carries on.
pub struct Listener<Kind> {
    taker: Local<Taker<Connections>>,
    kind: PhantomData<fn() -> Kind>,
}

impl<Kind: 'static> Listener<Kind> {
    pub(crate) fn open(core: &Core, io: IoId, site: Site) -> Self {
        Self::of(&Listening::open_feed(core, io, site, Layer::of(core).settings.accepts_per_turn, Connections))
    }

    pub(crate) fn registration(&self) -> &Registration {
        &self.taker.feed.registration
    }

    /// Calls `f` with each connection, in the poll phase. It replaces the previous callback.
    #[track_caller]
    pub fn on_connection(&self, mut f: impl FnMut(&Self, io::Result<ByteStream<Kind>>) + 'static) {
        self.taker.feed.set_item_callback(Handler::new(move |listening: &Listening, accepted: io::Result<IoId>| {
            let this = Self::of(listening);
            f(&this, this.stream_for(accepted));
        }));
    }

    /// Waits for a connection. Cancelling this loses none. Fails with `NotConnected` once the listener is closed.
    pub async fn accept(&self) -> io::Result<ByteStream<Kind>> {
        self.stream_for(Taker::next(&self.taker).await)
    }

    /// Stops listening, and frees the address before it returns. Connections that have been handed out stay open.
    pub fn close(&self) {
        self.taker.feed.close_feed();
    }

    /// Whether it has been closed.
    pub fn is_closed(&self) -> bool {
        !self.registration().is_open()
    }

    /// Stops accepting for now. Clients wait in the kernel's backlog.
    pub fn pause(&self) {
        self.taker.feed.pause_items(true);
    }

    /// Undoes [`pause`](Self::pause).
    pub fn resume(&self) {
        self.taker.feed.pause_items(false);
    }

    /// Sets whether the listener holds the loop, as it does at first.
    pub fn set_ref(&self, referenced: bool) {
        self.taker.feed.set_feed_ref(referenced);
    }

    /// Whether the listener holds the loop.
    pub fn has_ref(&self) -> bool {
        self.taker.feed.has_feed_ref()
    }

    fn stream_for(&self, accepted: io::Result<IoId>) -> io::Result<ByteStream<Kind>> {
        let registration = &self.taker.feed.registration;
        Ok(ByteStream::open(&*registration.owner.require()?, accepted?, registration.site))
    }
}

impl<Kind> Listener<Kind> {
    fn of(listening: &Listening) -> Self {
        Self { taker: Taker::of(listening), kind: PhantomData }
    }
}

impl<Kind: 'static> Stream for Listener<Kind> {
    type Item = io::Result<ByteStream<Kind>>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.taker.poll_next(cx).map(|next| next.map(|accepted| self.stream_for(accepted)))
    }
}

impl<Kind> Clone for Listener<Kind> {
    fn clone(&self) -> Self {
        Self::of(&self.taker.feed)
    }
}

impl<Kind> fmt::Debug for Listener<Kind> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.taker.get().map_or(Ok(()), |taker| taker.feed.registration.describe(f, "Listener"))
    }
}
