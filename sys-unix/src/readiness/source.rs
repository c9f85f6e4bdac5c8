//! One descriptor: what it is ready for, and which operations wait on it.

use super::Ready;
use crate::medium::check_ready;
use crate::{CHUNK_SIZE, Medium, socket};
use phaseloop_core::scheduler::{Direction, OpId, Reply};
use socket2::{SockRef, Socket};
use std::io::{self, IoSlice};
use std::net::SocketAddr;
use std::os::fd::{AsFd, BorrowedFd};

pub(super) struct Source<W> {
    watched: W,
    pub(super) medium: Medium,
    pub(super) reader: Option<Reader>,
    pub(super) writer: Option<Box<Writer>>,
    /// Edges come once, so readiness is remembered until a call says that it is over.
    readable: bool,
    writable: bool,
    only_data: bool,
    /// Whether it is on the list for the next batch.
    pub(super) is_listed: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Reader {
    pub(super) id: OpId,
    pub(super) per_turn: u32,
    pub(super) wants: Wants,
}

#[derive(Clone, Copy)]
pub(super) enum Wants {
    Connections,
    Bytes,
    Datagrams,
    Readiness,
}

pub(super) enum Writer {
    Connect(OpId),
    Readiness(OpId),
    Send { id: OpId, data: Vec<u8>, from: usize },
}

impl Writer {
    pub(super) fn id(&self) -> OpId {
        let (Self::Connect(id) | Self::Readiness(id) | Self::Send { id, .. }) = self;
        *id
    }
}

impl<W: AsFd> Source<W> {
    pub(super) fn new(watched: W, medium: Medium) -> Self {
        Self {
            watched,
            medium,
            reader: None,
            writer: None,
            readable: false,
            writable: false,
            // Other media stop a read short at the end of a line or of a message.
            only_data: medium == Medium::Tcp,
            is_listed: false,
        }
    }

    pub(super) fn note(&mut self, ready: Ready) {
        self.readable |= ready.readable;
        self.writable |= ready.writable;
        self.only_data &= ready.only_data;
    }

    pub(super) fn can_read(&self) -> bool {
        self.readable && self.reader.is_some()
    }

    pub(super) fn can_write(&self) -> bool {
        self.writable && self.writer.is_some()
    }

    /// `None` if no connection is waiting.
    pub(super) fn accept(&mut self) -> Option<io::Result<Socket>> {
        loop {
            match socket::accept(SockRef::from(&self.watched)) {
                Err(error) if socket::is_about_one_connection(&error) => {}
                result => return unless_blocked(result, &mut self.readable),
            }
        }
    }

    /// Fills the empty `buffer`. `None` if no data is waiting.
    pub(super) fn receive(&mut self, buffer: &mut Vec<u8>) -> Option<io::Result<usize>> {
        buffer.reserve_exact(CHUNK_SIZE);
        let result = self.medium.read(self.watched.as_fd(), buffer);
        if self.only_data && (1..buffer.capacity()).contains(&buffer.len()) {
            self.readable = false;
        }
        unless_blocked(result, &mut self.readable)
    }

    /// Fills the empty `buffer`, which any datagram fits, and gives the sender. `None` if none is waiting.
    pub(super) fn receive_from(&mut self, buffer: &mut Vec<u8>) -> Option<io::Result<SocketAddr>> {
        buffer.reserve_exact(CHUNK_SIZE);
        unless_blocked(socket::receive_from(self.watched.as_fd(), buffer), &mut self.readable)
    }

    /// An edge may be long past, so this asks again. `None` if a call would wait.
    pub(super) fn confirm(&mut self, direction: Direction) -> Option<io::Result<Reply>> {
        let is_ready = if direction == Direction::Read { &mut self.readable } else { &mut self.writable };
        unless_blocked(check_ready(self.watched.as_fd(), direction).map(|()| Reply::Done), is_ready)
    }

    /// `None` if there is no room.
    pub(super) fn write(&mut self, data: &[IoSlice<'_>]) -> Option<io::Result<usize>> {
        unless_blocked(self.medium.write(self.watched.as_fd(), data), &mut self.writable)
    }

    /// Carries `writer` out. `None` if it has to wait on.
    pub(super) fn finish(&mut self, writer: &mut Writer, connected: Reply) -> Option<io::Result<Reply>> {
        match writer {
            Writer::Connect(_) => {
                let result = connection_result(SockRef::from(&self.watched));
                Some(unless_blocked(result, &mut self.writable)?.map(|()| connected))
            }
            Writer::Readiness(_) => self.confirm(Direction::Write),
            Writer::Send { data, from, .. } => {
                let sent = self.write(&[IoSlice::new(&data[*from..])])?;
                Some(sent.map(|count| Reply::Sent { data: std::mem::take(data), count }))
            }
        }
    }
}

impl<W: AsFd> AsFd for Source<W> {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.watched.as_fd()
    }
}

/// Not every poller says why a connecting socket became writable, so this asks the socket.
fn connection_result(socket: SockRef<'_>) -> io::Result<()> {
    match (socket.peer_addr(), socket.take_error()?) {
        (_, Some(error)) => Err(error),
        (Err(error), None) if error.kind() == io::ErrorKind::NotConnected => Err(io::ErrorKind::WouldBlock.into()),
        (peer, None) => peer.map(drop),
    }
}

fn unless_blocked<T>(result: io::Result<T>, is_ready: &mut bool) -> Option<io::Result<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
            *is_ready = false;
            None
        }
        result => Some(result),
    }
}
