//! Accepting and receiving. Whenever the entry of such an operation ends for no fault, it gets a new one.

use crate::buffers::{Buffers, DATAGRAMS, STREAMS};
use crate::ring::Completion;
use crate::scheduler::{IoUring, Kind, Operation, Source};
use io_uring::types::{self, RecvMsgOut};
use io_uring::{opcode, squeue};
use phaseloop_core::scheduler::{Event, IoId, OpId, Reply};
use phaseloop_unix::{CHUNK_SIZE, Medium, socket};
use rustix::net::SocketAddrAny;
use std::net::SocketAddr;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::ptr::null_mut;
use std::{io, mem};

pub(crate) struct Incoming {
    pub(crate) io: IoId,
    pub(crate) wants: Wants,
    /// Of its latest entry.
    pub(crate) ticket: u64,
    is_multishot: bool,
    per_turn: u32,
    turn: u32,
    taken_in_turn: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wants {
    Connections,
    Bytes,
    Datagrams,
}

/// Tells the kernel how to lay out a datagram in its buffer: with room for the sender, and for nothing else.
pub(crate) fn datagram_layout() -> Box<libc::msghdr> {
    // SAFETY: all zeros are a valid `msghdr`.
    let mut layout: Box<libc::msghdr> = Box::new(unsafe { mem::zeroed() });
    layout.msg_namelen = size_of::<libc::sockaddr_in6>() as _;
    layout
}

impl Incoming {
    pub(crate) fn new(io: IoId, wants: Wants, per_turn: u32) -> Self {
        Self { io, wants, ticket: 0, is_multishot: false, per_turn, turn: 0, taken_in_turn: 0 }
    }

    /// Spends one of this turn's events, if any is left.
    fn spend(&mut self, turn: u32) -> bool {
        if mem::replace(&mut self.turn, turn) != turn {
            self.taken_in_turn = 0;
        }
        let is_allowed = self.taken_in_turn < self.per_turn;
        self.taken_in_turn += u32::from(is_allowed);
        is_allowed
    }

    pub(crate) fn entry(&mut self, source: &Source, datagram_layout: &libc::msghdr) -> squeue::Entry {
        self.is_multishot = match self.wants {
            Wants::Connections => self.per_turn > 1,
            Wants::Bytes => self.per_turn > 1 && source.medium.is_socket() && !source.is_flooding,
            Wants::Datagrams => true,
        };
        let (fd, flags) = (types::Fd(source.fd.as_raw_fd()), libc::SOCK_NONBLOCK | libc::SOCK_CLOEXEC);
        let into_a_buffer = |entry: squeue::Entry| entry.flags(squeue::Flags::BUFFER_SELECT);
        match (self.wants, self.is_multishot) {
            (Wants::Connections, true) => opcode::AcceptMulti::new(fd).flags(flags).build(),
            (Wants::Connections, false) => opcode::Accept::new(fd, null_mut(), null_mut()).flags(flags).build(),
            (Wants::Bytes, true) => opcode::RecvMulti::new(fd, STREAMS).build(),
            (Wants::Bytes, false) if source.medium.is_socket() => {
                into_a_buffer(opcode::Recv::new(fd, null_mut(), 0).buf_group(STREAMS).build())
            }
            (Wants::Bytes, false) => into_a_buffer(
                opcode::Read::new(fd, null_mut(), CHUNK_SIZE as u32).offset(u64::MAX).buf_group(STREAMS).build(),
            ),
            (Wants::Datagrams, _) => opcode::RecvMsgMulti::new(fd, datagram_layout, DATAGRAMS).build(),
        }
    }
}

impl IoUring {
    pub(crate) fn start_incoming(&mut self, id: OpId, incoming: Incoming) -> io::Result<()> {
        if incoming.wants != Wants::Connections {
            self.buffers_for(incoming.wants).provide_first();
        }
        self.start(id, Kind::Incoming(incoming))
    }

    /// `None` if there is nothing to report yet.
    pub(crate) fn complete_incoming(&mut self, id: OpId, completion: Completion) -> Option<Event> {
        let Operation { kind: Kind::Incoming(incoming), is_cancelled } = self.operations.get_mut(id)? else {
            return None;
        };
        let (io, wants, is_cancelled) = (incoming.io, incoming.wants, *is_cancelled);
        if !incoming.spend(self.turn) {
            if mem::take(&mut incoming.is_multishot) {
                self.ring.interrupt(id.to_bits());
            }
            self.set_flooding(io, true);
            self.held_back.push(completion);
            return None;
        }
        // A source that has been closed still has to give back what the kernel took for it.
        let medium = self.system.medium(io).unwrap_or(Medium::Socket);
        let result = match wants {
            Wants::Connections => self.accepted(medium, completion),
            _ if !completion.found_no_buffer() => self.received(io, wants, medium, completion),
            _ if is_cancelled => Ok(None),
            _ => match self.receive_directly(io, wants) {
                Ok(Some(data @ (Reply::Bytes(_) | Reply::Datagram(..)))) => {
                    self.batch.push_front(completion);
                    return Some(Event::more(id, data));
                }
                end => end,
            },
        };
        let carries_on = matches!(result, Ok(None | Some(Reply::Io(_) | Reply::Bytes(_) | Reply::Datagram(..))));
        if completion.has_more() || (carries_on && self.renew(id)) {
            return Some(Event::more(id, result.ok()??));
        }
        self.operations.remove(id);
        Some(Event::last(id, result.map(|reply| reply.unwrap_or(Reply::Cancelled))))
    }

    fn renew(&mut self, id: OpId) -> bool {
        match self.operations.remove(id) {
            Some(Operation { kind, is_cancelled: false }) => self.start(id, kind).is_ok(),
            _ => false,
        }
    }

    /// `None` if there is nothing to report.
    fn accepted(&mut self, medium: Medium, completion: Completion) -> io::Result<Option<Reply>> {
        match completion.count() {
            // SAFETY: the result of an accept is a descriptor that nothing else owns.
            Ok(_) => self.adopt(unsafe { OwnedFd::from_raw_fd(completion.result) }, medium).map(Some),
            Err(error) if completion.was_interrupted() || socket::is_about_one_connection(&error) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// `None` if there is nothing to report.
    fn received(
        &mut self,
        io: IoId,
        wants: Wants,
        medium: Medium,
        completion: Completion,
    ) -> io::Result<Option<Reply>> {
        let (count, turn, buffers) = (medium.allow_hang_up(completion.count()), self.turn, self.buffers_for(wants));
        // SAFETY: the kernel says so, and a completion gets here once.
        let chunk = completion.buffer().map(|id| unsafe { buffers.take(id, *count.as_ref().unwrap_or(&0), turn) });
        match count {
            Ok(_) if wants == Wants::Datagrams => Ok(chunk.and_then(|chunk| unpack(chunk, &self.datagram_layout))),
            Ok(0) => Ok(Some(Reply::Done)),
            Ok(count) => {
                if count < CHUNK_SIZE && !completion.has_more() {
                    self.set_flooding(io, false);
                }
                Ok(chunk.map(Reply::Bytes))
            }
            Err(_) if completion.was_interrupted() => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Serves a source for which the ring had no buffer. Asking the ring again would starve it, for as long as those
    /// before it keep taking them all. `None` once it is drained.
    fn receive_directly(&mut self, io: IoId, wants: Wants) -> io::Result<Option<Reply>> {
        let (mut buffer, turn) = (self.buffers_for(wants).take_spare(), self.turn);
        let Source { fd, medium, .. } = self.system.source(io)?;
        let received = match wants {
            Wants::Datagrams => socket::receive_from(fd.as_fd(), &mut buffer).map(Some),
            _ => medium.read(fd.as_fd(), &mut buffer).map(|_| None),
        };
        match received {
            Ok(Some(sender)) => Ok(Some(Reply::Datagram(buffer, sender))),
            Ok(None) => Ok(Some(if buffer.is_empty() { Reply::Done } else { Reply::Bytes(buffer) })),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                self.buffers_for(wants).recycle(buffer);
                self.buffers_for(wants).note_shortage(turn);
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    fn buffers_for(&mut self, wants: Wants) -> &mut Buffers {
        if wants == Wants::Datagrams { &mut self.datagram_buffers } else { &mut self.stream_buffers }
    }

    pub(crate) fn set_flooding(&mut self, io: IoId, is_flooding: bool) {
        if let Ok(source) = self.system.source(io) {
            source.is_flooding = is_flooding;
        }
    }
}

fn unpack(mut buffer: Vec<u8>, layout: &libc::msghdr) -> Option<Reply> {
    let datagram = RecvMsgOut::parse(&buffer, layout).ok()?;
    let (name, header_len) = (datagram.name_data(), buffer.len() - datagram.payload_data().len());
    // SAFETY: the kernel has written a whole address there, and it is read bytewise.
    let sender = SocketAddr::try_from(unsafe { SocketAddrAny::read(name.as_ptr().cast(), name.len() as u32) }).ok()?;
    buffer.drain(..header_len);
    Some(Reply::Datagram(buffer, sender))
}
