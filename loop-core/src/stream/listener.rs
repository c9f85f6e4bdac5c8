//! A listener's two faces.

use super::ByteStream;
use crate::diagnostics::Site;
use crate::error::loop_is_gone;
use crate::queues::callback::Sited;
use crate::resource::feed::{Feed, Source};
use crate::resource::{Handle, Registration};
use crate::run::config::Config;
use crate::run::state::Core;
use crate::scheduler::{IoId, Op, Reply};
use futures_core::Stream;
use std::future::poll_fn;
use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::{fmt, io};

type Listening = Handle<Feed<Connections>>;

struct Connections;

impl Source for Connections {
    const NAME: &'static str = "listener";
    const ALWAYS_HOLDS: bool = true;

    fn op(&self, io: IoId, config: &Config) -> Op {
        Op::Accept { io, per_turn: config.accepts_per_turn }
    }

    fn read_ahead(config: &Config) -> u32 {
        config.accepts_per_turn
    }
}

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
        Self::of(Listening::open_feed(core, io, site, Connections))
    }

    pub(crate) fn registration(&self) -> &Registration {
        &self.listening.registration
    }

    /// Calls `f` with each connection, in the poll phase. It replaces the previous callback.
    #[track_caller]
    pub fn on_connection(&self, mut f: impl FnMut(&Self, io::Result<ByteStream<Kind>>) + 'static) {
        self.listening.set_item_callback(Sited::new(move |listening: &Listening, accepted: io::Result<Reply>| {
            let this = Self::of(listening.clone());
            f(&this, this.stream_for(accepted));
        }));
    }

    /// Waits for a connection. Cancelling this loses none. Fails with `NotConnected` once the listener is closed.
    pub async fn accept(&self) -> io::Result<ByteStream<Kind>> {
        self.stream_for(poll_fn(|cx| self.listening.poll_item(cx)).await)
    }

    /// Stops listening, and frees the address before it returns. Connections that have been handed out stay open.
    pub fn close(&self) {
        self.listening.close_feed();
    }

    /// Stops accepting for now. Clients wait in the kernel's backlog.
    pub fn pause(&self) {
        self.listening.pause_items(true);
    }

    /// Undoes [`pause`](Self::pause).
    pub fn resume(&self) {
        self.listening.pause_items(false);
    }

    /// Sets whether the listener holds the loop, as it does at first.
    pub fn set_ref(&self, referenced: bool) {
        self.listening.set_feed_ref(referenced);
    }

    /// Whether the listener holds the loop.
    pub fn has_ref(&self) -> bool {
        self.listening.has_feed_ref()
    }

    fn stream_for(&self, accepted: io::Result<Reply>) -> io::Result<ByteStream<Kind>> {
        let registration = &self.listening.registration;
        Ok(ByteStream::open(
            &*registration.owner.get().ok_or_else(loop_is_gone)?,
            accepted?.into_io()?,
            registration.site,
        ))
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
        self.listening.poll_next_item(cx).map(|next| next.map(|accepted| self.stream_for(accepted)))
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
