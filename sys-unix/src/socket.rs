//! Socket calls that do not wait for a peer.
//!
//! Every socket that is made here is non-blocking and closed on `exec`, and no write to one raises `SIGPIPE`.

use crate::fork::Process;
use crate::{invalid, uninterrupted};
use phaseloop_scheduler::{BindOptions, Endpoint, unsupported};
use rustix::buffer::spare_capacity;
use rustix::net::{RecvFlags, SendFlags, recvfrom, send, sendto};
use socket2::{Domain, SockAddr, SockRef, Socket, Type};
use std::ffi::OsStr;
use std::io::{self, IoSlice, Write};
use std::net::{Shutdown, SocketAddr};
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// Apple has no `MSG_NOSIGNAL` for writes; there socket2 sets `SO_NOSIGPIPE` on each socket.
pub(crate) const SEND_FLAGS: i32 =
    libc::MSG_DONTWAIT | if cfg!(target_vendor = "apple") { 0 } else { libc::MSG_NOSIGNAL };

/// `IOV_MAX` on every supported system. A vectored write may be short, so it is no loss to leave out the rest.
const MOST_SLICES: usize = 1024;

/// Copying this little costs less than the kernel's handling of a vector.
const GATHER_UP_TO: usize = 512;

/// A stream socket that is ready to connect, and the address to connect it to.
pub(crate) fn for_connecting(to: &Endpoint, from: Option<SocketAddr>) -> io::Result<(Socket, SockAddr)> {
    let address = native_address(to)?;
    let socket = open(address.domain(), Type::STREAM)?;
    from.map_or(Ok(()), |from| socket.bind(&from.into()))?;
    Ok((socket, address))
}

/// Fails with `EINPROGRESS` if it has to be waited for.
pub(crate) fn connect(socket: &Socket, address: &SockAddr) -> io::Result<()> {
    // An attempt that was interrupted may have carried on.
    uninterrupted(|| socket.connect(address)).or_else(|error| match error.raw_os_error() {
        Some(libc::EISCONN) => Ok(()),
        Some(libc::EALREADY) => Err(io::Error::from_raw_os_error(libc::EINPROGRESS)),
        _ => Err(error),
    })
}

fn open(domain: Domain, kind: Type) -> io::Result<Socket> {
    let socket = Socket::new(domain, kind, None)?;
    socket.set_nonblocking(true)?;
    Ok(socket)
}

fn native_address(endpoint: &Endpoint) -> io::Result<SockAddr> {
    let path = match endpoint {
        Endpoint::Ip(address) => return Ok((*address).into()),
        Endpoint::Path(path) => path,
        _ => return Err(unsupported("Unix", "this address family")),
    };
    match path.as_os_str().as_bytes() {
        [] => Err(invalid("the path is empty")),
        // The kernel would cut it there.
        [1..=u8::MAX, rest @ ..] if rest.contains(&0) => Err(invalid("the path contains a zero byte")),
        bytes => {
            SockAddr::unix(path).map_err(|_| invalid(format!("{} bytes are too long for a socket's path", bytes.len())))
        }
    }
}

/// Not every poller says why a connecting socket became writable, so this asks the socket.
pub(crate) fn connection_result(socket: SockRef<'_>) -> io::Result<()> {
    match (socket.peer_addr(), socket.take_error()?) {
        (_, Some(error)) => Err(error),
        // Other systems say this, or `EINVAL`, of a peer that has closed. But kqueue reports no connect before it has ended.
        (Err(error), None) if cfg!(target_os = "linux") && error.kind() == io::ErrorKind::NotConnected => {
            Err(io::ErrorKind::WouldBlock.into())
        }
        _ => Ok(()),
    }
}

pub(crate) fn listen(on: &Endpoint, options: &BindOptions) -> io::Result<(Socket, Option<SocketFile>)> {
    let socket = bind(&native_address(on)?, Type::STREAM, options)?;
    let file = if let Endpoint::Path(path) = on { SocketFile::at(path) } else { None };
    socket.listen(options.backlog.and_then(|backlog| backlog.try_into().ok()).unwrap_or(i32::MAX))?;
    Ok((socket, file))
}

pub(crate) fn bind_udp(address: SocketAddr, options: &BindOptions) -> io::Result<Socket> {
    bind(&address.into(), Type::DGRAM, options)
}

fn bind(address: &SockAddr, kind: Type, options: &BindOptions) -> io::Result<Socket> {
    let socket = open(address.domain(), kind)?;
    socket.set_reuse_address(options.reuse_address.unwrap_or(kind == Type::STREAM))?;
    // There, two UDP sockets share a wildcard address only with both options, so libuv sets both.
    #[cfg(target_vendor = "apple")]
    if kind == Type::DGRAM && options.reuse_address == Some(true) {
        socket.set_reuse_port(true)?;
    }
    if options.reuse_port {
        #[cfg(target_os = "freebsd")]
        socket.set_reuse_port_lb(true)?;
        #[cfg(not(target_os = "freebsd"))]
        socket.set_reuse_port(true)?;
    }
    if address.is_ipv6() {
        socket.set_only_v6(options.only_v6)?;
    }
    socket.bind(address)?;
    Ok(socket)
}

/// The file of a Unix listener. Dropping this removes it, unless something else has taken its place.
pub(crate) struct SocketFile {
    path: PathBuf,
    identity: (u64, u64),
    owner: Process,
}

impl SocketFile {
    fn at(path: &Path) -> Option<Self> {
        Some(Self { identity: identity(path)?, path: std::path::absolute(path).ok()?, owner: Process::current() })
    }
}

impl Drop for SocketFile {
    fn drop(&mut self) {
        if self.owner.is_current() && identity(&self.path) == Some(self.identity) {
            _ = std::fs::remove_file(&self.path);
        }
    }
}

fn identity(path: &Path) -> Option<(u64, u64)> {
    path.symlink_metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

pub(crate) fn accept(listener: SockRef<'_>) -> io::Result<Socket> {
    loop {
        match accept_once(&listener) {
            Err(error) if is_about_one_connection(&error) => {}
            result => return result,
        }
    }
}

#[cfg(not(target_vendor = "apple"))]
fn accept_once(listener: &Socket) -> io::Result<Socket> {
    use rustix::net::{SocketFlags, accept_with};
    Ok(accept_with(listener, SocketFlags::NONBLOCK | SocketFlags::CLOEXEC)?.into())
}

#[cfg(target_vendor = "apple")]
fn accept_once(listener: &Socket) -> io::Result<Socket> {
    let (socket, _) = listener.accept()?;
    socket.set_nonblocking(true)?;
    Ok(socket)
}

/// Whether an error from `accept` belongs to a connection that is already gone, and not to the listener.
fn is_about_one_connection(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(libc::ECONNABORTED | libc::ECONNRESET | libc::EPROTO | libc::EINTR))
}

/// This and rustix's call are made in line. After a system call, the processor mispredicts each return.
#[inline(always)]
pub(crate) fn write(socket: SockRef<'_>, data: &[IoSlice<'_>]) -> io::Result<usize> {
    if let [one] = data { send_one(&socket, one) } else { write_many(&socket, data) }
}

#[inline(always)]
fn send_one(socket: &Socket, data: &[u8]) -> io::Result<usize> {
    uninterrupted(|| send(socket, data, SendFlags::from_bits_retain(SEND_FLAGS as u32)))
}

fn write_many(socket: &Socket, data: &[IoSlice<'_>]) -> io::Result<usize> {
    match data {
        many if many.iter().map(|slice| slice.len()).sum::<usize>() <= GATHER_UP_TO => {
            let mut gathered = [0; GATHER_UP_TO];
            let len = (&mut gathered[..]).write_vectored(many)?;
            send_one(socket, &gathered[..len])
        }
        many => uninterrupted(|| socket.send_vectored_with_flags(&many[..many.len().min(MOST_SLICES)], SEND_FLAGS)),
    }
}

pub(crate) fn shut_down(socket: SockRef<'_>) -> io::Result<()> {
    match socket.shutdown(Shutdown::Write) {
        // The peer has gone. The socket knows whether that was a failure.
        Err(error) if error.kind() == io::ErrorKind::NotConnected => socket.take_error()?.map_or(Ok(()), Err),
        result => result,
    }
}

pub(crate) fn send_to(socket: BorrowedFd<'_>, data: &[u8], to: Option<SocketAddr>) -> io::Result<()> {
    let flags = SendFlags::from_bits_retain(SEND_FLAGS as u32);
    uninterrupted(|| match to {
        Some(to) => sendto(socket, data, flags, &to).map(drop),
        None => send(socket, data, flags).map(drop),
    })
}

/// Puts a datagram in the spare capacity of `buffer`, and gives its sender.
pub(crate) fn receive_from(socket: BorrowedFd<'_>, buffer: &mut Vec<u8>) -> io::Result<SocketAddr> {
    let (_, _, sender) = uninterrupted(|| recvfrom(socket, spare_capacity(buffer), RecvFlags::DONTWAIT))?;
    Ok(sender.ok_or(rustix::io::Errno::AFNOSUPPORT)?.try_into()?)
}

pub(crate) fn disconnect(socket: SockRef<'_>) -> io::Result<()> {
    let address = |socket: &Socket| socket.local_addr().map(|address| address.as_socket());
    let before = address(&socket)?;
    match rustix::net::connect_unspec(&*socket) {
        // The BSDs and macOS say these, and disconnect all the same.
        Ok(()) | Err(rustix::io::Errno::AFNOSUPPORT | rustix::io::Errno::INVAL) => {}
        Err(error) => return Err(error.into()),
    }
    // Linux takes back a port that it picked itself.
    match (before, address(&socket)?) {
        (Some(before), Some(after)) if after.port() == 0 => {
            socket.bind(&SocketAddr::new(after.ip(), before.port()).into())
        }
        _ => Ok(()),
    }
}

pub(crate) fn endpoint(address: SockAddr) -> Endpoint {
    let abstract_name = || address.as_abstract_namespace().map(|name| OsStr::from_bytes(&[&[0], name].concat()).into());
    let path = || address.as_pathname().map(PathBuf::from).or_else(abstract_name).unwrap_or_default();
    address.as_socket().map_or_else(|| Endpoint::Path(path()), Endpoint::Ip)
}
