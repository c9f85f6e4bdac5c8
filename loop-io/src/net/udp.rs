//! A UDP socket's two faces.

use super::lookup::local_address;
use super::options::ip_address;
use super::udp_queue::{DATAGRAMS_PER_TURN, Datagrams, Socket};
use super::{BindOptions, ToAddress};
use crate::feed::Taker;
use crate::handle::Registration;
use crate::layer::Layer;
use futures_core::Stream;
use phaseloop_core::Request;
use phaseloop_core::internal::{Core, Handler, Local, current, during};
use phaseloop_scheduler::{IoId, Site, SocketOption, SocketQuery};
use std::net::SocketAddr;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::{fmt, io};

/// A UDP socket. As a [`Stream`] it yields datagrams and their senders until it is closed.
///
/// It receives, and holds the loop, while it has a [callback](Self::on_message) or a task waits for it,
/// up to 32 datagrams a turn. A datagram is never cut short. An error, such as a peer's refusal of an earlier datagram,
/// is reported in place of one, and the socket carries on.
///
/// Clones share the socket. One that is left with neither a handle nor a callback sends what is queued and closes.
#[derive(Clone)]
pub struct UdpSocket(Local<Taker<Datagrams>>);

impl UdpSocket {
    /// Binds a socket. Port 0 picks a free one. A host name blocks the loop while it is looked up.
    #[track_caller]
    pub fn bind(address: impl ToAddress) -> io::Result<Self> {
        Self::bind_with(address, &BindOptions::new())
    }

    /// Like [`bind`](Self::bind), with other settings than the default ones.
    #[track_caller]
    pub fn bind_with(address: impl ToAddress, options: &BindOptions) -> io::Result<Self> {
        let core = current("UdpSocket::bind");
        let address = local_address(&core, address)?;
        let bound = core.scheduler().sockets().and_then(|sockets| sockets.bind_udp(address, options));
        let io = bound.map_err(|error| during(format_args!("bind {address}"), error))?;
        Ok(Self::open(&core, io, Site::caller()))
    }

    pub(crate) fn open(core: &Core, io: IoId, site: Site) -> Self {
        Self(Taker::of(&Socket::open_feed(core, io, site, DATAGRAMS_PER_TURN, Datagrams::default())))
    }

    pub(crate) fn registration(&self) -> &Registration {
        &self.0.feed.registration
    }

    /// Makes an IP address the only one that is received from, and the one that [`send`](Self::send) goes to.
    pub fn connect(&self, peer: impl ToAddress) -> io::Result<()> {
        let peer = peer.to_address()?;
        let connected = self.registration().on_socket(|sockets, io| sockets.connect_udp(io, Some(peer)));
        connected.map_err(|error| during(format_args!("connect to {peer}"), error))
    }

    /// Undoes [`connect`](Self::connect). The socket keeps its port.
    pub fn disconnect(&self) -> io::Result<()> {
        self.registration().on_socket(|sockets, io| sockets.connect_udp(io, None))
    }

    /// The address that it is connected to.
    pub fn peer_addr(&self) -> io::Result<SocketAddr> {
        ip_address(self.registration().peer_addr()?)
    }

    /// Calls `f` with each datagram and its sender, in the poll phase. It replaces the previous callback.
    #[track_caller]
    pub fn on_message(&self, mut f: impl FnMut(&Self, io::Result<(&[u8], SocketAddr)>) + 'static) {
        self.0.feed.set_item_callback(Handler::new(move |socket: &Socket, item: io::Result<(Vec<u8>, SocketAddr)>| {
            let this = Self(Taker::of(socket));
            match item {
                Ok(received) => this.with_datagram(received, |data, sender| f(&this, Ok((data, sender)))),
                Err(error) => f(&this, Err(error)),
            }
        }));
    }

    /// Waits for a datagram. Cancelling this loses none. Fails with `NotConnected` once the socket is closed.
    pub async fn recv_from(&self) -> io::Result<(Vec<u8>, SocketAddr)> {
        Ok(self.with_datagram(Taker::next(&self.0).await?, |data, sender| (data.to_vec(), sender)))
    }

    /// Like [`recv_from`](Self::recv_from), with no allocation: the datagram replaces the content of `buffer`.
    pub async fn recv_into(&self, buffer: &mut Vec<u8>) -> io::Result<SocketAddr> {
        Ok(self.with_datagram(Taker::next(&self.0).await?, |data, sender| (data.clone_into(buffer), sender).1))
    }

    fn with_datagram<T>(&self, (chunk, sender): (Vec<u8>, SocketAddr), f: impl FnOnce(&[u8], SocketAddr) -> T) -> T {
        let output = f(&chunk, sender);
        if let Some(core) = self.registration().owner.get() {
            Layer::of(&core).recycle(chunk);
        }
        output
    }

    /// Sends a datagram to an IP address. Sends leave, and are reported, in order.
    ///
    /// One that the kernel takes or refuses at once is reported by a tick. Any other is copied to a queue that has no
    /// limit, so wait for the request, or watch [`unsent`](Self::unsent). Cancelling the wait leaves it queued.
    #[track_caller]
    pub fn send_to(&self, data: &[u8], to: impl ToAddress) -> Request<()> {
        match to.to_address() {
            Ok(to) => self.0.feed.send(data, Some(to)),
            Err(error) => Request::failed(self.registration().owner, Site::caller(), error),
        }
    }

    /// Like [`send_to`](Self::send_to), to the address that it is connected to.
    pub fn send(&self, data: &[u8]) -> Request<()> {
        self.0.feed.send(data, None)
    }

    /// Sends a datagram now, or fails with `WouldBlock`.
    pub fn try_send_to(&self, data: &[u8], to: impl ToAddress) -> io::Result<()> {
        self.0.feed.try_send(data, Some(to.to_address()?))
    }

    /// Like [`try_send_to`](Self::try_send_to), to the address that it is connected to.
    pub fn try_send(&self, data: &[u8]) -> io::Result<()> {
        self.0.feed.try_send(data, None)
    }

    /// How many bytes are queued.
    pub fn unsent(&self) -> usize {
        self.0.feed.unsent()
    }

    /// Stops receiving for now. The kernel drops what does not fit its buffer.
    pub fn pause(&self) {
        self.0.feed.pause_items(true);
    }

    /// Undoes [`pause`](Self::pause).
    pub fn resume(&self) {
        self.0.feed.pause_items(false);
    }

    /// Closes the socket now. Each send that is still queued fails.
    pub fn close(&self) {
        self.0.feed.close_feed();
    }

    /// Sets whether receiving holds the loop, as it does at first.
    pub fn set_ref(&self, referenced: bool) {
        self.0.feed.set_feed_ref(referenced);
    }

    /// Whether receiving holds the loop.
    pub fn has_ref(&self) -> bool {
        self.0.feed.has_feed_ref()
    }

    /// Sets whether it may send to a broadcast address.
    pub fn set_broadcast(&self, allowed: bool) -> io::Result<()> {
        self.registration().set_option(SocketOption::Broadcast(allowed))
    }

    /// Whether it may send to a broadcast address.
    pub fn broadcast(&self) -> io::Result<bool> {
        Ok(self.registration().option::<u64>(SocketQuery::Broadcast)? != 0)
    }
}

impl Stream for UdpSocket {
    type Item = io::Result<(Vec<u8>, SocketAddr)>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.0.poll_next(cx).map_ok(|received| self.with_datagram(received, |data, sender| (data.to_vec(), sender)))
    }
}

impl fmt::Debug for UdpSocket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.get().map_or(Ok(()), |taker| taker.feed.registration.describe(f, "UdpSocket"))
    }
}
