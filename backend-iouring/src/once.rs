//! Operations that the ring carries out, and that have one event. Each owns all that its entry points to.

use crate::files::FileCall;
use crate::ring::Completion;
use crate::scheduler::{IoUring, Kind};
use io_uring::{opcode, squeue, types};
use phaseloop_core::scheduler::{Endpoint, OpId, Reply};
use phaseloop_unix::{Medium, socket};
use socket2::{SockAddr, Socket};
use std::io;
use std::net::SocketAddr;
use std::os::fd::AsRawFd;

pub(crate) enum Once {
    Connect(Socket, SockAddr),
    /// A Unix socket connects or fails at the call. This only waits for the poll phase.
    Connected(Socket),
    File(FileCall),
}

impl Once {
    pub(crate) fn connect(to: &Endpoint, from: Option<SocketAddr>) -> io::Result<Self> {
        match socket::for_connecting(to, from)? {
            (socket, address) if address.is_unix() => {
                socket::connect(&socket, &address).map(|()| Self::Connected(socket))
            }
            (socket, address) => Ok(Self::Connect(socket, address)),
        }
    }

    pub(crate) fn entry(&mut self) -> squeue::Entry {
        match self {
            Self::Connect(socket, address) => {
                opcode::Connect::new(types::Fd(socket.as_raw_fd()), address.as_ptr().cast(), address.len()).build()
            }
            Self::Connected(_) => opcode::Nop::new().build(),
            Self::File(call) => call.entry(),
        }
    }
}

impl IoUring {
    pub(crate) fn start_once(&mut self, id: OpId, once: Once) -> io::Result<()> {
        self.start(id, Kind::Once(Box::new(once)))
    }

    /// `None` if the operation was interrupted, and has started again.
    pub(crate) fn complete_once(
        &mut self,
        id: OpId,
        once: Once,
        is_cancelled: bool,
        completion: Completion,
    ) -> io::Result<Option<Reply>> {
        if completion.was_interrupted() {
            return if is_cancelled { Ok(Some(Reply::Cancelled)) } else { self.start_once(id, once).map(|()| None) };
        }
        match once {
            Once::Connect(socket, _) => {
                completion.count().and_then(|_| self.adopt(socket.into(), Medium::Tcp)).map(Some)
            }
            Once::Connected(socket) => self.adopt(socket.into(), Medium::Socket).map(Some),
            // SAFETY: a call has one entry at a time.
            Once::File(call) => unsafe { call.finish(completion) }.map(Some),
        }
    }
}
