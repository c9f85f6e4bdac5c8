//! The ways to write a socket address.

use crate::error::invalid;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};

/// An IP address and a port: a [`SocketAddr`], a pair, or text such as `"127.0.0.1:80"` or `"[::1]:80"`.
pub trait ToAddress: sealed::Sealed {}

impl<T: sealed::Sealed + ?Sized> ToAddress for T {}

pub(super) mod sealed {
    use super::*;

    pub trait Sealed {
        fn to_address(&self) -> io::Result<SocketAddr>;
    }

    macro_rules! convertible {
        ($($type:ty),*) => {$(
            impl Sealed for $type {
                fn to_address(&self) -> io::Result<SocketAddr> {
                    Ok((*self).into())
                }
            }
        )*};
    }

    convertible!(SocketAddr, SocketAddrV4, SocketAddrV6);
    convertible!((IpAddr, u16), (Ipv4Addr, u16), (Ipv6Addr, u16), ([u8; 4], u16));

    impl Sealed for str {
        fn to_address(&self) -> io::Result<SocketAddr> {
            self.parse().map_err(|_| invalid(format!("{self:?} is not an IP address and a port, like 127.0.0.1:80")))
        }
    }

    impl Sealed for String {
        fn to_address(&self) -> io::Result<SocketAddr> {
            self.as_str().to_address()
        }
    }

    impl Sealed for (&str, u16) {
        fn to_address(&self) -> io::Result<SocketAddr> {
            let (host, port) = *self;
            Ok(SocketAddr::new(host.parse().map_err(|_| invalid(format!("{host:?} is not an IP address")))?, port))
        }
    }

    impl<T: Sealed + ?Sized> Sealed for &T {
        fn to_address(&self) -> io::Result<SocketAddr> {
            (**self).to_address()
        }
    }
}
