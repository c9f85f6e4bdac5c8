//! Settings that sockets share.

use super::{TcpListener, TcpStream, UdpSocket};
use crate::error::invalid;
use crate::resource::Registration;
use crate::scheduler::{Control, SocketOption, SocketQuery};
use std::io;
use std::net::SocketAddr;

/// The settings that have to be made before a socket is bound.
///
/// Start from [`new`](Self::new), and give it to [`TcpListener::bind_with`] or [`UdpSocket::bind_with`].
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

impl Registration {
    pub(super) fn set_option(&self, option: SocketOption) -> io::Result<()> {
        self.control(|io| Control::SetOption(io, option))?.into_done()
    }

    pub(super) fn option<T: TryFrom<u64>>(&self, query: SocketQuery) -> io::Result<T> {
        let value = self.control(|io| Control::GetOption(io, query))?.into_number()?;
        value.try_into().map_err(|_| invalid(format!("the backend gave {value} for {query:?}")))
    }
}

macro_rules! ip_socket {
    ($($type:ty),*) => {$(
        impl $type {
            /// The address of this end.
            pub fn local_addr(&self) -> io::Result<SocketAddr> {
                self.registration().control(Control::LocalAddress)?.into_ip_address()
            }

            /// Sets how many hops a packet may travel.
            pub fn set_ttl(&self, hops: u8) -> io::Result<()> {
                self.registration().set_option(SocketOption::Ttl(hops))
            }

            /// How many hops a packet may travel.
            pub fn ttl(&self) -> io::Result<u8> {
                self.registration().option(SocketQuery::Ttl)
            }

            /// Asks for a kernel buffer of this size for receiving, at most 2³¹−1 bytes. The system has limits of its own.
            pub fn set_recv_buffer_size(&self, bytes: usize) -> io::Result<()> {
                self.registration().set_option(SocketOption::ReceiveBuffer(bytes))
            }

            /// The size of the kernel's buffer for receiving. Linux doubles what was asked for.
            pub fn recv_buffer_size(&self) -> io::Result<usize> {
                self.registration().option(SocketQuery::ReceiveBuffer)
            }

            /// Asks for a kernel buffer of this size for sending, at most 2³¹−1 bytes. The system has limits of its own.
            pub fn set_send_buffer_size(&self, bytes: usize) -> io::Result<()> {
                self.registration().set_option(SocketOption::SendBuffer(bytes))
            }

            /// The size of the kernel's buffer for sending. Linux doubles what was asked for.
            pub fn send_buffer_size(&self) -> io::Result<usize> {
                self.registration().option(SocketQuery::SendBuffer)
            }
        }
    )*};
}

ip_socket!(TcpStream, TcpListener, UdpSocket);
