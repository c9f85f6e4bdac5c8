//! Operations in flight. Each owns all that its entry points to.

use crate::buffers::GROUP;
use crate::files::FileRead;
use io_uring::{opcode, squeue, types};
use phaseloop_core::scheduler::IoId;
use phaseloop_unix::socket::SEND_FLAGS;
use socket2::{SockAddr, Socket};
use std::os::fd::{AsRawFd, RawFd};

/// `IORING_RECVSEND_POLL_FIRST`: wait for room before trying.
const POLL_FIRST: u16 = 1;

/// The kernel reports a result as an `i32`.
const LONGEST_SEND: usize = i32::MAX as usize;

pub(crate) struct Operation {
    pub(crate) kind: Kind,
    pub(crate) is_cancelled: bool,
}

pub(crate) enum Kind {
    Incoming(Incoming),
    Once(Box<Once>),
}

/// An operation with one event.
pub(crate) enum Once {
    Connect { socket: Socket, address: SockAddr },
    Send { fd: RawFd, data: Vec<u8>, from: usize },
    File(FileRead),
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
        self.is_multishot = multishot;
        let fd = types::Fd(fd);
        match (self.accepts, multishot) {
            (true, _) => opcode::AcceptMulti::new(fd).flags(libc::SOCK_NONBLOCK | libc::SOCK_CLOEXEC).build(),
            (false, true) => opcode::RecvMulti::new(fd, GROUP).build(),
            (false, false) => {
                let receive = opcode::Recv::new(fd, std::ptr::null_mut(), 0).buf_group(GROUP);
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
            Self::Send { fd, data, from } => {
                let rest = &data[*from..];
                let send = opcode::Send::new(types::Fd(*fd), rest.as_ptr(), rest.len().min(LONGEST_SEND) as u32);
                send.flags(SEND_FLAGS).ioprio(POLL_FIRST).build()
            }
            Self::File(read) => read.entry(),
        }
    }
}
