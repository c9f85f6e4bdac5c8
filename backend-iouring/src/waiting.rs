//! Waiting until a descriptor is ready, and then perhaps sending.
//!
//! The ring takes a peer's half-close for readiness in every direction. A send of its own would then retry without end,
//! and at last take a kernel thread. A multishot poll reports that once, and goes on waiting.

use crate::ring::Completion;
use crate::scheduler::{IoUring, Kind, Operation};
use io_uring::{opcode, squeue, types};
use phaseloop_core::scheduler::{Direction, IoId, OpId, Reply};
use std::io::{self, IoSlice};
use std::os::fd::RawFd;

pub(crate) struct Waiting {
    pub(crate) io: IoId,
    pub(crate) direction: Direction,
    /// The data, and how much of it has been sent before.
    pub(crate) send: Option<(Vec<u8>, usize)>,
}

impl Waiting {
    pub(crate) fn entry(&self, fd: RawFd) -> squeue::Entry {
        opcode::PollAdd::new(types::Fd(fd), self.events() as u32).multi(true).build()
    }

    fn events(&self) -> i16 {
        libc::POLLERR | libc::POLLHUP | if self.direction == Direction::Read { libc::POLLIN } else { libc::POLLOUT }
    }
}

impl IoUring {
    /// `None` if it has to wait on. The poll points to no memory, so the operation need not outlast it.
    pub(crate) fn complete_wait(
        &mut self,
        id: OpId,
        mut waiting: Box<Waiting>,
        completion: Completion,
    ) -> io::Result<Option<Reply>> {
        let is_ready = !completion.was_interrupted() && completion.count()? & waiting.events() as usize != 0;
        let outcome = if is_ready { self.finish_wait(&mut waiting) } else { Ok(None) };
        match (&outcome, completion.has_more()) {
            (Ok(None), true) => self.operations.insert(id, Operation::new(Kind::Waiting(waiting))),
            (Ok(None), false) => self.start(id, Kind::Waiting(waiting))?,
            (_, true) => self.ring.interrupt(id.to_bits()),
            (_, false) => {}
        }
        outcome
    }

    fn finish_wait(&mut self, waiting: &mut Waiting) -> io::Result<Option<Reply>> {
        let Some((data, from)) = &mut waiting.send else { return Ok(Some(Reply::Done)) };
        match self.system.try_write(waiting.io, &[IoSlice::new(&data[*from..])]) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
            sent => sent.map(|count| Some(Reply::Sent { data: std::mem::take(data), count })),
        }
    }
}
