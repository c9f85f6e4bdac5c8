//! A listener's two faces.

use super::ByteStream;
use super::acceptor::Listening;
use crate::callback::{Site, Sited};
use crate::error::loop_is_gone;
use crate::scheduler::{Control, IoId, Reply};
use crate::state::Core;
use crate::task::budgeted;
use futures_core::Stream;
use std::future::poll_fn;
use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::{fmt, io};

/// A socket that accepts connections, such as a [`TcpListener`](crate::net::TcpListener).
///
/// It holds the loop until it is closed. Clones share the socket, and one that is left with neither a handle nor a
/// callback closes. As a [`Stream`] it yields connections until then.
///
/// An error in accepting, such as running out of descriptors, is reported in place of a connection. The listener then
/// rests for 100 ms and carries on.
pub struct Listener<Kind> {
    listening: Listening,
    kind: PhantomData<fn() -> Kind>,
}

impl<Kind: 'static> Listener<Kind> {
    pub(crate) fn open(core: &Core, io: IoId, site: Site) -> Self {
        Self::of(Listening::open(core, io, site))
    }

    pub(crate) fn control<'a>(&self, request: impl FnOnce(IoId) -> Control<'a>) -> io::Result<Reply> {
        self.listening.registration.control(request)
    }

    /// Calls `f` with each connection, in the poll phase. It replaces the previous callback.
    #[track_caller]
    pub fn on_connection(&self, mut f: impl FnMut(&Self, io::Result<ByteStream<Kind>>) + 'static) {
        self.listening.set_callback(Sited::new(move |listening: &Listening, accepted: io::Result<IoId>| {
            let this = Self::of(listening.clone());
            f(&this, this.stream_for(accepted));
        }));
    }

    /// Waits for a connection. Cancelling this loses none. Fails with `NotConnected` once the listener is closed.
    pub async fn accept(&self) -> io::Result<ByteStream<Kind>> {
        poll_fn(|cx| self.poll_accept(cx)).await
    }

    /// Stops listening, and frees the address before it returns. Connections that have been handed out stay open.
    pub fn close(&self) {
        if let Some(core) = self.listening.registration.core() {
            self.listening.close(&core);
        }
    }

    /// Sets whether the listener holds the loop, as it does at first.
    pub fn set_ref(&self, referenced: bool) {
        self.listening.set_ref(referenced);
    }

    /// Whether the listener holds the loop.
    pub fn has_ref(&self) -> bool {
        self.listening.has_ref()
    }

    fn poll_accept(&self, cx: &mut Context<'_>) -> Poll<io::Result<ByteStream<Kind>>> {
        budgeted(cx, |cx| self.listening.poll_accept(cx)).map(|accepted| self.stream_for(accepted))
    }

    fn stream_for(&self, accepted: io::Result<IoId>) -> io::Result<ByteStream<Kind>> {
        let registration = &self.listening.registration;
        Ok(ByteStream::open(&*registration.owner.get().ok_or_else(loop_is_gone)?, accepted?, registration.site))
    }
}

impl<Kind> Listener<Kind> {
    fn of(listening: Listening) -> Self {
        Self { listening, kind: PhantomData }
    }
}

impl<Kind: 'static> Stream for Listener<Kind> {
    type Item = io::Result<ByteStream<Kind>>;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        if self.listening.registration.is_open() { self.poll_accept(cx).map(Some) } else { Poll::Ready(None) }
    }
}

impl<Kind> Clone for Listener<Kind> {
    fn clone(&self) -> Self {
        Self::of(self.listening.clone())
    }
}

impl<Kind> fmt::Debug for Listener<Kind> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.listening.registration.describe(f, "Listener")
    }
}
