//! What is particular to TCP.

use super::lookup::local_address;
use super::options::ip_address;
use super::{BindOptions, ToAddress, connect};
use crate::stream::{ByteStream, Listener};
use phaseloop_core::Request;
use phaseloop_core::internal::{Core, current, during};
use phaseloop_scheduler::{Endpoint, Site, SocketOption, SocketQuery};
use std::io;
use std::net::SocketAddr;
use std::time::Duration;

/// Marks a [`ByteStream`] or a [`Listener`] as TCP.
#[derive(Debug)]
pub enum Tcp {}

/// A TCP connection. [`ByteStream`] describes how it behaves.
pub type TcpStream = ByteStream<Tcp>;

/// A TCP server socket. [`Listener`] describes how it behaves.
pub type TcpListener = Listener<Tcp>;

impl TcpStream {
    /// Opens a connection. Both success and refusal are reported in the poll phase.
    ///
    /// A host name is looked up, and its addresses are tried in turn, IPv4 and IPv6 alternately. One that has not
    /// answered in 250 ms gets the next beside it, and the first to connect wins. Cancelling this closes the sockets.
    #[track_caller]
    pub fn connect(address: impl ToAddress) -> Request<Self> {
        Self::start(address, None)
    }

    /// Like [`connect`](Self::connect), from a local address of your choice.
    #[track_caller]
    pub fn connect_from(local: SocketAddr, address: impl ToAddress) -> Request<Self> {
        Self::start(address, Some(local))
    }

    #[track_caller]
    fn start(to: impl ToAddress, from: Option<SocketAddr>) -> Request<Self> {
        let (core, site) = (current("TcpStream::connect"), Site::caller());
        match to.to_target() {
            Ok(target) => connect::to_target(&core, site, target, from),
            Err(error) => Request::failed(core.id(), site, error),
        }
    }

    /// The address of the other end. It fails once the stream has closed, so ask early for a close callback.
    pub fn peer_addr(&self) -> io::Result<SocketAddr> {
        ip_address(self.registration().peer_addr()?)
    }

    /// Sets `TCP_NODELAY`, so that small writes leave at once.
    pub fn set_nodelay(&self, nodelay: bool) -> io::Result<()> {
        self.registration().set_option(SocketOption::NoDelay(nodelay))
    }

    /// Whether `TCP_NODELAY` is set.
    pub fn nodelay(&self) -> io::Result<bool> {
        Ok(self.registration().option::<u64>(SocketQuery::NoDelay)? != 0)
    }

    /// Probes a connection that has been idle for this long, rounded up to whole seconds. `None` turns that off.
    pub fn set_keepalive(&self, idle: Option<Duration>) -> io::Result<()> {
        let round_up = |idle: Duration| idle.as_secs().saturating_add((idle.subsec_nanos() > 0).into()).max(1);
        self.registration().set_option(SocketOption::KeepAlive(idle.map(round_up).map(Duration::from_secs)))
    }

    /// Like [`destroy`](Self::destroy), but the peer sees a reset and not an end.
    pub fn reset(&self) -> io::Result<()> {
        self.registration().set_option(SocketOption::ResetOnClose).map(|()| self.destroy())
    }
}

impl TcpListener {
    /// Binds and listens. Port 0 picks a free one. A host name blocks the loop while it is looked up, and its first
    /// address is used.
    #[track_caller]
    pub fn bind(address: impl ToAddress) -> io::Result<Self> {
        Self::bind_with(address, &BindOptions::new())
    }

    /// Like [`bind`](Self::bind), with other settings than the default ones.
    #[track_caller]
    pub fn bind_with(address: impl ToAddress, options: &BindOptions) -> io::Result<Self> {
        let core = current("TcpListener::bind");
        Self::listen(&core, &Endpoint::Ip(local_address(&core, address)?), options)
    }
}

impl<Kind: 'static> Listener<Kind> {
    #[track_caller]
    pub(crate) fn listen(core: &Core, on: &Endpoint, options: &BindOptions) -> io::Result<Self> {
        let site = Site::caller();
        let bound = core.scheduler().sockets().and_then(|sockets| sockets.listen(on, options, site));
        let io = bound.map_err(|error| during(format_args!("listen on {on}"), error))?;
        Ok(Self::open(core, io, site))
    }
}
