//! Socket calls that never wait.
//!
//! Every socket is non-blocking and closed on `exec`, and no write to one raises `SIGPIPE`.

use phaseloop_core::scheduler::{Reply, SocketOption, unsupported};
use socket2::{Domain, SockAddr, SockRef, Socket, Type};
use std::io::{self, IoSlice};
use std::net::{Shutdown, SocketAddr};

/// Apple has no `MSG_NOSIGNAL` for writes; there socket2 sets `SO_NOSIGPIPE` on each socket.
pub const SEND_FLAGS: i32 = if cfg!(target_vendor = "apple") { 0 } else { libc::MSG_NOSIGNAL };

/// `IOV_MAX` on every supported system. A vectored write may be short, so it is no loss to leave out the rest.
const MOST_SLICES: usize = 1024;

/// A TCP socket that can be bound or connected to `address`.
pub fn tcp(address: &SocketAddr) -> io::Result<Socket> {
    let socket = Socket::new(Domain::for_address(*address), Type::STREAM, None)?;
    socket.set_nonblocking(true)?;
    Ok(socket)
}

pub(crate) fn listen(address: &SocketAddr) -> io::Result<Socket> {
    let socket = tcp(address)?;
    socket.set_reuse_address(true)?;
    socket.bind(&(*address).into())?;
    // The kernel lowers this to its own limit.
    socket.listen(i32::MAX)?;
    Ok(socket)
}

#[cfg(not(target_vendor = "apple"))]
pub(crate) fn accept(listener: SockRef<'_>) -> io::Result<Socket> {
    use rustix::net::{SocketFlags, accept_with};
    Ok(accept_with(&*listener, SocketFlags::NONBLOCK | SocketFlags::CLOEXEC)?.into())
}

#[cfg(target_vendor = "apple")]
pub(crate) fn accept(listener: SockRef<'_>) -> io::Result<Socket> {
    let (socket, _) = listener.accept()?;
    socket.set_nonblocking(true)?;
    Ok(socket)
}

/// Whether an error from `accept` belongs to a connection that is already gone, and not to the listener.
pub fn is_about_one_connection(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(libc::ECONNABORTED | libc::ECONNRESET | libc::EPROTO | libc::EINTR))
}

pub(crate) fn write(socket: SockRef<'_>, data: &[IoSlice<'_>]) -> io::Result<usize> {
    match data {
        [one] => socket.send_with_flags(one, SEND_FLAGS),
        many => socket.send_vectored_with_flags(&many[..many.len().min(MOST_SLICES)], SEND_FLAGS),
    }
}

pub(crate) fn shut_down(socket: SockRef<'_>) -> io::Result<()> {
    match socket.shutdown(Shutdown::Write) {
        // The peer has gone. The socket knows whether that was a failure.
        Err(error) if error.kind() == io::ErrorKind::NotConnected => socket.take_error()?.map_or(Ok(()), Err),
        result => result,
    }
}

pub(crate) fn set_option(socket: SockRef<'_>, option: SocketOption) -> io::Result<()> {
    match option {
        SocketOption::NoDelay(on) => socket.set_tcp_nodelay(on),
        _ => Err(unsupported("Unix", "this socket option")),
    }
}

pub(crate) fn address_reply(address: SockAddr) -> io::Result<Reply> {
    address.as_socket().map(Reply::Address).ok_or_else(|| unsupported("Unix", "this address family"))
}
