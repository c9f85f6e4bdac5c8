//! Settings that sockets share.

use super::{TcpListener, TcpStream, UdpSocket};
use crate::handle::Registration;
use phaseloop_core::internal::invalid;
use phaseloop_scheduler::{Endpoint, SocketOption, SocketQuery};
use std::io;
use std::net::SocketAddr;

impl Registration {
    pub(super) fn set_option(&self, option: SocketOption) -> io::Result<()> {
        self.on_socket(|sockets, io| sockets.set_option(io, option))
    }

    pub(super) fn option<T: TryFrom<u64>>(&self, query: SocketQuery) -> io::Result<T> {
        let value = self.on_socket(|sockets, io| sockets.option(io, query))?;
        value.try_into().map_err(|_| invalid(format!("the backend gave {value} for {query:?}")))
    }
}

pub(super) fn ip_address(endpoint: Endpoint) -> io::Result<SocketAddr> {
    if let Endpoint::Ip(address) = endpoint {
        Ok(address)
    } else {
        Err(invalid(format!("{endpoint} is not an IP address")))
    }
}

macro_rules! ip_socket {
    ($($type:ty),*) => {$(
        impl $type {
            /// The address of this end.
            pub fn local_addr(&self) -> io::Result<SocketAddr> {
                ip_address(self.registration().local_addr()?)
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
