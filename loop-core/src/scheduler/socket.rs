//! Addresses and settings of sockets, and the lookup of names.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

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

/// A request for the addresses of a host.
#[derive(Debug)]
#[non_exhaustive]
pub struct Lookup {
    /// The name.
    pub host: String,
    /// The port to give each address.
    pub port: u16,
    /// What to ask in place of the system.
    pub resolver: Option<Resolver>,
}

/// The user's own way to find addresses. It may block.
#[derive(Clone)]
pub struct Resolver(Arc<ResolveFn>);

type ResolveFn = dyn Fn(&str) -> io::Result<Vec<IpAddr>> + Send + Sync;

impl Resolver {
    #[doc(hidden)]
    pub fn new(resolve: impl Fn(&str) -> io::Result<Vec<IpAddr>> + Send + Sync + 'static) -> Self {
        Self(Arc::new(resolve))
    }

    /// Calls it. It sees no loop, whichever thread this is, and a panic in it is an error.
    pub fn resolve(&self, host: &str, port: u16) -> io::Result<Vec<SocketAddr>> {
        let _scope = crate::run::current::Scope::enter(None);
        let found = catch_unwind(AssertUnwindSafe(|| (self.0)(host)));
        Ok(found
            .map_err(|_| io::Error::other("the resolver panicked"))??
            .into_iter()
            .map(|ip| SocketAddr::new(ip, port))
            .collect())
    }
}

impl fmt::Debug for Resolver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Resolver").finish_non_exhaustive()
    }
}
