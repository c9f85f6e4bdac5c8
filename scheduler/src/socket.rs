//! Sockets, their addresses and their settings.

use crate::call::{Call, Label};
use crate::id::{IoId, OpId};
use crate::site::Site;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;
use std::{fmt, io};

/// The part of a backend that opens sockets and finds addresses. Only [`block_on_lookup`](Self::block_on_lookup) waits.
///
/// The bytes of a connection go through [`Streams`](crate::Streams). A `site` is the user's line, for a simulator's reports.
pub trait Sockets {
    /// Binds a stream socket and listens on it. Closing it removes the file of a path.
    fn listen(&mut self, on: &Endpoint, options: &BindOptions, site: Site) -> io::Result<IoId>;

    /// Takes one connection from a listener that is readable.
    fn accept(&mut self, listener: IoId) -> io::Result<IoId>;

    /// Starts to connect, and reports the socket as writable once that has ended either way. A path that cannot be
    /// reached fails here.
    fn connect(&mut self, to: &Endpoint, from: Option<SocketAddr>, site: Site) -> io::Result<IoId>;

    /// How the connect has ended. After `Ok` the socket counts as new, so data that it has is reported.
    fn finish_connect(&mut self, io: IoId) -> io::Result<()>;

    /// Makes two Unix stream sockets that are connected to each other.
    fn pair(&mut self) -> io::Result<[IoId; 2]>;

    /// Binds a UDP socket.
    fn bind_udp(&mut self, address: SocketAddr, options: &BindOptions) -> io::Result<IoId>;

    /// Sets or clears the one peer of a UDP socket.
    fn connect_udp(&mut self, io: IoId, peer: Option<SocketAddr>) -> io::Result<()>;

    /// Sends a whole datagram. Without an address it goes to the peer.
    fn send_to(&mut self, io: IoId, data: &[u8], to: Option<SocketAddr>) -> io::Result<()>;

    /// Puts one datagram in an empty `chunk` that has room for any, and gives its sender.
    fn receive_from(&mut self, io: IoId, chunk: &mut Vec<u8>) -> io::Result<SocketAddr>;

    /// A socket's own address.
    fn local_addr(&mut self, io: IoId) -> io::Result<Endpoint>;

    /// The address of a socket's peer.
    fn peer_addr(&mut self, io: IoId) -> io::Result<Endpoint>;

    /// Changes a setting.
    fn set_option(&mut self, io: IoId, option: SocketOption) -> io::Result<()>;

    /// Reads a setting.
    fn option(&mut self, io: IoId, query: SocketQuery) -> io::Result<u64>;

    /// Runs `lookup` away from the loop, and then reports [`Event::Finished`](crate::Event::Finished).
    fn start_lookup(&mut self, id: OpId, lookup: Lookup, label: Label) -> io::Result<()>;

    /// Runs `lookup` before it returns.
    fn block_on_lookup(&mut self, lookup: Lookup) -> io::Result<()>;
}

/// One use of a [`NameService`]. It may run the user's own resolver instead.
pub type Lookup = Call<dyn NameService>;

/// Finds the addresses of hosts.
pub trait NameService: Send + Sync {
    /// The addresses, best first. It fails with `NotFound` for a name that does not exist, and with `ResourceBusy` if
    /// asking again later may work.
    fn look_up(&self, host: &str, port: u16) -> io::Result<Vec<SocketAddr>>;

    /// The name of the host that has an address. It fails in the same ways.
    fn host_name(&self, ip: IpAddr) -> io::Result<String>;

    /// The name of the TCP service that has a port, or else the port's number.
    fn service_name(&self, port: u16) -> io::Result<String> {
        Ok(port.to_string())
    }
}

/// Where a socket is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Endpoint {
    /// An IP address and a port.
    Ip(SocketAddr),
    /// The path of a Unix socket. It is empty for one with no name, and an abstract name starts with a zero byte.
    Path(PathBuf),
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ip(address) => address.fmt(f),
            Self::Path(path) => write!(f, "{path:?}"),
        }
    }
}

/// A setting of a socket. Those of the IP layer apply to whichever version the socket has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SocketOption {
    /// `TCP_NODELAY`.
    NoDelay(bool),
    /// `SO_KEEPALIVE`, with the idle time before the first probe in whole seconds.
    KeepAlive(Option<Duration>),
    /// `SO_LINGER` with no time, so that closing resets the connection.
    ResetOnClose,
    /// `SO_RCVBUF`.
    ReceiveBuffer(usize),
    /// `SO_SNDBUF`.
    SendBuffer(usize),
    /// `IP_TTL`.
    Ttl(u8),
    /// `SO_BROADCAST`.
    Broadcast(bool),
    /// `IP_MULTICAST_LOOP`.
    MulticastLoop(bool),
    /// `IP_MULTICAST_TTL`.
    MulticastTtl(u8),
    /// `IP_MULTICAST_IF`.
    MulticastInterfaceV4(Ipv4Addr),
    /// `IPV6_MULTICAST_IF`.
    MulticastInterfaceV6(u32),
    /// Joins a group on an interface.
    JoinV4(Ipv4Addr, Ipv4Addr),
    /// Leaves it.
    LeaveV4(Ipv4Addr, Ipv4Addr),
    /// Joins a group on the interface with this index.
    JoinV6(Ipv6Addr, u32),
    /// Leaves it.
    LeaveV6(Ipv6Addr, u32),
    /// Joins a group on an interface, for one sender: the sender, the group and the interface.
    JoinSourceV4(Ipv4Addr, Ipv4Addr, Ipv4Addr),
    /// Leaves it.
    LeaveSourceV4(Ipv4Addr, Ipv4Addr, Ipv4Addr),
    /// The same, on the interface with this index.
    JoinSourceV6(Ipv6Addr, Ipv6Addr, u32),
    /// Leaves it.
    LeaveSourceV6(Ipv6Addr, Ipv6Addr, u32),
}

/// A [`SocketOption`] that can be read back. Off is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is named after its option")]
pub enum SocketQuery {
    NoDelay,
    ReceiveBuffer,
    SendBuffer,
    Ttl,
    Broadcast,
}

/// The settings that have to be made before a socket is bound.
///
/// Start from [`new`](Self::new), and give it to `TcpListener::bind_with` or `UdpSocket::bind_with`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[must_use]
pub struct BindOptions {
    /// As set by [`reuse_address`](Self::reuse_address()).
    pub reuse_address: Option<bool>,
    /// As set by [`reuse_port`](Self::reuse_port()).
    pub reuse_port: bool,
    /// As set by [`only_v6`](Self::only_v6()).
    pub only_v6: bool,
    /// As set by [`backlog`](Self::backlog()).
    pub backlog: Option<u32>,
}

impl BindOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// `SO_REUSEADDR`. It is on for TCP, so that a server can restart at once, and off for UDP.
    pub fn reuse_address(self, reuse: bool) -> Self {
        Self { reuse_address: Some(reuse), ..self }
    }

    /// `SO_REUSEPORT`: several sockets may bind one port. Linux and FreeBSD spread the traffic over them.
    pub fn reuse_port(self, reuse_port: bool) -> Self {
        Self { reuse_port, ..self }
    }

    /// `IPV6_V6ONLY`. It is off, so that `[::]` also takes IPv4.
    pub fn only_v6(self, only_v6: bool) -> Self {
        Self { only_v6, ..self }
    }

    /// How many connections may wait to be accepted. The default, and the limit, is the system's maximum.
    pub fn backlog(self, connections: u32) -> Self {
        Self { backlog: Some(connections), ..self }
    }
}
