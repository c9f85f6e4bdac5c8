//! What is particular to TCP.

use super::ToAddress;
use crate::current;
use crate::error::during;
use crate::request::Request;
use crate::scheduler::{Control, Op, Reply, SocketOption};
use crate::stream::{ByteStream, Listener};
use std::io;
use std::net::SocketAddr;
use std::panic::Location;

/// Marks a [`ByteStream`] or a [`Listener`] as TCP.
#[derive(Debug)]
pub enum Tcp {}

/// A TCP connection. [`ByteStream`] describes how it behaves.
pub type TcpStream = ByteStream<Tcp>;

/// A TCP server socket. [`Listener`] describes how it behaves.
pub type TcpListener = Listener<Tcp>;

impl TcpStream {
    /// Opens a connection. Both success and refusal are reported in the poll phase.
    #[track_caller]
    pub fn connect(address: impl ToAddress) -> Request<Self> {
        let (core, site) = (current::get("TcpStream::connect"), Location::caller());
        match address.to_address() {
            Err(error) => Request::failed(core.id, site, error),
            Ok(address) => Request::submit(&core, site, Op::Connect(address), move |result| {
                let io =
                    result.and_then(Reply::into_io).map_err(|e| during(format_args!("connect to {address}"), e))?;
                Ok(Self::open(&current::get("a request"), io, site))
            }),
        }
    }

    /// The address of this end.
    pub fn local_addr(&self) -> io::Result<SocketAddr> {
        self.control(Control::LocalAddress)?.into_address()
    }

    /// The address of the other end.
    pub fn peer_addr(&self) -> io::Result<SocketAddr> {
        self.control(Control::PeerAddress)?.into_address()
    }

    /// Sets `TCP_NODELAY`, so that small writes leave at once.
    pub fn set_nodelay(&self, nodelay: bool) -> io::Result<()> {
        self.control(|io| Control::SetOption(io, SocketOption::NoDelay(nodelay)))?.into_done()
    }
}

impl TcpListener {
    /// Binds and listens, with `SO_REUSEADDR` and the largest backlog that the system allows. Port 0 picks a free one.
    #[track_caller]
    pub fn bind(address: impl ToAddress) -> io::Result<Self> {
        let (core, address) = (current::get("TcpListener::bind"), address.to_address()?);
        let bound = core.scheduler().control(Control::Listen(&address));
        let io = bound.and_then(Reply::into_io).map_err(|error| during(format_args!("listen on {address}"), error))?;
        Ok(Self::open(&core, io, Location::caller()))
    }

    /// The address that the listener is bound to.
    pub fn local_addr(&self) -> io::Result<SocketAddr> {
        self.control(Control::LocalAddress)?.into_address()
    }
}
