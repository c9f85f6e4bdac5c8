//! Operations in flight. Each owns all that its entry points to.

use crate::buffers::GROUP;
use crate::files::FileRead;
use io_uring::{opcode, squeue, types};
use phaseloop_core::scheduler::IoId;
use socket2::{SockAddr, Socket};
use std::os::fd::{AsRawFd, RawFd};
use std::ptr::null_mut;

pub(crate) struct Operation {
    pub(crate) kind: Kind,
    pub(crate) is_cancelled: bool,
}

pub(crate) enum Kind {
    Incoming(Incoming),
    Blocked(Box<Blocked>),
    Once(Box<Once>),
}

/// An operation with one event.
pub(crate) enum Once {
    Connect { socket: Socket, address: SockAddr },
    File(FileRead),
}

/// A send that waits for room.
///
/// The ring takes a peer's half-close for readiness in every direction. A send of its own would then retry without
/// end, and at last take a kernel thread. A multishot poll reports that once, and goes on waiting.
pub(crate) struct Blocked {
    pub(crate) io: IoId,
    pub(crate) data: Vec<u8>,
    pub(crate) from: usize,
}

impl Blocked {
    pub(crate) fn entry(&self, fd: RawFd) -> squeue::Entry {
        opcode::PollAdd::new(types::Fd(fd), libc::POLLOUT as u32).multi(true).build()
    }

    pub(crate) fn is_ended_by(&self, events: usize) -> bool {
        events & (libc::POLLOUT | libc::POLLERR | libc::POLLHUP) as usize != 0
    }
}

/// An accept or a receive. Whenever its entry ends for no fault, it gets a new one.
pub(crate) struct Incoming {
    pub(crate) io: IoId,
    pub(crate) accepts: bool,
    pub(crate) is_multishot: bool,
    per_turn: u32,
    turn: u32,
    taken_in_turn: u32,
}

impl Incoming {
    pub(crate) fn new(io: IoId, accepts: bool, per_turn: u32) -> Self {
        Self { io, accepts, is_multishot: false, per_turn, turn: 0, taken_in_turn: 0 }
    }

    /// Spends one of this turn's events, if any is left.
    pub(crate) fn spend(&mut self, turn: u32) -> bool {
        if std::mem::replace(&mut self.turn, turn) != turn {
            self.taken_in_turn = 0;
        }
        let is_allowed = self.taken_in_turn < self.per_turn;
        self.taken_in_turn += u32::from(is_allowed);
        is_allowed
    }

    pub(crate) fn entry(&mut self, fd: RawFd, multishot: bool) -> squeue::Entry {
        self.is_multishot = multishot && self.per_turn > 1;
        let (fd, flags) = (types::Fd(fd), libc::SOCK_NONBLOCK | libc::SOCK_CLOEXEC);
        match (self.accepts, self.is_multishot) {
            (true, true) => opcode::AcceptMulti::new(fd).flags(flags).build(),
            (true, false) => opcode::Accept::new(fd, null_mut(), null_mut()).flags(flags).build(),
            (false, true) => opcode::RecvMulti::new(fd, GROUP).build(),
            (false, false) => {
                let receive = opcode::Recv::new(fd, null_mut(), 0).buf_group(GROUP);
                receive.build().flags(squeue::Flags::BUFFER_SELECT)
            }
        }
    }
}

impl Once {
    pub(crate) fn entry(&mut self) -> squeue::Entry {
        match self {
            Self::Connect { socket, address } => {
                opcode::Connect::new(types::Fd(socket.as_raw_fd()), address.as_ptr().cast(), address.len()).build()
            }
            Self::File(read) => read.entry(),
        }
    }
}
