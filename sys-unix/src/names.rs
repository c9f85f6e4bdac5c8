//! The system's resolver.

use dns_lookup::{AddrInfoHints, LookupErrorKind, SockType, getaddrinfo};
use phaseloop_scheduler::NameService;
use std::io;
use std::net::SocketAddr;

pub(crate) struct SystemNames;

impl NameService for SystemNames {
    fn look_up(&self, host: &str, port: u16) -> io::Result<Vec<SocketAddr>> {
        let hints = AddrInfoHints { socktype: SockType::Stream.into(), ..AddrInfoHints::default() };
        let found = getaddrinfo(Some(host), None, Some(hints)).map_err(|error| match error.kind() {
            LookupErrorKind::System | LookupErrorKind::IO => error.into(),
            LookupErrorKind::Again => io::Error::new(io::ErrorKind::ResourceBusy, io::Error::from(error)),
            LookupErrorKind::Memory => io::Error::new(io::ErrorKind::OutOfMemory, io::Error::from(error)),
            LookupErrorKind::Fail => io::Error::other(io::Error::from(error)),
            _ => io::Error::new(io::ErrorKind::NotFound, io::Error::from(error)),
        })?;
        let with_port = |mut address: SocketAddr| (address.set_port(port), address).1;
        Ok(found.flatten().map(|entry| with_port(entry.sockaddr)).collect())
    }
}
