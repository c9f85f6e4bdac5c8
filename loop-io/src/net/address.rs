//! The ways to write a socket address.

use phaseloop_core::internal::invalid;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};

/// A host and a port: a [`SocketAddr`], a pair, or text such as `"127.0.0.1:80"`, `"[::1]:80"` or `"localhost:80"`.
pub trait ToAddress: sealed::Sealed {}

impl<T: sealed::Sealed + ?Sized> ToAddress for T {}

pub(super) mod sealed {
    use super::*;

    #[derive(Debug)]
    pub enum Target {
        Address(SocketAddr),
        Host(String, u16),
    }

    pub trait Sealed {
        fn to_target(&self) -> io::Result<Target>;

        /// For calls that cannot wait for a lookup.
        fn to_address(&self) -> io::Result<SocketAddr> {
            match self.to_target()? {
                Target::Address(address) => Ok(address),
                Target::Host(host, _) => {
                    Err(invalid(format!("{host:?} is not an IP address; use `net::lookup` first")))
                }
            }
        }
    }

    macro_rules! convertible {
        ($($type:ty),*) => {$(
            impl Sealed for $type {
                fn to_target(&self) -> io::Result<Target> {
                    Ok(Target::Address((*self).into()))
                }
            }
        )*};
    }

    convertible!(SocketAddr, SocketAddrV4, SocketAddrV6);
    convertible!((IpAddr, u16), (Ipv4Addr, u16), (Ipv6Addr, u16), ([u8; 4], u16));

    impl Sealed for str {
        fn to_target(&self) -> io::Result<Target> {
            if let Ok(address) = self.parse() {
                return Ok(Target::Address(address));
            }
            let (host, port) = self.split_once(':').unwrap_or_default();
            let malformed = |_| invalid(format!("{self:?} is not a host and a port, like localhost:80 or [::1]:80"));
            (host, port.parse().map_err(malformed)?).to_target()
        }
    }

    impl Sealed for String {
        fn to_target(&self) -> io::Result<Target> {
            self.as_str().to_target()
        }
    }

    impl Sealed for (&str, u16) {
        fn to_target(&self) -> io::Result<Target> {
            match (self.0.parse(), *self) {
                (Ok(ip), (_, port)) => Ok(Target::Address(SocketAddr::new(ip, port))),
                (_, (host, _)) if host.is_empty() || host.contains('\0') => {
                    Err(invalid(format!("{host:?} is not a host name")))
                }
                (_, (host, port)) => Ok(Target::Host(host.into(), port)),
            }
        }
    }

    impl Sealed for (String, u16) {
        fn to_target(&self) -> io::Result<Target> {
            (self.0.as_str(), self.1).to_target()
        }
    }

    impl<T: Sealed + ?Sized> Sealed for &T {
        fn to_target(&self) -> io::Result<Target> {
            (**self).to_target()
        }
    }
}
