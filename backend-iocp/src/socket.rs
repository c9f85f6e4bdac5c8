//! A TCP connection or a UDP socket.
//!
//! Data is received straight into the loop's buffer, once an overlapped receive has said that there is some. It is sent only as far as
//! the system has room. An overlapped send would take more, and lose that if the loop ended first.

use crate::operation::Operation;
use crate::port::{Bell, READABLE, WRITABLE};
use crate::signalled::Signalled;
use crate::win32::{check, event, is_any, is_would_block, would_block};
use crate::winsock::{self, or_loopback};
use phaseloop_scheduler::Left;
use socket2::{Domain, Socket, Type};
use std::io::{self, IoSlice, Read};
use std::net::{Shutdown, SocketAddr};
use std::os::windows::io::AsRawHandle;
use windows_sys::Win32::Networking::WinSock::{
    FD_CLOSE, FD_WRITE, MSG_PEEK, WSAECONNREFUSED, WSAECONNRESET, WSAEMSGSIZE, WSAENETRESET, WSAEnumNetworkEvents,
    WSAEventSelect, WSANETWORKEVENTS,
};

/// While a socket has any room, Windows takes a send of any size.
const LARGEST_SEND: usize = 256 * 1024;

pub(crate) struct OpenSocket {
    /// The connect, and then each wait for input. If it could not start, this is why.
    pending: Option<io::Result<Operation>>,
    /// Made when a send first finds no room.
    room: Option<Signalled>,
    pub(crate) socket: Socket,
    bell: Bell,
}

impl OpenSocket {
    pub(crate) fn new(socket: Socket, bell: Bell) -> io::Result<Self> {
        bell.attach(winsock::handle(&socket))?;
        Ok(Self { pending: None, room: None, socket, bell })
    }

    pub(crate) fn accepted(socket: Socket, bell: Bell) -> io::Result<Self> {
        Self::new(socket, bell).map(|mut this| (this.await_input(0), this).1)
    }

    pub(crate) fn connect(to: SocketAddr, from: Option<SocketAddr>, bell: Bell) -> io::Result<Self> {
        let socket = winsock::open(Domain::for_address(to), Type::STREAM)?;
        if to.is_ipv6() {
            socket.set_only_v6(false)?;
        }
        socket.bind(&from.unwrap_or(winsock::unspecified(to)).into())?;
        let mut this = Self::new(socket, bell)?;
        let started = winsock::start_connect(&this.bell, &this.socket, or_loopback(to));
        this.pending = Some(started.inspect_err(|_| this.bell.ring(WRITABLE)));
        Ok(this)
    }

    pub(crate) fn finish_connect(&mut self) -> io::Result<()> {
        self.take_outcome().unwrap_or_else(would_block)?;
        winsock::finish_connect(&self.socket).map(|()| self.await_input(0))
    }

    /// How the pending call has ended, if it has.
    fn take_outcome(&mut self) -> Option<io::Result<()>> {
        let ended = self.pending.take_if(|pending| pending.as_ref().map_or(true, Operation::has_ended))?;
        Some(ended.and_then(|operation| operation.socket_outcome(&self.socket)))
    }

    fn await_input(&mut self, flags: u32) {
        if self.pending.is_none() {
            self.pending =
                Some(winsock::await_input(&self.bell, &self.socket, flags).inspect_err(|_| self.bell.ring(READABLE)));
        }
    }

    pub(crate) fn read(&mut self, buffer: &mut [u8]) -> io::Result<(usize, Left)> {
        self.take_outcome().transpose()?;
        if self.pending.is_some() {
            return would_block();
        }
        let read = (&self.socket).read(buffer);
        let is_drained = is_would_block(&read) || read.as_ref().is_ok_and(|count| (1..buffer.len()).contains(count));
        if is_drained {
            self.await_input(0);
        }
        Ok((read?, if is_drained { Left::Nothing } else { Left::MaybeMore }))
    }

    /// `buffer` has room for any datagram.
    pub(crate) fn receive_from(&mut self, buffer: &mut Vec<u8>) -> io::Result<SocketAddr> {
        // The wait only peeks, so the next call meets these again.
        let still_there = [WSAEMSGSIZE, WSAECONNRESET, WSAENETRESET].map(|code| code as u32);
        let mut waited = self.take_outcome().filter(|it| !it.as_ref().is_err_and(|error| is_any(error, &still_there)));
        loop {
            match waited.take().transpose().and_then(|_| self.socket.recv_from(buffer.spare_capacity_mut())) {
                Ok((len, sender)) => {
                    // SAFETY: the call has filled that much of an empty buffer.
                    unsafe { buffer.set_len(len) };
                    return sender.as_socket().ok_or_else(|| io::ErrorKind::InvalidData.into());
                }
                // An earlier datagram has found no one. Other systems say so only to a socket that is connected.
                Err(error) if is_any(&error, &[WSAECONNRESET as u32, WSAENETRESET as u32]) => {
                    if self.socket.peer_addr().is_ok() {
                        return Err(io::Error::from_raw_os_error(WSAECONNREFUSED));
                    }
                }
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    return (self.await_input(MSG_PEEK as u32), Err(error)).1;
                }
                Err(error) => return Err(error),
            }
        }
    }

    pub(crate) fn write(&mut self, data: &[IoSlice<'_>]) -> io::Result<usize> {
        let mut total = 0;
        let written = match data.iter().take_while(|slice| (total += slice.len(), total <= LARGEST_SEND).1).count() {
            0 => self.socket.send(&data[0][..LARGEST_SEND]),
            fitting => self.socket.send_vectored(&data[..fitting]),
        };
        self.await_room_after(written)
    }

    pub(crate) fn send_to(&mut self, data: &[u8], to: Option<SocketAddr>) -> io::Result<()> {
        let sent = match to {
            Some(to) => self.socket.send_to(data, &or_loopback(to).into()),
            None => self.socket.send(data),
        };
        self.await_room_after(sent).map(drop)
    }

    fn await_room_after(&mut self, sent: io::Result<usize>) -> io::Result<usize> {
        if !is_would_block(&sent) {
            return sent;
        }
        let (socket, mut seen) = (winsock::raw(&self.socket), WSANETWORKEVENTS::default());
        if self.room.is_none() {
            let room = Signalled::each_time(event(false)?, self.bell.clone(), WRITABLE)?;
            // SAFETY: the system keeps a reference of its own to the event.
            let failed = unsafe { WSAEventSelect(socket, room.as_raw_handle() as _, (FD_WRITE | FD_CLOSE) as i32) };
            check((failed == 0).into())?;
            self.room = Some(room);
        }
        // The system reports room again only once its record has been cleared.
        // SAFETY: it fills the structure in.
        check((unsafe { WSAEnumNetworkEvents(socket, 0, &mut seen) } == 0).into())?;
        if seen.lNetworkEvents != 0 {
            self.bell.ring(WRITABLE);
        }
        sent
    }

    pub(crate) fn shut_down(&self) -> io::Result<()> {
        match self.socket.shutdown(Shutdown::Write) {
            Err(error) if error.kind() == io::ErrorKind::NotConnected => Ok(()),
            result => result,
        }
    }

    pub(crate) fn set_peer(&self, peer: Option<SocketAddr>) -> io::Result<()> {
        match (peer, self.socket.local_addr()?.as_socket()) {
            (Some(peer), _) => self.socket.connect(&or_loopback(peer).into()),
            (None, own) => own.map_or(Ok(()), |own| self.socket.connect(&winsock::unspecified(own).into())),
        }
    }
}
