//! Making sockets, and the overlapped calls on them. Each socket is non-blocking, and no child inherits it.

use crate::operation::Operation;
use crate::port::{Bell, READABLE, WRITABLE};
use crate::win32::{check, lacks};
use phaseloop_scheduler::BindOptions;
use socket2::{Domain, SockAddr, Socket, Type};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::os::windows::io::{AsRawSocket, RawHandle};
use std::{io, ptr};
use windows_sys::Win32::Networking::WinSock::{
    AcceptEx, LPFN_CONNECTEX, SIO_GET_EXTENSION_FUNCTION_POINTER, SIO_TCP_INITIAL_RTO, SO_UPDATE_ACCEPT_CONTEXT,
    SO_UPDATE_CONNECT_CONTEXT, SOCKADDR_STORAGE, SOCKET, SOL_SOCKET, TCP_INITIAL_RTO_PARAMETERS, WSABUF,
    WSAID_CONNECTEX, WSAIoctl, WSARecv, setsockopt,
};

pub(crate) fn raw(socket: &Socket) -> SOCKET {
    socket.as_raw_socket() as SOCKET
}

pub(crate) fn handle(socket: &Socket) -> RawHandle {
    ptr::without_provenance_mut(raw(socket))
}

pub(crate) fn open(domain: Domain, kind: Type) -> io::Result<Socket> {
    let socket = Socket::new(domain, kind, None)?;
    socket.set_nonblocking(true).map(|()| socket)
}

pub(crate) fn bind(address: SocketAddr, kind: Type, options: &BindOptions) -> io::Result<Socket> {
    if options.reuse_port {
        return lacks("`reuse_port`");
    }
    let socket = open(Domain::for_address(address), kind)?;
    // A TCP port that was just closed can be bound without it, and with it we would take one that is in use.
    if kind == Type::DGRAM && options.reuse_address == Some(true) {
        socket.set_reuse_address(true)?;
    }
    if address.is_ipv6() {
        socket.set_only_v6(options.only_v6)?;
    }
    socket.bind(&address.into()).map(|()| socket)
}

/// The address that names no host, in the family of `like`.
pub(crate) fn unspecified(like: SocketAddr) -> SocketAddr {
    if like.is_ipv6() { (Ipv6Addr::UNSPECIFIED, 0).into() } else { (Ipv4Addr::UNSPECIFIED, 0).into() }
}

/// Other systems take an address that names no host for this one.
pub(crate) fn or_loopback(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv6() { IpAddr::from(Ipv6Addr::LOCALHOST) } else { Ipv4Addr::LOCALHOST.into() });
    }
    address
}

/// Receives no bytes, and so ends when there are some. An idle socket then needs no buffer.
pub(crate) fn await_input(bell: &Bell, socket: &Socket, mut flags: u32) -> io::Result<Operation> {
    // SAFETY: the list of buffers is read at the call, and the flags are not written after it.
    unsafe {
        Operation::start(bell, handle(socket), READABLE, Vec::new(), |overlapped, buf| {
            WSARecv(raw(socket), &WSABUF { len: 0, buf }, 1, ptr::null_mut(), &mut flags, overlapped, None) == 0
        })
    }
}

pub(crate) fn start_connect(bell: &Bell, socket: &Socket, to: SocketAddr) -> io::Result<Operation> {
    let (mut connect, address): (LPFN_CONNECTEX, _) = (None, SockAddr::from(to));
    // SAFETY: this code takes the id of a function, and gives a pointer to that.
    unsafe { control(socket, SIO_GET_EXTENSION_FUNCTION_POINTER, &WSAID_CONNECTEX, &mut connect)? };
    let Some(connect) = connect else { return lacks("this provider of sockets") };
    if to.ip().is_loopback() {
        // Otherwise a refusal is reported only after two seconds of trying again. Older systems do not know these values.
        let no_retries = TCP_INITIAL_RTO_PARAMETERS { Rtt: u16::MAX, MaxSynRetransmissions: 0xfe };
        // SAFETY: this code takes these parameters, and gives nothing.
        _ = unsafe { control(socket, SIO_TCP_INITIAL_RTO, &no_retries, &mut ()) };
    }
    // SAFETY: the address is read at the call, and there is no data.
    unsafe {
        Operation::start(bell, handle(socket), WRITABLE, Vec::new(), |overlapped, _| {
            connect(raw(socket), address.as_ptr().cast(), address.len(), ptr::null(), 0, ptr::null_mut(), overlapped)
                != 0
        })
    }
}

/// Until this, the socket knows no address and cannot be shut down.
pub(crate) fn finish_connect(socket: &Socket) -> io::Result<()> {
    // SAFETY: the option has no value.
    check((unsafe { setsockopt(raw(socket), SOL_SOCKET, SO_UPDATE_CONNECT_CONTEXT, ptr::null(), 0) } == 0).into())
}

pub(crate) fn start_accept(bell: &Bell, listener: &Socket, client: &Socket) -> io::Result<Operation> {
    const ADDRESS: u32 = size_of::<SOCKADDR_STORAGE>() as u32 + 16;
    // SAFETY: the buffer has room for the two addresses, and the count is written only if the call does not wait.
    unsafe {
        Operation::start(bell, handle(listener), READABLE, vec![0; 2 * ADDRESS as usize], |overlapped, buffer| {
            AcceptEx(raw(listener), raw(client), buffer.cast(), 0, ADDRESS, ADDRESS, &mut 0, overlapped) != 0
        })
    }
}

/// Gives the connection its addresses, and the settings of its listener.
pub(crate) fn finish_accept(listener: &Socket, client: &Socket) -> io::Result<()> {
    let value = raw(listener).to_ne_bytes();
    // SAFETY: the option takes a socket.
    check(
        (unsafe { setsockopt(raw(client), SOL_SOCKET, SO_UPDATE_ACCEPT_CONTEXT, value.as_ptr(), value.len() as i32) }
            == 0)
            .into(),
    )
}

/// # Safety
/// These must be the types that `code` takes and gives.
unsafe fn control<In, Out>(socket: &Socket, code: u32, input: &In, output: &mut Out) -> io::Result<()> {
    let (input, output) = (
        ptr::from_ref(input).cast(),
        if size_of::<Out>() == 0 { ptr::null_mut() } else { ptr::from_mut(output).cast() },
    );
    let (takes, gives) = (size_of::<In>() as u32, size_of::<Out>() as u32);
    // SAFETY: the call is not overlapped, and the caller has vouched for the types.
    check(
        (unsafe { WSAIoctl(raw(socket), code, input, takes, output, gives, &mut 0, ptr::null_mut(), None) } == 0)
            .into(),
    )
}
