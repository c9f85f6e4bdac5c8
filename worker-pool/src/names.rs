//! The system's resolver.

use dns_lookup::{AddrInfoHints, LookupError, LookupErrorKind, SockType, getaddrinfo, getnameinfo};
#[cfg(unix)]
use libc::{NI_NAMEREQD, NI_NUMERICHOST, NI_NUMERICSERV};
use phaseloop_scheduler::NameService;
use std::io;
use std::net::{IpAddr, SocketAddr};
#[cfg(windows)]
use windows_sys::Win32::Networking::WinSock::{NI_NAMEREQD, NI_NUMERICHOST, NI_NUMERICSERV};

/// Asks the system, and may block.
#[derive(Debug)]
pub struct SystemNames;

impl NameService for SystemNames {
    fn look_up(&self, host: &str, port: u16) -> io::Result<Vec<SocketAddr>> {
        let hints = AddrInfoHints { socktype: SockType::Stream.into(), ..AddrInfoHints::default() };
        let found = getaddrinfo(Some(host), None, Some(hints)).map_err(with_kind)?;
        let with_port = |mut address: SocketAddr| (address.set_port(port), address).1;
        Ok(found.flatten().map(|entry| with_port(entry.sockaddr)).collect())
    }

    fn host_name(&self, ip: IpAddr) -> io::Result<String> {
        Ok(getnameinfo(&(ip, 0).into(), (NI_NAMEREQD | NI_NUMERICSERV) as _).map_err(with_kind)?.0)
    }

    fn service_name(&self, port: u16) -> io::Result<String> {
        Ok(getnameinfo(&([0; 4], port).into(), NI_NUMERICHOST as _).map_err(with_kind)?.1)
    }
}

fn with_kind(error: LookupError) -> io::Error {
    let kind = match error.kind() {
        LookupErrorKind::System | LookupErrorKind::IO => return error.into(),
        LookupErrorKind::Again => io::ErrorKind::ResourceBusy,
        LookupErrorKind::Memory => io::ErrorKind::OutOfMemory,
        LookupErrorKind::Fail => io::ErrorKind::Other,
        _ => io::ErrorKind::NotFound,
    };
    io::Error::new(kind, io::Error::from(error))
}
